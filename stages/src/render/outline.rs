//! An outline: its count of sections, its lines, and a footer that says how to read on.

use std::fmt::Write;

use super::footer;
use super::header::Header;
use super::reply::Shown;
use super::writer::Writer;
use crate::tree::Span;
use crate::views::outline::{self, Room};

/// An outline is at most one part in this many of what it stands for.
const MAX_SHARE_OF_TEXT: usize = 3;

/// `None` if `span` has no parts, or there is too little room to list them.
pub(super) fn render<'d>(writer: &Writer<'_, 'd>, span: &Span<'d>) -> Option<Shown> {
    let (parent, run) = span.parts()?;
    let header = Header::showing(span, "outline", &parent.children().parent.format);
    let footer = footer::of_outline(writer, span);
    let hint = footer::requirements_hint(writer.reader);
    let mut body = format!("{} section{}:\n", run.len(), if run.len() == 1 { "" } else { "s" });
    let body_room = header.room_within(writer.budget.outline.min(span.text().len() / MAX_SHARE_OF_TEXT));
    let room =
        Room { bytes: body_room.checked_sub(body.len() + footer.len())?, for_requirements_hint: hint.len() };
    let outline = outline::of(&writer.context, span, room, writer.request.baseline)?;

    for line in &outline.lines {
        if let Some(span) = &line.span {
            span.cite();
        }
        _ = write!(body, "{line}");
    }
    body.push_str(&footer);
    let counts_requirements = outline.has_requirements && body.contains(" requirement");
    if counts_requirements && body.len() + hint.len() <= body_room {
        body.push_str(hint);
    }
    let names_hint = footer::names_hint(writer.reader);
    let has_packed_names = outline.lines.iter().any(|line| line.is_packed());
    if has_packed_names && body.len() + names_hint.len() <= body_room {
        body.push_str(names_hint);
    }
    let mut shown = Shown::new(&header, body);
    for place in outline.lines.iter().filter_map(|line| line.quoted_whole()) {
        shown.add_quote(&place);
    }
    (shown.bytes() <= writer.budget.reply).then_some(shown)
}
