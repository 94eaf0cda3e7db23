//! A hit in JSON: the whole value if it is small, else the fields that match and those that identify it.

use foldout_base::json::unescape_where;
use foldout_detectors::{Role, Step, clip, count, one_line};

use super::clean::cleaned;
use super::matcher::Matcher;
use super::row::Row;
use super::terms::TermSet;
use crate::tree::{Node, Place};
use crate::views::snippet::around;

/// A value this short is shown whole, not searched for the field that matches.
const SHORT_VALUE_BYTES: usize = 160;
/// A field that does not match is shown only if its value is this short.
const OTHER_VALUE_BYTES: usize = 80;
const SNIPPET_BYTES: usize = 300;
const KEY_BYTES: usize = 60;
const MAX_FIELDS: usize = 60;
/// Leaving out white space seldom shrinks a value more than this many times.
const MAX_COMPACTION: usize = 4;
/// A title takes at most one part in this many of a hit's room.
const TITLE_SHARE: usize = 4;
/// Kept for the count of fields that are left out.
const COUNT_BYTES: usize = 24;
/// The `: ` and `, ` of a field in a list.
const FIELD_OVERHEAD: usize = 4;

struct Field {
    row: Row,
    terms: TermSet,
}

/// What goes on the hit's own line, and the rows below it.
pub(super) fn describe(node: &Node<'_>, matcher: &Matcher, room: usize) -> (Row, Vec<Row>) {
    if node.bytes() <= MAX_COMPACTION * room {
        let whole = compact(node);
        if whole.len() <= room {
            return (Row::unnumbered(whole, vec![node.place()]), Vec::new());
        }
    }
    let title = match &node.label().step {
        Some(Step::Key(_)) => String::new(),
        _ => clip(&one_line(&node.label().title), room / TITLE_SHARE).into_owned(),
    };
    let mut spare = room.saturating_sub(title.len() + COUNT_BYTES);
    let mut fields = Vec::new();
    matching_fields(node, "", matcher, spare.min(SNIPPET_BYTES), &mut fields);
    let mut rows = best_fields(fields, matcher, &mut spare);

    // A query that names its field has its answer; any other may be after any field.
    let mut paths = rows.iter().filter_map(|row| row.text.split_once(": ")).map(|(path, _)| path);
    if paths.any(|path| matcher.terms_in(path) != 0) {
        spare = spare.min(OTHER_VALUE_BYTES);
    }
    rows.extend(other_fields(node, &rows, spare));
    (Row::unnumbered(title, Vec::new()), rows)
}

/// The best field, each that adds a term, and one more, while they fit in `spare`.
fn best_fields(mut fields: Vec<Field>, matcher: &Matcher, spare: &mut usize) -> Vec<Row> {
    // Stable, so that fields which match alike stay in their order.
    fields.sort_by(|a, b| matcher.weigh(b.terms).total_cmp(&matcher.weigh(a.terms)));
    let mut rows = Vec::new();
    let mut covered: TermSet = 0;
    let mut repeats = 0;
    for Field { row, terms } in fields {
        let adds_a_term = terms & !covered != 0;
        repeats += usize::from(!adds_a_term);
        if rows.is_empty() || (row.text.len() < *spare && (adds_a_term || repeats <= 1)) {
            *spare = spare.saturating_sub(row.text.len() + 1);
            covered |= terms;
            rows.push(row);
        }
    }
    rows
}

fn matching_fields(node: &Node<'_>, path: &str, matcher: &Matcher, width: usize, fields: &mut Vec<Field>) {
    let level = node.children();
    if node.is_string() || level.len() == 0 || (node.bytes() <= SHORT_VALUE_BYTES && !path.is_empty()) {
        fields.push(field(node, path, matcher, width));
        return;
    }
    let found_before = fields.len();
    for index in node.all_children() {
        if fields.len() >= MAX_FIELDS {
            break;
        }
        node.job().check();
        let text = cleaned(level.source.slice(&level.range_of(&(index..index + 1))), true);
        if matcher.terms_in(&text) != 0 {
            matching_fields(
                &node.child(index),
                &format!("{path}{}", step(node, index)),
                matcher,
                width,
                fields,
            );
        }
    }
    // Only the key matched, or a phrase runs across fields.
    if fields.len() == found_before && !path.is_empty() {
        let text = format!("{path}: {}", clip(&one_line(&node.label().summary), width));
        fields.push(Field { row: Row::unnumbered(text, Vec::new()), terms: matcher.terms_in(path) });
    }
}

