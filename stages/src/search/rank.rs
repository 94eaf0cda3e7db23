//! Word search: BM25, with exact words above their parts and titles above mentions.

use foldhash::HashMap;

use super::corpus::{Corpus, Shape};
use super::index::{Index, Likeness};
use super::matcher::Matcher;
use super::terms::Term;
use super::words::{folded, for_each_word, is_filler, parts, stem};
use crate::tree::Document;

/// BM25's usual constants, but for a milder penalty on length.
const K1: f32 = 1.2;
const B: f32 = 0.5;
const PART_OF_QUERY_WEIGHT: f32 = 0.3;
const TITLE_WEIGHT: f32 = 3.0;
const EXACT_TITLE_FACTOR: f32 = 2.5;
/// Terms this few tokens apart, in the query's order, count as a phrase.
const NEIGHBOURHOOD: usize = 3;
/// This many of the best hits have their own and their parents' titles looked at.
const SHORTLIST: usize = 40;

pub(super) struct Ranking<'a> {
    /// Every hit's score and unit; the first of them, as many as were asked for, in order.
    pub hits: Vec<(f32, usize)>,
    /// For each term, the number of units that have it.
    pub counts: Vec<usize>,
    /// The number of units that have every word.
    pub complete: usize,
    pub matcher: Matcher<'a>,
}

/// What one unit has of one term.
#[derive(Clone, Copy, Default)]
struct Evidence {
    occurrences: f32,
    best_weight: f32,
    title_weight: f32,
}

struct Candidate {
    unit: usize,
    /// The terms that it has, one bit each.
    found: u32,
    /// The terms that follow the one before them.
    adjacent: u32,
    /// The terms that it has evidence of, which lies in order from `first_evidence`.
    touched: u32,
    first_evidence: usize,
    title_coverage: f32,
}

/// For each word of the index, the terms that it answers to.
struct Lookup {
    /// 0 for none, else 1 + an index into `answers`.
    slots: Vec<u32>,
    answers: Vec<Vec<(usize, Likeness)>>,
}

pub(super) fn rank<'a>(
    document: &Document,
    corpus: &'a Corpus,
    terms: &'a [Term],
    wanted: usize,
) -> Ranking<'a> {
    let index = corpus.index();
    let (lookup, spellings) = Lookup::new(index, terms);
    let (candidates, evidence) = gather(corpus, terms, &lookup);
    let counts: Vec<usize> = (0..terms.len())
        .map(|term| candidates.iter().filter(|unit| unit.found >> term & 1 == 1).count())
        .collect();
    let scorer = Scorer::new(corpus, terms, &counts);

    let hits = candidates.iter().filter(|candidate| scorer.is_hit(candidate.found));
    let mut hits: Vec<(f32, usize)> =
        hits.map(|candidate| (scorer.score(index, candidate, &evidence), candidate.unit)).collect();
    let best_first = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let wanted = wanted.max(SHORTLIST).min(hits.len());
    if wanted < hits.len() {
        hits.select_nth_unstable_by(wanted, best_first);
    }
    hits[..wanted].sort_unstable_by(best_first);

    let matcher = Matcher::Words { terms, spellings, weights: scorer.weights.clone() };
    if hits.len() > 1 {
        for (score, unit) in hits.iter_mut().take(SHORTLIST) {
            let found = candidates
                .binary_search_by_key(unit, |candidate| candidate.unit)
                .map_or(0, |at| candidates[at].found);
            *score *= scorer.context_factor(document, corpus, *unit, found, &matcher);
        }
        hits[..wanted].sort_unstable_by(best_first);
    }
    let complete =
        candidates.iter().filter(|candidate| candidate.found & scorer.wholes == scorer.wholes).count();
    Ranking { hits, counts, complete, matcher }
}

impl Lookup {
    /// Also gives the terms of each spelling that makes a hit.
    fn new<'a>(index: &'a Index, terms: &[Term]) -> (Self, HashMap<&'a str, u32>) {
        let mut lookup = Self { slots: vec![0; index.word_count()], answers: Vec::new() };
        let mut spellings: HashMap<&str, u32> = HashMap::default();
        for (number, term) in terms.iter().enumerate().filter(|(_, term)| term.literal.is_none()) {
            for (word, likeness) in index.matches(&term.text) {
                if lookup.slots[word] == 0 {
                    lookup.answers.push(Vec::new());
                    lookup.slots[word] = lookup.answers.len() as u32;
                }
                lookup.answers[lookup.slots[word] as usize - 1].push((number, likeness));
                if likeness != Likeness::Prefix {
                    *spellings.entry(index.spelling(word)).or_default() |= 1 << number;
                }
            }
        }
        (lookup, spellings)
    }
}

