//! Reads a `search` argument: `/regex/`, `"a phrase"`, or words.

use std::ops::Range;

use foldout_base::words::{folded, for_each_word, is_stop_word, is_unspaced, is_word_char, parts};

use super::tuning::RANKING;
use crate::error::Error;
use crate::work::Pattern;

/// A set of terms, one bit each.
pub(super) type TermSet = u32;

const MAX_TERMS: usize = TermSet::BITS as usize;
/// The parts of identifiers leave some terms free for later words.
const MAX_TERMS_WITH_PARTS: usize = MAX_TERMS * 3 / 4;
const REGEX_FLAGS: &str = "gims";
/// More letters than this after a slash are the end of a path.
const MAX_REGEX_FLAGS: usize = 3;

/// In a question these say as little as stop words do, though each could be a keyword. They are folded.
const QUESTION_WORDS: &[&str] = &[
    "about",
    "am",
    "been",
    "could",
    "many",
    "much",
    "need",
    "please",
    "should",
    "some",
    "their",
    "they",
    "want",
    "we",
    "would",
    "you",
    "your", // English
    "wann",
    "warum",
    "welche",
    "welchem",
    "welchen",
    "welcher",
    "welches",
    "wer",
    "wie",
    "viele",
    "wo", // German
    "где",
    "как",
    "какая",
    "какие",
    "какое",
    "какои",
    "каком",
    "когда",
    "кто",
    "почему",
    "сколько",
    "что", // Russian
];
/// Each takes a pass over the text, and a share of the reply.
const MAX_SEARCHES: usize = 12;

pub(super) enum Query {
    /// Found in document order.
    Regex(Pattern),
    /// Likewise, with the words to look for if it is nowhere.
    Phrase(Pattern, Vec<Term>),
    /// Ranked.
    Words(Vec<Term>),
}

#[derive(Clone)]
pub(super) struct Term {
    pub text: String,
    /// For what is more than a word, such as `PROJ-12` or a phrase among words.
    pub literal: Option<Pattern>,
    /// The term that it is a part of. Parts come right after their whole.
    pub whole: Option<usize>,
}

/// A word or compound of the query, with the words that it is made of.
struct Whole<'a> {
    text: &'a str,
    parts: Vec<&'a str>,
}

/// The searches in `query`, one a line. A single phrase or regex may run over lines.
pub(super) fn searches(query: &str) -> Result<Vec<&str>, Error> {
    let is_enclosed =
        |mark: char| query.starts_with(mark) && query.ends_with(mark) && query.matches(mark).count() == 2;
    if is_enclosed('"') || is_enclosed('/') {
        return Ok(vec![query]);
    }
    let mut searches: Vec<&str> = Vec::new();
    for line in query.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if !searches.contains(&line) {
            searches.push(line);
        }
        if searches.len() > MAX_SEARCHES {
            return Err(Error::BadQuery(format!(
                "Each line is a search, and a call takes {MAX_SEARCHES} at most. Join some in a regex, as in /one|two/."
            )));
        }
    }
    Ok(searches)
}

/// `query` with the flag that ignores case, if it is one regex that lacks that.
pub(crate) fn in_any_case(query: &str) -> Option<String> {
    let (_, flags) = as_regex(query).filter(|_| !query.contains('\n'))?;
    (!flags.contains('i') && flags.len() < MAX_REGEX_FLAGS).then(|| format!("{query}i"))
}

/// The pattern and the flags of `/pattern/flags`.
fn as_regex(query: &str) -> Option<(&str, &str)> {
    let (pattern, flags) = query.strip_prefix('/')?.rsplit_once('/')?;
    let are_flags = flags.len() <= MAX_REGEX_FLAGS && flags.chars().all(|flag| REGEX_FLAGS.contains(flag));
    (are_flags && !pattern.is_empty()).then_some((pattern, flags))
}

