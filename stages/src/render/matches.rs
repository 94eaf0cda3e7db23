//! The reply to a search: counts, notes, then one page of hits. Several searches share the first page.

mod counts;
mod layout;
mod page;

use foldout_detectors::{clip, one_line};
use layout::{Layout, MIN_HIT_BYTES, Space};
use page::Page;

use super::header::Header;
use super::pages::no_such_page;
use super::reply::Shown;
use super::writer::Writer;
use crate::error::Error;
use crate::tree::Span;
use crate::views::search::{Finding, Matches, Seen};

/// Kept for `page=` in the header, and after the counts of each search for what it is showing.
const PAGE_BYTES: usize = 20;
const SHOWING_BYTES: usize = 38;
/// A note takes at most one part in this many of the room.
const NOTE_SHARE: usize = 4;
const QUERY_BYTES: usize = 60;
/// A page may grow to this share of its usual size, within the limit on a reply, if it then has every hit.
/// A bare list may grow further, since that is still cheaper than a call.
const STRETCH_PERCENT: usize = 175;
const LIST_PERCENT: usize = 250;
/// Each search after the first adds this share of a page, within the limit on a reply.
const FURTHER_SEARCH_PERCENT: usize = 40;
/// What the hits are laid out for when there is no limit.
const UNLIMITED_PAGE_BYTES: usize = 2_000;

/// How many hits can be on the pages up to the one that is asked for.
pub(super) fn max_hits(writer: &Writer<'_, '_>) -> usize {
    (writer.budget.hits / MIN_HIT_BYTES).saturating_mul(writer.request.page.unwrap_or(1))
}

pub(super) fn render(writer: &Writer<'_, '_>, matches: &Matches<'_>) -> Result<Shown, Error> {
    let mut header = match matches.scope.as_slice() {
        [only] => Header::about(only, "matches"),
        _ => Header::new(&writer.context.tree.document.handle, "matches"),
    };
    header.flag("untrusted", matches.scope.iter().any(Span::is_untrusted));
    let sheet = Sheet::new(writer, matches, &header);
    let mut parts = sheet.first_page();
    let pages = 1 + parts.iter().map(Part::later_pages).sum::<usize>();
    let number = writer.request.page.unwrap_or(1);
    if number > 1 {
        parts = vec![sheet.later_page(parts, number - 2).ok_or_else(|| no_such_page(number, pages))?];
    }
    if pages > 1 {
        header.set_page(number, pages);
    }
    let texts: Vec<String> = parts.iter().map(|part| part.text(number == 1)).collect();
    let body = texts.join("\n");
    let mut shown = Shown::new(&header, clip(&body, header.room_within(writer.budget.reply)).into_owned());
    for hit in parts.iter().flat_map(|part| &part.page.sections) {
        hit.quotes().iter().for_each(|place| shown.add_quote(place));
        shown.reply.sections.push(hit.section.clone());
    }
    Ok(shown)
}

/// What a reply has of one search.
struct Part<'a> {
    finding: &'a Finding,
    totals: String,
    /// Each with the line end before it.
    notes: String,
    summary: Vec<String>,
    page: Page,
    per_later_page: usize,
}

impl Part<'_> {
    fn later_pages(&self) -> usize {
        (self.finding.total - self.page.hits).div_ceil(self.per_later_page)
    }

    fn text(&self, is_first: bool) -> String {
        let showing = counts::showing(self.finding, self.page.hits, is_first);
        let summary: String = self.summary.iter().flat_map(|line| ["\n", line]).collect();
        format!("{}{showing}{}{summary}{}", self.totals, self.notes, self.page.text())
    }
}

/// Shares out the room of a reply.
struct Sheet<'a, 'd> {
    matches: &'a Matches<'d>,
    /// For a page with one search on it, and the most that any page may take.
    usual: usize,
    limit: usize,
    is_unlimited: bool,
}

impl<'a, 'd> Sheet<'a, 'd> {
    fn new(writer: &Writer<'_, '_>, matches: &'a Matches<'d>, header: &Header) -> Self {
        let room = |bytes: usize| header.room_within(bytes).saturating_sub(PAGE_BYTES);
        let is_unlimited = writer.request.all;
        let usual = if is_unlimited { UNLIMITED_PAGE_BYTES } else { room(writer.budget.hits) };
        Self { matches, usual, limit: room(writer.budget.reply), is_unlimited }
    }

    /// What one search leaves of its share goes to those after it.
    fn first_page(&self) -> Vec<Part<'a>> {
        let findings = &self.matches.findings;
        let further = self.usual / 100 * FURTHER_SEARCH_PERCENT * findings.len().saturating_sub(1);
        let mut usual = (self.usual + further).min(self.limit);
        let mut limit = self.limit;
        let mut seen = Seen::default();
        let mut columns =
            self.matches.columns().map(|columns| format!("Columns: {}", one_line(&columns.join(", "))));
        let mut parts = Vec::new();
        for (at, finding) in findings.iter().enumerate() {
            let left = findings.len() - at;
            let fair = (self.usual + further).min(self.limit) / findings.len();
            let share = (usual / left).clamp(fair.min(self.usual), self.usual).min(limit / left);
            let totals = match findings.len() {
                1 => counts::totals(finding),
                _ => format!(
                    "Search {} — {}",
                    clip(&one_line(&finding.query), QUERY_BYTES.min(share / NOTE_SHARE)),
                    counts::totals(finding)
                ),
            };
            let notes = counts::by_word(&finding.counts).into_iter().chain(columns.take());
            let notes: String = notes.map(|note| format!("\n{}", clip(&note, share / NOTE_SHARE))).collect();
            let taken = totals.len() + notes.len() + SHOWING_BYTES;
            let (page, summary) =
                Layout::new(self.matches, finding, self.space(share, limit / left, taken)).first(&seen);
            let later = Layout::new(self.matches, finding, self.space(self.usual, self.limit, taken));
            let per_later_page = later.hits_per_later_page(&page);
            seen = page.seen.clone();
            let part = Part { finding, totals, notes, summary, page, per_later_page };
            let bytes = part.text(true).len() + 1;
            usual = usual.saturating_sub(bytes);
            limit = limit.saturating_sub(bytes);
            parts.push(part);
        }
        parts
    }

    /// The later pages of each search follow those of the one before. `index` counts them from 0.
    fn later_page(&self, firsts: Vec<Part<'a>>, mut index: usize) -> Option<Part<'a>> {
        for first in firsts {
            if index >= first.later_pages() {
                index -= first.later_pages();
                continue;
            }
            let start = first.page.hits + index * first.per_later_page;
            let space =
                self.space(self.usual, self.limit, first.totals.len() + first.notes.len() + SHOWING_BYTES);
            let page =
                Layout::new(self.matches, first.finding, space).later(start..start + first.per_later_page);
            return Some(Part { page, summary: Vec::new(), ..first });
        }
        None
    }

    /// What is left for hits when the lines above them have `taken` theirs.
    fn space(&self, usual: usize, limit: usize, taken: usize) -> Space {
        let grown = |percent: usize| (usual / 100 * percent).max(usual).min(limit).saturating_sub(taken);
        Space {
            usual: usual.saturating_sub(taken),
            stretched: grown(STRETCH_PERCENT),
            listed: grown(LIST_PERCENT),
            is_unlimited: self.is_unlimited,
        }
    }
}
