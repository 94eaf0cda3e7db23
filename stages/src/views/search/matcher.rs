//! Finds a search's matches again in the text of a hit, to choose what to show of it.

use std::ops::Range;

use foldhash::HashMap;
use foldout_base::words::for_each_word;

use super::terms::{Term, TermSet, members, only};
use crate::views::snippet::line_around;
use crate::work::Pattern;

/// No more matches of a pattern are looked at in one hit.
const MAX_MATCHES: usize = 500;
/// How far around a known start a pattern is matched again, to find its end.
const MATCH_MARGIN_BYTES: usize = 1000;
/// Words this near each other on a line are one place.
const PLACE_BYTES: usize = 200;
/// How many more places that match just like the best are worth showing.
const MAX_REPEATS: usize = 8;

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

#[derive(Clone)]
pub(super) struct Match {
    pub range: Range<usize>,
    pub terms: TermSet,
}

impl Matcher {
    pub fn terms_in(&self, text: &str) -> TermSet {
        self.matches(text).iter().fold(0, |all, found| all | found.terms)
    }

    /// Whether `text` has a word of the query just as it is spelt there.
    pub fn has_as_spelt(&self, text: &str) -> bool {
        let Self::Words { terms, .. } = self else { return true };
        self.matches(text).iter().any(|found| terms.iter().any(|term| term.text == text[found.range.clone()]))
    }

    /// How telling it is to have these terms.
    pub fn weigh(&self, terms: TermSet) -> f32 {
        match self {
            Self::Pattern(_) => terms as f32,
            Self::Words { weights, .. } => members(terms).map(|term| weights[term]).sum(),
        }
    }

    /// The best place in `text`, then each that adds a term, then a few more that are as good as the best.
    pub fn telling_places(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self.matches(text);
        let mut places: Vec<Match> =
            (0..matches.len()).map(|first| stretch(text, &matches[first..], PLACE_BYTES)).collect();
        // Of places that have the same terms, those that are spelt as in the query come first.
        places.sort_by_cached_key(|place| !self.has_as_spelt(&text[place.range.clone()]));
        let mut chosen: Vec<&Match> = Vec::new();
        let mut covered: TermSet = 0;
        while let Some(best) = places
            .iter()
            .filter(|place| place.terms & !covered != 0)
            .min_by(|a, b| self.weigh(b.terms & !covered).total_cmp(&self.weigh(a.terms & !covered)))
        {
            chosen.push(best);
            covered |= best.terms;
        }
        let Some(&best) = chosen.first() else { return Vec::new() };
        let repeats = places.iter().filter(|place| place.terms == best.terms && place.range != best.range);
        chosen.into_iter().chain(repeats.take(MAX_REPEATS)).map(|place| place.range.clone()).collect()
    }

    /// The match that starts at `offset` of `text`. It runs past its line only if it must.
    pub fn match_at(&self, text: &str, offset: usize) -> Range<usize> {
        let start = text.floor_char_boundary(offset.saturating_sub(MATCH_MARGIN_BYTES));
        let window = &text[start..text.floor_char_boundary(offset + MATCH_MARGIN_BYTES)];
        let line = line_around(window, offset - start);
        let length_in = |range: Range<usize>| {
            let at = (offset - start).checked_sub(range.start)?;
            let matches = self.matches(&window[range.clone()]);
            let found = matches.into_iter().find(|found| found.range.contains(&at))?;
            Some(window[range][at..found.range.end].trim_end().len())
        };
        let length = length_in(line.clone()).or_else(|| length_in(line.start..window.len()));
        offset..text.ceil_char_boundary(offset + length.unwrap_or_default().max(1))
    }

    /// In order.
    pub fn matches(&self, text: &str) -> Vec<Match> {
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
