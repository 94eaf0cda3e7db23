//! Writes a view for a reader: its header, its pages and its footer, within the reader's budget.

mod budget;
pub(crate) mod file;
mod find;
mod footer;
mod header;
mod list;
pub(crate) mod marked;
mod matches;
mod outline;
mod pages;
mod quotes;
mod reader;
mod reply;
mod section;
pub(crate) mod several;
mod values;
mod writer;

pub(crate) use budget::Budget;
pub use header::{header_value, is_reply};
pub(crate) use pages::PageCache;
pub use reader::{FollowUp, Reader};
pub(crate) use reply::Rendered;
pub use reply::{Reply, Shown, ShownRange};
use tracing::warn;
pub(crate) use writer::Writer;

use crate::error::Error;
use crate::tree::{Place, RAW};
use crate::views::{self, View};
use crate::work::catch_panic;
use header::Header;

/// The reply to the writer's request.
pub(crate) fn render(writer: &Writer<'_, '_>) -> Result<Rendered, Error> {
    let age = writer.request.age.map(Header::age).unwrap_or_default();
    let mut rendered = render_or_page(&Writer { budget: writer.budget.less(age.len()), ..*writer })?;
    if let Rendered::Shown(shown) = &mut rendered {
        shown.extend_header(&age);
    }
    Ok(rendered)
}

/// Ends `shown` with its caveat, for which room was left in `budget`.
pub(crate) fn write_caveat(shown: &mut Shown, budget: Budget) {
    if let Some(caveat) = shown.caveat.clone() {
        values::add_note(shown, &caveat, budget.for_caveat(&caveat));
    }
}

fn render_or_page(writer: &Writer<'_, '_>) -> Result<Rendered, Error> {
    let request = writer.request;
    let is_of_whole_result = request.search.is_none()
        && request.jq.is_none()
        && matches!(request.section.as_deref(), None | Some(RAW));
    if !is_of_whole_result {
        return render_view(writer);
    }
    // Whatever fails, the text itself can still be had.
    catch_panic(|| render_view(writer)).unwrap_or_else(|| {
        warn!("the outline failed, so the result is given in plain pages");
        let document = writer.context.tree.document;
        let header = Header::new(&document.handle, "text");
        let mut page = pages::of_body(header, &document.original.text, request.page, writer.budget.reply)?;
        page.shown.add_text(&Place::new(&document.original, page.range));
        Ok(Rendered::Shown(page.shown))
    })
}

fn render_view(writer: &Writer<'_, '_>) -> Result<Rendered, Error> {
    if let Some(query) = &writer.request.find {
        return Ok(Rendered::Shown(find::render(writer, query)));
    }
    let shown = match views::view(&writer.context, writer.request, matches::max_hits(writer))? {
        View::Sections(spans) => match spans.as_slice() {
            [only] => section::render(writer, only)?,
            several => list::render(writer, several)?,
        },
        View::Matches(found) => matches::render(writer, &found)?,
        View::Quotes(found) => quotes::render(writer, &found)?,
        View::Values(found) => {
            let header = Header::about(&found.subjects[0], "values");
            return values::render(header, found, writer.request, writer.budget);
        }
    };
    Ok(Rendered::Shown(shown))
}
