//! Word search: scores every unit, then looks at where the best of them stand in the tree.

use std::cmp::Ordering;

use foldout_base::words::{folded, for_each_word, is_stop_word, parts, stem};

use super::cache::Searchable;
use super::corpus::{Corpus, UnitKind};
use super::evidence::{Lookup, gather};
use super::matcher::Matcher;
use super::scorer::Scorer;
use super::terms::{Term, TermSet, only};
use super::tuning::RANKING;
use crate::tree::Tree;

pub(super) struct Ranking {
    /// Every hit. The first of them, as many as were asked for, are in order.
    pub hits: Vec<Scored>,
    /// For each term, the number of units that have it.
    pub counts: Vec<usize>,
    pub with_all_words: usize,
    pub matcher: Matcher,
}

pub(super) struct Scored {
    pub unit: usize,
    pub score: f32,
    found: TermSet,
}

pub(super) fn rank(tree: Tree<'_>, searchable: &Searchable, terms: &[Term], max_hits: usize) -> Ranking {
    let corpus = &searchable.corpus;
    let index = searchable.index(tree.job);
    let lookup = Lookup::new(tree.job, index, terms);
    let gathered = gather(tree.job, corpus, index, terms, &lookup);
    let count_with = |set: TermSet| gathered.candidates.iter().filter(|unit| unit.found & set == set).count();
    let counts: Vec<usize> = (0..terms.len()).map(only).map(count_with).collect();
    let scorer = Scorer::new(index, corpus.units.len(), terms, &counts);

    let mut hits = Vec::with_capacity(gathered.candidates.len());
    for candidate in gathered.candidates.iter().filter(|candidate| scorer.is_hit(candidate.found)) {
        let score = scorer.score(index, &gathered, candidate);
        hits.push(Scored { unit: candidate.unit, score, found: candidate.found });
    }
    let ordered = max_hits.max(RANKING.shortlist).min(hits.len());
    if ordered < hits.len() {
        hits.select_nth_unstable_by(ordered, best_first);
    }
    hits[..ordered].sort_unstable_by(best_first);

    let matcher = Matcher::Words {
        terms: terms.to_vec(),
        spellings: lookup.spellings,
        weights: scorer.weights.clone(),
    };
    if hits.len() > 1 {
        let stems = terms.iter().map(|term| stem(&folded(&term.text)).into_owned()).collect();
        let booster = Booster { tree, corpus, scorer: &scorer, matcher: &matcher, stems };
        for hit in hits.iter_mut().take(RANKING.shortlist) {
            hit.score *= booster.boost(hit);
        }
        hits[..ordered].sort_unstable_by(best_first);
    }
    Ranking { hits, counts, with_all_words: count_with(scorer.wholes), matcher }
}

fn best_first(a: &Scored, b: &Scored) -> Ordering {
    b.score.total_cmp(&a.score).then(a.unit.cmp(&b.unit))
}

/// Judges a hit by its own title and those of its parents, which takes too long to do for every hit.
struct Booster<'a, 'd> {
    tree: Tree<'d>,
    corpus: &'a Corpus,
    scorer: &'a Scorer,
    matcher: &'a Matcher,
    /// Those of the query's terms.
    stems: Vec<String>,
}

impl Booster<'_, '_> {
    /// Above 1 for a definition, heading or record that the query names, and for a hit whose parents'
    /// titles have what it lacks.
    fn boost(&self, hit: &Scored) -> f32 {
        let title = self.corpus.title_of(hit.unit);
        let for_title = if self.is_named_by_query(title) { RANKING.exact_title_boost } else { 1.0 };
        if self.corpus.anchor_of(hit.unit).is_unparsed {
            return for_title;
        }
        let node = self.corpus.node_of(self.tree, hit.unit);
        let is_record = title.is_empty()
            && self.corpus.units[hit.unit].kind != UnitKind::Gap
            && !node.outer_traits().is_prose;
        let in_record_title = if is_record { self.coverage_of(&node.label().title) } else { 0.0 };
        let for_record = 1.0 + RANKING.record_title_boost * in_record_title;

        let parents = node.lineage().skip(1).filter(|parent| parent.depth() > 0);
        let with_parents =
            parents.fold(hit.found, |found, parent| found | self.matcher.terms_in(parent.name()));
        let own_coverage = self.scorer.coverage(hit.found).max(RANKING.min_own_coverage);
        let for_parents = (self.scorer.coverage(with_parents) / own_coverage).powi(2).max(1.0);
        for_title * for_record * for_parents
    }

    /// Whether the query has every word of `title`, and the title most of the query.
    fn is_named_by_query(&self, title: &str) -> bool {
        let mut has_every_word = true;
        for_each_word(title, |range| {
            let word = &title[range];
            has_every_word &= self.is_asked(word) || parts(word).into_iter().all(|part| self.is_asked(part));
        });
        has_every_word && self.coverage_of(title) > RANKING.exact_title_coverage
    }

    fn is_asked(&self, word: &str) -> bool {
        let word = folded(word);
        is_stop_word(&word) || self.stems.contains(&stem(&word).into_owned())
    }

    fn coverage_of(&self, text: &str) -> f32 {
        self.scorer.coverage(self.matcher.terms_in(text))
    }
}
