//! The tokens of HTML, and what a reader sees of them.

use std::ops::Range;

use foldout_base::lines::without_bom;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use smol_str::SmolStr;

use super::reader::BudgetedReader;
use crate::budget::Budget;
use crate::document::sentences::{Passage, PassageKind};
use crate::{Format, Kind, Section};

/// Elements that are on a page but are not what it says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boilerplate {
    Script,
    Style,
    Navigation,
    Footer,
    Graphic,
}

impl Boilerplate {
    const ALL: [Self; 5] = [Self::Script, Self::Style, Self::Navigation, Self::Footer, Self::Graphic];

    /// The title of its section, which is also its dialect, and so must not change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Style => "style",
            Self::Navigation => "navigation",
            Self::Footer => "footer",
            Self::Graphic => "graphic",
        }
    }

    pub fn of(section: &Section) -> Option<Self> {
        Self::ALL.into_iter().find(|boilerplate| section.format.dialect == boilerplate.name())
    }

    pub fn format(self) -> Format {
        Format::constant(Kind::Html, self.name())
    }
}

pub enum Token {
    Open {
        name: SmolStr,
        start: usize,
        /// It is the box of a note, a warning or the like.
        is_callout: bool,
    },
    Close {
        name: SmolStr,
    },
    Text(String),
    /// A whole element, with no tokens for what is in it.
    Boilerplate(Boilerplate, Range<usize>),
}

/// Navigation that has not closed within this many bytes is taken to have lost its end tag.
const MAX_NAVIGATION: usize = 1 << 20;

/// The tokens of `text`, with places in it, until the work must stop.
pub fn tokens<'a>(text: &'a str, budget: &'a Budget<'a>) -> impl Iterator<Item = Token> {
    let mut tags = TagReader { text, ..TagReader::default() };
    let mut emitter =
        CallbackEmitter::new(move |event: CallbackEvent<'_>, span: Span<usize>| tags.read(event, span));
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(BudgetedReader::new(text, budget), emitter).map_while(Result::ok)
}

#[derive(Default)]
struct TagReader<'a> {
    text: &'a str,
    /// The start tag that is being read.
    name: SmolStr,
    start: usize,
    boilerplate: Option<Boilerplate>,
    is_callout: bool,
    attribute_names_a_role: bool,
    attribute_is_id: bool,
    /// How many elements called `name` are open, while inside boilerplate.
    skipping: usize,
}

impl TagReader<'_> {
    fn read(&mut self, event: CallbackEvent<'_>, span: Span<usize>) -> Option<Token> {
        if self.skipping > 0 {
            return self.skip(event, span);
        }
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.name = SmolStr::new(String::from_utf8_lossy(name));
                self.start = self.text.floor_char_boundary(span.start);
                self.is_callout = false;
                self.boilerplate = match name {
                    b"script" | b"noscript" | b"template" => Some(Boilerplate::Script),
                    b"style" => Some(Boilerplate::Style),
                    b"nav" => Some(Boilerplate::Navigation),
                    b"footer" => Some(Boilerplate::Footer),
                    b"svg" => Some(Boilerplate::Graphic),
                    _ => None,
                };
            }
            CallbackEvent::AttributeName { name } => {
                let is_box = matches!(
                    self.name.as_str(),
                    "div" | "section" | "aside" | "header" | "details" | "ul" | "table"
                );
                self.attribute_names_a_role = is_box && matches!(name, b"role" | b"id" | b"class");
                self.attribute_is_id = name == b"id";
            }
            CallbackEvent::AttributeValue { value } if self.attribute_names_a_role => {
                self.boilerplate =
                    self.boilerplate.or_else(|| value.split(|&byte| byte == b' ').find_map(role));
                // An id is often made from the title of a real section.
                self.is_callout |=
                    !self.attribute_is_id && value.split(|&byte| byte == b' ').any(names_callout);
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                if self.boilerplate.is_none() || self_closing {
                    return Some(Token::Open {
                        name: self.name.clone(),
                        start: self.start,
                        is_callout: self.is_callout,
                    });
                }
                self.skipping = 1;
            }
            CallbackEvent::EndTag { name } => {
                return Some(Token::Close { name: SmolStr::new(String::from_utf8_lossy(name)) });
            }
            CallbackEvent::String { value } => {
                return Some(Token::Text(without_bom(&String::from_utf8_lossy(value)).to_owned()));
            }
            _ => {}
        }
        None
    }

    fn skip(&mut self, event: CallbackEvent<'_>, span: Span<usize>) -> Option<Token> {
        let is_lost =
            self.boilerplate == Some(Boilerplate::Navigation) && span.start > self.start + MAX_NAVIGATION;
        let end = match event {
            CallbackEvent::OpenStartTag { name } if name == b"main" || name == b"article" || is_lost => {
                self.skipping = 0;
                span.start
            }
            CallbackEvent::OpenStartTag { name } if name == self.name.as_bytes() => {
                self.skipping += 1;
                return None;
            }
            CallbackEvent::EndTag { name } if name == self.name.as_bytes() => {
                self.skipping -= 1;
                span.end
            }
            _ => return None,
        };
        let boilerplate = self.boilerplate.take_if(|_| self.skipping == 0)?;
        let range = self.start..self.text.floor_char_boundary(end);
        self.start = range.end;
        Some(Token::Boilerplate(boilerplate, range))
    }
}

