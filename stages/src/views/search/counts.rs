//! How many hits there are, and of what.

use foldout_base::words::is_unspaced;

use super::cache::Searchable;
use super::corpus::{Corpus, Found, UnitKind};
use super::rank::Ranking;
use super::scorer::parts_of;
use super::terms::{Term, members};
use crate::work::Job;

/// Of a longer query, only the words that are nowhere are listed, and no more than this.
const MAX_LISTED_WORDS: usize = 4;

pub(crate) struct Counts {
    /// What one hit is, such as `line`, `record` or `passage`.
    pub noun: &'static str,
    pub totals: Totals,
    /// Each word's own count, so that absence shows.
    pub words: Vec<WordCount>,
    /// For several words: how many hits have them all.
    pub with_all_words: Option<usize>,
}

pub(crate) enum Totals {
    /// The hits alone.
    Hits,
    /// Of a phrase or regex: the hits, and on how many lines they are if those are more.
    Places { lines: Option<usize> },
    /// Of a name that is nowhere: the hits that have its parts.
    Parts,
    /// Of a name.
    Uses { definitions: usize, definition_noun: &'static str, uses: usize, lesser: usize },
}

pub(crate) struct WordCount {
    pub word: String,
    pub hits: usize,
    /// For a name that is nowhere: how many hits have all of its parts.
    pub with_parts: usize,
    /// And those of its parts that are nowhere either.
    pub missing_parts: Vec<String>,
    /// For a word that is nowhere, those that are spelt nearly like it.
    pub near: Vec<String>,
}

impl Counts {
    pub(super) fn new(noun: &'static str, totals: Totals) -> Self {
        Self { noun, totals, words: Vec::new(), with_all_words: None }
    }
}

/// The hits of a pattern that matches at `starts`: one for each line or passage, or for each record of JSON.
pub(super) fn of_pattern(job: &Job, corpus: &Corpus, starts: &[usize]) -> (Vec<Found>, Counts) {
    let starts = if corpus.units.is_empty() { &[] } else { starts };
    let mut found: Vec<Found> = Vec::new();
    let mut lines = 0;
    let mut previous_offset = None;
    for &offset in starts {
        job.check();
        let unit = corpus.unit_at(offset);
        let previous = found.last().map(|hit| hit.unit);
        if previous_offset.replace(offset).is_none_or(|previous| corpus.text[previous..offset].contains('\n'))
        {
            lines += 1;
        }
        if previous != Some(unit) || !corpus.units[unit].kind.is_json() {
            found.push(Found::at(unit, offset));
        }
    }
    let kinds = found.iter().map(|hit| corpus.units[hit.unit].kind);
    let is_json = kinds.clone().any(UnitKind::is_json);
    let noun = match noun(kinds) {
        "line" if lines < found.len() => "place",
        _ if lines == found.len() && !is_json => "line",
        "section" if !is_json => "place",
        noun => noun,
    };
    let is_one_line = found.first().is_some_and(|hit| corpus.anchor_of(hit.unit).source.line_count() == 1);
    let lines = (!is_one_line && lines > found.len()).then_some(lines);
    (found, Counts::new(noun, Totals::Places { lines }))
}

pub(super) fn of_words(job: &Job, searchable: &Searchable, terms: &[Term], ranking: &Ranking) -> Counts {
    let units = &searchable.corpus.units;
    let noun = if ranking.hits.is_empty() {
        noun(units.get(units.len() / 2).map(|typical| typical.kind).into_iter())
    } else {
        noun(ranking.hits.iter().map(|hit| units[hit.unit].kind))
    };
    let wholes: Vec<usize> = members(parts_of(terms, None)).collect();
    let hits_of = |term: usize| ranking.counts[term].0;
    let are_all_listed = (2..=MAX_LISTED_WORDS).contains(&wholes.len());
    // A pair of characters from a longer query is seldom a word.
    let is_missed = |term: usize| {
        hits_of(term) == 0 && (ranking.hits.is_empty() || !terms[term].text.starts_with(is_unspaced))
    };
    let listed = wholes.iter().filter(|&&term| are_all_listed || is_missed(term));
    let words = listed.take(MAX_LISTED_WORDS).map(|&term| {
        let word = terms[term].text.clone();
        let (hits, with_parts) = ranking.counts[term];
        let is_worth_mending =
            hits + with_parts == 0 && (wholes.len() <= MAX_LISTED_WORDS || ranking.hits.is_empty());
        let near = if is_worth_mending { searchable.index(job).near(job, &word) } else { Vec::new() };
        let missing = members(parts_of(terms, Some(term))).filter(|&part| hits == 0 && hits_of(part) == 0);
        let missing_parts = missing.map(|part| terms[part].text.clone()).collect();
        WordCount { word, hits, with_parts, missing_parts, near }
    });
    let with_all_words = (wholes.len() > 1).then_some(ranking.with_all_words);
    let has_only_parts = matches!(wholes[..], [only] if matches!(ranking.counts[only], (0, 1..)));
    let totals = if has_only_parts { Totals::Parts } else { Totals::Hits };
    Counts { noun, totals, words: words.collect(), with_all_words }
}

fn noun(mut kinds: impl Iterator<Item = UnitKind>) -> &'static str {
    let first = kinds.next();
    match first.filter(|&first| kinds.all(|kind| kind == first)) {
        Some(UnitKind::Line) => "line",
        Some(UnitKind::Record) => "record",
        Some(UnitKind::Passage) => "passage",
        _ => "section",
    }
}
