//! Source code, by definition.

use crate::detector::Detector;
use crate::{Fallback, Format, Kind, Label, Limits, Section};

pub(crate) struct Code;

impl Detector for Code {
    fn split(&self, _: &str, _: &Section, _: &Limits) -> Result<Vec<Section>, Fallback> {
        Ok(Vec::new())
    }

    fn label(&self, _: &str, _: &Section) -> Label {
        Label::default()
    }
}

/// The language that a file name (or `.` and a fence's info string) stands for; `text` settles doubts.
pub(crate) fn by_file_name(_name: &str, _text: &str) -> Option<Format> {
    None
}

/// The language of `text`, if it is clearly code.
pub(crate) fn sniff(_text: &str) -> Option<Format> {
    None
}

pub(crate) fn language(format: &Format) -> &str {
    &format.dialect
}