fn weight(likeness: Likeness) -> f32 {
    match likeness {
        Likeness::Identical => 1.0,
        Likeness::Folded => 0.9,
        Likeness::Stem => 0.75,
        Likeness::Part => 0.45,
        Likeness::Prefix => 0.3,
    }
}

/// One pass over every token.
fn gather(corpus: &Corpus, terms: &[Term], lookup: &Lookup) -> (Vec<Candidate>, Vec<Evidence>) {
    let index = corpus.index();
    let units_with = |(number, term): (usize, &Term)| -> Vec<(usize, usize)> {
        term.places(&corpus.text).map(|place| (corpus.unit_at(place.start), number)).collect()
    };
    let mut literals: Vec<(usize, usize)> = terms.iter().enumerate().flat_map(units_with).collect();
    literals.sort_unstable();
    let mut literals = literals.into_iter().peekable();

    let (mut candidates, mut all_evidence) = (Vec::new(), Vec::new());
    let mut evidence = vec![Evidence::default(); terms.len()];
    for unit in 0..corpus.units.len() {
        let (title, text) = index.tokens_of(unit);
        let (mut found, mut adjacent, mut touched, mut title_hits) = (0_u32, 0_u32, 0_u32, 0);
        let (mut previous_terms, mut previous_at) = (0_u32, 0);
        for (at, &word) in (title.start..).zip(&index.tokens[title.start..text.end]) {
            let Some(slot) = lookup.slots[word as usize].checked_sub(1) else { continue };
            let mut here = 0;
            for &(term, likeness) in &lookup.answers[slot as usize] {
                let known = &mut evidence[term];
                let best = if at < title.end { &mut known.title_weight } else { &mut known.best_weight };
                *best = best.max(weight(likeness));
                known.occurrences += f32::from(at >= title.end);
                touched |= 1 << term;
                here |= u32::from(likeness != Likeness::Prefix) << term;
            }
            let before = here | if at - previous_at <= NEIGHBOURHOOD { previous_terms } else { 0 };
            (found, adjacent) = (found | here, adjacent | (here & before << 1));
            title_hits += usize::from(at < title.end);
            (previous_terms, previous_at) = (here, at);
        }
        while let Some((_, term)) = literals.next_if(|&(holder, _)| holder == unit) {
            let title_weight = f32::from(terms[term].places(corpus.title_of(unit)).next().is_some());
            evidence[term] =
                Evidence { occurrences: evidence[term].occurrences + 1.0, best_weight: 1.0, title_weight };
            (found, touched) = (found | 1 << term, touched | 1 << term);
        }
        if touched != 0 {
            let title_coverage = title_hits as f32 / title.len().max(1) as f32;
            candidates.push(Candidate {
                unit,
                found,
                adjacent,
                touched,
                first_evidence: all_evidence.len(),
                title_coverage,
            });
            all_evidence.extend(bits(touched).map(|term| std::mem::take(&mut evidence[term])));
        }
    }
    (candidates, all_evidence)
}

pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

struct Scorer {
    /// Each term's rarity, less for a part of a term.
    weights: Vec<f32>,
    /// The terms that are no part of another.
    wholes: u32,
    /// For each whole term that the corpus has in some form: its number, parts and share of the query.
    shares: Vec<(usize, u32, f32)>,
    /// The sets of parts that together stand for their whole.
    stand_ins: Vec<u32>,
    mean_length: f32,
}

