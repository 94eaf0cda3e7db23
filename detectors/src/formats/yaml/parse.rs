//! The work that needs the YAML parser: values as JSON, and the entries of flow collections.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use foldout_base::json::{array, push_quoted};
use granit_parser::{Event, Options, Parser, Span};

use crate::Fallback;
use crate::budget::Budget;
use crate::data::value::{Value, ValueType};
use crate::data::write::{is_number, push_key};

/// Aliases are expanded until they have added this much, and this many times the text.
const ALIAS_BYTES: usize = 256 * 1024;
const ALIAS_FACTOR: usize = 8;
/// A key that is a collection is quoted and cut to this, or each level of such keys would double its length.
const COLLECTION_KEY_BYTES: usize = 1024;

fn events(text: &str) -> impl Iterator<Item = Result<(Event<'_>, Span), Fallback>> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    // An entry is parsed apart from the rest of its document, where its anchors may be.
    options.emit_unresolved_aliases = true;
    Parser::new_from_str_with_options(text, options)
        .map(|event| event.map_err(|error| Fallback::Syntax(error.to_string())))
}

/// The document in `text` as JSON, or an array if there are several.
pub fn to_json(text: &str, budget: &Budget) -> Option<String> {
    let mut documents = documents(text, budget)?;
    if documents.len() > 1 { Some(array(documents)) } else { documents.pop() }
}

/// The documents of `text` that are not empty, as JSON.
///
/// An alias that is not expanded becomes the string `*name`.
pub fn documents(text: &str, budget: &Budget) -> Option<Vec<String>> {
    // YAML forbids tabs as indentation, but people type them.
    convert(text, budget)
        .or_else(|| text.contains('\t').then(|| convert(&without_tabs(text, budget), budget))?)
}

fn without_tabs(text: &str, budget: &Budget) -> String {
    let mut spaced = String::with_capacity(text.len());
    for line in budget.watch(text.split_inclusive('\n'), |line| line.len()) {
        let (indentation, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        spaced.push_str(&indentation.replace('\t', "  "));
        spaced.push_str(rest);
    }
    spaced
}

fn convert(text: &str, budget: &Budget) -> Option<Vec<String>> {
    let mut documents = Vec::new();
    let mut open: Vec<Collection> = Vec::new();
    let mut anchors = HashMap::<usize, String>::new();
    let mut alias_bytes_left = ALIAS_BYTES + text.len() * ALIAS_FACTOR;
    let mut json = String::new();
    for event in events(text) {
        let (event, span) = event.ok()?;
        budget.spend(json.len()).ok()?;
        json.clear();
        let anchor = match event {
            Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                open.push(Collection::new(matches!(event, Event::MappingStart { .. }), anchor_id));
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => open.pop()?.close(&mut json),
            Event::Scalar { style, .. } if style.is_omitted() && open.is_empty() => continue,
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                if is_text || !style.is_plain() {
                    push_quoted(&value, &mut json)
                } else {
                    push_plain(&mut json, &value)
                }
                anchor_id
            }
            Event::Alias { anchor_id, .. }
                if let Some(value) = anchors.get(&anchor_id)
                    && value.len() <= alias_bytes_left =>
            {
                alias_bytes_left -= value.len();
                json.push_str(value);
                0
            }
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => {
                push_quoted(span.slice(text)?, &mut json);
                0
            }
            _ => continue,
        };
        if anchor != 0 && json.len() <= alias_bytes_left {
            alias_bytes_left -= json.len();
            anchors.insert(anchor, json.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.add(&json),
            None => documents.push(std::mem::take(&mut json)),
        }
    }
    Some(documents)
}

/// Types a scalar without quotes by YAML 1.2's core schema.
pub fn push_plain(json: &mut String, text: &str) {
    let integer = |prefix, radix| u128::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    match text {
        "" | "~" | "null" | "Null" | "NULL" => json.push_str("null"),
        "true" | "True" | "TRUE" => json.push_str("true"),
        "false" | "False" | "FALSE" => json.push_str("false"),
        _ if is_number(text) => json.push_str(text),
        _ if let Some(number) = integer("0x", 16).or_else(|| integer("0o", 8)) => {
            json.push_str(&number.to_string())
        }
        _ => push_quoted(text, json),
    }
}

struct Collection {
    json: String,
    /// The members that `<<` brought in. They go first, so that the map's own win.
    merged: String,
    anchor: usize,
    next: Next,
}

enum Next {
    Item,
    Key,
    Value,
    Merge,
}

impl Collection {
    fn new(is_map: bool, anchor: usize) -> Self {
        let (open, next) = if is_map { ("{", Next::Key) } else { ("[", Next::Item) };
        Self { json: open.into(), merged: String::new(), anchor, next }
    }

    fn add(&mut self, json: &str) {
        self.next = match self.next {
            Next::Item => {
                push_key(&mut self.json, None);
                self.json.push_str(json);
                Next::Item
            }
            Next::Key if json == "\"<<\"" => Next::Merge,
            Next::Key => {
                let key = if Value(json).is_container() {
                    Value(json).head(COLLECTION_KEY_BYTES)
                } else {
                    Value(json)
                };
                push_key(&mut self.json, Some(&key.text()));
                Next::Value
            }
            Next::Value => {
                self.json.push_str(json);
                Next::Key
            }
            Next::Merge => {
                self.merge(Value(json));
                Next::Key
            }
        };
    }

    fn merge(&mut self, value: Value<'_>) {
        let maps = if value.value_type() == ValueType::List { value.items().collect() } else { vec![value] };
        for map in maps.into_iter().rev() {
            match map.value_type() {
                ValueType::Map if map.is_empty() => {}
                ValueType::Map => self.merged.extend([&map.0[1..map.0.len() - 1], ","]),
                _ => self.merged.extend(["\"<<\":", map.0, ","]),
            }
        }
    }

    /// Writes the collection to `json`, and gives its anchor.
    fn close(self, json: &mut String) -> usize {
        let (open, own) = self.json.split_at(1);
        let merged = if own.is_empty() { self.merged.trim_end_matches(',') } else { &self.merged };
        json.extend([open, merged, own, if open == "{" { "}" } else { "]" }]);
        self.anchor
    }
}

/// The entries of the flow collection that is all of `text`. A map's include their keys.
pub fn flow_entries(text: &str, budget: &Budget) -> Result<Vec<Range<usize>>, Fallback> {
    let nodes_per_entry = if text.starts_with('{') { 2 } else { 1 };
    let is_syntax = |c: char| c == ',' || c.is_whitespace();
    let mut entries = Vec::new();
    let mut depth = 0;
    let mut nodes = 0_usize;
    let mut at = "[".len();
    for event in events(text) {
        let (event, span) = event?;
        budget.spend(span.byte_range().map_or(0, |range| range.len()))?;
        match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                depth += 1;
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => depth -= 1,
            Event::Scalar { .. } | Event::Alias { .. } | Event::UnresolvedAlias { .. } => {}
            _ => continue,
        }
        nodes += usize::from(depth == 1);
        if depth == 1 && nodes.is_multiple_of(nodes_per_entry) {
            let end = span.byte_range().map_or(at, |range| range.end).max(at);
            let entry = text.get(at..end).unwrap_or_default().trim_start_matches(is_syntax);
            entries.push(end - entry.len()..end);
            at = end;
        }
    }
    // Comments after the last entry go with it.
    let rest = text.get(at..).unwrap_or_default();
    if let Some(last) =
        entries.last_mut().filter(|_| rest.contains(|c| !is_syntax(c) && c != ']' && c != '}'))
    {
        last.end = text.len();
    }
    Ok(entries)
}
