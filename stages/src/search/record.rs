//! A hit in JSON: the whole value if it is small, else the fields that match and those that identify it.

use std::fmt::Write;

use foldout_detectors::{Role, Step, clip, count, one_line};

use super::clean::{cleaned, unescaped};
use super::hit::Row;
use super::matcher::Matcher;
use crate::excerpt::around;
use crate::tree::Node;

/// A value this short is shown whole, not searched for the field that matches.
const SHORT_VALUE: usize = 160;
const EXCERPT_BYTES: usize = 300;
const MAX_FIELDS: usize = 60;

struct Field {
    text: String,
    terms: u32,
}

/// Adds to `head` what fits on its line, and gives the rest as rows.
pub(super) fn describe(node: &Node<'_>, matcher: &Matcher<'_>, room: usize, head: &mut String) -> Vec<Row> {
    let whole = (node.bytes() <= 4 * room).then(|| compact(node.section().text(&node.source().text)));
    if let Some(whole) = whole.filter(|whole| whole.len() <= room) {
        _ = write!(head, " {whole}");
        return Vec::new();
    }
    let title = match &node.label().step {
        Some(Step::Key(_)) => String::new(),
        _ => clip(&one_line(&node.label().title), room / 4).into_owned(),
    };
    let mut spare = room.saturating_sub(title.len() + 24);
    head.extend([if title.is_empty() { "" } else { " " }, &title]);

    let mut fields = Vec::new();
    matching_fields(node, "", matcher, spare.min(EXCERPT_BYTES), &mut fields);
    // Stable, so that fields which match alike stay in their order.
    fields.sort_by(|a, b| matcher.weigh(b.terms).total_cmp(&matcher.weigh(a.terms)));
    let (mut rows, mut covered, mut repeats) = (Vec::new(), 0, 0);
    for field in fields {
        repeats += usize::from(field.terms & !covered == 0);
        if rows.is_empty() || (field.text.len() < spare && (field.terms & !covered != 0 || repeats <= 1)) {
            (spare, covered) = (spare.saturating_sub(field.text.len() + 1), covered | field.terms);
            rows.push(field.text);
        }
    }
    // A query that names its field has its answer; any other may be after any field.
    let names_a_field =
        rows.iter().filter_map(|row| row.split_once(": ")).any(|(path, _)| matcher.terms_in(path) != 0);
    rows.extend(other_fields(node, &rows, if names_a_field { spare.min(SHORT_VALUE / 2) } else { spare }));
    rows.into_iter().map(|text| Row { line: None, text }).collect()
}

fn matching_fields(
    node: &Node<'_>,
    path: &str,
    matcher: &Matcher<'_>,
    width: usize,
    fields: &mut Vec<Field>,
) {
    let (level, name) = (node.children(), if path.is_empty() { "." } else { path });
    if node.is_string() || level.len() == 0 || (node.bytes() <= SHORT_VALUE && !path.is_empty()) {
        let text = cleaned(node.text(), !node.is_string());
        let value = match node.bytes() <= width {
            true => compact(node.section().text(&node.source().text)),
            false => quote(&text, matcher, width.saturating_sub(name.len())),
        };
        fields.push(Field {
            text: format!("{name}: {value}"),
            terms: matcher.terms_in(&text) | matcher.terms_in(path),
        });
        return;
    }
    let found = fields.len();
    for index in 0..level.len() {
        let text = cleaned(level.source.slice(&level.range_of(&(index..index + 1))), true);
        if fields.len() < MAX_FIELDS && matcher.terms_in(&text) != 0 {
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
    if fields.len() == found && !path.is_empty() {
        fields.push(Field {
            text: format!("{path}: {}", clip(&one_line(&node.label().summary), width)),
            terms: matcher.terms_in(path),
        });
    }
}

/// The match in a long string, with `…` for all that is left out.
fn quote(text: &str, matcher: &Matcher<'_>, width: usize) -> String {
    let quote = around(text, &matcher.best_place(text, width / 2).unwrap_or(0..0), width);
    let before =
        if text.starts_with(quote.trim_end_matches('…')) || quote.starts_with('…') { "" } else { "…" };
    let after =
        if text.ends_with(quote.trim_start_matches('…')) || quote.ends_with('…') { "" } else { "…" };
    format!("\"{before}{}{after}\"", one_line(&quote))
}

/// The record's short values that are not shown yet, while they fit, and how many fields are left out.
fn other_fields(node: &Node<'_>, shown: &[String], room: usize) -> Option<String> {
    let level = Some(node.children()).filter(|level| !node.is_string() && level.len() > 0)?;
    let (mut text, mut left_out) = (String::new(), 0);
    for index in 0..level.len() {
        if index > MAX_FIELDS {
            left_out += level.len() - index;
            break;
        }
        let (child, name) = (node.child(index), step(node, index));
        if shown.iter().any(|row| row.strip_prefix(&name).is_some_and(|rest| rest.starts_with(':'))) {
            continue;
        }
        let value = match child.label() {
            label if label.role == Role::Value || child.bytes() <= 80 => {
                compact(child.section().text(&child.source().text))
            }
            _ => String::new(),
        };
        // A link is long, and seldom the answer.
        if value.is_empty()
            || value.len() > 80
            || value.starts_with("\"http")
            || text.len() + name.len() + value.len() + 4 > room
        {
            left_out += 1;
        } else {
            _ = write!(text, "{name}: {value}, ");
        }
    }
    if left_out > 0 {
        _ = write!(text, "+{}", count(left_out, "more field"));
    }
    Some(text.trim_end_matches(", ").to_owned()).filter(|text| !text.is_empty())
}

/// The way to a child as jq writes it, with a dot first so that it cannot pass for an id.
fn step(parent: &Node<'_>, index: usize) -> String {
    match parent.children().label(index).step {
        Some(Step::Key(key)) => format!(".{}", one_line(&clip(&key, 60))),
        _ => format!(".[{}]", parent.children().item_index(index)),
    }
}

/// The same JSON on one line, with its letters unescaped.
fn compact(json: &str) -> String {
    let (mut out, mut quote, mut is_escaped) = (String::with_capacity(json.len()), None, false);
    for c in json.chars() {
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(open) => (is_escaped, quote) = (c == '\\', (c != open).then_some(open)),
            None if c.is_whitespace() => continue,
            None => quote = matches!(c, '"' | '\'').then_some(c),
        }
        out.push(c);
    }
    one_line(&unescaped(&out, |c| !c.is_ascii())).into_owned()
}