impl Scorer {
    fn new(corpus: &Corpus, terms: &[Term], counts: &[usize]) -> Self {
        let units = corpus.units.len().max(1) as f32;
        let rarity = |count: usize| (1.0 + (units - count as f32 + 0.5) / (count as f32 + 0.5)).ln();
        let weight = |(term, &count): (&Term, &usize)| {
            rarity(count) * if term.whole.is_some() { PART_OF_QUERY_WEIGHT } else { 1.0 }
        };
        let weights: Vec<f32> = terms.iter().zip(counts).map(weight).collect();
        let parts_of = |whole: Option<usize>| {
            (0..terms.len())
                .filter(|&term| terms[term].whole == whole)
                .fold(0_u32, |mask, term| mask | 1 << term)
        };
        let wholes = parts_of(None);
        let exists =
            |&whole: &usize| counts[whole] > 0 || bits(parts_of(Some(whole))).any(|part| counts[part] > 0);
        let total: f32 = bits(wholes).filter(exists).map(|whole| weights[whole]).sum();
        let shares = bits(wholes)
            .filter(exists)
            .map(|whole| (whole, parts_of(Some(whole)), weights[whole] / total))
            .collect();
        // The numbers of an address or date turn up together by chance; the words of a name do not.
        let is_name = |parts: &u32| bits(*parts).any(|part| terms[part].text.contains(char::is_alphabetic));
        let stand_ins = bits(wholes).map(|whole| parts_of(Some(whole))).filter(is_name).collect();
        Self {
            weights,
            wholes,
            shares,
            stand_ins,
            mean_length: (corpus.index().tokens.len() as f32 / units).max(1.0),
        }
    }

    fn is_hit(&self, found: u32) -> bool {
        found & self.wholes != 0 || self.stand_ins.iter().any(|&parts| parts & !found == 0)
    }

    /// How much of the query the terms `found` make up, from 0 to 1.
    fn coverage(&self, found: u32) -> f32 {
        let presence = |whole: usize, parts: u32| match found >> whole & 1 {
            1 => 1.0,
            _ => 0.7 * ((found & parts).count_ones() as f32 / parts.count_ones().max(1) as f32).powi(2),
        };
        self.shares.iter().map(|&(whole, parts, share)| share * presence(whole, parts)).sum()
    }

    fn score(&self, index: &Index, candidate: &Candidate, evidence: &[Evidence]) -> f32 {
        let length_norm =
            K1 * (1.0 - B + B * index.tokens_of(candidate.unit).1.len() as f32 / self.mean_length);
        let term_score = |(term, evidence): (usize, &Evidence)| {
            let in_text = evidence.best_weight * evidence.occurrences * (K1 + 1.0)
                / (evidence.occurrences + length_norm);
            let in_title = TITLE_WEIGHT * evidence.title_weight * (0.4 + 0.6 * candidate.title_coverage);
            self.weights[term] * (in_text + in_title)
        };
        let sum: f32 =
            bits(candidate.touched).zip(&evidence[candidate.first_evidence..]).map(term_score).sum();
        let phrase = candidate.adjacent.count_ones() as f32 / (self.weights.len() - 1).max(1) as f32;
        sum * self.coverage(candidate.found).powi(2) * (1.0 + phrase)
    }

    /// Whether the query has every word of `title`, and the title most of the query.
    fn is_all_of(&self, title: &str, matcher: &Matcher<'_>) -> bool {
        let Matcher::Words { terms, .. } = matcher else { return false };
        let asked: Vec<String> = terms.iter().map(|term| stem(&folded(&term.text)).into_owned()).collect();
        let is_asked =
            |word: &str| is_filler(&folded(word)) || asked.iter().any(|asked| *asked == stem(&folded(word)));
        let mut has_all = true;
        for_each_word(title, |word| {
            has_all &= is_asked(&title[word.clone()]) || parts(&title[word]).into_iter().all(is_asked)
        });
        has_all && self.coverage(matcher.terms_in(title)) > 0.6
    }

    /// Above 1 for a definition, heading or record that the query names, and for a hit whose parents' titles have what it lacks.
    fn context_factor(
        &self,
        document: &Document,
        corpus: &Corpus,
        unit: usize,
        found: u32,
        matcher: &Matcher<'_>,
    ) -> f32 {
        let node = corpus.node_of(document, unit);
        let is_record = corpus.title_of(unit).is_empty()
            && corpus.units[unit].shape != Shape::Gap
            && !node.section().format.kind.is_prose();
        let named = if is_record { self.coverage(matcher.terms_in(&node.label().title)) } else { 0.0 };
        let parents = node.lineage().skip(1).filter(|parent| parent.depth() > 0);
        let with_parents = parents.fold(found, |found, parent| found | matcher.terms_in(parent.name()));
        let exact = if self.is_all_of(corpus.title_of(unit), matcher) { EXACT_TITLE_FACTOR } else { 1.0 };
        exact
            * (1.0 + 1.2 * named)
            * (self.coverage(with_parents) / self.coverage(found).max(0.05)).powi(2).max(1.0)
    }
}
