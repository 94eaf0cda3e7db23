//! The lines that introduce each of several joined files or pages.

use std::ops::Range;

use foldout_base::lines::{Line, head, lines};

use super::{files, pages};
use crate::budget::Budget;
use crate::formats::markdown::atx_level;
use crate::text::fences::Fences;

/// The first banner comes within this many bytes, unless a list of all files goes before it.
const PREAMBLE_BYTES: usize = 4_000;
const PACKED_PREAMBLE_BYTES: usize = 1 << 20;
/// How tools that pack a repository announce that list, in lower case.
const PACKED_SIGNS: &[&str] = &[
    "directory structure:",
    "directory structure\n",
    "directory structure\r",
    "<directory_structure>",
    "<file_summary>",
];
/// A preamble with more headings is the start of a document.
const MAX_PREAMBLE_HEADINGS: usize = 1;

/// How banners are written. All those of one text are alike, so content can quote any other sort.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Files(files::Layout),
    Pages(pages::Layout),
}

pub struct Banner<'a> {
    pub layout: Layout,
    /// The content starts at its end.
    pub range: Range<usize>,
    /// A file's path or a page's title.
    pub name: &'a str,
    pub url: Option<&'a str>,
    pub description: Option<&'a str>,
    /// Why the file could not be read.
    pub error: Option<&'a str>,
}

impl<'a> Banner<'a> {
    pub fn new(layout: Layout, range: Range<usize>, name: &'a str) -> Self {
        Self { layout, range, name, url: None, description: None, error: None }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.layout, Layout::Files(_))
    }
}

/// A line that may start a banner, with what surrounds it.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub text: &'a str,
    pub line: Line<'a>,
    /// The line before it, unless it is the first.
    pub previous: Option<&'a str>,
}

impl<'a> Place<'a> {
    pub fn following(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        lines(self.text, self.line.end..self.text.len())
    }
}

/// The first banner, if no more than a preamble comes before it.
pub fn first(text: &str) -> Option<Banner<'_>> {
    let is_packed = lists_repository(text);
    let most = if is_packed { PACKED_PREAMBLE_BYTES } else { PREAMBLE_BYTES.min(text.len() / 2) };
    let mut fences = Fences::default();
    let mut headings = 0;
    let mut is_at_start = true;
    for place in places(text, 0, &Budget::unlimited()).take_while(|place| place.line.start <= most) {
        if place.line.is_blank() || fences.covers(place.line.text) {
            continue;
        }
        let place = Place { previous: place.previous.filter(|_| !is_at_start), ..place };
        let is_preamble = is_packed || headings <= MAX_PREAMBLE_HEADINGS;
        let page = || pages::banner(&place).filter(|_| headings <= MAX_PREAMBLE_HEADINGS);
        if let Some(banner) = files::first_banner(&place, is_packed).filter(|_| is_preamble).or_else(page) {
            return (banner.range.start <= PREAMBLE_BYTES || banner.is_file()).then_some(banner);
        }
        headings += usize::from(atx_level(place.line.text).is_some());
        is_at_start = false;
    }
    None
}

/// Whether `text` opens as a packed repository does, with a list of its files.
pub fn lists_repository(text: &str) -> bool {
    let opening = head(text, PREAMBLE_BYTES).to_ascii_lowercase();
    PACKED_SIGNS.iter().any(|sign| opening.contains(sign))
}

/// The banners after `first`.
pub fn after<'a, 'b>(
    text: &'a str,
    first: &Banner,
    budget: &'b Budget<'b>,
) -> impl Iterator<Item = Banner<'a>> + use<'a, 'b> {
    let layout = first.layout;
    let mut end = first.range.end;
    places(text, first.range.start, budget).filter_map(move |place| {
        let banner = match layout {
            _ if place.line.start < end || place.line.is_blank() => None,
            Layout::Files(layout) => files::banner(layout, &place),
            Layout::Pages(_) => pages::banner(&place).filter(|banner| banner.layout == layout),
        }?;
        end = banner.range.end;
        Some(banner)
    })
}

fn places<'a>(text: &'a str, start: usize, budget: &Budget) -> impl Iterator<Item = Place<'a>> {
    let mut previous = None;
    let lines = budget.lines(text, start..text.len());
    lines.map(move |line| Place { text, line, previous: previous.replace(line.text) })
}
