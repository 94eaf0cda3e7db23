//! The reply to `find`: the hits or values, then what a reader who has seen no outline must not miss.
//!
//! The tool has run by now, so a query that fails is no error: the reader gets the outline, and the reason.

use foldout_detectors::{clip, count, one_line, size, thousands};

use super::header::Header;
use super::reader::FollowUp;
use super::reply::Shown;
use super::writer::Writer;
use super::{footer, matches, outline};
use crate::address;
use crate::error::Error;
use crate::tree::{Node, Span, Tree};
use crate::views::jq::Values;
use crate::views::outline::highlights_of;
use crate::views::search::in_any_case;
use crate::views::{self, Request, View};

const NOTE_MARK: &str = "\n# ";
const ELSEWHERE: &str = "\n# Elsewhere: ";
const ANY_CASE: &str = "0 lines match in this case. With /i: ";
/// The outline after a miss is short, since the miss is often the answer.
const OUTLINE_BYTES: usize = 1_500;
/// The most for the result's errors, cursors and totals.
const HIGHLIGHTS_BYTES: usize = 450;
/// Of that, for the marks before them.
const MARKS_BYTES: usize = 30;
const QUERY_BYTES: usize = 300;
const REASON_BYTES: usize = 600;
/// A note takes at most one part in this many of the reply.
const NOTE_SHARE: usize = 4;
/// A smaller result is quick on one thread, and its top may be code that jq need not parse.
const TWO_THREADS_FROM_BYTES: usize = 3 << 20;

/// Why there is no answer.
struct Miss(String);

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

pub(super) fn render(writer: &Writer<'_, '_>, query: &str) -> Shown {
    let request = writer.request.asking(query);
    let writer = Writer { request: &request, ..*writer };
    answer(&writer).unwrap_or_else(|Miss(reason)| outline_with_reason(&writer, query, &reason))
}

fn answer(writer: &Writer<'_, '_>) -> Result<Shown, Miss> {
    let root = Span::Node(writer.context.tree.root());
    let facts = Header::type_and_size(&root);
    let note_room = writer.budget.reply / NOTE_SHARE;
    let footer = format!("{NOTE_MARK}{}", clip(&footer::of_part(writer, &root), note_room));
    let highlights_room = HIGHLIGHTS_BYTES.min(note_room);
    let budget = writer.budget.less(facts.len() + highlights_room + footer.len());
    let mut shown = while_finding_highlights(root.node(), || hits_or_values(&Writer { budget, ..*writer }))?;
    let highlights = highlights(&root, &shown, highlights_room);
    shown.extend_header(&facts);
    shown.reply.body.extend([highlights, footer]);
    Ok(shown)
}

/// The highlights of a large log take as long as its search, so another thread has them ready.
fn while_finding_highlights<T>(root: &Node<'_>, work: impl FnOnce() -> T) -> T {
    if root.bytes() < TWO_THREADS_FROM_BYTES {
        return work();
    }
    // Else both threads would split the top.
    root.children();
    let Tree { document, splitter, job } = root.tree();
    job.join(work, |job| drop(highlights_of(&Tree { document, splitter, job }.root(), 0, |_| false))).0
}

fn hits_or_values(writer: &Writer<'_, '_>) -> Result<Shown, Miss> {
    match views::view(&writer.context, writer.request, matches::max_hits(writer))? {
        View::Matches(found) if found.total == 0 => {
            let counts = matches::render(writer, &found)?.reply.body;
            hits_in_any_case(writer).ok_or(Miss(counts))
        }
        View::Matches(found) => Ok(matches::render(writer, &found)?),
        View::Values(found) => values(writer, &found),
        View::Sections(_) | View::Quotes(_) => Err(Miss("The query is empty.".into())),
    }
}

/// A reader who has seen none of the result has had to guess at its capitals.
fn hits_in_any_case(writer: &Writer<'_, '_>) -> Option<Shown> {
    let search = in_any_case(writer.request.search.as_deref()?)?;
    let request = Request { search: Some(search), ..writer.request.clone() };
    let budget = writer.budget.less(ANY_CASE.len());
    let mut shown = hits_or_values(&Writer { request: &request, budget, ..*writer }).ok()?;
    shown.reply.body.insert_str(0, ANY_CASE);
    Some(shown)
}

