//! Finds a search's matches again in the text of a hit, to choose what to show of it.

use std::ops::Range;

use foldhash::HashMap;
use foldout_base::words::for_each_word;

use super::terms::{Term, TermSet, members, only};
use crate::work::Pattern;

/// No more matches of a pattern are looked at in one hit.
const MAX_MATCHES: usize = 500;

pub(super) enum Matcher {
    /// A pattern counts as one term.
    Pattern(Pattern),
    Words {
        terms: Vec<Term>,
        /// The terms that each word of the corpus answers to, if any.
        spellings: HashMap<String, TermSet>,
        weights: Vec<f32>,
    },
}

struct Match {
    range: Range<usize>,
    terms: TermSet,
}

impl Matcher {
    pub fn terms_in(&self, text: &str) -> TermSet {
        self.matches(text).iter().fold(0, |all, found| all | found.terms)
    }

    /// How telling it is to have these terms.
    pub fn weigh(&self, terms: TermSet) -> f32 {
        match self {
            Self::Pattern(_) => terms as f32,
            Self::Words { weights, .. } => members(terms).map(|term| weights[term]).sum(),
        }
    }

    /// The stretch of one line, at most `width` long unless it is one match, that has most of the query.
    /// Among equals, the shortest, and then the first.
    pub fn best_place(&self, text: &str, width: usize) -> Option<Range<usize>> {
        let matches = self.matches(text);
        let stretches = (0..matches.len()).map(|first| stretch(text, &matches[first..], width));
        let best = stretches.min_by(|a, b| {
            self.weigh(b.terms).total_cmp(&self.weigh(a.terms)).then(a.range.len().cmp(&b.range.len()))
        });
        best.map(|stretch| stretch.range)
    }

    /// In order.
    fn matches(&self, text: &str) -> Vec<Match> {
        let (terms, spellings) = match self {
            Self::Words { terms, spellings, .. } => (terms, spellings),
            Self::Pattern(pattern) => {
                return pattern
                    .matches(text)
                    .take(MAX_MATCHES)
                    .map(|range| Match { range, terms: only(0) })
                    .collect();
            }
        };
        let mut matches = Vec::new();
        for_each_word(text, |range| {
            if let Some(&terms) = spellings.get(&text[range.clone()]) {
                matches.push(Match { range, terms });
            }
        });
        for (number, term) in terms.iter().enumerate() {
            matches.extend(term.places(text).map(|range| Match { range, terms: only(number) }));
        }
        matches.sort_by_key(|found| found.range.start);
        matches
    }
}

/// From the first of `matches` to the last on its line, and within `width`, that adds a term.
fn stretch(text: &str, matches: &[Match], width: usize) -> Match {
    let mut stretch = Match { range: matches[0].range.clone(), terms: matches[0].terms };
    let start = stretch.range.start;
    for next in &matches[1..] {
        if next.range.end - start > width || text[start..next.range.start].contains('\n') {
            break;
        }
        if next.terms & !stretch.terms != 0 {
            stretch.range.end = stretch.range.end.max(next.range.end);
            stretch.terms |= next.terms;
        }
    }
    stretch
}