impl Query {
    pub fn parse(query: &str) -> Result<Self, Error> {
        if let Some((pattern, flags)) = as_regex(query) {
            return regex(pattern, flags).map(Self::Regex);
        }
        let query = query.replace(['“', '”'], "\"");
        if let Some(phrase) = query.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
            && !phrase.trim().is_empty()
            && !phrase.contains('"')
        {
            return Self::phrase(phrase);
        }
        // `"state": "open"` is a piece of JSON, quotes and all.
        let terms = if query.contains("\":") { Vec::new() } else { terms(&query)? };
        if terms.is_empty() { Self::phrase(&query) } else { Ok(Self::Words(terms)) }
    }

    fn phrase(text: &str) -> Result<Self, Error> {
        Ok(Self::Phrase(literal(text)?, terms(&text.replace('"', " "))?))
    }
}

impl Term {
    /// Where its literal stands in `text` as a whole, and not as the start or end of something longer.
    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.literal.iter().flat_map(|literal| literal.matches(text)).filter(|range| {
            !text[..range.start].ends_with(is_word_char) && !text[range.end..].starts_with(is_word_char)
        })
    }
}

/// The number of each term in `set`.
pub(super) fn members(mut set: TermSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// The set of this one term.
pub(super) fn only(term: usize) -> TermSet {
    1 << term
}

fn regex(pattern: &str, flags: &str) -> Result<Pattern, Error> {
    Pattern::new(pattern, flags).map_err(|error| {
        Error::BadQuery(format!("{error}\nFor the text as it stands, put it in \"quotes\"."))
    })
}

/// Any case, any white space where the phrase has some, and any or none after a JSON key.
fn literal(phrase: &str) -> Result<Pattern, Error> {
    let words: Vec<String> = phrase.split_whitespace().map(regex::escape).collect();
    let pattern = words.join(r"\s+").replace(r#"":\s+"#, "\":").replace("\":", r#"":\s*"#);
    let before = if phrase.starts_with(' ') { r"\s" } else { "" };
    let after = if phrase.ends_with(' ') { r"\s" } else { "" };
    regex(&format!("{before}{pattern}{after}"), "i")
}

fn terms(query: &str) -> Result<Vec<Term>, Error> {
    let mut wholes = wholes(query);
    let is_question = wholes.len() > RANKING.max_keywords as usize;
    let is_telling = |whole: &Whole<'_>| {
        let word = folded(whole.text);
        !(is_stop_word(&word) || is_question && QUESTION_WORDS.contains(&word.as_str()))
    };
    if wholes.iter().any(is_telling) {
        wholes.retain(is_telling);
    }
    let mut terms: Vec<Term> = Vec::new();
    for Whole { text, parts } in wholes {
        let is_repeat = terms.iter().any(|term| term.whole.is_none() && term.text.eq_ignore_ascii_case(text));
        if is_repeat || terms.len() == MAX_TERMS {
            continue;
        }
        let is_compound = text.contains(|c| !is_word_char(c) && !is_unspaced(c));
        let whole = Some(terms.len());
        terms.push(Term {
            text: text.into(),
            literal: is_compound.then(|| literal(text)).transpose()?,
            whole: None,
        });
        if parts.len() > 1 && terms.len() + parts.len() <= MAX_TERMS_WITH_PARTS {
            terms.extend(parts.into_iter().map(|part| Term { text: part.into(), literal: None, whole }));
        }
    }
    Ok(terms)
}

fn wholes(query: &str) -> Vec<Whole<'_>> {
    let mut wholes = Vec::new();
    for (at, stretch) in query.split('"').enumerate() {
        let is_quoted = at % 2 == 1;
        let chunks = if is_quoted { vec![stretch] } else { stretch.split_whitespace().collect() };
        for chunk in chunks {
            let mut ranges = Vec::new();
            for_each_word(chunk, |word| ranges.push(word));
            let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else { continue };
            let text = &chunk[first.start..last.end];
            let words = ranges.iter().map(|word| &chunk[word.clone()]);
            if text.contains(is_unspaced) || (!is_quoted && text.contains(['\'', '’'])) {
                wholes.extend(words.map(|text| Whole { text, parts: Vec::new() }));
            } else {
                wholes.push(Whole { text, parts: words.flat_map(parts).collect() });
            }
        }
    }
    wholes
}
