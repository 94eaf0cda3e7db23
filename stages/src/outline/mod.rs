//! The outline: as short as it can be while the agent can still choose from it.

mod changes;
mod fill;
mod highlights;
mod line;
mod listing;
mod plan;

use changes::Changes;
use line::{Line, bytes};
use listing::Listing;

use crate::Reply;
use crate::tree::Span;
use crate::view::Request;

/// With less room for its lines, a first page serves better than an outline.
const LEAST_ROOM: usize = 60;
const REQUIREMENTS_HINT: &str = " section=\"requirements\" lists those all.";

/// `None` if `span` has no parts, or there is too little room to list them.
pub(crate) fn view(span: &Span<'_>, request: &Request<'_>) -> Option<Reply> {
    let (parent, run) = span.parts()?;
    let document = parent.document();
    let header = span.header("outline", &parent.children().parent.format);
    let mut body = format!("{} section{}:\n", run.len(), if run.len() == 1 { "" } else { "s" });
    let footer = footer(&document.handle, request.query.shell);
    let budget = request.budget.outline.min(span.text().len() / 3);
    let room = header
        .room_within(budget)
        .checked_sub(body.len() + footer.len())
        .filter(|&room| room >= LEAST_ROOM)?;

    let top = Listing::new(&parent, run.clone(), 0, 1);
    let changes =
        request.earlier.filter(|_| span.name().is_empty()).map(|old| Changes::between(&old.root(), &parent));
    let mut ahead = highlights::lines(&parent, &run, top.digest(), room * 3 / 5);
    let spare = room.saturating_sub(bytes(&ahead));
    let changed = changes.as_ref().map(|changes| changes.lines(spare / 3)).unwrap_or_default();
    let spare = spare.saturating_sub(bytes(&changed));

    let mut lines = planned(&top, changes.as_ref(), spare).or_else(|| {
        ahead.clear();
        planned(&top, None, room.saturating_sub(bytes(&changed)))
    })?;
    highlights::drop_repeats(&mut ahead, &lines);

    let hint = if lines.iter().any(|line| !line.requirements.is_empty()) { REQUIREMENTS_HINT } else { "" };
    let for_lines = room.saturating_sub(bytes(&ahead) + bytes(&changed) + hint.len()).max(bytes(&lines));
    fill::summarize(document, &mut lines, for_lines);
    fill::spend(&mut lines, for_lines);
    highlights::drop_repeats(&mut ahead, &lines);

    for line in ahead.iter().chain(&changed).chain(&lines) {
        line.span.as_ref().map(Span::cite);
        line.write(&mut body);
    }
    body.push_str(&footer);
    if body.contains(" requirement") && body.len() + hint.len() <= header.room_within(budget) {
        body.push_str(hint);
    }
    Some(Reply::new(&header, body)).filter(|reply| reply.bytes() <= request.budget.reply)
}

/// Marks and counts are known only once there are lines, so a plan that they overfill is made again.
fn planned<'d>(top: &Listing<'_, 'd>, changes: Option<&Changes<'d>>, room: usize) -> Option<Vec<Line<'d>>> {
    let mut allowed = room;
    while allowed >= LEAST_ROOM / 2 {
        let mut lines = plan::lines(top, allowed);
        fill::note_requirements(&mut lines);
        changes.inspect(|changes| changes.mark(&mut lines));
        match bytes(&lines).saturating_sub(room) {
            0 => return Some(lines),
            excess => allowed = allowed.saturating_sub(excess.clamp(room / 10, room / 3).max(1)),
        }
    }
    None
}

fn footer(handle: &str, is_for_shell: bool) -> String {
    let how = match is_for_shell {
        true => format!("`foldout read {handle} SECTION` also takes --search, --jq, or the section raw."),
        false => format!("read_section(result=\"{handle}\") also takes search, jq, or section=\"raw\"."),
    };
    format!("Use section parameter to read details. This is an outline; the original is kept whole. {how}")
}
