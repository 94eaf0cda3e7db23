//! reStructuredText, which is plain text with underlined headings and a little inline markup.

use foldout_base::lines::non_blank_lines;

use super::markdown::Markup;
use super::plain::{Plain, starts_with_underlined_heading};
use crate::text::lines::sample_of;
use crate::{Format, Kind};

pub const EXAMPLE: &str = "Shelf\n=====\n\nIt holds ``books``.\n\nOrder\n-----\n\n.. note:: By title.\n";

pub const RST: Plain = Plain(Kind::Rst);

/// How many lines must have its markup: under a clear opening, and without one.
const MIN_SIGNS: usize = 2;
const MIN_SIGNS_ALONE: usize = 3;

/// The docstrings of Python code have the same signs, so the text must start as a document does.
pub fn sniff(text: &str) -> Option<Format> {
    let sample = sample_of(text);
    let start = sample.trim_start_matches(['\r', '\n']);
    let opens_well =
        start.starts_with(".. ") || (starts_with_underlined_heading(start) && !start.starts_with(['"', '#']));
    (opens_well && signs_in(sample) >= MIN_SIGNS && !sample.contains("\n```")).then(|| Kind::Rst.into())
}

/// reStructuredText, if `text` has more of its signs than of Markdown's.
pub fn guess(text: &str) -> Option<Format> {
    let sample = sample_of(text);
    let signs = signs_in(sample);
    if signs < MIN_SIGNS_ALONE {
        return None;
    }
    let markdown = Markup::of(sample);
    (markdown.is_text() && signs > markdown.signs).then(|| Kind::Rst.into())
}

fn signs_in(sample: &str) -> usize {
    non_blank_lines(sample).filter(|line| has_markup(line.trim())).count()
}

fn has_markup(line: &str) -> bool {
    (line.starts_with(".. ") && line.contains(':'))
        || (line.ends_with("::") && line.contains(' '))
        || line.starts_with(">>> ")
        || (line.contains("``") && !line.contains("```"))
        || line.contains(">`_")
        || line.contains(":`")
}
