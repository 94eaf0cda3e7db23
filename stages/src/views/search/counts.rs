//! How many hits there are, and of what.

use super::cache::Searchable;
use super::corpus::{Corpus, Found, UnitKind};
use super::rank::Ranking;
use super::terms::Term;
use crate::work::Job;

const MAX_LISTED_WORDS: usize = 10;
/// Of a phrase that is nowhere, only words of at least this many bytes are looked up.
const MIN_PHRASE_WORD_BYTES: usize = 4;

pub(crate) struct Counts {
    /// How many of `noun` match.
    pub matching: usize,
    /// `line`, `record` or `section`.
    pub noun: &'static str,
    /// For a phrase or regex: on how many lines it matches, unless it does and the text is all one line.
    pub lines: Option<usize>,
    /// Each word's own count, so that absence shows.
    pub words: Vec<WordCount>,
    /// For several words: how many hits have them all.
    pub with_all_words: Option<usize>,
}

pub(crate) struct WordCount {
    pub word: String,
    pub hits: usize,
    /// For a word that is nowhere, those that are spelt nearly like it.
    pub near: Vec<String>,
}

/// The hits of a pattern that matches at `starts`: one for each line, or for each record of JSON.
pub(super) fn of_pattern(job: &Job, corpus: &Corpus, starts: &[usize]) -> (Vec<Found>, Counts) {
    let starts = if corpus.units.is_empty() { &[] } else { starts };
    let mut found: Vec<Found> = Vec::new();
    let mut sections = 0;
    for &offset in starts {
        job.check();
        let unit = corpus.unit_at(offset);
        let previous = found.last().map(|hit| hit.unit);
        if previous.is_none_or(|previous| corpus.units[previous].section != corpus.units[unit].section) {
            sections += 1;
        }
        if previous != Some(unit) || !corpus.units[unit].kind.is_json() {
            found.push(Found { unit, offset: Some(offset) });
        }
    }
    let are_records = found.iter().all(|hit| corpus.units[hit.unit].kind == UnitKind::Record);
    let is_one_line = found.first().is_some_and(|hit| corpus.anchor_of(hit.unit).source.line_count() == 1);
    let counts = Counts {
        matching: sections,
        noun: if are_records { "record" } else { "section" },
        lines: (!is_one_line).then_some(starts.len()),
        words: Vec::new(),
        with_all_words: None,
    };
    (found, counts)
}

pub(super) fn of_words(job: &Job, searchable: &Searchable, terms: &[Term], ranking: &Ranking) -> Counts {
    let units = &searchable.corpus.units;
    let noun = if ranking.hits.is_empty() {
        noun(units.get(units.len() / 2).map(|typical| typical.kind).into_iter())
    } else {
        noun(ranking.hits.iter().map(|hit| units[hit.unit].kind))
    };
    let wholes: Vec<_> = terms.iter().zip(&ranking.counts).filter(|(term, _)| term.whole.is_none()).collect();
    let listed = wholes.iter().take(MAX_LISTED_WORDS);
    Counts {
        matching: ranking.hits.len(),
        noun,
        lines: None,
        words: listed.map(|&(term, &hits)| word_count(job, searchable, &term.text, hits)).collect(),
        with_all_words: (wholes.len() > 1).then_some(ranking.with_all_words),
    }
}

/// For a phrase that is nowhere: which of its words are missing.
pub(super) fn missing_words(job: &Job, searchable: &Searchable, phrase: &str) -> Vec<WordCount> {
    phrase
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() >= MIN_PHRASE_WORD_BYTES)
        .take(MAX_LISTED_WORDS)
        .filter(|word| searchable.index(job).matches(job, word).is_empty())
        .map(|word| word_count(job, searchable, word, 0))
        .collect()
}

fn word_count(job: &Job, searchable: &Searchable, word: &str, hits: usize) -> WordCount {
    let near = if hits == 0 { searchable.index(job).near(job, word) } else { Vec::new() };
    WordCount { word: word.into(), hits, near }
}

fn noun(mut kinds: impl Iterator<Item = UnitKind> + Clone) -> &'static str {
    if kinds.clone().all(|kind| kind == UnitKind::Line) {
        "line"
    } else if kinds.all(|kind| kind == UnitKind::Record) {
        "record"
    } else {
        "section"
    }
}
