//! The score of a unit: BM25, with exact words above their parts and titles above mentions.

use foldout_base::bm25::idf;

use super::corpus::UnitKind;
use super::evidence::{Candidate, Evidence, Gathered};
use super::index::Index;
use super::terms::{Term, TermSet, members, only};
use super::tuning::RANKING;

pub(super) struct Scorer {
    /// Each term's rarity, less for a part of a term.
    pub weights: Vec<f32>,
    /// The terms that are no part of another.
    pub wholes: TermSet,
    /// The whole terms that the corpus has in some form.
    shares: Vec<Share>,
    /// The sets of parts that together stand for a whole that is nowhere.
    stand_ins: Vec<TermSet>,
    mean_length: f32,
    are_keywords: bool,
    /// What a unit that lacks a word counts for.
    pub partial_share: f32,
}

struct Share {
    whole: usize,
    parts: TermSet,
    /// How much of the query it is, by weight.
    fraction: f32,
}

impl Scorer {
    /// `counts` has, for each term, how many of the `units` have it.
    pub fn new(index: &Index, units: usize, terms: &[Term], counts: &[usize], gathered: &Gathered) -> Self {
        let units = units.max(1);
        let weight = |(number, term): (usize, &Term)| {
            let touched = gathered.candidates.iter().filter(|unit| unit.touched & only(number) != 0).count();
            idf(units, touched) * term.whole.map_or(1.0, |_| RANKING.query_part_weight)
        };
        let weights: Vec<f32> = terms.iter().enumerate().map(weight).collect();
        let wholes = parts_of(terms, None);
        let present: Vec<(usize, TermSet)> = members(wholes)
            .map(|whole| (whole, parts_of(terms, Some(whole))))
            .filter(|&(whole, parts)| members(only(whole) | parts).any(|term| counts[term] > 0))
            .collect();
        let total: f32 = present.iter().map(|&(whole, _)| weights[whole]).sum();
        let shares = present
            .iter()
            .map(|&(whole, parts)| Share { whole, parts, fraction: weights[whole] / total })
            .collect();
        // The numbers of an address or date turn up together by chance; the words of a name do not.
        let stand_ins = members(wholes)
            .filter(|&whole| counts[whole] == 0)
            .map(|whole| parts_of(terms, Some(whole)))
            .filter(|&parts| members(parts).any(|part| terms[part].text.contains(char::is_alphabetic)))
            .collect();
        let mean_length = (index.tokens.len() as f32 / units as f32).max(1.0);
        let are_keywords = wholes.count_ones() <= RANKING.max_keywords;

        let has_complete = gathered.candidates.iter().any(|unit| unit.found & wholes == wholes);
        let partial_share = if has_complete { RANKING.partial_share } else { 1.0 };
        Self { weights, wholes, shares, stand_ins, mean_length, are_keywords, partial_share }
    }

    pub fn has_all(&self, found: TermSet) -> bool {
        found & self.wholes == self.wholes
    }

    pub fn is_hit(&self, found: TermSet) -> bool {
        found & self.wholes != 0 || self.stand_ins.iter().any(|&parts| parts & !found == 0)
    }

    /// How much of the query the terms `found` make up, from 0 to 1.
    pub fn coverage(&self, found: TermSet) -> f32 {
        self.shares.iter().map(|share| share.fraction * share.presence(found)).sum()
    }

    pub fn score(&self, index: &Index, gathered: &Gathered, candidate: &Candidate, kind: UnitKind) -> f32 {
        let title_weight =
            if kind == UnitKind::Passage { RANKING.heading_weight } else { RANKING.title_weight };
        let (_, text) = index.tokens_of(candidate.unit);
        let relative_length = text.len() as f32 / self.mean_length;
        let sum: f32 = gathered
            .evidence_of(candidate)
            .map(|(term, evidence)| {
                self.weights[term] * term_score(evidence, candidate, relative_length, title_weight)
            })
            .sum();
        let pairs = (self.weights.len() - 1).max(1);
        let in_order = candidate.adjacent.count_ones() as f32 / pairs as f32;
        let for_coverage = if self.are_keywords { self.coverage(candidate.found) } else { 1.0 };
        let for_lack = if self.has_all(candidate.found) { 1.0 } else { self.partial_share };
        sum * for_coverage * for_lack * (1.0 + RANKING.order_weight * in_order)
    }
}

impl Share {
    /// How much of it the terms `found` are, from 0 to 1.
    fn presence(&self, found: TermSet) -> f32 {
        if found & only(self.whole) != 0 {
            return 1.0;
        }
        let parts_found = (found & self.parts).count_ones() as f32 / self.parts.count_ones().max(1) as f32;
        RANKING.coverage_by_parts * parts_found.powi(2)
    }
}

fn term_score(evidence: &Evidence, candidate: &Candidate, relative_length: f32, title_weight: f32) -> f32 {
    let in_text = evidence.text_weight * RANKING.bm25.term_weight(evidence.occurrences, relative_length);
    let title_share = RANKING.title_floor + (1.0 - RANKING.title_floor) * candidate.title_coverage;
    in_text + title_weight * evidence.title_weight * title_share
}

/// The parts of the term `whole`. For `None`, the whole terms.
pub(super) fn parts_of(terms: &[Term], whole: Option<usize>) -> TermSet {
    (0..terms.len()).filter(|&term| terms[term].whole == whole).fold(0, |set, term| set | only(term))
}
