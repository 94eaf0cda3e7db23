//! Turns block-style YAML into JSON line by line, many times quicker than the parser.
//!
//! Figures read every record of a list, and nearly all lines are `key: value`. An entry that is anything
//! else is left to the parser.

use foldout_base::json::push_quoted;
use foldout_base::lines::{Line, lines, without_bom};

use super::block::{after_dash, has_content, is_marker, split_key, style_of};
use super::parse::{self, push_plain};
use crate::budget::Budget;
use crate::data::value::Value;
use crate::data::write::push_key;
use crate::text::offset_in;

/// What a plain scalar cannot start with.
const INDICATORS: &[char] = &['&', '*', '!', '|', '>', '[', ']', '{', '}', ',', '%', '@', '`', '#', '?'];

/// As [`parse::to_json`].
pub fn to_json(text: &str, budget: &Budget) -> Option<String> {
    convert(without_bom(text), budget).or_else(|| parse::to_json(text, budget))
}

fn convert(text: &str, budget: &Budget) -> Option<String> {
    let mut writer = Writer { json: String::with_capacity(text.len()), open: Vec::new(), awaits_value: true };
    let mut lines = lines(text, 0..text.len()).peekable();
    while let Some(line) = lines.next() {
        if !has_content(&line) {
            if is_marker(&line) && (line.trimmed().len() > "---".len() || !writer.open.is_empty()) {
                return None;
            }
            continue;
        }
        budget.spend(line.text.len()).ok()?;
        let Entry { column, text: entry, value } = writer.start_entries(&line)?;
        if value.is_empty() {
            continue;
        }
        writer.awaits_value = false;
        let mut end = line.end;
        let mut has_more = false;
        while let Some(next) = lines.next_if(|next| next.is_blank() || next.indent() > column) {
            has_more |= !next.is_blank();
            end = next.end;
        }
        if has_more || push_scalar(&mut writer.json, value).is_none() {
            // An anchor or an alias concerns other entries too.
            let entry = (!value.starts_with(['&', '*'])).then(|| &text[offset_in(text, entry)..end])?;
            let json = parse::to_json(&(" ".repeat(column) + entry), budget)?;
            writer.json.push_str(Value(&json).items().next()?.0);
        }
    }
    writer.finish()
}

/// The innermost entry that a line starts.
struct Entry<'a> {
    column: usize,
    text: &'a str,
    value: &'a str,
}

struct Writer {
    json: String,
    /// The column of each collection that is open, and whether it is a list.
    open: Vec<(usize, bool)>,
    /// The last key or dash has no value yet.
    awaits_value: bool,
}

impl Writer {
    /// Writes the dashes and the key that `line` starts with.
    fn start_entries<'a>(&mut self, line: &Line<'a>) -> Option<Entry<'a>> {
        let mut text = line.text.trim_start_matches(' ').trim_ascii_end();
        loop {
            let column = offset_in(line.text, text);
            let item = after_dash(text);
            self.enter(column, item.is_some())?;
            let Some(value) = item else {
                let (key, value) = split_key(text).filter(|_| !text.starts_with(INDICATORS))?;
                push_key(&mut self.json, Some(simple_key(key)?));
                return Some(Entry { column, text, value });
            };
            push_key(&mut self.json, None);
            if style_of(value).is_none() {
                return Some(Entry { column, text, value });
            }
            text = value;
        }
    }

    /// Opens or closes collections, so that the next entry goes into the one at `column`.
    fn enter(&mut self, column: usize, is_list: bool) -> Option<()> {
        // A list may stand as far left as its key.
        let is_inside = self.open.last().is_none_or(|&outer| (column, is_list) > outer);
        if self.awaits_value && is_inside {
            self.json.push(if is_list { '[' } else { '{' });
            self.open.push((column, is_list));
        } else {
            self.close_while(|inner| inner > (column, is_list));
        }
        self.awaits_value = true;
        (self.open.last() == Some(&(column, is_list))).then_some(())
    }

    fn close_while(&mut self, is_over: impl Fn((usize, bool)) -> bool) {
        if self.awaits_value {
            self.json.push_str("null");
        }
        while let Some((_, is_list)) = self.open.pop_if(|inner| is_over(*inner)) {
            self.json.push(if is_list { ']' } else { '}' });
        }
    }

    fn finish(mut self) -> Option<String> {
        self.open.first()?;
        self.close_while(|_| true);
        Some(self.json)
    }
}

fn simple_key(key: &str) -> Option<&str> {
    match key.as_bytes().first()? {
        b'"' | b'\'' => simply_quoted(key),
        b'\t' | b'<' | b'~' => None,
        _ => Some(key),
    }
}

/// What is between the quotes of `text`, if it has no escapes.
fn simply_quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next()?;
    text[quote.len_utf8()..].strip_suffix(quote).filter(|content| !content.contains([quote, '\\']))
}

/// Writes a value that is all on one line, if it is a simple one.
fn push_scalar(json: &mut String, value: &str) -> Option<()> {
    let is_odd = |pair: &[u8]| matches!(pair, b": " | b" #" | [b'\t' | b'\r', _]);
    match value {
        "[]" | "{}" => json.push_str(value),
        _ if value.starts_with(['"', '\'']) => push_quoted(simply_quoted(value)?, json),
        _ if value.starts_with(INDICATORS) || value.ends_with(':') || after_dash(value).is_some() => {
            return None;
        }
        _ if value.as_bytes().windows(2).any(is_odd) => return None,
        _ => push_plain(json, value),
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const STARTS: &[&str] = &["a:", "b c:", "'d':", "-", "- e:", "- - f:", "# note", "", "words", "---"];
    const VALUES: &[&str] = &[
        "",
        "",
        "",
        "",
        " 1",
        " two words",
        " 'it''s'",
        " \"q\"",
        " ~",
        " []",
        " [1, x]",
        " |",
        " >-",
        " x # y",
        " # y",
        " &n 0x1f",
        " *n",
        " !!str 3",
        " a: b",
        " http://x:1",
        " é",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_reads_what_the_parser_reads(
            lines in prop::collection::vec((0..3_usize, 0..STARTS.len(), 0..VALUES.len()), 1..6),
        ) {
            let line = |&(depth, start, value): &(usize, usize, usize)| {
                format!("{}{}{}\n", "  ".repeat(depth), STARTS[start], VALUES[value])
            };
            let text: String = lines.iter().map(line).collect();
            let budget = Budget::unlimited();
            if let Some(parsed) = parse::to_json(&text, &budget) {
                prop_assert_eq!(to_json(&text, &budget), Some(parsed), "{}", text);
            }
        }
    }
}
