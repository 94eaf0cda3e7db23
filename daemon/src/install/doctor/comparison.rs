//! Compares the tools that a client gets through foldout with the server's own.

use super::probe::Tools;

/// More than this many are counted, and not named.
const MOST_NAMED: usize = 5;

/// What `own` has that `through_foldout` lacks, but for tools that `is_hidden`. What foldout adds is no loss.
pub fn losses(own: &Tools, through_foldout: &Tools, is_hidden: impl Fn(&str) -> bool) -> Option<String> {
    let mut lost = Vec::new();
    for (name, parameters) in own.iter().filter(|(name, _)| !is_hidden(name)) {
        match through_foldout.get(name) {
            None => lost.push(format!("`{name}`")),
            Some(kept) => {
                lost.extend(parameters.difference(kept).map(|gone| format!("`{gone}` of `{name}`")))
            }
        }
    }
    let unnamed = lost.split_off(lost.len().min(MOST_NAMED));
    if !unnamed.is_empty() {
        lost.push(format!("and {} more", unnamed.len()));
    }
    (!lost.is_empty()).then(|| lost.join(", "))
}
