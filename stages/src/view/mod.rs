//! Chooses the view that answers a query.

mod list;
mod pages;
mod requirements;

use std::panic::{AssertUnwindSafe, catch_unwind};

use foldout_detectors::{Kind, image_type, size};
pub(crate) use pages::{PageCache, no_such_page, paged};
pub(crate) use requirements::as_one_line;
use tracing::warn;

use crate::manifest::Manifest;
use crate::query::Budget;
use crate::reply::Header;
use crate::tree::{Document, Span};
use crate::worker::Workers;
use crate::{Error, Query, Reply, address, jq, outline, search};

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub query: &'a Query,
    pub budget: Budget,
    /// The previous result of the same call.
    pub earlier: Option<&'a Document>,
}

pub(crate) enum Answer {
    Reply(Reply),
    /// A jq answer that must be folded as a result of its own.
    TooLong(String, Manifest),
}

pub(crate) fn read(document: &Document, request: &Request<'_>, workers: &Workers) -> Result<Answer, Error> {
    let Query { section, search, jq, page, .. } = request.query;
    let section = section.as_deref();
    let reply = match (search, jq) {
        (Some(_), Some(_)) => {
            Err(Error::BadQuery("Give search or jq, not both. In jq, select(test(\"…\")) searches.".into()))
        }
        (None, Some(program)) => {
            return jq::view(&address::one(document, section)?, program, request, workers);
        }
        (Some(words), None) => search::view(&address::all(document, section)?, words, request),
        _ if section == Some("requirements") => requirements::view(document, request),
        _ if matches!(section, None | Some("raw")) => catch_unwind(AssertUnwindSafe(|| {
            sections(document, request)
        }))
        .unwrap_or_else(|_| {
            warn!("the outline failed, so the result is given in plain pages");
            paged(Header::new(&document.handle, "text"), &document.original.text, *page, request.budget.reply)
        }),
        _ => sections(document, request),
    };
    reply.map(Answer::Reply)
}

fn sections(document: &Document, request: &Request<'_>) -> Result<Reply, Error> {
    let query = request.query;
    let wants_original = query.section.is_none() && (query.all || query.page.is_some());
    let spans = if wants_original {
        vec![Span::raw(document)]
    } else {
        address::all(document, query.section.as_deref())?
    };
    match spans.as_slice() {
        [only] => section(only, request),
        several => list::view(several, request),
    }
}

/// Text if it fits, else an outline, else the first page.
fn section(span: &Span<'_>, request: &Request<'_>) -> Result<Reply, Error> {
    let (query, text) = (request.query, span.text());
    let header = span.header("text", span.format());
    let image =
        (span.format().kind == Kind::Blob && span.node().depth() > 0 && query.page.is_none() && !query.all)
            .then(|| image_type(text))
            .flatten();
    let mut reply = if let Some((mime, data)) = image {
        let body = format!("{mime} image, {} as base64. Give page=1 for that text.", size(text.len()));
        Reply { image: Some((mime.into(), data)), ..Reply::new(&header, body) }
    } else if query.all || (query.page.is_none() && text.len() <= header.room_within(request.budget.reply)) {
        Reply::new(&header, text.into())
    } else if let Some(outline) = query.page.is_none().then(|| outline::view(span, request)).flatten() {
        return Ok(outline);
    } else {
        pages::of_span(span, header, request)?
    };
    reply.sections = vec![span.name()];
    Ok(reply)
}
