//! Judges a hit by the names of its section and of those above it, which takes too long to do for every hit.

use foldout_base::words::{folded, for_each_word, is_stop_word, parts, stem};
use foldout_detectors::{Role, Step};

use super::corpus::{Corpus, Subject, UnitKind};
use super::locator::Locator;
use super::matcher::Matcher;
use super::scorer::Scorer;
use super::terms::{Term, TermSet};
use super::tuning::RANKING;
use crate::tree::{Node, Place, Tree};

/// No more keys of a named record are looked at.
const MAX_KEYS: usize = 40;

pub(super) struct Verdict {
    /// What its score is multiplied by.
    pub boost: f32,
    pub subject: Subject,
    /// The name is the whole query, letter for letter.
    pub is_exact: bool,
    /// The record or value that the query names, for which this hit stands.
    pub stands_for: Option<Place>,
    /// The terms that the keys of that record have.
    key_terms: TermSet,
}

pub(super) struct Judge<'a, 'd> {
    locator: Locator<'a, 'd>,
    corpus: &'a Corpus,
    scorer: &'a Scorer,
    matcher: &'a Matcher,
    /// Those of the query's terms.
    stems: Vec<String>,
    letters: String,
}

/// `text` as names are compared: folded, and without what stands between its words.
pub(super) fn letters(text: &str) -> String {
    folded(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

impl<'a, 'd> Judge<'a, 'd> {
    pub fn new(
        tree: Tree<'d>,
        corpus: &'a Corpus,
        scorer: &'a Scorer,
        matcher: &'a Matcher,
        terms: &[Term],
    ) -> Self {
        Self {
            locator: Locator::new(tree, corpus),
            corpus,
            scorer,
            matcher,
            stems: terms.iter().map(|term| stem(&folded(&term.text)).into_owned()).collect(),
            letters: terms
                .iter()
                .filter(|term| term.whole.is_none())
                .map(|term| letters(&term.text))
                .collect(),
        }
    }

    /// Favours a definition, heading or record that the query names, and a hit whose parents' names have
    /// what it lacks. `found` are the terms that it has.
    pub fn verdict(&mut self, unit: usize, found: TermSet) -> Verdict {
        let corpus = self.corpus;
        if corpus.anchor_of(unit).is_unparsed {
            return self.by_title(corpus.title_of(unit));
        }
        let node = self.locator.node_of(unit);
        let is_data = node.outer_traits().is_data || node.outer_traits().items_span_lines;
        let mut verdict =
            if is_data { self.by_record(&node, found) } else { self.by_title(corpus.title_of(unit)) };
        let sections = node.lineage().filter(|section| section.depth() > 0);
        let with_names = sections
            .fold(found | verdict.key_terms, |found, section| found | self.matcher.terms_in(section.name()));
        let own_coverage = self.scorer.coverage(found).max(RANKING.min_own_coverage);
        let gain = (self.scorer.coverage(with_names) / own_coverage).max(1.0);
        let is_prose = corpus.units[unit].kind == UnitKind::Passage;
        verdict.boost *= gain.powf(if is_prose { RANKING.heading_power } else { RANKING.parent_power });
        if self.scorer.has_all(with_names) && !self.scorer.has_all(found) && !is_prose {
            verdict.boost /= self.scorer.partial_share;
        }
        verdict
    }

    fn by_title(&self, title: &str) -> Verdict {
        let is_named = self.is_asked(title) && self.coverage_of(title) > RANKING.named_coverage;
        let is_exact = is_named && letters(title) == self.letters;
        let (boost, subject) =
            if is_named { (boost(1.0, is_exact), Subject::Unit) } else { (1.0, Subject::Match) };
        Verdict { boost, subject, is_exact, stands_for: None, key_terms: 0 }
    }

    /// A hit deep in a large record stands for that record, if it has no more of the query than its name.
    fn by_record(&self, node: &Node<'d>, found: TermSet) -> Verdict {
        let mut best: Option<(f32, Verdict)> = None;
        for holder in node.lineage().filter(|holder| holder.depth() > 0) {
            for name in names_of(holder).filter(|name| self.is_asked(name)) {
                let terms = self.matcher.terms_in(name);
                let coverage = self.scorer.coverage(terms);
                let adds_terms = self.scorer.coverage(terms | found) > coverage && holder.id() != node.id();
                if adds_terms
                    || coverage <= RANKING.min_named_coverage
                    || best.as_ref().is_some_and(|(most, _)| *most > coverage)
                {
                    continue;
                }
                let is_exact = letters(name) == self.letters;
                let key_terms = if is_exact { 0 } else { self.key_terms(holder) };
                let is_lookup = self.scorer.has_all(terms | key_terms) && !self.scorer.has_all(terms);
                let verdict = Verdict {
                    key_terms,
                    boost: boost(coverage, is_exact) * if is_lookup { RANKING.keys_boost } else { 1.0 },
                    subject: Subject::Section { depth: holder.depth() },
                    is_exact,
                    stands_for: Some(holder.place()),
                };
                best = Some((coverage, verdict));
            }
        }
        best.map(|(_, verdict)| verdict).unwrap_or_else(|| Verdict {
            boost: 1.0 + RANKING.record_title_boost * self.coverage_of(&node.label().title),
            subject: Subject::Match,
            is_exact: false,
            stands_for: None,
            key_terms: 0,
        })
    }

    fn key_terms(&self, record: &Node<'_>) -> TermSet {
        if record.is_string() {
            return 0;
        }
        let keys = record.all_children().take(MAX_KEYS).map(|index| record.child(index));
        keys.fold(0, |terms, key| terms | self.matcher.terms_in(key.name()))
    }

    /// Whether the query has every word of `name`.
    fn is_asked(&self, name: &str) -> bool {
        let has_word = |word: &str| {
            let word = folded(word);
            is_stop_word(&word) || self.stems.contains(&stem(&word).into_owned())
        };
        let mut has_every_word = true;
        for_each_word(name, |range| {
            let word = &name[range];
            has_every_word = has_every_word && (has_word(word) || parts(word).into_iter().all(has_word));
        });
        has_every_word
    }

    fn coverage_of(&self, text: &str) -> f32 {
        self.scorer.coverage(self.matcher.terms_in(text))
    }
}

fn boost(coverage: f32, is_exact: bool) -> f32 {
    (1.0 + RANKING.named_boost * coverage) * if is_exact { RANKING.exact_boost } else { 1.0 }
}

/// A record's name and id, or a key. A key that is a path also goes without its first step.
fn names_of<'n>(node: &'n Node<'_>) -> impl Iterator<Item = &'n str> {
    let label = node.label();
    let key = match &label.step {
        Some(Step::Key(key)) => Some(key.as_str()),
        _ => None,
    };
    let rest = key.and_then(|key| Some(key.split_once('/')?.1));
    let own = label.names.iter().filter(|_| label.role != Role::Lead).map(String::as_str);
    own.chain(key).chain(rest)
}
