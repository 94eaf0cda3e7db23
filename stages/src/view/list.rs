//! Several sections in one reply, each under its own header.

use foldout_detectors::clip;

use super::{Request, section};
use crate::reply::Header;
use crate::tree::Span;
use crate::{Error, Reply};

/// A long section gets no less, so that its outline or first page is of use.
const LEAST_ROOM: usize = 600;
/// Kept for the note on sections that were left out.
const NOTE_ROOM: usize = 200;

pub(super) fn view(spans: &[Span<'_>], request: &Request<'_>) -> Result<Reply, Error> {
    if request.query.page.is_some_and(|page| page > 1) {
        return Err(Error::BadQuery("page takes one section or one range, not a list.".into()));
    }
    let need = |span: &Span<'_>| span.header("text", span.format()).to_string().len() + span.text().len() + 2;
    let needs: Vec<usize> = spans.iter().map(need).collect();
    let all_fit = needs.iter().sum::<usize>() <= request.budget.reply;
    let mut room = request.budget.reply - if all_fit { 0 } else { NOTE_ROOM };
    let mut replies = Vec::new();
    for (at, span) in spans.iter().enumerate() {
        let for_the_rest: usize = needs[at + 1..].iter().map(|&need| need.min(LEAST_ROOM)).sum();
        let least = needs[at].min(LEAST_ROOM);
        if at > 0 && room < least {
            break;
        }
        let share = room.saturating_sub(for_the_rest).max(least).min(room);
        let reply =
            section(span, &Request { budget: request.budget.at_most(share - 1), earlier: None, ..*request })?;
        room = room.saturating_sub(reply.bytes() + 1);
        replies.push(reply);
    }
    if let Some(left_out) = spans.get(replies.len()..).filter(|rest| !rest.is_empty()) {
        let names: Vec<String> = left_out.iter().map(Span::cite).collect();
        let note = format!(
            "{} sections: not shown, for lack of room. Ask again for {}",
            names.len(),
            names.join(",")
        );
        let header = Header::new(&left_out[0].node().document().handle, "outline");
        replies.push(Reply::new(&header, clip(&note, header.room_within(NOTE_ROOM - 1)).into()));
    }
    let joined = replies.into_iter().reduce(|mut all, next| {
        all.body = if request.query.all {
            format!("{}\n{}", all.body, next.body)
        } else {
            format!("{}\n{next}", all.body)
        };
        all.image = all.image.or(next.image);
        all.sections.extend(next.sections);
        all
    });
    joined.ok_or_else(|| Error::BadQuery("section lists nothing.".into()))
}
