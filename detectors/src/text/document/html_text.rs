//! The tokens of HTML, and what a reader sees of them.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use smol_str::SmolStr;

use crate::text::lines::without_bom;
use crate::text::sentences::{Passage, Voice};

/// Elements that are on a page but are not what it says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Furniture {
    Script,
    Style,
    Navigation,
    Footer,
    Graphic,
}

pub(super) enum Token {
    Open {
        name: SmolStr,
        start: usize,
    },
    Close {
        name: SmolStr,
    },
    Text(String),
    /// A whole element, of which no other token tells.
    Furniture(Furniture, Range<usize>),
}

/// Navigation that has not closed within this many bytes is taken to have lost its end tag.
const MAX_NAVIGATION: usize = 1 << 20;

/// The tokens of `text`, with places in it.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut reader = TagReader { text, ..TagReader::default() };
    let mut emitter =
        CallbackEmitter::new(move |event: CallbackEvent<'_>, span: Span<usize>| reader.read(event, span));
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(text, emitter).flatten()
}

#[derive(Default)]
struct TagReader<'a> {
    text: &'a str,
    /// The start tag that is being read.
    name: SmolStr,
    start: usize,
    furniture: Option<Furniture>,
    attribute_names_a_role: bool,
    /// How many elements called `name` are open, while inside furniture.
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
                self.furniture = match name {
                    b"script" | b"noscript" | b"template" => Some(Furniture::Script),
                    b"style" => Some(Furniture::Style),
                    b"nav" => Some(Furniture::Navigation),
                    b"footer" => Some(Furniture::Footer),
                    b"svg" => Some(Furniture::Graphic),
                    _ => None,
                };
            }
            CallbackEvent::AttributeName { name } => {
                let is_box = matches!(
                    self.name.as_str(),
                    "div" | "section" | "aside" | "header" | "details" | "ul" | "table"
                );
                self.attribute_names_a_role = is_box && matches!(name, b"role" | b"id" | b"class");
            }
            CallbackEvent::AttributeValue { value } if self.attribute_names_a_role => {
                self.furniture = self.furniture.or_else(|| value.split(|&byte| byte == b' ').find_map(role));
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                if self.furniture.is_none() || self_closing {
                    return Some(Token::Open { name: self.name.clone(), start: self.start });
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
            self.furniture == Some(Furniture::Navigation) && span.start > self.start + MAX_NAVIGATION;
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
        let furniture = self.furniture.take_if(|_| self.skipping == 0)?;
        let range = self.start..self.text.floor_char_boundary(end);
        self.start = range.end;
        Some(Token::Furniture(furniture, range))
    }
}

/// What a `role`, `id` or class says of its element.
fn role(word: &[u8]) -> Option<Furniture> {
    match word {
        b"navigation" | b"nav" | b"navbar" | b"menu" | b"sidebar" | b"breadcrumb" | b"breadcrumbs"
        | b"toc" | b"table_of_contents" | b"table-of-contents" => Some(Furniture::Navigation),
        b"contentinfo" | b"footer" => Some(Furniture::Footer),
        _ => None,
    }
}

pub(super) fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ => None,
    }
}

/// The voice of the text in an element that starts a new block.
pub(super) fn block_voice(name: &str) -> Option<Voice> {
    match name {
        "p" | "div" | "section" | "article" | "main" | "header" | "aside" | "blockquote" | "dd" | "dl"
        | "ul" | "ol" | "table" | "figure" | "form" | "details" | "body" | "hr" => Some(Voice::Paragraph),
        "li" | "dt" | "summary" => Some(Voice::Item),
        "pre" | "tr" => Some(Voice::Verbatim),
        "title" => Some(Voice::Heading),
        _ => heading_level(name).map(|_| Voice::Heading),
    }
}

pub(super) fn passages(text: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut current = Passage::new(Voice::Paragraph, "");
    let (mut is_in_link, mut is_in_button) = (false, false);
    for token in tokens(text) {
        match token {
            Token::Open { name, .. } => match (name.as_str(), block_voice(&name)) {
                ("div" | "p", _) if current.voice == Voice::Heading => current.text.push(' '),
                (_, Some(voice)) => {
                    current.flush_to(&mut passages);
                    current.voice = voice;
                }
                ("a", _) => is_in_link = true,
                ("button", _) => is_in_button = true,
                ("td" | "th", _) if !current.text.trim_end().is_empty() => current.text.push_str(" | "),
                ("br", _) => current.text.push(' '),
                _ => {}
            },
            Token::Close { name } => match (name.as_str(), block_voice(&name)) {
                ("div" | "p", _) if current.voice == Voice::Heading => {}
                (_, Some(_)) => {
                    current.flush_to(&mut passages);
                    current.voice = Voice::Paragraph;
                }
                ("a", _) => current.links += usize::from(std::mem::take(&mut is_in_link)),
                ("button", _) => is_in_button = false,
                _ => {}
            },
            Token::Text(text) => {
                let is_permalink =
                    is_in_link && matches!(text.trim(), "#" | "¶" | "§" | "🔗" | "\u{200b}" | "\u{f0c1}");
                let is_control = is_in_button && current.voice != Voice::Heading;
                if !is_permalink && !is_control {
                    current.linked_bytes += if is_in_link { text.trim().len() } else { 0 };
                    current.text.push_str(&text);
                }
            }
            Token::Furniture(..) => {}
        }
    }
    current.flush_to(&mut passages);
    passages
}
