//! The corpus as a stream of word numbers, and the words that they stand for.
//!
//! One pass over the stream takes about a millisecond for 10 MB, so there are no posting lists to build.

use std::ops::Range;

use foldhash::HashMap;

use super::corpus::Corpus;
use super::words::{folded, for_each_word, is_unspaced, parts, push_folded, stem};

/// What is longer is a blob, which a phrase or pattern can still find.
const MAX_WORD: usize = 200;

#[derive(Default)]
pub(super) struct Index {
    pub tokens: Vec<u32>,
    /// For each unit, where its title's tokens start, and where its text's do.
    starts: Vec<(usize, usize)>,
    spellings: WordList,
    folded: WordList,
}

/// Words end to end, each followed by a newline, so that one scan looks through them all.
#[derive(Default)]
struct WordList {
    text: String,
    ends: Vec<usize>,
}

impl WordList {
    fn push(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
        self.text.push('\n');
    }

    fn get(&self, word: usize) -> &str {
        &self.text[word.checked_sub(1).map_or(0, |before| self.ends[before] + 1)..self.ends[word]]
    }
}

/// How a word of the text answers to a word of the query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Identical,
    Folded,
    Stem,
    /// It is a part of an identifier.
    Part,
    /// One starts with the other. That helps a hit's rank, but makes no hit.
    Prefix,
}

impl Index {
    pub fn of(corpus: &Corpus) -> Self {
        let mut index = Self { tokens: Vec::with_capacity(corpus.text.len() / 6), ..Self::default() };
        let (mut short, mut long) = (HashMap::<u64, u32>::default(), HashMap::<&str, u32>::default());
        for unit in 0..corpus.units.len() {
            let [title_start, text_start] = [corpus.title_of(unit), corpus.text_of(unit)].map(|text| {
                let start = index.tokens.len();
                for_each_word(text, |range| {
                    if range.len() <= MAX_WORD {
                        let add = || index.add_word(&text[range.clone()]);
                        let number = match packed(text, &range) {
                            Some(word) => *short.entry(word).or_insert_with(add),
                            None => *long.entry(&text[range.clone()]).or_insert_with(add),
                        };
                        index.tokens.push(number);
                    }
                });
                start
            });
            index.starts.push((title_start, text_start));
        }
        index
    }

    fn add_word(&mut self, word: &str) -> u32 {
        self.spellings.push(|text| text.push_str(word));
        self.folded.push(|text| push_folded(word, text));
        self.word_count() as u32 - 1
    }

    pub fn word_count(&self) -> usize {
        self.spellings.ends.len()
    }

    pub fn spelling(&self, word: usize) -> &str {
        self.spellings.get(word)
    }

    /// The tokens of a unit's title, and those of its text.
    pub fn tokens_of(&self, unit: usize) -> (Range<usize>, Range<usize>) {
        let (title, text) = self.starts[unit];
        (title..text, text..self.starts.get(unit + 1).map_or(self.tokens.len(), |next| next.0))
    }

    /// The words that answer to `wanted`.
    pub fn matches(&self, wanted: &str) -> Vec<(usize, Likeness)> {
        let plain = folded(wanted);
        let root = stem(&plain);
        let is_number = plain.bytes().all(|byte| byte.is_ascii_digit());
        let is_lone_character = wanted.chars().count() == 1 && wanted.starts_with(is_unspaced);
        let likeness = |word: usize| {
            let (spelling, known) = (self.spelling(word), self.folded.get(word));
            let is_part = |part: &&str| *stem(&folded(part)) == *root;
            match () {
                () if known == plain => {
                    Some(if spelling == wanted { Likeness::Identical } else { Likeness::Folded })
                }
                () if is_lone_character => Some(Likeness::Part),
                () if known.bytes().all(|byte| byte.is_ascii_digit()) => None,
                () if *stem(known) == *root => Some(Likeness::Stem),
                () if parts(spelling).iter().any(is_part) => Some(Likeness::Part),
                () if is_number || known.len().min(plain.len()) < 4 => None,
                () => (known.starts_with(&plain) || plain.starts_with(known)).then_some(Likeness::Prefix),
            }
        };
        // Stemming keeps the start of a word, but for turning a last y into i.
        let clue = if is_number { &plain } else { &root[..root.ceil_char_boundary(4)] };
        let clue = clue.strip_suffix(['i', 'e']).filter(|rest| rest.len() > 1).unwrap_or(clue);
        self.holding(clue).filter_map(|word| Some((word, likeness(word)?))).collect()
    }

    /// Up to three words that are spelt nearly like `wanted`, or hold it.
    pub fn near(&self, wanted: &str) -> Vec<&str> {
        let plain = folded(wanted);
        let is_number = plain.bytes().all(|byte| byte.is_ascii_digit());
        let tolerance = if is_number || plain.len() < 4 { 0 } else { 1 + usize::from(plain.len() > 5) };
        let distance = |word: usize| {
            let known = self.folded.get(word);
            let shares_an_end =
                known.bytes().next() == plain.bytes().next() || known.bytes().last() == plain.bytes().last();
            let edits = (shares_an_end && known.len().abs_diff(plain.len()) <= tolerance)
                .then(|| strsim::osa_distance(known, &plain));
            let extra = (plain.len() > 3 && known.contains(&plain)).then(|| 1 + known.len() - plain.len());
            edits.filter(|&edits| edits <= tolerance).or(extra)
        };
        let mut near: Vec<(usize, usize)> =
            (0..self.word_count()).filter_map(|word| Some((distance(word)?, word))).collect();
        near.sort_unstable();
        near.dedup_by_key(|(_, word)| self.folded.get(*word));
        near.iter().take(3).map(|&(_, word)| self.spelling(word)).collect()
    }

    fn holding<'a>(&'a self, clue: &'a str) -> impl Iterator<Item = usize> + 'a {
        let (finder, mut from) = (memchr::memmem::Finder::new(clue), 0);
        std::iter::from_fn(move || {
            let at =
                from + finder.find(self.folded.text.as_bytes().get(from..).filter(|_| !clue.is_empty())?)?;
            let word = self.folded.ends.partition_point(|&end| end < at);
            from = self.folded.ends.get(word)? + 1;
            Some(word)
        })
    }
}

/// A word of up to eight bytes as a number, which is compared without a look at far-off text.
fn packed(text: &str, word: &Range<usize>) -> Option<u64> {
    let spare_bits = 8_usize.checked_sub(word.len())? * 8;
    let bytes = text.as_bytes()[word.start..].first_chunk().copied().unwrap_or_else(|| {
        std::array::from_fn(|at| text.as_bytes().get(word.start + at).copied().unwrap_or_default())
    });
    Some(u64::from_le_bytes(bytes) & u64::MAX >> spare_bits)
}
