//! A page of a section's text for a person, cut into pieces by what the agent saw and what a search matches.

use std::ops::Range;

use serde::Serialize;

use super::pages::{no_such_page, page_ends};
use crate::error::Error;
use crate::tree::{Place, Span};
use crate::views::Context;
use crate::views::coverage::{Coverage, Ranges};
use crate::views::search::Places;

const PAGE_BYTES: usize = 20_000;

/// Which text a person asks for.
#[derive(Clone, Debug, Default)]
pub struct TextQuery {
    /// One section, range or run of lines. Absent: all of the result.
    pub section: Option<String>,
    /// From 1. Absent: the one with the best match, or else the first.
    pub page: Option<usize>,
    /// The search whose matches are highlighted.
    pub search: Option<String>,
}

/// One page of a section's text.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MarkedText {
    /// The length of the whole section.
    bytes: usize,
    /// The page's first and last line, and the number of lines in its source.
    lines: [usize; 3],
    /// It is the content of an escaped string.
    is_decoded: bool,
    page: usize,
    pages: usize,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Piece {
    text: String,
    is_seen: bool,
    is_match: bool,
    is_best_match: bool,
}

pub(crate) fn render<'d>(
    context: &Context<'d>,
    span: &Span<'d>,
    query: &TextQuery,
    seen: &Coverage<'d>,
) -> Result<MarkedText, Error> {
    let Place { source, range: whole } = &span.place();
    let places = |query| Places::of(context.search_cache, context.workers, span, query);
    let Places { best, all } = query.search.as_deref().and_then(places).unwrap_or_default();
    let best = Coverage::of_places(context.tree, best).in_source(source);
    let matches = Coverage::of_places(context.tree, all).in_source(source);
    let seen = seen.in_source(source);

    let ends: Vec<usize> =
        page_ends(span.text(), PAGE_BYTES).into_iter().map(|end| whole.start + end).collect();
    let best_start = best.within(whole.clone()).next().map_or(whole.start, |best| best.start);
    let with_best = ends[..ends.len() - 1].partition_point(|&end| end <= best_start);
    let index = query.page.and_then(|page| page.checked_sub(1)).unwrap_or(with_best);
    let end = *ends.get(index).ok_or_else(|| no_such_page(index + 1, ends.len()))?;
    let page = ends[..index].last().copied().unwrap_or(whole.start)..end;

    let piece = |range: Range<usize>| Piece {
        text: source.slice(&range).to_owned(),
        is_seen: seen.contains(range.start),
        is_match: matches.contains(range.start) || best.contains(range.start),
        is_best_match: best.contains(range.start),
    };
    let (first, last) = source.lines_of(&page);
    Ok(MarkedText {
        bytes: whole.len(),
        lines: [first, last, source.line_count()],
        is_decoded: source.is_decoded(),
        page: index + 1,
        pages: ends.len(),
        pieces: cut(&source.text, &page, [&seen, &matches, &best]).into_iter().map(piece).collect(),
    })
}

/// `page` of `text`, cut wherever a range of `sets` starts or ends.
fn cut(text: &str, page: &Range<usize>, sets: [&Ranges; 3]) -> Vec<Range<usize>> {
    let ranges = sets.iter().flat_map(|set| set.within(page.clone())).chain([page.clone()]);
    let mut cuts: Vec<usize> =
        ranges.flat_map(|range| [range.start, range.end]).filter(|&at| text.is_char_boundary(at)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
