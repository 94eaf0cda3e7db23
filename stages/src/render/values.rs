//! The answer of a jq program: one value a line, then a note if there is one.

use foldout_detectors::{Hints, clip};

use super::header::Header;
use super::pages;
use super::reply::{Rendered, Shown};
use super::writer::Writer;
use crate::error::Error;
use crate::split::DEFAULT_MODEL;
use crate::tree::{Block, Manifest};
use crate::views::jq::Values;
use crate::work::jq::Output;

const NOTE_MARK: &str = "# ";
/// With no more room than this, a note is left out.
const MIN_NOTE_BYTES: usize = 40;

pub(super) fn render(writer: &Writer<'_, '_>, answer: Values<'_>) -> Result<Rendered, Error> {
    let Output { values: mut body, note } = answer.output;
    let is_untrusted = answer.subject.is_untrusted();
    let mut header = Header::about(&answer.subject, "values");
    header.flag("untrusted", is_untrusted);
    let limit = writer.budget.reply;
    if writer.request.all {
        return Ok(Rendered::Shown(Shown::new(&header, body)));
    }
    if writer.request.page.is_some() {
        return Ok(Rendered::Shown(pages::of_body(header, &body, writer.request.page, limit)?.shown));
    }
    body.truncate(body.trim_end().len());
    let Some(spare) = header.room_within(limit).checked_sub(body.len()) else {
        let manifest = manifest(&body, is_untrusted);
        return Ok(Rendered::TooLong(body, manifest));
    };
    if let Some(note) = note.filter(|_| spare > MIN_NOTE_BYTES) {
        if !body.is_empty() {
            body.push('\n');
        }
        body.push_str(NOTE_MARK);
        body.push_str(&clip(&note, spare - 1 - NOTE_MARK.len()));
    }
    Ok(Rendered::Shown(Shown::new(&header, body)))
}

/// Describes `values` as a result of their own.
fn manifest(values: &str, is_untrusted: bool) -> Manifest {
    let mime = if values.contains('\n') { "application/jsonl" } else { "application/json" };
    let hints = Hints { mime: Some(mime.into()), file_name: None };
    let blocks = vec![Block { range: 0..values.len(), title: None, hints }];
    Manifest { model: DEFAULT_MODEL.into(), blocks, untrusted: is_untrusted }
}
