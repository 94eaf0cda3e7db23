//! Finds where JSON values start and end, without building them.
//!
//! A JSON library would stop at the first comment, single quote or missing bracket. This reads JSON,
//! JSON with comments, Python's `repr` and any prefix of them, at any depth, and never allocates.

use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

/// The first position from `at` that is not white space, a byte-order mark or a comment.
pub fn skip_blank(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
            Some(0xEF) if text[at..].starts_with("\u{feff}".as_bytes()) => at += 3,
            Some(b'/') if let Some(end) = comment_end(text, at) => at = end,
            _ => return at,
        }
    }
}

fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    let end = match text.get(at + 1)? {
        b'/' => memchr(b'\n', &text[at..]).map(|length| at + length),
        b'*' => memmem::find(&text[at + 2..], b"*/").map(|length| at + length + 4),
        _ => return None,
    };
    Some(end.unwrap_or(text.len()))
}

/// The end of the value that starts at `at`, or `None` if the text ends first.
pub fn value_end(text: &[u8], at: usize) -> Option<usize> {
    match *text.get(at)? {
        quote @ (b'"' | b'\'') => string_end(text, at + 1, quote),
        b'[' | b'{' => container_end(text, at),
        _ => bare_end(text, at),
    }
}

/// The position after the `quote` that closes the string in which `at` lies.
pub fn string_end(text: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    // Most strings are keys or short values, which end before `memchr` has got going.
    for _ in 0..2 {
        let Some(word) = Word::at(text, at) else { break };
        let stops = word.equal(quote) | word.equal(b'\\');
        if stops == 0 {
            at += 8;
            continue;
        }
        at += stops.trailing_zeros() as usize / 8;
        if text[at] == quote {
            return Some(at + 1);
        }
        break;
    }
    loop {
        at += memchr2(quote, b'\\', text.get(at..)?)?;
        if text[at] == quote {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// A number, a word, or one of Python's `(1, 2)`, `Decimal('1.5')`, `b'x'` and `<Thing at 0x1>`.
fn bare_end(text: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0usize);
    loop {
        match *text.get(at)? {
            quote @ (b'"' | b'\'') if depth > 0 || at == start + 1 => {
                at = string_end(text, at + 1, quote)? - 1;
            }
            b'(' | b'<' => depth += 1,
            b')' | b'>' if depth == 1 => return Some(at + 1),
            b')' | b'>' if depth > 1 => depth -= 1,
            b',' | b':' | b']' | b'}' | b')' | b'/' | b'"' | b' ' | b'\t' | b'\r' | b'\n' if depth == 0 => {
                return Some(at);
            }
            _ => {}
        }
        at += 1;
    }
}

fn container_end(text: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start + 1, 1usize);
    loop {
        let in_string;
        (at, depth, in_string) = skip_plain_words(text, at, depth);
        if in_string {
            at = string_end(text, at, b'"')?;
        }
        let word_end = at + 8;
        while at < word_end {
            match *text.get(at)? {
                quote @ (b'"' | b'\'') => at = string_end(text, at + 1, quote)? - 1,
                b'/' if let Some(end) = comment_end(text, at) => at = end - 1,
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth == 1 => return Some(at + 1),
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }
}

/// Skips eight bytes at a time, up to a word with an escape, a comment, a single quote or what may be
/// the last bracket. Gives that word's position, the depth there, and whether it starts in a string.
fn skip_plain_words(text: &[u8], mut at: usize, mut depth: usize) -> (usize, usize, bool) {
    let mut in_string = 0;
    while let Some(word) = Word::at(text, at) {
        // Multiplying gives each byte the number of quotes up to it, which is odd inside a string.
        let inside = (word.equal(b'"') + in_string).wrapping_mul(ONES) & ONES;
        let brackets = Word(word.0 | (ONES * 0x20));
        let opened = total(brackets.equal(b'{') & !inside);
        let closed = total(brackets.equal(b'}') & !inside);
        let slash_or_single_quote = Word(word.0 | (ONES * 0x08)).equal(b'/') & !inside;
        if word.equal(b'\\') | slash_or_single_quote != 0 || closed >= depth {
            break;
        }
        depth = depth + opened - closed;
        in_string = inside >> 56;
        at += 8;
    }
    (at, depth, in_string != 0)
}

const ONES: u64 = 0x0101_0101_0101_0101;

/// Eight bytes of text, the first in the lowest place.
#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    fn at(text: &[u8], at: usize) -> Option<Self> {
        Some(Self(u64::from_le_bytes(*text.get(at..)?.first_chunk()?)))
    }

    /// 1 in each byte that equals `byte`, 0 in the others.
    fn equal(self, byte: u8) -> u64 {
        const LOW_BITS: u64 = ONES * 0x7f;
        let difference = self.0 ^ (ONES * u64::from(byte));
        (!(((difference & LOW_BITS) + LOW_BITS) | difference) >> 7) & ONES
    }
}

fn total(flags: u64) -> usize {
    (flags.wrapping_mul(ONES) >> 56) as usize
}

/// A member of a map or an item of a list.
pub struct Entry {
    /// Where its key, or a comment before it, starts.
    pub lead: usize,
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
}

/// Why a container has no more entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// Its closing bracket ends at this position.
    Closed(usize),
    /// The text ends inside it.
    Cut,
    /// What follows is not JSON.
    Broken,
}

