//! Whether two texts are versions of one thing.

use foldhash::HashMap;
use memchr::memmem;

use super::refs::{longest_without, without_refs};
use crate::work::Job;

/// Sections this long that stand in the same place are taken for one, however much they differ.
pub(super) const LONG_SECTION_BYTES: usize = 8000;
/// Shorter ones must share this much of their text at its start and end, or this much of their words.
const SHARED_ENDS_PERCENT: usize = 66;
const SHARED_WORDS_PERCENT: usize = 75;
/// So many places of a result are looked for in the other, and one in so many must be found.
const PROBES: usize = 16;
const FOUND_PROBES_SHARE: usize = 4;
const PROBE_BYTES: usize = 64;

/// For two sections in the same place.
pub(super) fn are_alike(old: &str, new: &str) -> bool {
    if old.len().min(new.len()) > LONG_SECTION_BYTES {
        return true;
    }
    let (old, new) = (without_refs(old), without_refs(new));
    let (start, end) = shared_ends(&old, &new);
    let is_comparable = old.len().max(new.len()) <= 2 * LONG_SECTION_BYTES;
    (start + end) * 100 >= old.len().min(new.len()) * SHARED_ENDS_PERCENT
        || (is_comparable && shared_words_percent(&old, &new) >= SHARED_WORDS_PERCENT)
}

/// A quick look, which spares most unrelated results from being split and compared.
pub(super) fn may_be_mostly_the_same(job: &Job, old: &str, new: &str) -> bool {
    if old.len().min(new.len()) * 2 < old.len().max(new.len()) {
        return false;
    }
    let found = (0..PROBES).filter(|at| {
        job.check();
        let start = new.floor_char_boundary(new.len() / PROBES * at);
        let probe = &new[start..new.floor_char_boundary(start + PROBE_BYTES)];
        // Its edges may cut a ref.
        let words = probe.split_once(' ').and_then(|(_, rest)| rest.rfind(' ').map(|end| &rest[..=end]));
        memmem::find(old.as_bytes(), longest_without(words.unwrap_or(probe)).trim().as_bytes()).is_some()
    });
    found.take(PROBES / FOUND_PROBES_SHARE).count() == PROBES / FOUND_PROBES_SHARE
}

/// How many bytes the two share at their start, and then at their end. Both are whole characters.
pub(super) fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    let start = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let ends = old[start..].bytes().rev().zip(new[start..].bytes().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    (start, new.len() - new.ceil_char_boundary(new.len() - end))
}

fn shared_words_percent(old: &str, new: &str) -> usize {
    let mut unmatched: HashMap<&str, usize> = HashMap::default();
    for word in words(old) {
        *unmatched.entry(word).or_default() += 1;
    }
    let mut shared = 0;
    for word in words(new) {
        if let Some(left) = unmatched.get_mut(word).filter(|left| **left > 0) {
            *left -= 1;
            shared += 1;
        }
    }
    shared * 100 / words(old).count().max(words(new).count()).max(1)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
