//! One section: its text if that fits, else its outline, else its first page.

use foldout_detectors::{image_type, size};

use super::header::Header;
use super::outline;
use super::reply::Shown;
use super::writer::Writer;
use crate::error::Error;
use crate::tree::Span;

pub(super) fn render<'d>(writer: &Writer<'_, 'd>, span: &Span<'d>) -> Result<Shown, Error> {
    let request = writer.request;
    let header = Header::showing(span, "text", span.format());
    let fits = span.text().len() <= header.room_within(writer.budget.reply);
    let mut shown = if request.all {
        whole(&header, span)
    } else if request.page.is_some() {
        page(writer, header, span)?
    } else if let Some(image) = image(&header, span) {
        image
    } else if fits {
        whole(&header, span)
    } else if let Some(outline) = outline::render(writer, span) {
        return Ok(outline);
    } else {
        page(writer, header, span)?
    };
    shown.reply.sections = vec![span.name()];
    Ok(shown)
}

fn whole(header: &Header, span: &Span<'_>) -> Shown {
    let mut shown = Shown::new(header, span.text().into());
    shown.add_text(&span.place());
    shown
}

fn page(writer: &Writer<'_, '_>, header: Header, span: &Span<'_>) -> Result<Shown, Error> {
    // A reader who names a size gets that, and not the proxy model's.
    let model_size = writer.context.model.page_bytes.filter(|_| writer.request.max_bytes.is_none());
    let max_page_bytes = model_size.unwrap_or(usize::MAX);
    writer.page_cache.page(header, span, writer.request.page, writer.budget.page, max_page_bytes)
}

/// An image is sent only when its section is asked for, and never in place of a whole result.
fn image(header: &Header, span: &Span<'_>) -> Option<Shown> {
    if !span.traits().may_be_image || span.node().depth() == 0 {
        return None;
    }
    let (mime, data) = image_type(span.text())?;
    let body = format!("{mime} image, {} as base64. Give page=1 for that text.", size(span.text().len()));
    let mut shown = Shown::new(header, body);
    shown.reply.image = Some((mime.into(), data));
    shown.add_text(&span.place());
    Some(shown)
}
