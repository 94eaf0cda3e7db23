//! The corpus as a stream of word numbers, and the words that they stand for.
//!
//! One pass over the stream takes about a millisecond for 10 MB, so there are no posting lists to build.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use foldout_base::words::{folded, for_each_word, is_unspaced, parts, push_folded, stem};

use super::corpus::Corpus;
use crate::work::Job;

/// What is longer is a blob, which a phrase or pattern can still find.
const MAX_WORD_BYTES: usize = 200;
const USUAL_BYTES_PER_TOKEN: usize = 6;
/// From this size, two threads each index half of a corpus.
const HALVED_FROM_BYTES: usize = 1 << 20;
/// Shorter words are neither prefixes of one another nor misspelt: too many would be.
const MIN_FUZZY_BYTES: usize = 4;
/// A word of this length may be two edits from another, and a shorter word one.
const TWO_EDITS_FROM_BYTES: usize = 6;
/// Words are akin if they start with this many of the same characters, and so much of the longer one.
const MIN_SHARED_CHARS: usize = 5;
const MIN_SHARED_PERCENT: usize = 60;
const MAX_NEAR_WORDS: usize = 3;
/// How much of a stem is looked for in the word list, before the words that hold it are stemmed.
const CLUE_BYTES: usize = 4;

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

    fn append(&mut self, later: &Self) {
        self.ends.extend(later.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&later.text);
    }

    fn get(&self, word: usize) -> &str {
        let start = word.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        &self.text[start..self.ends[word]]
    }

    /// The numbers of the words that hold `clue`.
    fn holding<'a>(&'a self, clue: &'a str) -> impl Iterator<Item = usize> + 'a {
        let finder = memchr::memmem::Finder::new(clue);
        let mut from = if clue.is_empty() { usize::MAX } else { 0 };
        std::iter::from_fn(move || {
            let at = from + finder.find(self.text.as_bytes().get(from..)?)?;
            let word = self.ends.partition_point(|&end| end < at);
            from = self.ends.get(word)? + 1;
            Some(word)
        })
    }

    fn heap_bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.ends)
    }
}

/// The number of each word that is known so far.
#[derive(Default)]
struct Numbers<'a> {
    short: HashMap<u64, u32>,
    long: HashMap<&'a str, u32>,
}

/// How a word of the text answers to a word of the query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WordMatch {
    Identical,
    Folded,
    Stem,
    /// It is a part of an identifier.
    Part,
    /// They start alike. That helps a hit's rank, but makes no hit.
    Prefix,
}

/// A word of the query, in the forms in which it is compared.
struct Wanted<'a> {
    spelling: &'a str,
    folded: &'a str,
    stem: &'a str,
}

impl Index {
    pub fn of(job: &Job, corpus: &Corpus) -> Self {
        let all = 0..corpus.units.len();
        if corpus.text.len() < HALVED_FROM_BYTES {
            return Self::of_units(job, corpus, all, corpus.text.len());
        }
        let half = corpus.text.len() / 2;
        let middle = corpus.unit_at(half);
        let (mut first, second) = job.join(
            || Self::of_units(job, corpus, 0..middle, corpus.text.len()),
            |job| Self::of_units(job, corpus, middle..all.end, half),
        );
        first.append(second);
        first
    }

    /// Has room for the tokens of so many `bytes`.
    fn of_units(job: &Job, corpus: &Corpus, units: Range<usize>, bytes: usize) -> Self {
        let mut index = Self { tokens: Vec::with_capacity(bytes / USUAL_BYTES_PER_TOKEN), ..Self::default() };
        let mut numbers = Numbers::default();
        for unit in units {
            job.check();
            let title_start = index.tokens.len();
            index.add_tokens(corpus.title_of(unit), &mut numbers);
            let text_start = index.tokens.len();
            index.add_tokens(corpus.text_of(unit), &mut numbers);
            index.starts.push((title_start, text_start));
        }
        index
    }

    /// A word that both have gets two numbers, which costs less than finding that out.
    fn append(&mut self, later: Self) {
        let (tokens, words) = (self.tokens.len(), self.word_count() as u32);
        self.tokens.extend(later.tokens.iter().map(|word| words + word));
        self.starts.extend(later.starts.iter().map(|(title, text)| (tokens + title, tokens + text)));
        self.spellings.append(&later.spellings);
        self.folded.append(&later.folded);
    }

    fn add_tokens<'a>(&mut self, text: &'a str, numbers: &mut Numbers<'a>) {
        for_each_word(text, |range| {
            if range.len() > MAX_WORD_BYTES {
                return;
            }
            let add = || self.add_word(&text[range.clone()]);
            let number = match packed(text, &range) {
                Some(word) => *numbers.short.entry(word).or_insert_with(add),
                None => *numbers.long.entry(&text[range.clone()]).or_insert_with(add),
            };
            self.tokens.push(number);
        });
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

