//! Finds the names that a mistyped one may have meant.
//!
//! ```
//! use foldout_base::suggest::{closest_first, did_you_mean};
//!
//! assert_eq!(did_you_mean("comand", ["args", "command"]), "; did you mean `command`?");
//! let sections = closest_first("instal", [("Usage", 1), ("Installing", 2)], |(title, _)| title);
//! assert_eq!(sections[0].1, 2);
//! ```

/// Comparing takes quadratic time, and the start of a long name is enough to tell it by.
const COMPARED_CHARS: usize = 80;
/// A shorter text turns up inside names by chance.
const SHORTEST_FRAGMENT: usize = 3;
/// Jaro-Winkler is at most 1, so this puts the names that hold the wanted text before all others.
const FRAGMENT_BONUS: f64 = 1.0;

/// All `candidates`, by how much their names are like `wanted`, in any case. Ties keep their order.
pub fn closest_first<T>(
    wanted: &str,
    candidates: impl IntoIterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
) -> Vec<T> {
    let wanted = comparable(wanted);
    let mut scored: Vec<(f64, T)> = candidates
        .into_iter()
        .map(|candidate| (similarity(&wanted, &comparable(name_of(&candidate))), candidate))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}

/// The end of an error message: `; did you mean …?` with the closest of `known`, or nothing if there are none.
pub fn did_you_mean<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let names = closest_first(wanted, known, |name| name);
    names.first().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

fn comparable(name: &str) -> String {
    name.chars().take(COMPARED_CHARS).collect::<String>().to_lowercase()
}

fn similarity(wanted: &str, name: &str) -> f64 {
    let is_fragment = wanted.len() >= SHORTEST_FRAGMENT && name.contains(wanted);
    let bonus = if is_fragment { FRAGMENT_BONUS } else { 0.0 };
    strsim::jaro_winkler(wanted, name) + bonus
}
