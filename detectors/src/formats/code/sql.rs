//! Finds SQL statements by their delimiters, which works alike in every dialect.

use std::ops::Range;

use super::item::{Definition, Item, ItemKind};
use super::wording;
use crate::budget::Budget;
use crate::count;

#[rustfmt::skip]
const OBJECTS: [&str; 16] = [
    "table", "view", "index", "function", "procedure", "trigger", "type", "schema", "sequence", "domain",
    "extension", "aggregate", "policy", "role", "package", "database",
];

/// How much of a statement is read to see what it does.
const HEAD_BYTES: usize = 600;
const HEAD_WORDS: usize = 14;

pub fn items(code: &str, budget: &Budget) -> Vec<Item> {
    let mut scanner = Scanner { code, at: 0, delimiter: ";", backslash_escapes: code.contains('`') };
    let mut items: Vec<Item> = Vec::new();
    let mut repeats = 1;
    while let Some((range, token)) = scanner.token()
        && budget.spend(range.len()).is_ok()
    {
        if token == Token::Comment {
            items.push(Item { range, kind: ItemKind::Comment });
            continue;
        }
        let range = range.start..scanner.finish_statement(&code[range]);
        let Some(definition) = definition(code, range.clone()) else { continue };
        match items.last_mut() {
            Some(Item { range: run, kind: ItemKind::Definition(previous) })
                if definition.names.is_empty() && previous.title == definition.title =>
            {
                repeats += 1;
                run.end = range.end;
                previous.doc = Some(count(repeats, "statement"));
            }
            _ => {
                repeats = 1;
                items.push(Item::definition(range, definition));
            }
        }
    }
    items
}

/// What a statement creates or changes.
fn definition(code: &str, range: Range<usize>) -> Option<Definition> {
    let head = &code[range.start..code.floor_char_boundary(range.end.min(range.start + HEAD_BYTES))];
    let words: Vec<_> = head
        .split(|c: char| c.is_whitespace() || c == '(' || c == ';')
        .filter(|w| !w.is_empty())
        .take(HEAD_WORDS)
        .collect();
    let mut definition = Definition { noun: "statement", head_end: range.start, ..Definition::default() };
    if is_any(words.first()?, &["insert", "copy", "alter", "update", "delete"]) {
        let is_target = |word: &&str| {
            !is_any(word, &["into", "from", "only", "if", "exists", "default"]) && !is_any(word, &OBJECTS)
        };
        definition.title =
            wording::signature(&words[..words[1..].iter().position(is_target)? + 2].join(" "), "");
        return Some(definition);
    }
    if !is_any(words[0], &["create"]) {
        return None;
    }
    let (at, noun) = words.iter().enumerate().find_map(|(at, word)| {
        Some((at, OBJECTS.into_iter().find(|noun| noun.eq_ignore_ascii_case(word))?))
    })?;
    let name = words[at + 1..]
        .iter()
        .find(|word| !is_any(word, &["if", "not", "exists", "concurrently", "body"]))?;
    if !is_any(name, &["on"]) {
        definition.names = wording::names(None, &name.replace(['"', '`', '[', ']'], ""));
    }
    definition.noun = noun;
    definition.title = wording::signature(&without_body(head), noun);
    Some(definition)
}

/// The head of a `CREATE` statement, less the words that every one of them has.
fn without_body(statement: &str) -> String {
    let words =
        statement.lines().flat_map(|line| line.split("--").next().unwrap_or_default().split_whitespace());
    let words = words.skip_while(|word| is_any(word, &["create", "or", "replace"]));
    let head = words.take_while(|word| !is_any(word, &["as", "begin", "language"]) && !word.starts_with('$'));
    head.collect::<Vec<_>>().join(" ").replacen("IF NOT EXISTS ", "", 1)
}

fn is_any(word: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Comment,
    Delimiter,
    Other,
}

