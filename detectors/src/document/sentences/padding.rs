//! Sentences that are not worth a place in a summary.

use super::phrases::Phrases;

/// Signs of a sentence that could stand in any document.
static BOILERPLATE: Phrases = Phrases::new(&[
    "all rights reserved",
    "copyright (c)",
    "copyright ©",
    "copyright 19",
    "copyright 20",
    "spdx-license",
    "licensed under the",
    "permitted to copy and distribute verbatim",
    "table of contents",
    "skip to content",
    "skip to main",
    "back to top",
    "click here",
    "edit this page",
    "was this page helpful",
    "we use cookies",
    "uses cookies",
    "enable javascript",
    "our newsletter",
    "follow us on",
    "give us a star",
    "last updated",
    "do not edit",
    "interpreted as described in",
    "notable changes to this project",
    "[page ",
]);

/// A longer sentence says more than the stock phrase in it.
const MAX_BOILERPLATE_BYTES: usize = 400;
/// A longer sentence is taken to say more than its title.
const MAX_RESTATEMENT_BYTES: usize = 100;

/// The words with which a sentence announces its section, or points to what follows.
const STOCK_WORDS: &[&str] = &[
    "a",
    "about",
    "an",
    "and",
    "are",
    "as",
    "below",
    "chapter",
    "contains",
    "covers",
    "describe",
    "described",
    "describes",
    "details",
    "discusses",
    "document",
    "example",
    "examples",
    "explains",
    "following",
    "follows",
    "for",
    "here",
    "how",
    "in",
    "information",
    "is",
    "lists",
    "more",
    "of",
    "on",
    "overview",
    "page",
    "provides",
    "section",
    "see",
    "shows",
    "some",
    "the",
    "this",
    "to",
    "use",
    "we",
];

/// Whether `text` could stand in any document, or says no more than `title` does.
pub fn is_padding(title: &str, text: &str) -> bool {
    is_boilerplate(text) || restates(title, text)
}

fn restates(title: &str, text: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let is_known = |word: &str| {
        words(title).chain(STOCK_WORDS.iter().copied()).any(|known| known.eq_ignore_ascii_case(word))
    };
    !title.is_empty() && text.len() <= MAX_RESTATEMENT_BYTES && words(text).all(is_known)
}

fn is_boilerplate(text: &str) -> bool {
    let has_leaders = text.contains("....") || text.contains(". . . .");
    has_leaders || (text.len() < MAX_BOILERPLATE_BYTES && BOILERPLATE.are_in(text))
}
