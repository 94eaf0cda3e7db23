//! Pages: they end at a line end where there is one, and concatenate to the whole.

use std::ops::Range;

use foldout_base::lines::LineEnding;
use std::sync::Arc;

use foldout_detectors::count;
use parking_lot::Mutex;

use super::header::Header;
use super::reply::Shown;
use crate::address::Cursor;
use crate::error::Error;
use crate::tree::{Place, Span};

/// Enough for any one character, so that every page moves on.
const MIN_PAGE_BYTES: usize = 4;

/// The page ends of the last text that was paged, so that each next page costs no scan.
#[derive(Default)]
pub(crate) struct PageCache(Mutex<Option<(Key, Arc<[usize]>)>>);

#[derive(PartialEq)]
struct Key {
    /// A document's texts never move.
    address: usize,
    length: usize,
    page_bytes: usize,
}

impl PageCache {
    fn ends(&self, text: &str, page_bytes: usize) -> Arc<[usize]> {
        let key = Key { address: text.as_ptr() as usize, length: text.len(), page_bytes };
        let mut last = self.0.lock();
        last.take_if(|(known, _)| *known != key);
        let (_, ends) = last.get_or_insert_with(|| (key, page_ends(text, page_bytes).into()));
        ends.clone()
    }

    /// One page of the text of `span`, in a reply of at most `limit` bytes.
    pub(super) fn page(
        &self,
        mut header: Header,
        span: &Span<'_>,
        page: Option<usize>,
        limit: usize,
        max_page_bytes: usize,
    ) -> Result<Shown, Error> {
        let Place { source, range: whole } = &span.place();
        let text = source.slice(whole);
        let name = span.name();
        // The last line has the longest numbers.
        header.set_lines(source, &(source.text.len().saturating_sub(1)..source.text.len()));
        let mut longest = header.clone();
        longest.set("next", Cursor::after(&name, text.len()));
        let page_bytes = page_room(&longest, text, limit).min(max_page_bytes);
        let page = select(&self.ends(text, page_bytes), page, &mut header)?;
        if page.end < text.len() {
            header.set("next", Cursor::after(&name, page.end));
        }
        let in_source = whole.start + page.start..whole.start + page.end;
        header.set_lines(source, &in_source);
        let mut shown = Shown::new(&header, text[page].into());
        shown.add_text(&Place::new(source, in_source));
        Ok(shown)
    }
}

pub(super) struct Page {
    pub shown: Shown,
    /// Which bytes of the body it is.
    pub range: Range<usize>,
}

/// `body` whole if it fits and no page is asked for, else one page of it.
pub(super) fn of_body(
    mut header: Header,
    body: &str,
    page: Option<usize>,
    limit: usize,
) -> Result<Page, Error> {
    let range = if page.is_none() && body.len() <= header.room_within(limit) {
        0..body.len()
    } else {
        select(&page_ends(body, page_room(&header, body, limit)), page, &mut header)?
    };
    Ok(Page { shown: Shown::new(&header, body[range.clone()].into()), range })
}

pub(super) fn no_such_page(page: usize, pages: usize) -> Error {
    Error::BadQuery(format!("No page {page}: it has {}. Use page=1 to {pages}.", count(pages, "page")))
}

/// The room under the longest header that any page of `text` can have.
fn page_room(header: &Header, text: &str, limit: usize) -> usize {
    let most_pages = text.len().max(1);
    let mut longest = header.clone();
    longest.set_page(most_pages, most_pages);
    longest.room_within(limit).max(MIN_PAGE_BYTES)
}

/// The bytes of one page, whose number goes into `header`.
fn select(ends: &[usize], page: Option<usize>, header: &mut Header) -> Result<Range<usize>, Error> {
    let page = page.unwrap_or(1);
    let end = *ends.get(page - 1).ok_or_else(|| no_such_page(page, ends.len()))?;
    let start = if page == 1 { 0 } else { ends[page - 2] };
    header.set_page(page, ends.len());
    Ok(start..end)
}

pub(super) fn page_ends(text: &str, page_bytes: usize) -> Vec<usize> {
    let ending = LineEnding::of(text).byte();
    let mut ends = Vec::new();
    let mut start = 0;
    while text.len() - start > page_bytes {
        let newline = memchr::memrchr2(b'\n', ending, &text.as_bytes()[start..start + page_bytes]);
        start = newline.map_or_else(|| text.floor_char_boundary(start + page_bytes), |at| start + at + 1);
        ends.push(start);
    }
    ends.push(text.len());
    ends
}