struct Scanner<'a> {
    code: &'a str,
    at: usize,
    delimiter: &'a str,
    /// As in MySQL, which is known by its backticks.
    backslash_escapes: bool,
}

impl Scanner<'_> {
    /// Reads the rest of the statement that `first` starts, and says where it ends.
    fn finish_statement(&mut self, first: &str) -> usize {
        let start = self.at;
        if is_any(first, &["delimiter", "go", "\\", "/"]) || first == self.delimiter {
            let line = if first == self.delimiter {
                ""
            } else {
                self.code[start..].lines().next().unwrap_or_default()
            };
            if is_any(first, &["delimiter"]) {
                self.delimiter = line.split_whitespace().next().unwrap_or(";");
            }
            self.at += line.len();
            return self.at;
        }
        let has_blocks = is_any(first, &["create"]) && self.delimiter == ";";
        let mut depth = 0_usize;
        let mut end = start;
        let mut previous = "";
        while let Some((range, token)) = self.token() {
            let word = &self.code[range.clone()];
            let starts_line = self.code[..range.start].ends_with('\n');
            // A statement that lacks its delimiter must not swallow the next.
            if starts_line && is_any(word, &["create", "go"]) {
                self.at = range.start;
                break;
            }
            let after_end = is_any(previous, &["end"]);
            match token {
                Token::Comment => continue,
                Token::Delimiter if depth == 0 => {
                    let has_rows = is_any(first, &["copy"]) && is_any(previous, &["stdin"]);
                    self.at += if has_rows { length_through(&self.code[self.at..], 0, "\n\\.") } else { 0 };
                    return self.at;
                }
                _ if !has_blocks => {}
                _ if is_any(word, &["end"]) => depth = depth.saturating_sub(1),
                // These have no opening word that was counted.
                _ if after_end && is_any(word, &["if", "loop", "while", "repeat"]) => depth += 1,
                _ if !after_end && is_any(word, &["begin", "case"]) => depth += 1,
                _ => {}
            }
            end = range.end;
            previous = word;
        }
        end
    }

    fn token(&mut self) -> Option<(Range<usize>, Token)> {
        let rest = self.code[self.at..].trim_start();
        let start = self.code.len() - rest.len();
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let word_length = |text: &str| text.find(|c| !is_word(c)).unwrap_or(text.len());
        let (length, token) = match rest.chars().next()? {
            _ if rest.starts_with(self.delimiter) => (self.delimiter.len(), Token::Delimiter),
            '-' if rest.starts_with("--") => (rest.lines().next()?.len(), Token::Comment),
            '/' if rest.starts_with("/*") => (length_through(rest, 2, "*/"), Token::Comment),
            '\'' => (self.string_length(rest), Token::Other),
            '"' | '`' => (length_through(rest, 1, &rest[..1]), Token::Other),
            '$' => match rest
                .get(..word_length(&rest[1..]) + 2)
                .filter(|tag| tag.len() > 1 && tag.ends_with('$'))
            {
                Some(tag) => (length_through(rest, tag.len(), tag), Token::Other),
                None => (1, Token::Other),
            },
            first => (word_length(rest).max(first.len_utf8()), Token::Other),
        };
        self.at = start + length;
        Some((start..self.at, token))
    }

    fn string_length(&self, string: &str) -> usize {
        let before = &self.code[..self.code.len() - string.len()];
        let has_escapes = self.backslash_escapes || before.ends_with(['E', 'e']);
        let mut is_escaped = false;
        let is_end = |byte: u8| {
            let is_end = byte == b'\'' && !is_escaped;
            is_escaped = has_escapes && byte == b'\\' && !is_escaped;
            is_end
        };
        string.bytes().skip(1).position(is_end).map_or(string.len(), |at| at + 2)
    }
}

/// The length of `text` up to the end of the first `closer` after `from`, or all of it.
fn length_through(text: &str, from: usize, closer: &str) -> usize {
    text[from..].find(closer).map_or(text.len(), |at| from + at + closer.len())
}
