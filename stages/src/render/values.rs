//! The answer of a jq program: one value a line, then any notes.

use foldout_detectors::{Hints, clip};

use super::budget::Budget;
use super::header::Header;
use super::pages;
use super::reply::{Rendered, Shown};
use crate::error::Error;
use crate::split::DEFAULT_MODEL;
use crate::tree::{Block, Manifest};
use crate::views::Request;
use crate::views::jq::Values;
use crate::work::jq::Output;

const NOTE_MARK: &str = "# ";
/// With no more room than this, a note is left out.
const MIN_NOTE_BYTES: usize = 40;

/// A caveat is not written here, since it also goes with an outline of the answer.
pub(super) fn render(
    mut header: Header,
    answer: Values<'_>,
    request: &Request,
    budget: Budget,
) -> Result<Rendered, Error> {
    let is_untrusted = answer.is_untrusted();
    header.flag("untrusted", is_untrusted);
    let mut output = answer.output;
    let caveat = output.caveat.take();
    let limit = budget.before_caveat(caveat.as_deref()).reply;
    let raw = request.raw.then(|| output.raw());
    let body = raw.as_deref().unwrap_or(&output.values);
    let shown = if request.all {
        Shown::new(&header, raw.unwrap_or(output.values))
    } else if request.page.is_some() {
        pages::of_body(header, body, request.page, limit)?.shown
    } else {
        let body = body.strip_suffix('\n').unwrap_or(body);
        let Some(spare) = header.room_within(limit).checked_sub(body.len()) else {
            let (text, manifest) = as_result(output, request.raw, is_untrusted);
            return Ok(Rendered::TooLong { text, manifest, caveat });
        };
        let mut shown = Shown::new(&header, body.to_owned());
        if let Some(note) = output.note.filter(|_| spare > MIN_NOTE_BYTES) {
            add_note(&mut shown, &note, spare);
        }
        shown
    };
    Ok(Rendered::Shown(Shown { caveat, ..shown }))
}

/// Adds `note` on a line of its own, in at most `room`.
pub(super) fn add_note(shown: &mut Shown, note: &str, room: usize) {
    let body = &mut shown.reply.body;
    if !body.is_empty() && !body.ends_with('\n') {
        body.push('\n');
    }
    body.extend([NOTE_MARK, &clip(note, room.saturating_sub("\n".len() + NOTE_MARK.len()))]);
}

/// The answer as a result of its own. Strings are their text, whose type is then found as for any other.
fn as_result(mut output: Output, is_raw: bool, is_untrusted: bool) -> (String, Manifest) {
    let (text, mime) = if is_raw || output.is_text() {
        (output.raw(), None)
    } else {
        output.values.truncate(output.values.trim_end().len());
        let mime = if output.values.contains('\n') { "application/jsonl" } else { "application/json" };
        (output.values, Some(mime.into()))
    };
    let blocks = vec![Block { range: 0..text.len(), title: None, hints: Hints { mime, file_name: None } }];
    (text, Manifest { model: DEFAULT_MODEL.into(), blocks, untrusted: is_untrusted })
}
