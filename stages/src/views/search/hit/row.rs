//! One line of a hit.

use std::ops::Range;
use std::sync::Arc;

use foldout_base::ansi;
use foldout_base::lines::without_bom;
use foldout_detectors::one_line;

use crate::tree::{Place, Source};

/// Some readers take these for a line end.
const LINE_BREAKS: [char; 5] = ['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
pub(super) const CUT_MARK: &str = "…";

#[derive(Clone)]
pub(crate) struct Row {
    /// Its number, if it is a line of the source.
    pub line: Option<usize>,
    /// What goes beside the number, such as the line of the file that a diff changes. May be empty.
    pub remark: String,
    pub text: String,
    /// What it quotes.
    pub shows: Vec<Place>,
}

impl Row {
    /// All or part of one line: verbatim, but for colours and for characters that could pass for a line end.
    pub(super) fn quoting(source: &Arc<Source>, range: Range<usize>) -> Self {
        let has_more = |rest: &mut dyn Iterator<Item = char>| {
            rest.take_while(|&c| c != '\n').any(|c| !c.is_whitespace())
        };
        let before = if has_more(&mut source.text[..range.start].chars().rev()) { CUT_MARK } else { "" };
        let after = if has_more(&mut source.text[range.end..].chars()) { CUT_MARK } else { "" };
        let text = ansi::strip(without_bom(source.slice(&range)));
        Self::numbered(&format!("{before}{text}{after}"), Place::new(source, range))
    }

    pub(super) fn numbered(text: &str, shows: Place) -> Self {
        Self {
            line: Some(shows.source.line_at(shows.range.start)),
            remark: String::new(),
            text: text.replace('\r', "\\r").replace(LINE_BREAKS, " "),
            shows: vec![shows],
        }
    }

    pub(super) fn unnumbered(text: String, shows: Vec<Place>) -> Self {
        Self { line: None, remark: String::new(), text, shows }
    }

    /// Where it starts in its source, if it is a line of that.
    pub fn start(&self) -> Option<usize> {
        self.line.and(self.shows.first()).map(|place| place.range.start)
    }

    /// Whether more than white space is left out between this line and the `next`.
    pub fn has_gap_before(&self, next: &Self) -> bool {
        let (Some(last), Some(start)) = (self.line.and(self.shows.last()), next.start()) else {
            return false;
        };
        !last.source.slice(&(last.range.end..start)).chars().all(char::is_whitespace)
    }

    /// Takes in `next` if that is a later part of the same line.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let parts = self.text.strip_suffix(CUT_MARK).zip(next.text.strip_prefix(CUT_MARK));
        let Some((first, second)) = parts.filter(|_| self.line.is_some() && self.line == next.line) else {
            return false;
        };
        let between = match self.shows.last().zip(next.start()) {
            Some((last, start)) if !self.has_gap_before(next) => last.source.slice(&(last.range.end..start)),
            _ => " … ",
        };
        self.text = [first, &one_line(between).replace(LINE_BREAKS, " "), second].concat();
        self.shows.extend(next.shows.iter().cloned());
        true
    }
}
