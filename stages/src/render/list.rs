//! Several sections in one reply, each under its own header.

use foldout_detectors::clip;

use super::header::Header;
use super::reply::Shown;
use super::section;
use super::writer::Writer;
use crate::error::Error;
use crate::tree::Span;
use crate::views::Context;

/// A long section gets no less, so that its outline or first page is of use.
const MIN_SHARE_BYTES: usize = 600;
/// Kept for the note on sections that were left out.
const NOTE_BYTES: usize = 200;
const SEPARATOR: &str = "\n";

pub(super) fn render<'d>(writer: &Writer<'_, 'd>, spans: &[Span<'d>]) -> Result<Shown, Error> {
    if writer.request.page.is_some_and(|page| page > 1) {
        return Err(Error::BadQuery("page takes one section or one range, not a list.".into()));
    }
    let mut parts = fitting(writer, spans)?;
    if let [first, ..] = &spans[parts.len()..] {
        parts.push(note_on_rest(&first.node().document().handle, &spans[parts.len()..]));
    }
    let mut parts = parts.into_iter();
    let mut joined = parts.next().ok_or_else(|| Error::BadQuery("section lists nothing.".into()))?;
    for Shown { reply, ranges, .. } in parts {
        joined.reply.body.push_str(SEPARATOR);
        // A pipe gets the texts alone.
        joined.reply.body.push_str(&if writer.request.all { reply.body.clone() } else { reply.to_string() });
        joined.reply.image = joined.reply.image.or(reply.image);
        joined.reply.sections.extend(reply.sections);
        joined.ranges.extend(ranges);
    }
    Ok(joined)
}

/// The replies for as many of `spans` as fit. Each takes what the later ones can spare.
fn fitting<'d>(writer: &Writer<'_, 'd>, spans: &[Span<'d>]) -> Result<Vec<Shown>, Error> {
    let needs: Vec<usize> = spans.iter().map(whole_bytes).collect();
    let all_fit = needs.iter().sum::<usize>() <= writer.budget.reply;
    let mut room = if all_fit { writer.budget.reply } else { writer.budget.reply - NOTE_BYTES };
    let context = Context { earlier: None, ..writer.context };
    let mut parts = Vec::new();
    for (at, span) in spans.iter().enumerate() {
        let min_share = needs[at].min(MIN_SHARE_BYTES);
        if at > 0 && room < min_share {
            break;
        }
        let for_the_rest: usize = needs[at + 1..].iter().map(|&need| need.min(MIN_SHARE_BYTES)).sum();
        let share = room.saturating_sub(for_the_rest).max(min_share).min(room);
        let budget = writer.budget.at_most(share - SEPARATOR.len());
        let part = section::render(&Writer { context, budget, ..*writer }, span)?;
        room = room.saturating_sub(part.bytes() + SEPARATOR.len());
        parts.push(part);
    }
    Ok(parts)
}

fn whole_bytes(span: &Span<'_>) -> usize {
    Header::showing(span, "text", span.format()).bytes() + span.text().len() + SEPARATOR.len()
}

fn note_on_rest(handle: &str, left_out: &[Span<'_>]) -> Shown {
    let names: Vec<String> = left_out.iter().map(Span::cite).collect();
    let note =
        format!("{} sections: not shown, for lack of room. Ask again for {}", names.len(), names.join(","));
    let header = Header::new(handle, "outline");
    Shown::new(&header, clip(&note, header.room_within(NOTE_BYTES - SEPARATOR.len())).into())
}
