//! What the first line of a block defines, by the forms that most languages share.

use foldout_base::lines::head;

/// More than any name and what precedes it.
const LOOK_BYTES: usize = 400;
const MAX_MODIFIERS: usize = 6;
/// A return type has at most this many words.
const MAX_TYPE_WORDS: usize = 4;
/// A block has at most this many quoted labels, as in `resource "kind" "name"`.
const MAX_LABELS: usize = 2;

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "public", "private", "protected", "internal", "static", "final", "abstract", "override", "export", "pub",
    "async", "inline", "implicit", "sealed", "lazy", "extern", "external", "mutable", "open", "virtual", "unsafe",
    "partial", "default", "extend", "factory", "suspend", "noinline", "transparent", "opaque", "synchronized",
];

/// Each noun, with the keywords that a name of that sort follows.
#[rustfmt::skip]
const KEYWORDS: [(&str, &[&str]); 5] = [
    ("function", &[
        "def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate", "defn", "defn-", "defun",
        "defmethod", "defmulti", "define", "deftest", "function", "Function", "function!", "filter", "func", "fn", "fun",
        "sub", "Sub", "proc", "procedure", "method", "macro", "template", "iterator", "modifier", "rpc", "subroutine",
        "@callback", "query", "mutation", "subscription", "fragment", "task", "member", "given",
    ]),
    ("class", &[
        "class", "Class", "object", "trait", "interface", "contract", "library", "service", "mixin", "extension",
        "protocol", "impl", "struct", "message", "@interface", "@implementation", "@protocol", "actor",
    ]),
    ("module", &["module", "defmodule", "defprotocol", "defimpl", "namespace", "mod"]),
    ("type", &[
        "type", "data", "newtype", "enum", "union", "input", "scalar", "directive", "record", "defrecord", "deftype",
        "event", "error", "exception", "oneof", "@type", "@typep", "@opaque", "-type", "-record", "-define",
    ]),
    ("variable", &["const", "let", "val", "var", "local", "my", "our", "defvar", "defparameter", "defonce", "defcustom"]),
];

/// A line that starts with one of these defines nothing, whatever follows.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "assert", "await", "case", "catch", "defer", "do", "elif", "else", "elseif", "elsif", "for", "foreach", "from", "go",
    "if", "import", "match", "new", "raise", "return", "switch", "throw", "try", "unless", "until", "using", "when",
    "while", "with", "yield", "emit", "revert", "print", "echo", "finally", "loop", "quote", "cond", "and", "or", "not",
    "in", "then", "end", "begin", "If", "ForEach", "Else", "Try", "Catch", "While", "Switch", "select", "syntax",
    "lock", "guard", "synchronized",
];

/// After the name of a definition comes punctuation, or one of these.
#[rustfmt::skip]
const AFTER_NAME: &[&str] = &[
    "do", "extends", "implements", "is", "with", "on", "where", "when", "for", "derives", "private", "struct",
    "interface", "as",
];

/// Where a statement stands, which decides what it may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Top,
    /// In a class or a module.
    Container,
    /// In a function or a value, where variables are local and calls abound.
    Body,
}

pub struct Head {
    pub noun: &'static str,
    /// The usual name, then other ones.
    pub names: Vec<String>,
}

/// What the statement that starts with `text` defines. `has_body` says that more lines belong to it.
pub fn read(text: &str, place: Place, has_body: bool) -> Option<Head> {
    let text = without_modifiers(head(text, LOOK_BYTES));
    if STATEMENTS.contains(&first_word(text)) {
        return None;
    }
    let found = labelled(text, has_body)
        .or_else(|| after_keyword(text, place))
        .or_else(|| selector(text))
        .or_else(|| assigned(text, place))
        .or_else(|| before_parameters(text, place, has_body))
        .or_else(|| bare_block(text, place, has_body))?;
    (place != Place::Body || found.noun != "variable").then_some(found)
}

