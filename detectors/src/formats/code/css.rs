//! Finds the rules of a style sheet by their braces, which works also where it is minified.

use std::ops::Range;

use super::item::{Definition, Item, ItemKind};
use super::top_level::string_end;
use super::wording;
use crate::budget::Budget;

const MAX_DEPTH: usize = 6;
/// A rule at least this long lists the rules that are nested in it.
const LARGE_BYTES: usize = 2_000;
/// A rule is found by this many of its selectors.
const MAX_SELECTORS: usize = 8;

pub fn items(code: &str, budget: &Budget) -> Vec<Item> {
    rules(code, 0..code.len(), budget.depth.min(MAX_DEPTH), budget)
}

fn rules(code: &str, range: Range<usize>, levels_left: usize, budget: &Budget) -> Vec<Item> {
    let code = &code[..range.end];
    let mut items = Vec::new();
    let mut at = range.start;
    while let Some(blank) = code[at..].find(|c: char| !c.is_whitespace() && c != '}') {
        let start = at + blank;
        if let Some(end) = comment_end(code, start) {
            at = end;
            items.push(Item { range: start..end, kind: ItemKind::Comment });
        } else {
            let (brace, end) = statement(code, start);
            at = end;
            if let Some(brace) = brace {
                items.push(Item::definition(start..end, rule(code, start..end, brace, levels_left, budget)));
            } else if ["@import", "@use", "@forward"].iter().any(|word| code[start..].starts_with(word)) {
                items.push(Item { range: start..end, kind: ItemKind::Import });
            }
        }
        if budget.spend(at - start).is_err() {
            break;
        }
    }
    items
}

fn rule(code: &str, range: Range<usize>, brace: usize, levels_left: usize, budget: &Budget) -> Definition {
    let title = wording::signature(&code[range.start..brace], "");
    let names: Vec<&str> = match title.split_once(' ') {
        Some(("@mixin" | "@function" | "@keyframes" | "@layer", rest)) => rest.split('(').take(1).collect(),
        _ if title.starts_with('@') => vec![&title],
        _ => title.split(',').take(MAX_SELECTORS).collect(),
    };
    let names = names.into_iter().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
    let is_group = ["@media", "@supports", "@layer", "@container"].iter().any(|word| title.starts_with(word));
    let members = if levels_left > 1 && (is_group || range.len() >= LARGE_BYTES) {
        rules(code, brace + 1..range.end, levels_left - 1, budget)
    } else {
        Vec::new()
    };
    Definition { noun: "rule", names, title, doc: None, head_end: brace + 1, members }
}

/// Where the block of the statement at `start` opens, if it has one, and where the statement ends.
fn statement(code: &str, start: usize) -> (Option<usize>, usize) {
    let bytes = code.as_bytes();
    let (mut at, mut depth, mut brace) = (start, 0_usize, None);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'{' => {
                // `#{$name}` is a part of a selector.
                let is_interpolation = at > start && matches!(bytes[at - 1], b'#' | b'@');
                brace = brace.or((depth == 0 && !is_interpolation).then_some(at));
                depth += 1;
            }
            b'}' if depth == 0 || (depth == 1 && brace.is_some()) => return (brace, at + 1),
            b'}' => depth -= 1,
            b';' if depth == 0 => return (None, at + 1),
            _ => {}
        }
        let comment = (byte == b'/').then(|| comment_end(code, at)).flatten();
        at = comment.or_else(|| string_end(bytes, at)).unwrap_or(at + 1);
    }
    (brace, code.len())
}

fn comment_end(code: &str, at: usize) -> Option<usize> {
    let rest = &code[at..];
    if let Some(inside) = rest.strip_prefix("/*") {
        return Some(inside.find("*/").map_or(code.len(), |length| at + length + "/**/".len()));
    }
    // Elsewhere, two slashes are in a URL.
    let follows_space = code[..at].chars().next_back().is_none_or(char::is_whitespace);
    (rest.starts_with("//") && follows_space).then(|| at + rest.find(['\r', '\n']).unwrap_or(rest.len()))
}
