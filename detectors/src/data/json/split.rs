//! The children of a JSON container.

use std::ops::Range;

use super::scan::{self, Entries, Entry, Stop};
use super::{ITEM, MEMBER};
use crate::data::{Clock, aside};
use crate::{Fallback, Format, Kind, Section};

/// A long map with a few keys wraps the real data. Its members are kept from the pass that finds its
/// end, or each level of `data.search.nodes` would scan all the data again.
const WRAPPER_BYTES: usize = 128 * 1024;
const WRAPPER_KEYS: usize = 16;
const WRAPPER_DEPTH: usize = 6;

/// The children of the container at `value`, which may have comments before it from `start`.
pub fn children(
    source: &str,
    start: usize,
    value: Range<usize>,
    depth: usize,
    clock: &mut Clock,
) -> Result<Vec<Section>, Fallback> {
    let text = &source.as_bytes()[..value.end];
    let depth = if value.len() < WRAPPER_BYTES { 0 } else { depth.saturating_sub(1).min(WRAPPER_DEPTH) };
    let mut entries = Entries::new(text, value.start);
    let mut children = Vec::new();
    while let Some(child) =
        next_child(text, &mut entries, if children.len() < WRAPPER_KEYS { depth } else { 0 })
    {
        clock.tick()?;
        children.push(child);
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
        children.push(aside(source, value.end - rest.len()..value.end - bracket));
    }
    Ok(children)
}

/// The next entry as a section, with its own children if it is a wrapper within `depth` levels.
fn next_child(text: &[u8], entries: &mut Entries<'_>, depth: usize) -> Option<Section> {
    let mut members = None;
    let Entry { lead, key, value } = entries.next_with(|key, start| {
        if depth > 0 && key.is_some() && text.get(start) == Some(&b'{') {
            members = wrapper_members(text, start, depth - 1);
        }
        members.as_ref().map(|(_, end)| *end).or_else(|| scan::value_end(text, start))
    })?;
    let format =
        Format::new(Kind::Json, smol_str::SmolStr::new_static(if key.is_some() { MEMBER } else { ITEM }));
    let section = Section { lead: value.start - lead, ..Section::new(value, format) };
    Some(match members {
        Some((members, _)) if section.range.len() >= WRAPPER_BYTES => section.with_children(members),
        _ => section,
    })
}

/// The members and the end of the map at `open`, if it has few and nothing else is in it.
fn wrapper_members(text: &[u8], open: usize, depth: usize) -> Option<(Vec<Section>, usize)> {
    let mut entries = Entries::new(text, open);
    let members = std::iter::from_fn(|| next_child(text, &mut entries, depth)).take(WRAPPER_KEYS).collect();
    match entries.stop {
        Some(Stop::Closed(end)) if text[entries.at..end - 1].trim_ascii().is_empty() => Some((members, end)),
        _ => None,
    }
}
