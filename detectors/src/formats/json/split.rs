//! The children of a JSON container.

use std::ops::Range;

use foldout_base::json::{Entry, Stop};
use foldout_base::lines::head;

use super::{JsonNode, JsonReader};
use crate::budget::Budget;
use crate::data::describe::Columns;
use crate::data::scan::{self, Entries};
use crate::data::stray::stray_text;
use crate::{Fallback, Kind, Section};

/// A long map with a few keys wraps the real data. Its members are kept from the pass that finds its
/// end, or each level of `data.search.nodes` would scan all the data again.
const WRAPPER_BYTES: usize = 128 * 1024;
const WRAPPER_KEYS: usize = 16;
const WRAPPER_DEPTH: usize = 6;
/// How much of an item that is oddly long is read again, in case it is several.
const REREAD_BYTES: usize = 256 * 1024;

/// The children of the container at `value`, which may have comments before it from `start`.
pub fn children(
    source: &str,
    start: usize,
    value: Range<usize>,
    budget: &Budget,
) -> Result<Vec<Section>, Fallback> {
    let text = &source[..value.end];
    let depth =
        if value.len() < WRAPPER_BYTES { 0 } else { budget.depth.saturating_sub(1).min(WRAPPER_DEPTH) };
    let mut entries = Entries::new(text.as_bytes(), value.start);
    let mut children = Vec::new();
    let mut longest = 0;
    while let Some(child) =
        next_child(text, &mut entries, if children.len() < WRAPPER_KEYS { depth } else { 0 }, longest, budget)
    {
        budget.spend(child.range.len())?;
        longest = longest.max(child.range.len());
        children.push(child);
    }
    if source[value.start..].starts_with('[') {
        Columns::mark(&JsonReader { source, budget }, &mut children);
    }
    let Some(first) = children.first_mut() else {
        return match entries.stop {
            Some(Stop::Broken) => Err(Fallback::Syntax(format!("no JSON value after byte {}", value.start))),
            _ => Ok(children),
        };
    };
    if source[start..value.start].contains('/') {
        first.lead = first.range.start - start;
    }
    // What is left: a last comment, a key without its value, or text after the data.
    let is_syntax = |c: char| c.is_whitespace() || matches!(c, ',' | ']' | '}' | ')');
    let rest = source[entries.at..value.end].trim_start_matches(is_syntax);
    if !rest.is_empty() {
        let bracket = usize::from(entries.stop == Some(Stop::Closed(value.end)));
        children.push(stray_text(source, value.end - rest.len()..value.end - bracket));
    }
    Ok(children)
}

/// The next entry as a section, with its own children if it is a wrapper within `depth` levels.
/// `longest` is the length of the longest entry before it.
fn next_child(
    text: &str,
    entries: &mut Entries<'_>,
    depth: usize,
    longest: usize,
    budget: &Budget,
) -> Option<Section> {
    let mut members = None;
    let Entry { lead, key, value } = entries.next_with(|key, start| {
        if depth > 0 && key.is_some() && text.as_bytes().get(start) == Some(&b'{') {
            members = wrapper_members(text, start, depth - 1, budget);
        }
        let end =
            members.as_ref().map(|(_, end)| *end).or_else(|| scan::entry_end_within(text, start, budget))?;
        // The scanner takes all from one stray quote to the next for a single item.
        let is_oddly_long = key.is_none() && (end - start) * 2 > longest * 3;
        let window = head(&text[..end], start + REREAD_BYTES);
        Some(is_oddly_long.then(|| scan::end_despite_quotes(window, start, budget)).flatten().unwrap_or(end))
    })?;
    let node = if key.is_some() { JsonNode::Member } else { JsonNode::Item };
    let section = Section { lead: value.start - lead, ..Section::new(value, node.format(Kind::Json)) };
    Some(match members {
        Some((members, _)) if section.range.len() >= WRAPPER_BYTES => section.with_children(members),
        _ => section,
    })
}

/// The members and the end of the map at `open`, if it has few and nothing else is in it.
fn wrapper_members(text: &str, open: usize, depth: usize, budget: &Budget) -> Option<(Vec<Section>, usize)> {
    let mut entries = Entries::new(text.as_bytes(), open);
    let members =
        std::iter::from_fn(|| next_child(text, &mut entries, depth, 0, budget)).take(WRAPPER_KEYS).collect();
    match entries.stop {
        Some(Stop::Closed(end)) if text[entries.at..end - 1].trim_ascii().is_empty() => Some((members, end)),
        _ => None,
    }
}