/// The entries of one container.
pub struct Entries<'a> {
    text: &'a [u8],
    is_map: bool,
    is_first: bool,
    /// The end of the last entry given.
    pub at: usize,
    pub stop: Option<Stop>,
}

impl<'a> Entries<'a> {
    /// The entries of the container whose bracket is at `open`.
    pub fn new(text: &'a [u8], open: usize) -> Self {
        Self { text, is_map: text.get(open) == Some(&b'{'), is_first: true, at: open + 1, stop: None }
    }

    /// The next entry. `find_end` gets its key and the start of its value, and may look inside it.
    pub fn next_with(
        &mut self,
        find_end: impl FnOnce(Option<Range<usize>>, usize) -> Option<usize>,
    ) -> Option<Entry> {
        if self.stop.is_some() {
            return None;
        }
        self.read(find_end).map_err(|stop| self.stop = Some(stop)).ok()
    }

    fn read(
        &mut self,
        find_end: impl FnOnce(Option<Range<usize>>, usize) -> Option<usize>,
    ) -> Result<Entry, Stop> {
        let text = self.text;
        let mut start = skip_blank(text, self.at);
        let has_comma = text.get(start) == Some(&b',');
        if has_comma {
            start = skip_blank(text, start + 1);
        }
        match text.get(start) {
            None => return Err(Stop::Cut),
            Some(b']' | b'}' | b')') => return Err(Stop::Closed(start + 1)),
            Some(_) if has_comma == self.is_first => return Err(Stop::Broken),
            Some(_) => {}
        }
        let gap = text[self.at..start].iter().take_while(|&&byte| byte == b',' || byte.is_ascii_whitespace());
        let lead = self.at + gap.count();
        let mut key = None;
        if self.is_map {
            let key_end = value_end(text, start).ok_or(Stop::Cut)?;
            let after = skip_blank(text, key_end);
            match text.get(after) {
                Some(b':') => (key, start) = (Some(start..key_end), skip_blank(text, after + 1)),
                // A Python set has braces and no keys.
                Some(b',' | b'}') => {}
                Some(_) => return Err(Stop::Broken),
                None => return Err(Stop::Cut),
            }
        }
        let end = find_end(key.clone(), start).unwrap_or_else(|| text.trim_ascii_end().len().max(start));
        if end == start {
            return Err(if start == text.len() { Stop::Cut } else { Stop::Broken });
        }
        (self.at, self.is_first) = (end, false);
        Ok(Entry { lead, key, value: start..end })
    }
}

impl Iterator for Entries<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let text = self.text;
        self.next_with(|_, start| value_end(text, start))
    }
}
