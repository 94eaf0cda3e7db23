//! Text that stands among data without being data: a sentence before it, a footer, a stray line.

use std::ops::Range;

use foldout_base::lines::head;

use crate::{Hints, Kind, Label, Role, Section, detect};

/// Text beside data is shown whole up to this length.
pub const SHORT_TEXT_BYTES: usize = 600;
/// Of a longer text, this much of the first line is shown.
const OPENING_BYTES: usize = 160;

/// A section for such a text. It comes with its label, which is how it is told from the data.
pub fn stray_text(source: &str, range: Range<usize>) -> Section {
    let text = source.get(range.clone()).unwrap_or_default();
    if text.len() <= SHORT_TEXT_BYTES {
        let words: Vec<_> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        let label = Label { role: Role::Value, ..Label::new("", words.join(" ")) };
        return Section::new(range, Kind::Prose).with_label(label);
    }
    let format = detect(source, range.clone(), &Hints::default());
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    Section::new(range, format).with_label(Label::new("", format!("{}…", head(first_line, OPENING_BYTES))))
}