/// The function or type that `line` starts, if it shows that without the lines around it.
pub fn definition_on(line: &str) -> Option<Head> {
    const KEYWORDS_OF_CODE: [&str; 10] =
        ["def", "defp", "defmodule", "fn", "fun", "func", "function", "class", "module", "impl"];
    let code = line.trim();
    let word = first_word(code);
    // An indented line with no such mark may be a sentence in a comment.
    let is_marked = code.ends_with('{') || KEYWORDS_OF_CODE.contains(&word) || MODIFIERS.contains(&word);
    let is_at_margin = line.starts_with(code) && code.contains('(');
    (is_marked || is_at_margin)
        .then(|| read(code, Place::Body, code.ends_with('{')))?
        .filter(|head| head.noun != "block")
}

/// The word that `text` starts with, and any sigil before it.
pub fn first_word(text: &str) -> &str {
    let sigil = usize::from(text.starts_with(['@', '#', '$', '%']));
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '\'' | '!' | '?' | '$');
    let word = &text[..text[sigil..].find(|c| !is_in_word(c)).map_or(text.len(), |length| sigil + length)];
    // A quote is a prime only at the end of a word.
    word.split_once('\'')
        .filter(|(_, after)| after.contains(|c| c != '\''))
        .map_or(word, |(before, _)| before)
}

/// The name that `text` starts with, with its owners, and what follows it.
fn qualified_name(text: &str) -> Option<(&str, &str)> {
    let mut length = first_word(text).len();
    while let Some(next) = ["::", ".", ":"].iter().find_map(|mark| text[length..].strip_prefix(mark))
        && next.starts_with(|c: char| c.is_alphabetic() || c == '_')
    {
        length = text.len() - next.len() + first_word(next).len();
    }
    let is_name = text[..length]
        .trim_start_matches(['@', '$', '%', '.'])
        .starts_with(|c: char| c.is_alphabetic() || c == '_');
    is_name.then(|| (&text[..length], text[length..].trim_start()))
}

fn named(noun: &'static str, name: &str) -> Head {
    let name = name.trim_start_matches(['@', '$', '%']);
    let bare = name.rsplit(['.', ':']).find(|step| *step != "_").unwrap_or(name);
    let mut names = vec![bare.to_owned(), name.to_owned()];
    names.dedup();
    Head { noun, names }
}

fn noun_of(keyword: &str) -> Option<&'static str> {
    KEYWORDS.iter().find(|(_, keywords)| keywords.contains(&keyword)).map(|(noun, _)| *noun)
}

/// What follows the bracket that closes the one that `text` starts with.
fn after_brackets(text: &str) -> Option<&str> {
    let (open, close) =
        [('(', ')'), ('[', ']'), ('<', '>')].into_iter().find(|(open, _)| text.starts_with(*open))?;
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some(text[end + 1..].trim_start())
}

fn without_modifiers(mut text: &str) -> &str {
    for _ in 0..MAX_MODIFIERS {
        let word = first_word(text);
        let after = &text[word.len()..];
        let rest = after_brackets(after).unwrap_or(after).trim_start();
        // `local function`, `case class`, `@inline def`.
        let leads_to_keyword = noun_of(first_word(rest)).is_some()
            && rest[first_word(rest).len()..].starts_with(' ')
            && (matches!(word, "local" | "case" | "package" | "const" | "data" | "enum" | "abstract")
                || (word.starts_with('@') && noun_of(word).is_none()));
        let is_modifier = MODIFIERS.contains(&word) && rest.starts_with(char::is_alphabetic);
        if !leads_to_keyword && !is_modifier {
            break;
        }
        text = rest;
    }
    text
}

