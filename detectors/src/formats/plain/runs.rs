//! Runs of section numbers that can follow each other: 2, 2.1, 2.2, 3, A.

use foldhash::HashMap;

use super::looks::APPENDIX;

/// So many numbers in a row may have been missed.
const MAX_MISSED: u32 = 2;
/// What each takes from the score of a run.
const MISSED_COST: i32 = 3;

/// A run, by its score and the index of its last heading.
#[derive(Clone, Copy)]
pub struct Run {
    pub score: i32,
    pub last: usize,
}

#[derive(Default)]
pub struct Runs {
    /// The best that ends at each number, and the best that ends at it or in one of its sub-sections.
    at: HashMap<Vec<u32>, Run>,
    within: HashMap<Vec<u32>, Run>,
    /// The best that has no appendix.
    body: Option<Run>,
}

impl Runs {
    pub fn best(&self) -> Option<Run> {
        self.within.get(&[][..]).copied()
    }

    pub fn add(&mut self, number: &[u32], run: Run) {
        let keep_better = |best: &mut Run| *best = if run.score > best.score { run } else { *best };
        keep_better(self.at.entry(number.to_vec()).or_insert(run));
        for length in 0..=number.len() {
            keep_better(self.within.entry(number[..length].to_vec()).or_insert(run));
        }
        if number[0] < APPENDIX {
            keep_better(self.body.get_or_insert(run));
        }
    }

    /// The best run that `number` can come next in, less what it loses for the numbers between.
    pub fn leading_to(&self, number: &[u32]) -> Option<Run> {
        let (&own, parent) = number.split_last()?;
        let less = |run: Run, missed: u32| Run { score: run.score - MISSED_COST * missed as i32, ..run };
        let after_sibling = (0..=MAX_MISSED).filter_map(|missed| {
            let sibling = [parent, &[own.checked_sub(missed + 1)?]].concat();
            Some(less(*self.within.get(&sibling)?, missed))
        });
        let missed = if own >= APPENDIX { own - APPENDIX } else { own.saturating_sub(1) };
        let as_first = match parent {
            _ if missed > MAX_MISSED => [None, None],
            [] => [self.body.filter(|_| own >= APPENDIX), None],
            _ => [self.at.get(parent).copied(), self.leading_to(parent).map(|run| less(run, 1))],
        };
        after_sibling
            .chain(as_first.into_iter().flatten().map(|run| less(run, missed)))
            .max_by_key(|run| run.score)
    }
}
