//! A list of passages from all over a result, each with the section that it is in.

use foldout_base::lines::single_spaced;
use foldout_detectors::one_line;

use crate::tree::{Node, Place};

pub(crate) struct Quotes<'d> {
    /// The `section` that asks for the list.
    pub name: &'static str,
    /// What one of them is called, such as `requirement`.
    pub noun: &'static str,
    pub quotes: Vec<Quote<'d>>,
}

pub(crate) struct Quote<'d> {
    pub holder: Node<'d>,
    pub place: Place,
}

impl Quote<'_> {
    pub fn text(&self) -> String {
        unwrapped(self.place.source.slice(&self.place.range))
    }
}

/// A passage word for word, without the line breaks that it was wrapped at.
pub(super) fn unwrapped(passage: &str) -> String {
    one_line(&single_spaced(passage)).into_owned()
}
