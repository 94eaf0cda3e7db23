//! Finds a search's matches again in the text of a hit, to choose what to show of it.

use std::ops::Range;

use foldhash::HashMap;
use regex::Regex;

use super::rank::bits;
use super::terms::Term;
use super::words::for_each_word;

const MAX_SPOTS: usize = 500;

pub(super) enum Matcher<'a> {
    Pattern(&'a Regex),
    Words { terms: &'a [Term], spellings: HashMap<&'a str, u32>, weights: Vec<f32> },
}

impl Matcher<'_> {
    /// The terms that `text` has, one bit each.
    pub fn terms_in(&self, text: &str) -> u32 {
        self.spots(text).iter().fold(0, |all, (_, terms)| all | terms)
    }

    /// How telling it is to have these terms.
    pub fn weigh(&self, terms: u32) -> f32 {
        match self {
            Self::Pattern(_) => terms as f32,
            Self::Words { weights, .. } => bits(terms).map(|term| weights[term]).sum(),
        }
    }

    /// The stretch of one line, at most `width` long unless it is one match, that has most of the query.
    pub fn best_place(&self, text: &str, width: usize) -> Option<Range<usize>> {
        let spots = self.spots(text);
        let stretch = |first: usize| {
            let start = spots[first].0.start;
            let is_near = |(spot, _): &&(Range<usize>, u32)| {
                spot.end - start <= width && !text[start..spot.start].contains('\n')
            };
            let extend = |(end, all): (usize, u32), (spot, terms): &(Range<usize>, u32)| match terms & !all {
                0 => (end, all),
                _ => (end.max(spot.end), all | terms),
            };
            let (end, terms) = spots[first + 1..]
                .iter()
                .take_while(is_near)
                .fold((spots[first].0.end, spots[first].1), extend);
            (self.weigh(terms), start..end)
        };
        let better = |a: &(f32, Range<usize>), b: &(f32, Range<usize>)| {
            a.0.total_cmp(&b.0).then(b.1.len().cmp(&a.1.len()))
        };
        (0..spots.len()).rev().map(stretch).max_by(better).map(|(_, place)| place)
    }

    /// Each match in order, with its terms.
    fn spots(&self, text: &str) -> Vec<(Range<usize>, u32)> {
        match self {
            Self::Pattern(pattern) => {
                pattern.find_iter(text).take(MAX_SPOTS).map(|found| (found.range(), 1)).collect()
            }
            Self::Words { terms, spellings, .. } => {
                let mut spots = Vec::new();
                for_each_word(text, |word| {
                    spots.extend(spellings.get(&text[word.clone()]).map(|&terms| (word, terms)))
                });
                for (number, term) in terms.iter().enumerate() {
                    spots.extend(term.places(text).map(|place| (place, 1 << number)));
                }
                spots.sort_by_key(|(spot, _)| spot.start);
                spots
            }
        }
    }
}
