//! jq over a section's data.

mod data;
mod keys;
mod run;

pub(crate) use data::records;
use foldout_detectors::{Hints, clip};
pub use run::check_jq;
pub(crate) use run::{Input, Output, run};

use crate::manifest::Manifest;
use crate::tree::Span;
use crate::view::{Answer, Request, paged};
use crate::worker::Workers;
use crate::{Block, Error, Reply};

pub(crate) fn view(
    span: &Span<'_>,
    program: &str,
    request: &Request<'_>,
    workers: &Workers,
) -> Result<Answer, Error> {
    let mut subject = data::subject(span);
    let mut output = workers.jq(program, data::input(&subject));
    // The outline shows records inside a string as plainly as any others, so a program may be meant for them.
    let missed = output
        .as_ref()
        .map_or_else(|error| matches!(error, Error::BadQuery(_)), |output| output.note.is_some());
    if missed && let Some(inner) = data::inside_string(&subject) {
        let retried = workers.jq(program, data::input(&inner));
        if retried.as_ref().is_ok_and(|output| output.note.is_none()) {
            (subject, output) = (inner, retried);
        }
    }
    let Output { mut values, note } = output?;

    let mut header = subject.short_header("values");
    header.flag("untrusted", subject.is_untrusted());
    let (query, limit) = (request.query, request.budget.reply);
    if query.all {
        return Ok(Answer::Reply(Reply::new(&header, values)));
    }
    if query.page.is_some() {
        return paged(header, &values, query.page, limit).map(Answer::Reply);
    }
    values.truncate(values.trim_end().len());
    let Some(spare) = header.room_within(limit).checked_sub(values.len()) else {
        let mime = if values.contains('\n') { "application/jsonl" } else { "application/json" };
        let hints = Hints { mime: Some(mime.into()), file_name: None };
        let blocks = vec![Block { range: 0..values.len(), title: None, hints }];
        let manifest = Manifest { model: "tree".into(), blocks, untrusted: subject.is_untrusted() };
        return Ok(Answer::TooLong(values, manifest));
    };
    if let Some(note) = note.filter(|_| spare > 40) {
        let separator = if values.is_empty() { "" } else { "\n" };
        values = format!("{values}{separator}# {}", clip(&note, spare - 3));
    }
    Ok(Answer::Reply(Reply::new(&header, values)))
}
