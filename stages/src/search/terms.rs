//! Reads a `search` argument: `/regex/`, `"a phrase"`, or words.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::words::{folded, for_each_word, is_filler, is_unspaced, is_word_char, parts};
use crate::Error;

/// Terms are bits of a `u32`.
const MAX_TERMS: usize = 32;

pub(super) enum Search {
    /// Found in document order.
    Pattern(Regex),
    /// Ranked.
    Words(Vec<Term>),
}

pub(super) struct Term {
    pub text: String,
    /// For what is more than a word, such as `PROJ-12` or a phrase among words.
    pub literal: Option<Regex>,
    /// The term that it is a part of. Parts come right after their whole.
    pub whole: Option<usize>,
}

impl Search {
    pub fn parse(query: &str) -> Result<Self, Error> {
        if let Some((pattern, flags)) = query.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'))
            && !pattern.is_empty()
            && flags.len() <= 3
            && flags.chars().all(|flag| "gims".contains(flag))
        {
            return regex(pattern, flags).map(Self::Pattern);
        }
        let query = query.replace(['“', '”'], "\"");
        let phrase = query.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let phrase = phrase.filter(|phrase| !phrase.trim().is_empty() && !phrase.contains('"'));
        // `"state": "open"` is a piece of JSON, quotes and all.
        if let Some(phrase) = phrase.or(query.contains("\":").then_some(query.as_str())) {
            return literal(phrase).map(Self::Pattern);
        }
        let terms = terms(&query)?;
        if terms.is_empty() { literal(&query).map(Self::Pattern) } else { Ok(Self::Words(terms)) }
    }
}

impl Term {
    /// Where its literal stands in `text` as a whole, and not as the start or end of something longer.
    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_whole = |range: &Range<usize>| {
            !text[..range.start].ends_with(is_word_char) && !text[range.end..].starts_with(is_word_char)
        };
        self.literal
            .iter()
            .flat_map(|literal| literal.find_iter(text))
            .map(|found| found.range())
            .filter(is_whole)
    }
}

fn regex(pattern: &str, flags: &str) -> Result<Regex, Error> {
    let mut builder = RegexBuilder::new(pattern);
    builder
        .multi_line(true)
        .crlf(true)
        .case_insensitive(flags.contains('i'))
        .dot_matches_new_line(flags.contains('s'));
    builder.build().map_err(|error| {
        Error::BadQuery(format!("{error}\nFor the text as it stands, put it in \"quotes\"."))
    })
}

/// Any case, and any white space where the phrase has some.
fn literal(phrase: &str) -> Result<Regex, Error> {
    let edge = |has_space: bool| if has_space { r"\s" } else { "" };
    let words: Vec<String> = phrase.split_whitespace().map(regex::escape).collect();
    let pattern = words.join(r"\s+").replace(r#"":\s+"#, "\":").replace("\":", r#"":\s*"#);
    regex(&format!("{}{pattern}{}", edge(phrase.starts_with(' ')), edge(phrase.ends_with(' '))), "i")
}

fn terms(query: &str) -> Result<Vec<Term>, Error> {
    let mut wholes: Vec<(&str, Vec<&str>)> = Vec::new();
    for (at, stretch) in query.split('"').enumerate() {
        let chunks: Vec<&str> =
            if at % 2 == 1 { vec![stretch] } else { stretch.split_whitespace().collect() };
        for chunk in chunks {
            let mut words = Vec::new();
            for_each_word(chunk, |word| words.push(word));
            let (Some(first), Some(last)) = (words.first(), words.last()) else { continue };
            let (whole, words) =
                (&chunk[first.start..last.end], words.iter().map(|word| &chunk[word.clone()]));
            if whole.contains(is_unspaced) || (at % 2 == 0 && whole.contains(['\'', '’'])) {
                wholes.extend(words.map(|word| (word, Vec::new())));
            } else {
                wholes.push((whole, words.flat_map(parts).collect()));
            }
        }
    }
    if wholes.iter().any(|(whole, _)| !is_filler(&folded(whole))) {
        wholes.retain(|(whole, _)| !is_filler(&folded(whole)));
    }
    let mut terms: Vec<Term> = Vec::new();
    for (text, parts) in wholes {
        if terms.len() == MAX_TERMS
            || terms.iter().any(|term| term.whole.is_none() && term.text.eq_ignore_ascii_case(text))
        {
            continue;
        }
        let is_compound = text.contains(|c| !is_word_char(c) && !is_unspaced(c));
        let whole = Some(terms.len());
        terms.push(Term {
            text: text.into(),
            literal: is_compound.then(|| literal(text)).transpose()?,
            whole: None,
        });
        if parts.len() > 1 && terms.len() + parts.len() <= MAX_TERMS * 3 / 4 {
            terms.extend(parts.into_iter().map(|part| Term { text: part.into(), literal: None, whole }));
        }
    }
    Ok(terms)
}