/// `resource "disk" "main" {`, `test "adds a book" do`, `describe("shelf", function()`.
fn labelled(text: &str, has_body: bool) -> Option<Head> {
    let (keyword, rest) =
        qualified_name(text).filter(|(keyword, _)| !keyword.starts_with('@') || text.ends_with("begin"))?;
    let is_call = rest.starts_with('(');
    let mut rest = rest.trim_start_matches('(');
    let mut labels = Vec::new();
    while let Some(quote) =
        rest.chars().next().filter(|c| matches!(c, '"' | '\'') && labels.len() < MAX_LABELS)
    {
        let (label, after) = rest[1..].split_once(quote)?;
        labels.push(label);
        rest = after.trim_start();
    }
    let opens =
        rest.ends_with('{') || rest.ends_with("do") || rest.ends_with("begin") || rest.contains("function");
    if !((has_body && opens) || (!is_call && rest.starts_with('{'))) {
        return None;
    }
    let own = Some(labels.join(".")).filter(|own| !own.is_empty())?;
    let prefix = if keyword == "variable" { "var" } else { keyword };
    let mut names = vec![own.clone(), format!("{prefix}.{own}")];
    names.extend(labels.iter().filter(|label| **label != own).map(|label| (*label).to_owned()));
    Some(Head { noun: "block", names })
}

/// `def add(book)`, `message Shelf {`, `(defn add [book]`, `func (s *Shelf) Add(`.
fn after_keyword(text: &str, place: Place) -> Option<Head> {
    let is_list = text.starts_with('(');
    let text = &text[usize::from(is_list)..];
    let keyword = first_word(text);
    if keyword == "instance" {
        let name = text[keyword.len()..].rsplit("=>").next()?.trim().trim_end_matches("where").trim_end();
        return (place == Place::Top && !name.is_empty() && !name.starts_with(['=', ':']))
            .then(|| Head { noun: "type", names: vec![name.to_owned()] });
    }
    let noun = noun_of(keyword)?;
    let after = &text[keyword.len()..];
    let rest = match keyword {
        "func" | "impl" => after_brackets(after.trim_start()).unwrap_or(after).trim_start(),
        _ if is_list || keyword.starts_with('-') => {
            after.trim_start().trim_start_matches("^:private ").trim_start_matches('(')
        }
        _ => after.strip_prefix([' ', '\t'])?.trim_start(),
    };
    // A context comes before the name of a class: `class Eq a => Ord a`.
    let rest = rest.split_once("=> ").filter(|_| text.ends_with(" where")).map_or(rest, |(_, rest)| rest);
    let rest =
        ["rec ", "mut ", "alias ", "family "].iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
    let (name, rest) = qualified_name(rest)?;
    let next = first_word(rest);
    let is_sentence = next.starts_with(char::is_alphabetic) && !AFTER_NAME.contains(&next);
    // Where parameters need no brackets, a definition has its `=` or `where`.
    let is_equation = place != Place::Body && (rest.contains('=') || rest.ends_with("where"));
    let is_unfinished = rest.ends_with([';', '.']) || (rest.ends_with(',') && !rest.contains('('));
    // In C, `struct shelf *open(void)` is a function.
    let is_used_as_type = matches!(keyword, "struct" | "enum" | "union") && rest.starts_with(['*', '&']);
    if (is_sentence && !is_equation && !is_list) || (place == Place::Body && is_unfinished) || is_used_as_type
    {
        return None;
    }
    let noun = match rest.split_once('=') {
        Some((parameters, value)) if noun == "variable" => {
            if is_sentence && !parameters.contains(':') && keyword == "let" {
                "function"
            } else {
                noun_of_value(value)
            }
        }
        _ if keyword == "type" && rest.ends_with('{') => "class",
        _ => noun,
    };
    Some(named(noun, if keyword == "impl" { implementer(rest).unwrap_or(name) } else { name }))
}

fn implementer(rest: &str) -> Option<&str> {
    Some(qualified_name(rest.split_once("for ")?.1)?.0)
}

fn noun_of_value(value: &str) -> &'static str {
    let value = without_modifiers(value.trim_start().trim_start_matches("packed "));
    match first_word(value) {
        "function" | "fn" | "sub" | "func" => "function",
        "struct" | "enum" | "union" | "class" => "class",
        _ if value.starts_with('(') && after_brackets(value).is_some_and(|rest| rest.starts_with("=>")) => {
            "function"
        }
        _ => "variable",
    }
}