/// What a `role`, `id` or class says of its element.
fn role(word: &[u8]) -> Option<Boilerplate> {
    match word {
        b"navigation" | b"nav" | b"navbar" | b"menu" | b"sidebar" | b"breadcrumb" | b"breadcrumbs"
        | b"toc" | b"table_of_contents" | b"table-of-contents" | b"TOC" | b"doc-toc" | b"toctree-wrapper" => {
            Some(Boilerplate::Navigation)
        }
        b"contentinfo" | b"footer" => Some(Boilerplate::Footer),
        _ => None,
    }
}

fn names_callout(word: &[u8]) -> bool {
    const CALLOUTS: &[&str] = &[
        "note",
        "tip",
        "warning",
        "caution",
        "important",
        "danger",
        "admonition",
        "admonitionblock",
        "callout",
        "alert",
        "notecard",
        "markdown-alert",
    ];
    CALLOUTS.iter().any(|callout| callout.as_bytes().eq_ignore_ascii_case(word))
}

pub fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ => None,
    }
}

/// The kind of the text in an element that starts a new block.
pub fn passage_kind(name: &str) -> Option<PassageKind> {
    match name {
        "p" | "div" | "section" | "article" | "main" | "header" | "aside" | "blockquote" | "dd" | "dl"
        | "ul" | "ol" | "table" | "figure" | "form" | "details" | "body" | "hr" => {
            Some(PassageKind::Paragraph)
        }
        "li" | "dt" | "summary" => Some(PassageKind::Item),
        "pre" | "tr" => Some(PassageKind::Verbatim),
        "title" => Some(PassageKind::Heading),
        _ => heading_level(name).map(|_| PassageKind::Heading),
    }
}

/// Whether `text` is that of the link which a heading has to itself.
pub fn is_permalink(text: &str) -> bool {
    matches!(text.trim(), "#" | "¶" | "§" | "🔗" | "\u{200b}" | "\u{f0c1}")
}

pub fn passages(text: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut current = Passage::new(PassageKind::Paragraph, "");
    let mut is_in_link = false;
    let mut is_in_button = false;
    for token in tokens(text, &Budget::unlimited()) {
        match token {
            Token::Open { name, .. } => match (name.as_str(), passage_kind(&name)) {
                ("div" | "p", _) if current.kind == PassageKind::Heading => current.text.push(' '),
                (_, Some(kind)) => {
                    current.flush_to(&mut passages);
                    current.kind = kind;
                }
                ("a", _) => is_in_link = true,
                ("button", _) => is_in_button = true,
                ("td" | "th", _) if !current.text.trim_end().is_empty() => current.text.push_str(" | "),
                ("br", _) => current.text.push(' '),
                _ => {}
            },
            Token::Close { name } => match (name.as_str(), passage_kind(&name)) {
                ("div" | "p", _) if current.kind == PassageKind::Heading => {}
                (_, Some(_)) => {
                    current.flush_to(&mut passages);
                    current.kind = PassageKind::Paragraph;
                }
                ("a", _) => current.links += usize::from(std::mem::take(&mut is_in_link)),
                ("button", _) => is_in_button = false,
                _ => {}
            },
            Token::Text(text) => {
                let is_control = is_in_button && current.kind != PassageKind::Heading;
                if !(is_control || is_in_link && is_permalink(&text)) {
                    current.linked_bytes += if is_in_link { text.trim().len() } else { 0 };
                    current.text.push_str(&text);
                }
            }
            Token::Boilerplate(..) => {}
        }
    }
    current.flush_to(&mut passages);
    passages
}
