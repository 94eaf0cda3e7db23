//! Runs of sibling sections.

use std::ops::Range;

use crate::budget::Budget;
use crate::{Label, Section, clip, detect};

/// Two names of this length fit on an outline line.
pub const END_NAME_BYTES: usize = 48;

/// The slices of `children` that `runs` index. One that is out of bounds is empty.
pub fn slices<'a>(children: &'a [Section], runs: &[Range<usize>]) -> Vec<&'a [Section]> {
    runs.iter().map(|run| children.get(run.clone()).unwrap_or_default()).collect()
}

/// Names a run by its two ends.
pub fn first_to_last(source: &str, run: &[Section], budget: &Budget) -> String {
    match run {
        [] => String::new(),
        [only] => short_name(source, only, budget),
        [first, .., last] => {
            format!("{} … {}", short_name(source, first, budget), short_name(source, last, budget))
        }
    }
}

fn short_name(source: &str, section: &Section, budget: &Budget) -> String {
    let Label { title, summary, names, .. } = detect::label(source, section, budget);
    let name = names.into_iter().next().unwrap_or(if title.is_empty() { summary } else { title });
    clip(&name, END_NAME_BYTES).into_owned()
}

/// From the start of a run's first section to the end of its last.
pub fn range_of(run: &[Section]) -> Option<Range<usize>> {
    Some(run.first()?.range.start..run.last()?.range.end)
}

/// All the text of a run.
pub fn text_of<'a>(source: &'a str, run: &[Section]) -> &'a str {
    range_of(run).and_then(|range| source.get(range)).unwrap_or_default()
}
