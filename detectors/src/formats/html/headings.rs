//! The headings of HTML, without those in the boxes of notes and warnings.

use std::ops::Range;

use smol_str::SmolStr;

use super::Wrappers;
use super::tokens::{Boilerplate, Token, heading_level, tokens};
use crate::budget::Budget;
use crate::document::candidates::Candidates;
use crate::document::headings::{Heading, Headings};

/// Enough of a title to compare it with others.
const TITLE_BYTES: usize = 200;

/// A heading whose title is being read.
struct Open {
    heading: Heading,
    title: String,
    follows_text: bool,
}

pub fn find(source: &str, range: Range<usize>, budget: &Budget) -> Headings {
    let mut candidates = Candidates::default();
    let mut add = |open: Option<Open>| {
        if let Some(Open { heading, title, follows_text }) = open {
            candidates.add(heading, title.trim(), follows_text);
        }
    };
    let mut wrappers = Wrappers::default();
    let mut open: Option<Open> = None;
    let mut last_start = None;
    let mut end = None;
    let mut has_text = false;
    // The element of a box, until its first text. A later heading may be a real one, if the box lost its end tag.
    let mut callout: Option<SmolStr> = None;
    for token in tokens(source.get(range.clone()).unwrap_or_default(), budget) {
        let start = range.start + wrappers.start_of(&token);
        match token {
            Token::Open { name, is_callout: true, .. } => callout = Some(name),
            Token::Open { name, .. } => {
                if let Some(level) =
                    heading_level(&name).filter(|_| callout.is_none() && last_start < Some(start))
                {
                    let follows_text = std::mem::take(&mut has_text);
                    add(open.replace(Open {
                        heading: Heading { start, level },
                        title: String::new(),
                        follows_text,
                    }));
                    last_start = Some(start);
                    end = None;
                }
            }
            Token::Close { name } if heading_level(&name).is_some() => add(open.take()),
            Token::Close { name } if callout.as_ref() == Some(&name) => callout = None,
            Token::Text(text) if !text.trim().is_empty() => {
                match open.as_mut().filter(|open| open.title.len() < TITLE_BYTES) {
                    Some(open) => open.title.push_str(&text.replace('\n', " ")),
                    None => has_text |= text.contains(char::is_alphabetic),
                }
                callout = None;
                end = None;
            }
            Token::Boilerplate(boilerplate, element) if boilerplate != Boilerplate::Graphic => {
                end.get_or_insert(range.start + element.start);
            }
            _ => {}
        }
    }
    add(open);
    Headings { list: candidates.sift(), end }
}
