//! Documents, logs, diffs and indented trees.

use std::ops::Range;

use crate::detector::Detector;
use crate::{Fallback, Format, Kind, Label, Limits, Section};

pub(crate) fn detector(_kind: Kind) -> &'static dyn Detector {
    &crate::blob::Blob
}

/// The format of `text`, if it is clearly one of this module's.
pub(crate) fn sniff(_text: &str) -> Option<Format> {
    None
}

/// The sentences that tell most about a prose section, word for word, in at most `max_bytes`.
pub fn extract(source: &str, section: &Section, max_bytes: usize) -> String {
    crate::clip(section.text(source), max_bytes).into_owned()
}

/// Where the normative sentences (MUST, SHALL NOT, REQUIRED and the like) of `source[range]` are.
pub fn requirements(_source: &str, _range: Range<usize>) -> Vec<Range<usize>> {
    Vec::new()
}
