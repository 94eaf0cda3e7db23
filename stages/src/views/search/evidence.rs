//! One pass over every token, to learn what each unit has of the query.

use foldhash::HashMap;

use super::corpus::Corpus;
use super::index::{Index, WordMatch};
use super::terms::{Term, TermSet, members, only};
use super::tuning::RANKING;
use crate::work::Job;

/// What one unit has of one term.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    pub occurrences: f32,
    /// Of its best match in the text, and in the title.
    pub text_weight: f32,
    pub title_weight: f32,
}

/// A unit that has something of the query.
#[derive(Default)]
pub(super) struct Candidate {
    pub unit: usize,
    pub found: TermSet,
    /// The terms that follow the one before them.
    pub adjacent: TermSet,
    /// The terms that it has evidence of: those found, and those that only a prefix matches.
    pub touched: TermSet,
    first_evidence: usize,
    /// How much of its title the query makes up.
    pub title_coverage: f32,
}

#[derive(Default)]
pub(super) struct Gathered {
    /// In the order of their units.
    pub candidates: Vec<Candidate>,
    /// That of every candidate, end to end.
    evidence: Vec<Evidence>,
}

impl Gathered {
    /// Each term that `candidate` has evidence of, with that evidence.
    pub fn evidence_of(&self, candidate: &Candidate) -> impl Iterator<Item = (usize, &Evidence)> {
        members(candidate.touched).zip(&self.evidence[candidate.first_evidence..])
    }
}

/// For each word of the index, the terms that it answers to.
pub(super) struct Lookup {
    /// 0 for none, else 1 + an index into `answers`.
    slots: Vec<u32>,
    answers: Vec<Vec<(usize, WordMatch)>>,
    /// The terms of each spelling that makes a hit.
    pub spellings: HashMap<String, TermSet>,
}

impl Lookup {
    pub fn new(job: &Job, index: &Index, terms: &[Term]) -> Self {
        let mut lookup =
            Self { slots: vec![0; index.word_count()], answers: Vec::new(), spellings: HashMap::default() };
        for (number, term) in terms.iter().enumerate().filter(|(_, term)| term.literal.is_none()) {
            for (word, how) in index.matches(job, &term.text) {
                if lookup.slots[word] == 0 {
                    lookup.answers.push(Vec::new());
                    lookup.slots[word] = lookup.answers.len() as u32;
                }
                lookup.answers[lookup.slots[word] as usize - 1].push((number, how));
                if how != WordMatch::Prefix {
                    *lookup.spellings.entry(index.spelling(word).into()).or_default() |= only(number);
                }
            }
        }
        lookup
    }
}

// Inlined into its caller, the loop over the tokens runs short of registers.
#[inline(never)]
pub(super) fn gather(job: &Job, corpus: &Corpus, index: &Index, terms: &[Term], lookup: &Lookup) -> Gathered {
    let mut literals = literal_matches(job, corpus, terms).into_iter().peekable();
    let mut gathered = Gathered::default();
    // By term, for the current unit. It is left empty after each.
    let mut evidence = vec![Evidence::default(); terms.len()];
    for unit in 0..corpus.units.len() {
        job.check();
        let mut candidate = weigh_words(index, unit, lookup, &mut evidence);
        while let Some((_, term)) = literals.next_if(|&(holder, _)| holder == unit) {
            let is_in_title = terms[term].places(corpus.title_of(unit)).next().is_some();
            evidence[term].occurrences += 1.0;
            evidence[term].text_weight = 1.0;
            evidence[term].title_weight = f32::from(is_in_title);
            candidate.found |= only(term);
            candidate.touched |= only(term);
        }
        if candidate.touched != 0 {
            candidate.first_evidence = gathered.evidence.len();
            gathered
                .evidence
                .extend(members(candidate.touched).map(|term| std::mem::take(&mut evidence[term])));
            gathered.candidates.push(candidate);
        }
    }
    gathered
}

/// The unit and term of every match of a term that is more than a word, in order.
fn literal_matches(job: &Job, corpus: &Corpus, terms: &[Term]) -> Vec<(usize, usize)> {
    let mut matches = Vec::new();
    for (number, term) in terms.iter().enumerate() {
        job.check();
        for place in term.places(&corpus.text) {
            job.check();
            matches.push((corpus.unit_at(place.start), number));
        }
    }
    matches.sort_unstable();
    matches
}

/// Adds what the tokens of `unit` tell to the `evidence` for each term.
#[inline]
fn weigh_words(index: &Index, unit: usize, lookup: &Lookup, evidence: &mut [Evidence]) -> Candidate {
    let (title, text) = index.tokens_of(unit);
    let mut candidate = Candidate { unit, ..Candidate::default() };
    let mut title_matches = 0;
    let mut previous_terms: TermSet = 0;
    let mut previous_at = 0;
    for (at, &word) in (title.start..).zip(&index.tokens[title.start..text.end]) {
        let Some(slot) = lookup.slots[word as usize].checked_sub(1) else { continue };
        let is_in_title = at < title.end;
        let mut here: TermSet = 0;
        for &(term, how) in &lookup.answers[slot as usize] {
            let known = &mut evidence[term];
            if is_in_title {
                known.title_weight = known.title_weight.max(weight(how));
            } else {
                known.text_weight = known.text_weight.max(weight(how));
                known.occurrences += 1.0;
            }
            candidate.touched |= only(term);
            if how != WordMatch::Prefix {
                here |= only(term);
            }
        }
        let nearby = if at - previous_at <= RANKING.phrase_distance { here | previous_terms } else { here };
        candidate.found |= here;
        candidate.adjacent |= here & (nearby << 1);
        title_matches += usize::from(is_in_title);
        previous_terms = here;
        previous_at = at;
    }
    if title_matches > 0 {
        candidate.title_coverage = title_matches as f32 / title.len() as f32;
    }
    candidate
}

fn weight(how: WordMatch) -> f32 {
    match how {
        WordMatch::Identical => 1.0,
        WordMatch::Folded => RANKING.folded_weight,
        WordMatch::Stem => RANKING.stem_weight,
        WordMatch::Part => RANKING.part_weight,
        WordMatch::Prefix => RANKING.prefix_weight,
    }
}
