//! What an error offers in place of a name that is not there.

use foldhash::HashSet;
use foldout_base::suggest::closest_first;

const MAX_SUGGESTIONS: usize = 5;

/// The few of the named `candidates` that are most like `wanted`: the closest first, and each name once.
pub(super) fn nearest<T>(
    wanted: &str,
    candidates: impl IntoIterator<Item = (String, T)>,
) -> Vec<(String, T)> {
    let mut seen = HashSet::default();
    let sorted = closest_first(wanted, candidates, |(name, _)| name);
    sorted.into_iter().filter(|(name, _)| seen.insert(name.clone())).take(MAX_SUGGESTIONS).collect()
}
