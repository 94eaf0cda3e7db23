//! The first line of a search's reply: how many there are, and of what.

use foldout_detectors::{clip, count, one_line, thousands};
use regex::Regex;

use super::corpus::{Corpus, Shape};
use super::hit::Found;
use super::rank::Ranking;
use super::terms::Term;

const MAX_LISTED_WORDS: usize = 10;

/// The matches of `pattern` in order, one for each line or record, and their counts.
pub(super) fn of_pattern(corpus: &Corpus, pattern: &Regex) -> (Vec<Found>, String) {
    let (mut hits, mut lines, mut sections, mut from) = (Vec::<Found>::new(), 0, 0, 0);
    while let Some(found) = (from < corpus.text.len() && !corpus.units.is_empty())
        .then(|| pattern.find_at(&corpus.text, from))
        .flatten()
    {
        let blank = found.as_str().len() - found.as_str().trim_start().len();
        let offset = found.start() + if blank < found.len() { blank } else { 0 };
        if offset >= corpus.text.len() {
            break;
        }
        let unit = corpus.unit_at(offset);
        let rest = &corpus.text.as_bytes()[offset..corpus.range_of(unit).end.max(offset)];
        from = corpus
            .text
            .ceil_char_boundary(offset + memchr::memchr(b'\n', rest).map_or(rest.len().max(1), |at| at + 1));
        lines += 1;
        let last = hits.last().map(|hit| hit.unit);
        sections +=
            usize::from(last.is_none_or(|last| corpus.units[last].section != corpus.units[unit].section));
        if last != Some(unit) || !is_json(corpus.units[unit].shape) {
            hits.push(Found { unit, offset: Some(offset) });
        }
    }
    let noun = Some(noun(corpus, hits.iter().map(|hit| hit.unit)))
        .filter(|&noun| noun != "line")
        .unwrap_or("section");
    let has_lines = hits.first().is_some_and(|hit| corpus.source_of(hit.unit).line_count() > 1);
    let counts = match (lines, has_lines) {
        (0, _) => "0 lines match".into(),
        (_, true) => format!("{} in {}", count(lines, "line"), count(sections, noun)),
        (_, false) => count(sections, noun),
    };
    (hits, counts)
}

/// The total, and a line with each word's count, so that absence shows.
pub(super) fn of_words(corpus: &Corpus, terms: &[Term], ranking: &Ranking<'_>) -> (String, String) {
    let noun = match ranking.hits.is_empty() {
        true => noun(corpus, std::iter::once(corpus.units.len() / 2).filter(|_| !corpus.units.is_empty())),
        false => noun(corpus, ranking.hits.iter().map(|(_, unit)| *unit)),
    };
    let wholes: Vec<(&Term, usize)> =
        terms.iter().zip(ranking.counts.iter().copied()).filter(|(term, _)| term.whole.is_none()).collect();
    let each = wholes.iter().take(MAX_LISTED_WORDS).map(|(term, found)| {
        let near = if *found == 0 { near_words(corpus, term) } else { String::new() };
        format!("{} {}{near}", clip(&one_line(&term.text), 40), thousands(*found))
    });
    let together = match (wholes.len(), ranking.complete) {
        (1, _) => String::new(),
        (_, 0) => "; no hit has them all".into(),
        (_, complete) => format!("; {} with all", thousands(complete)),
    };
    (count(ranking.hits.len(), noun), format!("By word: {}{together}", each.collect::<Vec<_>>().join(", ")))
}

/// For a phrase that is nowhere: which of its words are missing, and what is near them.
pub(super) fn missing_words(corpus: &Corpus, phrase: &str) -> Option<String> {
    let words =
        phrase.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3).take(MAX_LISTED_WORDS);
    let is_missing = |word: &&str| corpus.index().matches(word).is_empty();
    let note = |word: &str| {
        format!(
            "{} 0{}",
            clip(word, 40),
            near_words(corpus, &Term { text: word.into(), literal: None, whole: None })
        )
    };
    let missing: Vec<String> = words.filter(is_missing).map(note).collect();
    (!missing.is_empty()).then(|| format!("By word: {}", missing.join(", ")))
}

fn near_words(corpus: &Corpus, term: &Term) -> String {
    let near: Vec<_> = corpus.index().near(&term.text).into_iter().map(|word| clip(word, 40)).collect();
    if near.is_empty() { String::new() } else { format!(" (near: {})", near.join(", ")) }
}

fn is_json(shape: Shape) -> bool {
    matches!(shape, Shape::Record | Shape::Member)
}

fn noun(corpus: &Corpus, units: impl Iterator<Item = usize> + Clone) -> &'static str {
    let are_all = |shape: Shape| units.clone().all(|unit| corpus.units[unit].shape == shape);
    [(Shape::Line, "line"), (Shape::Record, "record")]
        .into_iter()
        .find(|(shape, _)| are_all(*shape))
        .map_or("section", |(_, noun)| noun)
}