fn field(node: &Node<'_>, path: &str, matcher: &Matcher, width: usize) -> Field {
    let name = if path.is_empty() { "." } else { path };
    let text = cleaned(node.text(), !node.is_string());
    let (value, shows) = if node.bytes() <= width {
        (compact(node), node.place())
    } else {
        quote(node, &text, matcher, width.saturating_sub(name.len()))
    };
    let row = Row::unnumbered(format!("{name}: {value}"), vec![shows]);
    Field { row, terms: matcher.terms_in(&text) | matcher.terms_in(path) }
}

/// The match in `text`, which is that of a long value, with `…` for all that is left out.
fn quote(node: &Node<'_>, text: &str, matcher: &Matcher, width: usize) -> (String, Place) {
    let snippet = around(text, &matcher.best_place(text, width / 2).unwrap_or(0..0), width);
    let quote = snippet.to_string();
    // The snippet marks the cuts in its own line. These mark the lines before and after it.
    let before = if snippet.range.start == 0 || quote.starts_with('…') { "" } else { "…" };
    let after = if snippet.range.end == text.len() || quote.ends_with('…') { "" } else { "…" };
    let (source, content) = node.content();
    let in_source = |offset: usize| source.text.floor_char_boundary(content.range.start + offset);
    let shows = Place::new(source, in_source(snippet.range.start)..in_source(snippet.range.end));
    (format!("\"{before}{}{after}\"", one_line(&quote)), shows)
}

/// The record's short values that are not `shown` yet, while they fit, and how many fields are left out.
fn other_fields(node: &Node<'_>, shown: &[Row], room: usize) -> Option<Row> {
    if node.is_string() {
        return None;
    }
    let mut listed = Vec::new();
    let mut shows = Vec::new();
    let mut spare = room;
    let looked_at = node.children().len().min(MAX_FIELDS + 1);
    let mut left_out = node.children().len() - looked_at;
    for index in 0..looked_at {
        let name = step(node, index);
        if shown.iter().any(|row| row.text.strip_prefix(&name).is_some_and(|rest| rest.starts_with(':'))) {
            continue;
        }
        let child = node.child(index);
        match short_value(&child).filter(|value| name.len() + value.len() + FIELD_OVERHEAD <= spare) {
            Some(value) => {
                spare -= name.len() + value.len() + FIELD_OVERHEAD;
                listed.push(format!("{name}: {value}"));
                shows.push(child.place());
            }
            None => left_out += 1,
        }
    }
    if left_out > 0 {
        listed.push(format!("+{}", count(left_out, "more field")));
    }
    (!listed.is_empty()).then(|| Row::unnumbered(listed.join(", "), shows))
}

fn short_value(node: &Node<'_>) -> Option<String> {
    if node.label().role != Role::Value && node.bytes() > OTHER_VALUE_BYTES {
        return None;
    }
    let value = compact(node);
    // A link is long, and seldom the answer.
    (!value.is_empty() && value.len() <= OTHER_VALUE_BYTES && !value.starts_with("\"http")).then_some(value)
}

/// The way to a child as jq writes it, with a dot first so that it cannot pass for an id.
fn step(parent: &Node<'_>, index: usize) -> String {
    match parent.children().label(index).step {
        Some(Step::Key(key)) => format!(".{}", one_line(&clip(&key, KEY_BYTES))),
        _ => format!(".[{}]", parent.children().item_index(index)),
    }
}

/// The JSON of `node` on one line, with its letters unescaped.
fn compact(node: &Node<'_>) -> String {
    let json = node.section().text(&node.source().text);
    let mut compact = String::with_capacity(json.len());
    let mut open_quote = None;
    let mut is_escaped = false;
    for c in json.chars() {
        match open_quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if c == '\\' => is_escaped = true,
            Some(quote) if c == quote => open_quote = None,
            None if c.is_whitespace() => continue,
            None if matches!(c, '"' | '\'') => open_quote = Some(c),
            _ => {}
        }
        compact.push(c);
    }
    one_line(&unescape_where(&compact, |c| !c.is_ascii())).into_owned()
}
