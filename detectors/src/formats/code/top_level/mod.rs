//! Finds the blocks of code that has no grammar, by their indentation, and names them by their first lines.

pub mod heads;
mod lines;

use std::ops::Range;

use super::item::{self, Definition, Item, ItemKind};
use super::wording;
use crate::budget::Budget;
use crate::text::lines::starts_with_any;
use heads::{Head, Place, first_word};
use lines::{LineKind, LogicalLine};

pub use lines::{Lexicon, string_end};

/// A block at least this long is searched for definitions, whatever it is.
const LARGE_BYTES: usize = 2_000;
const MAX_DEPTH: usize = 6;
/// A signature runs over this many lines at most.
const MAX_HEAD_LINES: usize = 12;

/// A line that starts with one of these goes on with the statement before it.
const CONTINUING_MARKS: [&str; 10] = ["}", ")", "]", "{", "|", "=", ",", "->", "&&", ";;"];
#[rustfmt::skip]
const CONTINUING_WORDS: [&str; 22] = [
    "end", "@end", "else", "elseif", "elsif", "elif", "catch", "rescue", "after", "ensure", "finally", "until",
    "where", "with", "extends", "deriving", "begin", "endfunction", "endfunc", "endmodule", "endif", "End",
];
#[rustfmt::skip]
const IMPORTS: [&str; 15] = [
    "import", "require", "use", "using", "alias", "include", "#include", "#import", "@import", "open", "-include",
    "-include_lib", "-import", "Import-Module", "part",
];
/// These say something of the definition after them, though they may look like one.
const ATTRIBUTES: [&str; 5] = ["@spec", "-spec", "@impl", "#[", "{-#"];
const DOC_ATTRIBUTES: [&str; 3] = ["@doc", "@typedoc", "-doc"];

pub fn items(code: &str, lexicon: &Lexicon, budget: &Budget) -> Vec<Item> {
    let lines = lines::logical_lines(code, lexicon, budget);
    Blocks { code, budget }.items(&lines, Place::Top, budget.depth.min(MAX_DEPTH))
}

struct Blocks<'a> {
    code: &'a str,
    budget: &'a Budget<'a>,
}

