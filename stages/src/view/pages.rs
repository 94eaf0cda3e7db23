//! Pages: they end at a line end where there is one, and concatenate to the whole.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldout_detectors::count;

use super::Request;
use crate::reply::Header;
use crate::tree::{Span, set_lines};
use crate::{Error, Reply, lock};

/// Enough for any one character, so that every page moves on.
const MIN_PAGE: usize = 4;

/// The page ends of the last text that was paged, so that each next page costs no scan.
#[derive(Default)]
pub(crate) struct PageCache(Mutex<Option<(PageKey, Arc<[usize]>)>>);

/// A text's address and length, and the size of its pages. A document's texts never move.
type PageKey = (usize, usize, usize);

impl PageCache {
    fn ends(&self, text: &str, page_bytes: usize) -> Arc<[usize]> {
        let key = (text.as_ptr() as usize, text.len(), page_bytes);
        let mut last = lock(&self.0);
        last.take_if(|(known, _)| *known != key);
        last.get_or_insert_with(|| (key, page_ends(text, page_bytes).into())).1.clone()
    }
}

pub(super) fn of_span(span: &Span<'_>, mut header: Header, request: &Request<'_>) -> Result<Reply, Error> {
    let (document, (source, whole), text) = (span.node().document(), span.place(), span.text());
    // The last line has the longest numbers.
    set_lines(&mut header, source, &(source.text.len().saturating_sub(1)..source.text.len()));
    let own_size = document.model.page_bytes.filter(|_| request.query.max_bytes.is_none());
    let page_bytes = page_room(&header, text, request.budget.reply).min(own_size.unwrap_or(usize::MAX));
    let page = select(&document.pages.ends(text, page_bytes), request.query.page, &mut header)?;
    set_lines(&mut header, source, &(whole.start + page.start..whole.start + page.end));
    Ok(Reply::new(&header, text[page].into()))
}

/// `body` whole if it fits and no page is asked for, else one page of it.
pub(crate) fn paged(
    mut header: Header,
    body: &str,
    page: Option<usize>,
    limit: usize,
) -> Result<Reply, Error> {
    if page.is_none() && body.len() <= header.room_within(limit) {
        return Ok(Reply::new(&header, body.into()));
    }
    let page = select(&page_ends(body, page_room(&header, body, limit)), page, &mut header)?;
    Ok(Reply::new(&header, body[page].into()))
}

pub(crate) fn no_such_page(page: usize, pages: usize) -> Error {
    Error::BadQuery(format!("No page {page}: it has {}. Use page=1 to {pages}.", count(pages, "page")))
}

fn page_room(header: &Header, text: &str, limit: usize) -> usize {
    let mut longest = header.clone();
    longest.set("page", format_args!("{0}/{0}", text.len().max(1)));
    longest.room_within(limit).max(MIN_PAGE)
}

fn select(ends: &[usize], page: Option<usize>, header: &mut Header) -> Result<Range<usize>, Error> {
    let page = page.unwrap_or(1);
    let end = *ends.get(page - 1).ok_or_else(|| no_such_page(page, ends.len()))?;
    header.set("page", format_args!("{page}/{}", ends.len()));
    Ok(page.checked_sub(2).map_or(0, |before| ends[before])..end)
}

fn page_ends(text: &str, page_bytes: usize) -> Vec<usize> {
    let (mut ends, mut start) = (Vec::new(), 0);
    while text.len() - start > page_bytes {
        let newline = memchr::memrchr(b'\n', &text.as_bytes()[start..start + page_bytes]);
        start = newline.map_or_else(|| text.floor_char_boundary(start + page_bytes), |at| start + at + 1);
        ends.push(start);
    }
    ends.push(text.len());
    ends
}
