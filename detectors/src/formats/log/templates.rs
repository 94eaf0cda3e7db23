//! Groups lines that differ only in their numbers, paths and a few words.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;

const MAX_TOKENS: usize = 24;
const MAX_TEMPLATES: usize = 2_000;
const MAX_SHAPES: usize = 50_000;

/// How many templates of the same length a new line is compared with.
const MAX_COMPARISONS: usize = 64;

pub const WILDCARD: &str = "<*>";

pub struct Template {
    /// Empty where the lines differ.
    tokens: Vec<String>,
    /// A word that was once fixed has been found to vary.
    is_widened: bool,
    pub count: usize,
    /// The caller's number for the first line that it matched.
    pub first: usize,
}

impl Template {
    pub fn pattern(&self) -> String {
        let mut words: Vec<String> = Vec::new();
        for token in &self.tokens {
            let is_open = token.is_empty() || (token.ends_with('=') && !token.starts_with('='));
            if !(token.is_empty() && words.last().is_none_or(|last| last == WILDCARD)) {
                words.push(format!("{token}{}", if is_open { WILDCARD } else { "" }));
            }
        }
        words.join(" ") + if self.tokens.len() == MAX_TOKENS { " …" } else { "" }
    }

    /// Whether the line starts as this does, and shares most of its fixed words.
    fn fits(&self, tokens: &[&str]) -> bool {
        let fixed = || self.tokens.iter().zip(tokens).filter(|(own, _)| !own.is_empty());
        let differing = fixed().filter(|(own, other)| own != *other).count();
        let is_one_of_two = differing == 1 && fixed().count() == 2 && !self.is_widened;
        fixed().next().is_some_and(|(own, other)| own == other)
            && (differing * 3 <= fixed().count() || is_one_of_two)
    }
}

#[derive(Default)]
pub struct Templates {
    pub list: Vec<Template>,
    /// Lines that differ in a fixed word get a template each.
    is_strict: bool,
    /// The template of each masked line seen so far, by its hash.
    by_shape: HashMap<u64, usize>,
    by_length: [Vec<usize>; MAX_TOKENS + 1],
}

impl Templates {
    pub fn strict() -> Self {
        Self { is_strict: true, ..Self::default() }
    }

    /// Counts `line` and gives the index of its template, unless there are too many to tell apart.
    pub fn add(&mut self, line: &str, number: usize) -> Option<usize> {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for token in tokens(line) {
            hasher.write(token.as_bytes());
            hasher.write_u8(b' ');
        }
        let shape = hasher.finish();
        let index = match self.by_shape.get(&shape) {
            Some(&index) => index,
            None if self.list.len() == MAX_TEMPLATES => return None,
            None => {
                let index = self.place(line, number);
                if self.by_shape.len() < MAX_SHAPES {
                    self.by_shape.insert(shape, index);
                }
                index
            }
        };
        self.list[index].count += 1;
        Some(index)
    }

    fn place(&mut self, line: &str, number: usize) -> usize {
        let tokens: Vec<&str> = tokens(line).collect();
        let peers = &mut self.by_length[tokens.len()];
        if let Some(&index) = peers
            .iter()
            .take(MAX_COMPARISONS)
            .find(|&&index| !self.is_strict && self.list[index].fits(&tokens))
        {
            let template = &mut self.list[index];
            for (own, other) in template.tokens.iter_mut().zip(tokens) {
                if own != other {
                    template.is_widened = true;
                    own.clear();
                }
            }
            return index;
        }
        let index = self.list.len();
        peers.push(index);
        self.list.push(Template {
            tokens: tokens.into_iter().map(str::to_owned).collect(),
            is_widened: false,
            count: 0,
            first: number,
        });
        index
    }
}

/// The words of `line`. One with a digit, path or address in it is cut down to its `key=`, or to nothing.
/// So is all of a bracket that starts with such a word, which holds a thread or a request.
fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let bytes = line.as_bytes();
    let is_gap = |byte: u8| byte <= b' ' || byte == b'|';
    let mut at = 0;
    let next = move || {
        while is_gap(*bytes.get(at)?) {
            at += 1;
        }
        let start = at;
        let mut key_end = start;
        let mut varies = false;
        while at < bytes.len() && !is_gap(bytes[at]) {
            match bytes[at] {
                b'0'..=b'9' | b'/' | b'\\' | b'@' => varies = true,
                b':' if at > start && bytes[at - 1] == b':' => varies = true,
                b'=' if !varies && key_end == start => key_end = at + 1,
                _ => {}
            }
            at += 1;
        }
        if varies && bytes[start] == b'[' && !bytes[start..at].contains(&b']') {
            at += memchr::memchr(b']', &bytes[at..]).map_or(0, |end| end + 1);
        }
        Some(&line[start..if varies { key_end } else { at }])
    };
    // Marks such as `-` only part the fields.
    std::iter::from_fn(next).filter(|token| !matches!(*token, "-" | "]" | "," | ":")).take(MAX_TOKENS)
}