/// The errors, cursors and totals that are not `shown` already, in at most `room`.
fn highlights(root: &Span<'_>, shown: &Shown, room: usize) -> String {
    let lines = highlights_of(root.node(), room.saturating_sub(MARKS_BYTES), |place| !shown.quotes(place));
    let mut notes = String::new();
    for line in lines {
        let mark = if notes.is_empty() { ELSEWHERE } else { NOTE_MARK };
        let note = format!("{mark}{}", line.to_string().trim_end());
        if notes.len() + note.len() > room {
            break;
        }
        if let Some(span) = &line.span {
            span.cite();
        }
        notes.push_str(&note);
    }
    notes
}

/// All of the values if they fit, else the first few.
fn values(writer: &Writer<'_, '_>, answer: &Values<'_>) -> Result<Shown, Miss> {
    let all = answer.output.values.trim_end();
    let notes: Vec<&str> =
        [&answer.output.caveat, &answer.output.note].into_iter().flatten().map(String::as_str).collect();
    if all.lines().all(|value| value == "null") {
        return Err(Miss(notes.join("\n")));
    }
    let mut header = Header::about(&answer.subjects[0], "values");
    header.flag("untrusted", answer.is_untrusted());
    let note_room = writer.budget.outline / NOTE_SHARE;
    let note: String = notes.iter().flat_map(|note| [NOTE_MARK.into(), clip(note, note_room)]).collect();
    if all.len() + note.len() <= header.room_within(writer.budget.reply) {
        return Ok(Shown::new(&header, format!("{all}{note}")));
    }

    let total = all.lines().count();
    let advice = match writer.reader.follow_up {
        FollowUp::Shell => "Select less, or give the program to `foldout read --jq`.",
        _ => "Select less, or give the program as jq.",
    };
    let omission = |shown: usize| {
        let (shown, total, bytes) = (thousands(shown), count(total, "value"), size(all.len()));
        format!("{NOTE_MARK}The first {shown} of {total} ({bytes}). {advice}{note}")
    };
    let room = header.room_within(writer.budget.outline).saturating_sub(omission(total).len());
    let Some(end) = memchr::memrchr(b'\n', &all.as_bytes()[..room.min(all.len())]) else {
        return Err(Miss(format!("Its answer is {}. {advice}", size(all.len()))));
    };
    let first = &all[..end];
    Ok(Shown::new(&header, format!("{first}{}", omission(first.lines().count()))))
}

fn outline_with_reason(writer: &Writer<'_, '_>, query: &str, reason: &str) -> Shown {
    let tree = writer.context.tree;
    let root = Span::Node(tree.root());
    let room = writer.budget.outline / NOTE_SHARE;
    let query = one_line(query);
    let reason = reason.lines().map(|line| line.trim_end_matches('.')).collect::<Vec<_>>().join(". ");
    let note = format!(
        "{NOTE_MARK}No answer to find `{}`: {}",
        clip(&query, QUERY_BYTES.min(room / 2)),
        clip(&reason, REASON_BYTES.min(room))
    );
    let section = address::one(tree, writer.request.section.as_deref()).ok();
    let budget = writer.budget.at_most(OUTLINE_BYTES.min(writer.budget.outline - note.len()));
    let outline_writer = Writer { budget, ..*writer };
    let outline = section.iter().chain([&root]).find_map(|span| outline::render(&outline_writer, span));
    if let Some(mut outline) = outline {
        outline.reply.body.push_str(&note);
        return outline;
    }
    // It has no parts to list.
    let header = Header::showing(&root, "matches", root.format());
    let body = format!("0 hits{note}{NOTE_MARK}{}", footer::of_part(writer, &root));
    Shown::new(&header, clip(&body, header.room_within(writer.budget.reply)).into())
}
