//! A list of passages: their count, then each after its id.

use std::fmt::Write;

use foldout_detectors::count;

use super::header::Header;
use super::pages;
use super::reply::Shown;
use super::writer::Writer;
use crate::error::Error;
use crate::tree::{RAW, Span};
use crate::views::Quotes;

pub(super) fn render(writer: &Writer<'_, '_>, list: &Quotes<'_>) -> Result<Shown, Error> {
    let tree = writer.context.tree;
    let mut body = count(list.quotes.len(), list.noun);
    body.push(if list.quotes.is_empty() { '.' } else { ':' });
    let mut line_starts = Vec::new();
    for quote in &list.quotes {
        tree.job.check();
        let id = if quote.holder.depth() == 0 { RAW.into() } else { quote.holder.cite() };
        body.push('\n');
        line_starts.push(body.len());
        _ = write!(body, "[{id}] {}", quote.text());
    }
    let mut header = Header::new(&tree.document.handle, "matches");
    header.set("section", list.name);
    header.flag("untrusted", Span::Node(tree.root()).is_untrusted());

    let mut page = pages::of_body(header, &body, writer.request.page, writer.budget.page)?;
    for (quote, start) in list.quotes.iter().zip(line_starts) {
        if page.range.contains(&start) {
            page.shown.add_quote(&quote.place);
        }
    }
    Ok(page.shown)
}