impl Blocks<'_> {
    fn items(&self, mut lines: &[LogicalLine], place: Place, levels_left: usize) -> Vec<Item> {
        let mut items = Vec::new();
        // The index of the last definition, while only lead-ins have followed it.
        let mut open = None;
        while !lines.is_empty() {
            let (statement, rest) = lines.split_at(self.statement_length(lines));
            lines = rest;
            let range = statement[0].range.start..statement[statement.len() - 1].range.end;
            if self.budget.spend(range.len()).is_err() {
                break;
            }
            let kind = self.kind(statement, place, levels_left);
            if let Some(index) = open
                && self.add_clause(&mut items[index], kind.as_ref(), &range)
            {
                items.truncate(index + 1);
                continue;
            }
            open = match kind {
                Some(ItemKind::Definition(_)) => Some(items.len()),
                Some(ItemKind::Comment | ItemKind::Attribute) => open,
                _ => None,
            };
            items.extend(kind.map(|kind| Item { range, kind }));
        }
        items
    }

    /// How many of `lines` the first statement or comment takes.
    fn statement_length(&self, lines: &[LogicalLine]) -> usize {
        let first = &lines[0];
        if first.kind != LineKind::Code {
            return 1;
        }
        let mut last = 0;
        for (index, line) in lines.iter().enumerate().skip(1).filter(|(_, line)| line.kind == LineKind::Code)
        {
            let text = self.text(line);
            let is_awaited = self.text(&lines[last]).ends_with(['(', '=', '\\']);
            let continues = (starts_with_any(text, &CONTINUING_MARKS) && !starts_with_any(text, &ATTRIBUTES))
                || CONTINUING_WORDS.contains(&first_word(text));
            if line.indent <= first.indent && !is_awaited && !(continues && line.indent == first.indent) {
                break;
            }
            last = index;
        }
        last + 1
    }

    /// Extends `known` over the statement at `range`, if that is a further clause or overload of it.
    fn add_clause(&self, known: &mut Item, next: Option<&ItemKind>, range: &Range<usize>) -> bool {
        let ItemKind::Definition(definition) = &mut known.kind else { return false };
        let is_clause = definition.noun == "function"
            && match next {
                Some(ItemKind::Definition(next)) => next.names == definition.names,
                Some(_) => false,
                // An equation under its type: `size [] = 0`.
                None => definition.names.first().is_some_and(|name| {
                    definition.title.contains(" :") && name == first_word(&self.code[range.clone()])
                }),
            };
        if is_clause {
            known.range.end = range.end;
        }
        is_clause
    }

    /// `None` for a plain statement.
    fn kind(&self, statement: &[LogicalLine], place: Place, levels_left: usize) -> Option<ItemKind> {
        let text = self.text(&statement[0]);
        let word = first_word(text);
        if statement[0].kind != LineKind::Code || DOC_ATTRIBUTES.contains(&word) {
            return Some(ItemKind::Comment);
        }
        if starts_with_any(text, &ATTRIBUTES) {
            return Some(ItemKind::Attribute);
        }
        if place != Place::Body && is_import(text) {
            return Some(ItemKind::Import);
        }
        let (head, body) = statement.split_at(self.head_length(statement));
        let head_range = head[0].range.start..head[head.len() - 1].code_end;
        let title = wording::signature(&self.code[head_range.clone()], "");
        let Some(Head { noun, names }) = heads::read(&self.code[head_range.clone()], place, !body.is_empty())
        else {
            let is_attribute = text.starts_with(['@', '[']) && word != "@moduledoc";
            return is_attribute.then_some(ItemKind::Attribute);
        };
        let members = self.members(body, noun, levels_left);
        let title = title.strip_suffix(" do").map_or_else(|| title.clone(), str::to_owned);
        let head_end = head_range.end;
        Some(ItemKind::Definition(Box::new(Definition { noun, names, title, doc: None, head_end, members })))
    }

    fn members(&self, body: &[LogicalLine], noun: &str, levels_left: usize) -> Vec<Item> {
        let is_large = body
            .first()
            .zip(body.last())
            .is_some_and(|(first, last)| last.range.end - first.range.start >= LARGE_BYTES);
        let is_container = item::is_container(noun) && noun != "block";
        if levels_left <= 1 || !(is_container || is_large) {
            return Vec::new();
        }
        let body = match body {
            [brace, inside @ ..] if self.text(brace) == "{" => inside,
            _ => body,
        };
        let place = if is_container { Place::Container } else { Place::Body };
        let mut members = self.items(body, place, levels_left - 1);
        // The fields of a short type are read with it.
        members.retain(|member| {
            is_large || !matches!(&member.kind, ItemKind::Definition(found) if item::is_value(found.noun))
        });
        members
    }

    /// How many lines the signature takes: up to the one that closes its parameters.
    fn head_length(&self, statement: &[LogicalLine]) -> usize {
        let mut open = 0;
        for (index, line) in statement.iter().enumerate().take(MAX_HEAD_LINES) {
            let text = self.text(line);
            open = (open + text.matches('(').count()).saturating_sub(text.matches(')').count());
            if open == 0 || text.ends_with('{') || (index == 0 && text.starts_with('(')) {
                return index + 1;
            }
        }
        1
    }

    fn text(&self, line: &LogicalLine) -> &str {
        &self.code[line.range.start..line.code_end]
    }
}

fn is_import(line: &str) -> bool {
    let word = first_word(line);
    let is_assigned = line[word.len()..].trim_start().starts_with(['=', ':']);
    (IMPORTS.contains(&word) && !is_assigned && !line.ends_with(" {"))
        // Perl's packages, which start with a capital, are more like classes.
        || line.strip_prefix("package ").is_some_and(|name| name.starts_with(char::is_lowercase) && !name.ends_with('{'))
        || starts_with_any(line, &["library(", "export '", "import {"])
        || ["= require(", "= require ", "= require\"", "= require'", "= @import("]
            .iter()
            .any(|call| line.contains(call))
}
