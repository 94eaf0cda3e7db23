//! A search for one name: what has that name, and then every line or record that uses it.

use std::sync::Arc;

use super::corpus::{Corpus, Found, Subject};
use super::matcher::Match;
use super::names::letters;
use super::rank::{Ranking, Scored};
use super::terms::{Term, only};
use crate::views::snippet::line_around;
use crate::work::Job;

/// What has more definitions than this, or is in more units, is a common word and no name.
const MAX_DEFINITIONS: usize = 8;
const MAX_UNITS: usize = 2_000;
/// How the lines of a comment start, in one language or another.
const COMMENT_MARKS: [&str; 6] = ["//", "/*", "*", "# ", "--", ";;"];

pub(super) struct Uses {
    pub definitions: Vec<Found>,
    /// In document order.
    pub uses: Vec<Found>,
    /// Mentions inside a record of that name, in longer names, and in other forms of the word.
    pub lesser: Vec<Found>,
}

/// `None` unless `terms` are one name, and something has it.
pub(super) fn of(job: &Job, corpus: &Corpus, terms: &[Term], ranking: &Ranking) -> Option<Uses> {
    let is_one_name = terms.iter().filter(|term| term.whole.is_none()).count() == 1;
    if !is_one_name || ranking.hits.len() > MAX_UNITS || ranking.with_all_words == 0 {
        return None;
    }
    // A package lies higher than the dependency of the same name that another package lists.
    let depth = |hit: &Scored| match hit.subject {
        Subject::Section { depth } => depth,
        Subject::Unit | Subject::Match => 0,
    };
    let exact = || ranking.hits.iter().filter(|hit| hit.is_exact);
    let top = exact().map(depth).min()?;
    let definitions: Vec<Found> = exact().filter(|hit| depth(hit) == top).map(Scored::found).collect();
    if definitions.len() > MAX_DEFINITIONS {
        return None;
    }
    let mut units: Vec<usize> = ranking.hits.iter().map(|hit| hit.unit).collect();
    units.sort_unstable();
    let mut found = Uses { definitions, uses: Vec::new(), lesser: Vec::new() };
    let spelling = terms[0].text.as_str();
    let is_cased =
        spelling.contains(char::is_uppercase) && corpus.text_of(found.definitions[0].unit).contains(spelling);
    let name = Name { letters: letters(spelling), spelling: is_cased.then_some(spelling) };
    for unit in units {
        job.check();
        found.add_unit(corpus, ranking, unit, &name);
    }
    Some(found)
}

impl Uses {
    fn add_unit(&mut self, corpus: &Corpus, ranking: &Ranking, unit: usize, name: &Name<'_>) {
        let text = corpus.text_of(unit);
        let is_json = corpus.units[unit].kind.is_json();
        let subject = self.definitions.iter().find(|found| found.unit == unit).map(|found| found.subject);
        if matches!(subject, Some(Subject::Section { .. })) {
            return;
        }
        let is_inside = self.is_in_named_record(corpus, ranking, unit);
        let mut awaits_definition = subject.is_some();
        let mut matches = ranking.matcher.matches(text);
        matches.retain(|found| found.terms & only(0) != 0);
        let is_on_same_line =
            |a: &Match, b: &Match| is_json || !text[a.range.start..b.range.start].contains('\n');
        for line in matches.chunk_by(is_on_same_line) {
            let exact = line.iter().find(|found| name.is_at(text, found));
            let start = exact.unwrap_or(&line[0]).range.start;
            if awaits_definition && exact.is_some() && !is_comment(&text[line_around(text, start)]) {
                awaits_definition = false;
                continue;
            }
            let list = if exact.is_some() && !is_inside { &mut self.uses } else { &mut self.lesser };
            list.push(Found::at(unit, corpus.range_of(unit).start + start));
        }
    }

    fn is_in_named_record(&self, corpus: &Corpus, ranking: &Ranking, unit: usize) -> bool {
        let holding = |unit: usize| {
            ranking.named.iter().position(|place| {
                Arc::ptr_eq(&place.source, &corpus.anchor_of(unit).source)
                    && place.range.contains(&corpus.units[unit].range.start)
            })
        };
        holding(unit)
            .is_some_and(|record| self.definitions.iter().any(|found| holding(found.unit) == Some(record)))
    }
}

pub(super) fn is_comment(line: &str) -> bool {
    COMMENT_MARKS.iter().any(|mark| line.trim_start().starts_with(mark))
}

struct Name<'a> {
    letters: String,
    /// Given if its capitals tell it from a plain word.
    spelling: Option<&'a str>,
}

impl Name<'_> {
    /// Whether a match is this very name. A hyphen makes a longer one, as in `serde-json`, and a link is no use.
    fn is_at(&self, text: &str, found: &Match) -> bool {
        let (before, word, after) =
            (&text[..found.range.start], &text[found.range.clone()], &text[found.range.end..]);
        let joins_before = before.strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
        let joins_after = after.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        let is_in_link =
            before.rsplit([' ', '\n', '"', '\'']).next().is_some_and(|token| token.contains("://"));
        let is_same =
            self.spelling.map_or_else(|| letters(word) == self.letters, |spelling| word == spelling);
        is_same && !joins_before && !joins_after && !is_in_link
    }
}
