//! Documents, logs, diffs, listings and indented trees.

mod commits;
mod diff;
mod document;
mod lines;
mod listing;
mod log;
mod sentences;
mod sniff;
mod tiles;
mod tree;

pub use document::{extract, html_text};
pub use sentences::requirements;
pub(crate) use sniff::{by_hint, guess, sniff};

use crate::detector::Detector;
use crate::{Format, Kind};
use document::{Document, Html, Markdown, PROSE, RST};

pub(crate) fn detector(format: &Format) -> &'static dyn Detector {
    match format.kind {
        Kind::Markdown => &Document(Markdown),
        Kind::Rst => &Document(RST),
        Kind::Html => &Document(Html),
        Kind::Diff => &diff::Diff,
        Kind::Log if commits::reads(format) => &commits::Commits,
        Kind::Log => &log::Log,
        Kind::Tree if listing::reads(format) => &listing::Listing,
        Kind::Tree => &tree::Tree,
        _ => &Document(PROSE),
    }
}