/// `- (void)addBook:(Book *)book atIndex:(int)index`.
fn selector(text: &str) -> Option<Head> {
    let signature = text.strip_prefix(['-', '+'])?.trim_start();
    let rest = after_brackets(signature).filter(|_| signature.starts_with('('))?;
    let first =
        Some(first_word(rest)).filter(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '_'))?;
    let parts = rest.split('{').next()?.split_inclusive(':').filter(|part| part.ends_with(':'));
    let whole: String = parts.filter_map(|part| part.split_whitespace().next_back()).collect();
    let names = [whole, first.to_owned()].into_iter().filter(|name| !name.is_empty()).collect();
    Some(Head { noun: "function", names })
}

/// `add <- function(book)`, `M.add = function(book)`, `add :: Book -> Shelf`, `limit = 3`, `books: [Book]`.
fn assigned(text: &str, place: Place) -> Option<Head> {
    let (name, rest) = qualified_name(text)?;
    if rest.starts_with(":: ") || rest == "::" || (rest.starts_with(": ") && rest.contains("->")) {
        return (place != Place::Body).then(|| named("function", name));
    }
    if place == Place::Container && rest.starts_with(": ") {
        return Some(named("field", name));
    }
    let value = ["<-", ":=", "="].iter().find_map(|mark| rest.strip_prefix(mark))?;
    (!value.starts_with(['=', '>', '~'])).then(|| named(noun_of_value(value), name))
}

/// `Future<Book> load(int id) async {`, `add(Book) ->`, `area(c::Circle) = …`, `int get size => …`.
fn before_parameters(text: &str, place: Place, has_body: bool) -> Option<Head> {
    let mut rest = text;
    for type_words in 0..=MAX_TYPE_WORDS {
        let (word, after) = qualified_name(rest).filter(|(word, _)| !word.starts_with(['@', '$']))?;
        if word == "get" && type_words > 0 && place != Place::Body {
            return Some(named("function", qualified_name(after)?.0));
        }
        let after = if after.starts_with(['<', '[']) { after_brackets(after)? } else { after };
        if after.starts_with('(') && word != "Function" {
            let is_typed = type_words > 0 && !STATEMENTS.contains(&word);
            let is_definition = match after_brackets(after) {
                // `x` is a word of a sentence in `see x (below)`.
                _ if place == Place::Body && rest[word.len()..].starts_with(' ') && !text.ends_with('{') => {
                    false
                }
                Some(tail) if place == Place::Body => tail.ends_with('{') || (is_typed && tail.is_empty()),
                Some(tail) => {
                    let opens = ["->", "=", "when ", "where ", ":"].iter().any(|mark| tail.starts_with(mark));
                    let is_constructor = place == Place::Container && word.starts_with(char::is_uppercase);
                    opens
                        || tail.ends_with('{')
                        || is_constructor
                        || (is_typed && (has_body || tail.ends_with(';')))
                }
                None => is_typed && text.ends_with([',', '(', '{']),
            };
            return is_definition.then(|| named("function", word));
        }
        let after = if word == "Function" { after_brackets(after).unwrap_or(after) } else { after };
        rest = after.trim_start_matches(['*', '&', '?', ' ']);
    }
    None
}

/// `dependencies {`, `location /api {`.
fn bare_block(text: &str, place: Place, has_body: bool) -> Option<Head> {
    let title = text.strip_suffix('{').filter(|_| has_body && place != Place::Body)?.trim_end();
    let (first, rest) = qualified_name(title)?;
    if rest.contains(['=', '(', '"', '\'', ',']) {
        return None;
    }
    let last = title.rsplit(' ').next().unwrap_or(first);
    let mut names = vec![title.to_owned(), last.to_owned()];
    names.dedup();
    Some(Head { noun: "block", names })
}
