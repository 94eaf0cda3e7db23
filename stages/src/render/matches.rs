//! The reply to a search: counts, notes, then one page of hits.

use std::fmt::Write;

use foldout_detectors::{clip, count, one_line, thousands};

use super::header::Header;
use super::pages::no_such_page;
use super::reply::Shown;
use super::writer::Writer;
use crate::error::Error;
use crate::tree::Span;
use crate::views::search::{Counts, Hit, Matches, WordCount};

/// The most for one hit: among many, and as one of a very few.
const HIT_BYTES: usize = 760;
const ROOMY_HIT_BYTES: usize = 1000;
const VERY_FEW: usize = 2;
/// What a hit on a later page is expected to take, at least and at most.
const MIN_TYPICAL_HIT_BYTES: usize = 90;
const MAX_TYPICAL_HIT_BYTES: usize = HIT_BYTES * 3 / 4;
/// Later hits are allowed one part in this many more than the first ones took.
const SLACK_SHARE: usize = 8;
/// No hit is shorter, which bounds how many must be put in order.
const MIN_HIT_BYTES: usize = 16;
/// Kept for `page=` in the header and "; showing 20" after the counts.
const RESERVED_BYTES: usize = 72;
/// A note takes at most one part in this many of the room.
const NOTE_SHARE: usize = 4;
const WORD_BYTES: usize = 40;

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
    let totals = totals(&matches.counts);
    let room = header.room_within(writer.budget.hits).saturating_sub(totals.len() + RESERVED_BYTES);
    let columns = matches.columns().map(|columns| format!("Columns: {}", one_line(&columns.join(", "))));
    let notes = by_word(&matches.counts).into_iter().chain(columns);
    let notes: String = notes.map(|note| format!("\n{}", clip(&note, room / NOTE_SHARE))).collect();
    let room = room.saturating_sub(notes.len());

    // The first page takes the strong hits while they fit. Later ones take a fixed number, judged by the
    // first, so that their count is known without making every hit.
    let strong = if writer.request.all { matches.found.len() } else { matches.strong };
    let first = Page::first(matches, strong, room);
    let on_first = first.hits.len();
    let per_page = first.hits_per_later_page(room);
    let pages = 1 + (matches.total - on_first).div_ceil(per_page);
    let number = writer.request.page.unwrap_or(1);
    let page = match number {
        1 => first,
        _ if number > pages => return Err(no_such_page(number, pages)),
        _ => Page::later(matches, on_first + (number - 2) * per_page, per_page, room),
    };
    if pages > 1 {
        header.set_page(number, pages);
    }
    let showing = match page.hits.len() {
        0 => String::new(),
        shown if shown == matches.total => "; showing all".into(),
        shown if number == 1 && shown == strong => format!("; showing the best {}", thousands(shown)),
        shown => format!("; showing {}", thousands(shown)),
    };
    let mut shown = Shown::new(&header, format!("{totals}{showing}{notes}{}", page.text));
    for hit in page.hits {
        for place in hit.rows.iter().chain([&hit.detail]).flat_map(|row| &row.shows) {
            shown.add_range(place);
        }
        shown.reply.sections.push(hit.section);
    }
    Ok(shown)
}

#[derive(Default)]
struct Page {
    hits: Vec<Hit>,
    text: String,
}

impl Page {
    fn first(matches: &Matches<'_>, strong: usize, room: usize) -> Self {
        let is_roomy = strong <= VERY_FEW;
        let hit_room = if is_roomy {
            (room / strong.max(1)).min(ROOMY_HIT_BYTES.max(room / 2))
        } else {
            HIT_BYTES.min(room)
        };
        let mut hits = matches.hits();
        let mut page = Self::default();
        for &found in &matches.found[..strong] {
            let hit = hits.get(found, hit_room, is_roomy);
            if !page.hits.is_empty() && page.text.len() + written(&hit, page.hits.last()).len() > room {
                break;
            }
            page.push(hit, room);
        }
        page
    }

    fn later(matches: &Matches<'_>, skipped: usize, length: usize, room: usize) -> Self {
        let on_page: Vec<_> = matches.found.iter().skip(skipped).take(length).collect();
        let mut hits = matches.hits();
        let mut page = Self::default();
        for (at, &&found) in on_page.iter().enumerate() {
            let share = (room - page.text.len()) / (on_page.len() - at);
            page.push(hits.get(found, share.min(HIT_BYTES), false), share);
        }
        page
    }

    fn hits_per_later_page(&self, room: usize) -> usize {
        let typical =
            (self.text.len() / self.hits.len().max(1)).clamp(MIN_TYPICAL_HIT_BYTES, MAX_TYPICAL_HIT_BYTES);
        (room / (typical + typical / SLACK_SHARE)).max(1)
    }

    fn push(&mut self, hit: Hit, room: usize) {
        self.text.push_str(&clip(&written(&hit, self.hits.last()), room));
        self.hits.push(hit);
    }
}

/// The text of `hit`, from the line end before it. It shares the head of `previous` if that is the same.
fn written(hit: &Hit, previous: Option<&Hit>) -> String {
    let is_bare = hit.trail.is_empty() && hit.detail.text.is_empty();
    let continued = previous.filter(|previous| !is_bare && head(previous) == head(hit));
    let mut text = if continued.is_some() { String::new() } else { format!("\n{}", head(hit)) };
    let mut last_line =
        continued.filter(|previous| !previous.is_continued).and_then(|hit| hit.rows.last()?.line);
    let is_one_line = is_bare && hit.rows.len() == 1 && !hit.is_continued;
    for row in &hit.rows {
        if last_line.zip(row.line).is_some_and(|(last, line)| line != last + 1) {
            text.push_str("\n…");
        }
        text.push(if is_one_line { ' ' } else { '\n' });
        if let Some(line) = row.line {
            _ = write!(text, "L{line}: ");
        }
        text.push_str(&row.text);
        last_line = row.line;
    }
    if hit.is_continued {
        text.push_str("\n…");
    }
    text
}

fn head(hit: &Hit) -> String {
    let parts = [&format!("[{}]", hit.id), &hit.trail, &hit.detail.text];
    parts.into_iter().filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" ")
}

fn totals(counts: &Counts) -> String {
    let matching = count(counts.matching, counts.noun);
    match counts.lines {
        Some(0) => "0 lines match".into(),
        Some(lines) => format!("{} in {matching}", count(lines, "line")),
        None => matching,
    }
}

fn by_word(counts: &Counts) -> Option<String> {
    if counts.words.is_empty() {
        return None;
    }
    let words: Vec<String> = counts.words.iter().map(word_count).collect();
    let together = match counts.with_all_words {
        None => String::new(),
        Some(0) => "; no hit has them all".into(),
        Some(hits) => format!("; {} with all", thousands(hits)),
    };
    Some(format!("By word: {}{together}", words.join(", ")))
}

fn word_count(WordCount { word, hits, near }: &WordCount) -> String {
    let mut text = format!("{} {}", clip(&one_line(word), WORD_BYTES), thousands(*hits));
    if !near.is_empty() {
        let near: Vec<_> = near.iter().map(|word| clip(word, WORD_BYTES)).collect();
        _ = write!(text, " (near: {})", near.join(", "));
    }
    text
}
