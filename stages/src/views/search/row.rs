//! One line of a hit.

use crate::tree::Place;

/// Some readers take these for a line end.
const LINE_BREAKS: [char; 5] = ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

pub(crate) struct Row {
    /// Its number, if it is a line of the source.
    pub line: Option<usize>,
    pub text: String,
    /// What it quotes.
    pub shows: Vec<Place>,
}

impl Row {
    /// Verbatim, but for characters that could pass for a line end.
    pub(super) fn numbered(line: usize, text: &str, shows: Place) -> Self {
        Self {
            line: Some(line),
            text: text.replace('\r', "\\r").replace(LINE_BREAKS, " "),
            shows: vec![shows],
        }
    }

    pub(super) fn unnumbered(text: String, shows: Vec<Place>) -> Self {
        Self { line: None, text, shows }
    }
}