    /// The words that answer to `spelling`.
    pub fn matches(&self, job: &Job, spelling: &str) -> Vec<(usize, WordMatch)> {
        let folded = folded(spelling);
        let wanted = Wanted { spelling, folded: &folded, stem: &stem(&folded) };
        let candidates = self.folded.holding(wanted.clue()).inspect(|_| job.check());
        candidates
            .filter_map(|word| Some((word, wanted.compare(self.spelling(word), self.folded.get(word))?)))
            .collect()
    }

    /// A few words that are spelt nearly like `wanted`, or hold it.
    pub fn near(&self, job: &Job, wanted: &str) -> Vec<String> {
        let wanted = folded(wanted);
        let mut near: Vec<(usize, usize)> = (0..self.word_count())
            .inspect(|_| job.check())
            .filter_map(|word| Some((distance(self.folded.get(word), &wanted)?, word)))
            .collect();
        near.sort_unstable();
        let mut seen = HashSet::default();
        let distinct = near.iter().filter(|&&(_, word)| seen.insert(self.folded.get(word)));
        distinct.take(MAX_NEAR_WORDS).map(|&(_, word)| self.spelling(word).to_owned()).collect()
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.tokens)
            + size_of_val(&*self.starts)
            + self.spellings.heap_bytes()
            + self.folded.heap_bytes()
    }
}

impl Wanted<'_> {
    /// What every word that can match must hold.
    fn clue(&self) -> &str {
        let clue = if is_number(self.folded) {
            self.folded
        } else {
            &self.stem[..self.stem.ceil_char_boundary(CLUE_BYTES)]
        };
        // Stemming keeps the start of a word, but may turn a last y into i, or add an e.
        clue.strip_suffix(['i', 'e']).filter(|rest| rest.len() > 1).unwrap_or(clue)
    }

    fn compare(&self, spelling: &str, known: &str) -> Option<WordMatch> {
        if known == self.folded {
            return Some(if spelling == self.spelling { WordMatch::Identical } else { WordMatch::Folded });
        }
        // Scripts without spaces are indexed in pairs of characters.
        if self.spelling.starts_with(is_unspaced) && self.spelling.chars().count() == 1 {
            return Some(WordMatch::Part);
        }
        if is_number(known) {
            return None;
        }
        if stem(known) == self.stem {
            return Some(WordMatch::Stem);
        }
        let parts = parts(spelling);
        if parts.iter().any(|part| stem(&folded(part)) == self.stem) || self.is_run_of(&parts, known) {
            return Some(WordMatch::Part);
        }
        let can_be_prefix = !is_number(self.folded) && known.len().min(self.folded.len()) >= MIN_FUZZY_BYTES;
        let is_prefix = known.starts_with(self.folded) || self.folded.starts_with(known);
        (can_be_prefix && (is_prefix || are_akin(known, self.folded))).then_some(WordMatch::Prefix)
    }

    /// Whether it is several of `parts` in a row, as `createVolume` is of `CreateVolumeRequest`.
    fn is_run_of(&self, parts: &[&str], known: &str) -> bool {
        let Some(start) = known.find(self.folded) else { return false };
        let mut ends = parts.iter().scan(0, |end, part| {
            *end += folded(part).len();
            Some(*end)
        });
        (start == 0 || ends.any(|end| end == start)) && ends.any(|end| end == start + self.folded.len())
    }
}

/// Finds forms of one word in languages that have no stemmer here, and those that a stemmer misses.
fn are_akin(one: &str, other: &str) -> bool {
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b && a.is_alphabetic()).count();
    shared >= MIN_SHARED_CHARS
        && shared * 100 >= one.chars().count().max(other.chars().count()) * MIN_SHARED_PERCENT
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// How far `known` is from `wanted`, if it may be what was meant. Both are folded.
fn distance(known: &str, wanted: &str) -> Option<usize> {
    let is_long_enough = wanted.len() >= MIN_FUZZY_BYTES;
    let max_edits = match wanted.len() {
        _ if !is_long_enough || is_number(wanted) => 0,
        TWO_EDITS_FROM_BYTES.. => 2,
        _ => 1,
    };
    let shares_an_end = known.bytes().next() == wanted.bytes().next()
        || known.bytes().next_back() == wanted.bytes().next_back();
    if shares_an_end && known.len().abs_diff(wanted.len()) <= max_edits {
        let edits = strsim::osa_distance(known, wanted);
        if edits <= max_edits {
            return Some(edits);
        }
    }
    (is_long_enough && known.contains(wanted)).then(|| 1 + known.len() - wanted.len())
}

/// A word of up to eight bytes as a number, which is compared without a look at far-off text.
fn packed(text: &str, word: &Range<usize>) -> Option<u64> {
    let spare_bits = size_of::<u64>().checked_sub(word.len())? * 8;
    let bytes = text.as_bytes()[word.start..].first_chunk().copied().unwrap_or_else(|| {
        std::array::from_fn(|at| text.as_bytes().get(word.start + at).copied().unwrap_or_default())
    });
    Some(u64::from_le_bytes(bytes) & (u64::MAX >> spare_bits))
}
