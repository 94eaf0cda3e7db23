//! Word search: scores every unit, then looks at where the best of them stand in the tree.

use std::cmp::Ordering;
use std::sync::Arc;

use super::cache::Searchable;
use super::corpus::{Corpus, Found, Subject, UnitKind};
use super::evidence::{Lookup, gather};
use super::matcher::Matcher;
use super::names::Judge;
use super::scorer::{Scorer, parts_of};
use super::terms::{Term, TermSet, only};
use super::tuning::RANKING;
use crate::tree::{Place, Tree};

/// So few hits with every word are all shown, even beside one that the query names.
const FEW_COMPLETE: usize = 8;

pub(super) struct Ranking {
    /// Every hit. The first of them, as many as were asked for, are in order.
    pub hits: Vec<Scored>,
    /// How many of the first are about as good as the best.
    pub strong: usize,
    /// For each term, the number of units that have it, and that have all of its parts.
    pub counts: Vec<(usize, usize)>,
    pub with_all_words: usize,
    /// The records and values that the query names.
    pub named: Vec<Place>,
    pub matcher: Matcher,
}

pub(super) struct Scored {
    pub unit: usize,
    pub subject: Subject,
    /// The query is the name of its subject, letter for letter.
    pub is_exact: bool,
    pub has_all_words: bool,
    score: f32,
    terms: TermSet,
}

impl Scored {
    pub fn found(&self) -> Found {
        Found { unit: self.unit, offset: None, subject: self.subject }
    }
}

pub(super) fn rank(tree: Tree<'_>, searchable: &Searchable, terms: &[Term], max_hits: usize) -> Ranking {
    let corpus = &searchable.corpus;
    let index = searchable.index(tree.job);
    let lookup = Lookup::new(tree.job, index, terms);
    let gathered = gather(tree.job, corpus, index, terms, &lookup);
    let count_with = |set: TermSet| gathered.candidates.iter().filter(|unit| unit.found & set == set).count();
    let counts: Vec<usize> = (0..terms.len()).map(only).map(count_with).collect();
    let scorer = Scorer::new(index, corpus.units.len(), terms, &counts, &gathered);

    let mut hits = Vec::with_capacity(gathered.candidates.len());
    for candidate in gathered.candidates.iter().filter(|candidate| scorer.is_hit(candidate.found)) {
        tree.job.check();
        hits.push(Scored {
            unit: candidate.unit,
            subject: Subject::Match,
            is_exact: false,
            has_all_words: scorer.has_all(candidate.found),
            score: scorer.score(index, &gathered, candidate, corpus.units[candidate.unit].kind),
            terms: candidate.found,
        });
    }
    add_neighbours(corpus, &mut hits);
    // Where a name is there whole, a stray part of it is not worth showing.
    let present = (0..terms.len()).filter(|&term| counts[term] > 0);
    let stray_parts = present.fold(0, |parts, whole| parts | parts_of(terms, Some(whole)));
    let mut spellings = lookup.spellings;
    spellings.retain(|_, found| {
        *found &= !stray_parts;
        *found != 0
    });
    let matcher = Matcher::Words { terms: terms.to_vec(), spellings, weights: scorer.weights.clone() };
    let named = judge(Judge::new(tree, corpus, &scorer, &matcher, terms), corpus, &matcher, &mut hits);
    let strong = mark_strong(&mut hits, !named.is_empty());
    put_in_order(&mut hits, max_hits.max(RANKING.shortlist));

    let with_parts =
        |term| Some(parts_of(terms, Some(term))).filter(|&parts| parts != 0 && scorer.is_hit(parts));
    let counts =
        counts.into_iter().enumerate().map(|(term, count)| (count, with_parts(term).map_or(0, count_with)));
    Ranking {
        hits,
        strong,
        counts: counts.collect(),
        with_all_words: count_with(scorer.wholes),
        named,
        matcher,
    }
}

/// `hits` must be in the order of their units.
fn add_neighbours(corpus: &Corpus, hits: &mut [Scored]) {
    let is_passage = |hit: &Scored| corpus.units[hit.unit].kind == UnitKind::Passage;
    let mut gains = vec![0.0_f32; hits.len()];
    for (at, pair) in hits.windows(2).enumerate() {
        if pair[0].unit + 1 == pair[1].unit && pair.iter().all(is_passage) {
            gains[at] = gains[at].max(pair[1].score);
            gains[at + 1] = pair[0].score;
        }
    }
    for (hit, gain) in hits.iter_mut().zip(gains) {
        hit.score += RANKING.neighbour_share * gain;
    }
}

/// Boosts the best hits by their names. One hit stands for each record that is named, and those in it that
/// have no more of the query step back.
fn judge(mut judge: Judge<'_, '_>, corpus: &Corpus, matcher: &Matcher, hits: &mut [Scored]) -> Vec<Place> {
    put_in_order(hits, RANKING.shortlist);
    let mut named: Vec<(Place, TermSet)> = Vec::new();
    for (at, hit) in hits.iter_mut().enumerate() {
        let anchor = corpus.anchor_of(hit.unit);
        let is_absorbed = named.iter().any(|(place, terms)| {
            Arc::ptr_eq(&place.source, &anchor.source)
                && place.range.contains(&corpus.units[hit.unit].range.start)
                && matcher.weigh(hit.terms & !terms) == 0.0
        });
        if is_absorbed {
            hit.score *= RANKING.absorbed_share;
        } else if at < RANKING.shortlist {
            let verdict = judge.verdict(hit.unit, hit.terms);
            hit.score *= verdict.boost;
            hit.subject = verdict.subject;
            hit.is_exact = verdict.is_exact;
            named.extend(verdict.stands_for.map(|place| (place, hit.terms)));
        }
    }
    named.into_iter().map(|(place, _)| place).collect()
}

/// Counts the hits that are about as good as the best. Those with every word are raised to be among them,
/// unless they are many and the query names something.
fn mark_strong(hits: &mut [Scored], names_a_record: bool) -> usize {
    let Some(best) = hits.iter().min_by(|a, b| best_first(a, b)) else { return 0 };
    let threshold = best.score * RANKING.strong_share;
    let is_lookup = names_a_record || best.subject != Subject::Match;
    if !is_lookup || hits.iter().filter(|hit| hit.has_all_words).count() <= FEW_COMPLETE {
        for hit in hits.iter_mut().filter(|hit| hit.has_all_words) {
            hit.score = hit.score.max(threshold);
        }
    }
    hits.iter().filter(|hit| hit.score >= threshold).count()
}

fn put_in_order(hits: &mut [Scored], first: usize) {
    let first = first.min(hits.len());
    if first < hits.len() {
        hits.select_nth_unstable_by(first, best_first);
    }
    hits[..first].sort_unstable_by(best_first);
}

fn best_first(a: &Scored, b: &Scored) -> Ordering {
    b.score.total_cmp(&a.score).then(a.unit.cmp(&b.unit))
}
