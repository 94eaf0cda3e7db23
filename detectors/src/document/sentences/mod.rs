//! Sentences: where they end, which ones tell most, and which ones are requirements.

mod choose;
mod normative;
mod padding;
mod phrases;

pub use choose::{Passage, PassageKind, choose, describe};
pub use normative::{has_requirement_word, requirements};

const ABBREVIATIONS: &[&str] = &[
    "e.g", "i.e", "vs", "cf", "viz", "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "No", "Fig", "Sec", "Inc", "Ltd",
    "approx", "al", "U.S",
];

/// Where each sentence of `text` ends, closing quotes and emphasis included.
pub fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    // Only these bytes can start a full stop, and bytes are quicker to scan than characters.
    let places = text
        .bytes()
        .enumerate()
        .filter(|(_, byte)| matches!(byte, b'.' | b'!' | b'?' | 0xd8 | 0xe0 | 0xe3 | 0xef));
    places.filter_map(|(at, mark)| {
        let rest = text[at..].strip_prefix(['.', '!', '?', '。', '！', '？', '।', '؟'])?;
        let rest = rest.trim_start_matches(['"', '\'', ')', '*', '_', '”', '’', '」', '）']);
        let ends = !mark.is_ascii()
            || rest.is_empty()
            || (rest.starts_with(char::is_whitespace)
                && !rest.trim_start().starts_with(char::is_lowercase)
                && !ends_in_abbreviation(&text[..at]));
        ends.then_some(text.len() - rest.len())
    })
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit([' ', '\n', '(']).next().unwrap_or_default();
    let is_initial = word.len() == 1 && word.starts_with(char::is_uppercase);
    let is_item_number = word.len() == text.len() && word.bytes().all(|byte| byte.is_ascii_digit());
    is_initial || is_item_number || ABBREVIATIONS.contains(&word)
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    sentence_ends(text)
        .chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end)..end].trim())
        .filter(|sentence| !sentence.is_empty())
}
