//! Counts of values.

use std::cmp::Reverse;
use std::hash::Hash;

use serde::Serialize;

use super::ordered_map::OrderedMap;

/// Counts, in the order in which their values were first seen.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct Tally<K: Hash + Eq>(OrderedMap<K, usize>);

impl<K: Hash + Eq> Default for Tally<K> {
    fn default() -> Self {
        Self(OrderedMap::default())
    }
}

impl<K: Hash + Eq> Tally<K> {
    pub fn add(&mut self, value: K, count: usize) {
        if count > 0 {
            *self.0.entry(value).or_default() += count;
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, value: &K) -> bool {
        self.0.contains_key(value)
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, usize)> {
        self.0.iter().map(|(value, count)| (value, *count))
    }

    /// The largest first; ties stay in order.
    pub fn ranked(&self) -> Vec<(&K, usize)> {
        let mut counts: Vec<_> = self.iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }
}

impl<K: Hash + Eq> FromIterator<K> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = K>>(values: I) -> Self {
        let mut tally = Self::default();
        for value in values {
            tally.add(value, 1);
        }
        tally
    }
}
