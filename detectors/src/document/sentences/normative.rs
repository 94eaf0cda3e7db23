//! Finds the sentences that state requirements, by the capitalised key words of RFC 2119.

use std::ops::Range;

use foldout_base::lines::{Line, lines_of, without_bom};
use memchr::memmem;

use super::sentence_ends;
use crate::budget::Budget;
use crate::text::fences::Fences;
use crate::text::lines::list_item;

/// MAY and OPTIONAL are left out: they require nothing.
const KEY_WORDS: &[&str] = &["MUST", "SHALL", "REQUIRED", "SHOULD", "RECOMMENDED"];

/// How far a sentence is followed on each side of its key word.
const REACH: usize = 600;
/// A sentence with more different key words defines them.
const MAX_KEY_WORDS: usize = 3;
/// A disclaimer is longer than this, with fewer than one lower-case letter in this many bytes.
const MIN_DISCLAIMER_BYTES: usize = 100;
const BYTES_PER_LOWER_CASE: usize = 10;
/// A `<pre>` block this long is no code: some specifications are published as one.
const LONG_PRE_BYTES: usize = 2_000;

const BLOCK_TAGS: &[&str] =
    &["p", "li", "td", "th", "dd", "dt", "div", "ul", "ol", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"];

/// Where the normative sentences (MUST, SHALL NOT, REQUIRED and the like) of `source[range]` are.
pub fn requirements(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Range<usize>> {
    let offset = range.start;
    let text = source.get(range).unwrap_or_default();
    let mut words: Vec<Range<usize>> = budget.watch(key_words_in(text), Range::len).collect();
    words.sort_unstable_by_key(|word| word.start);
    let Some(last) = words.last() else { return Vec::new() };
    let code = code_blocks(text, last.end, budget);

    let mut found = Vec::new();
    let mut done = 0;
    for word in budget.watch(words, |_| 2 * REACH) {
        let block = code.get(code.partition_point(|block| block.end <= word.start));
        if word.start < done || block.is_some_and(|block| block.contains(&word.start)) {
            continue;
        }
        let sentence = sentence_around(text, &word, done);
        done = sentence.end;
        if is_normative(&text[sentence.clone()]) {
            found.push(offset + sentence.start..offset + sentence.end);
        }
    }
    found
}

/// Whether `text` may state a requirement. It may still be escaped, as in a JSON string.
pub fn has_requirement_word(text: &str) -> bool {
    KEY_WORDS.iter().any(|word| text.contains(word))
}

fn key_words_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let places = |word: &'static &str| memmem::find_iter(text.as_bytes(), word).map(|at| at..at + word.len());
    KEY_WORDS.iter().flat_map(places).filter(|word| is_used(text, word))
}

/// Whether the key word is used as one: not quoted, assigned to, or part of a name.
fn is_used(text: &str, word: &Range<usize>) -> bool {
    let before = &text[..word.start];
    let after = &text[word.end..];
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '/';
    let is_quoted = before.ends_with(['"', '\'', '“', '`']) || before.ends_with("&quot;");
    let is_mention = is_quoted && after.trim_start_matches(" NOT").starts_with(['"', '\'', '”', '`', '&']);
    !(before.trim_end_matches('_').ends_with(is_in_name)
        || after.trim_start_matches('_').starts_with(is_in_name)
        || before.ends_with(['.', '=', '#', '$', '-'])
        || before.ends_with("<code>")
        || before.ends_with("::")
        || after.starts_with(" =")
        || after.starts_with(['=', '('])
        || is_mention)
}

fn is_normative(sentence: &str) -> bool {
    let key_words = KEY_WORDS.iter().filter(|word| sentence.contains(**word)).count();
    let defines_key_words = key_words > MAX_KEY_WORDS || (key_words > 1 && sentence.contains("interpreted"));
    // A disclaimer is all in capitals, so that its SHALL is no key word.
    let lower_case = sentence.chars().filter(|c| c.is_alphabetic() && !c.is_uppercase()).count();
    let is_disclaimer =
        sentence.len() > MIN_DISCLAIMER_BYTES && lower_case * BYTES_PER_LOWER_CASE < sentence.len();
    let is_code = sentence.ends_with(['{', '}']) || sentence.ends_with(");") || sentence.starts_with(">>>");
    let has_words = sentence.contains(char::is_whitespace) || !sentence.is_ascii();
    let is_outside_code = sentence.split('`').step_by(2).any(|words| key_words_in(words).next().is_some());
    has_words
        && is_outside_code
        && !(defines_key_words || is_disclaimer || is_code || sentence.starts_with('#'))
}

/// The fenced and `<pre>` blocks that start before `until`, in order.
fn code_blocks(text: &str, until: usize, budget: &Budget) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut fences = Fences::default();
    for line in budget.lines(text, 0..until).filter(|line| fences.covers(line.text)) {
        match blocks.last_mut() {
            Some(block) if block.end == line.start => block.end = line.end,
            _ => blocks.push(line.start..line.end),
        }
    }
    if !blocks.is_empty() {
        return blocks;
    }
    for (open, close) in [("<pre", "</pre>"), ("<script", "</script>")] {
        let mut at = 0;
        while let Some(start) = text[at..].find(open).map(|found| at + found)
            && let Some(length) = text[start..].find(close)
            && budget.spend(start + length - at).is_ok()
        {
            at = start + length;

            if open == "<script" || length < LONG_PRE_BYTES {
                blocks.push(start..at);
            }
        }
    }
    blocks.sort_unstable_by_key(|block| block.end);
    blocks
}

/// The sentence, list item or table row that holds `word`. It starts no earlier than `floor`.
fn sentence_around(text: &str, word: &Range<usize>, floor: usize) -> Range<usize> {
    let from = text.ceil_char_boundary(word.start.saturating_sub(REACH)).max(floor);
    let to = text.floor_char_boundary(word.end + REACH);
    let window = &text[from..to];
    let at = word.start - from;
    let block = within_tags(window, block_around(window, at), at);

    let Range { mut start, mut end } = block;
    if !window[block.clone()].starts_with('|') {
        for stop in sentence_ends(&window[block.clone()]).map(|stop| block.start + stop) {
            if stop <= at {
                start = stop;
            } else if window[start..stop].split_whitespace().nth(2).is_some()
                || !window[start..stop].is_ascii()
            {
                // A bare "REQUIRED." goes with the sentence that says what is.
                end = stop;
                break;
            }
        }
    }
    let sentence = window[start..end].trim_end();
    let end = from + start + sentence.len();
    let sentence = without_bom(sentence).trim_start().trim_start_matches(['>', ' ']);
    end - list_item(sentence).unwrap_or(sentence).trim_start().len()..end
}

/// The run of lines around `at` that one sentence could span.
fn block_around(window: &str, at: usize) -> Range<usize> {
    let stands_alone = |line: &Line| {
        let text = line.text.trim_start_matches([' ', '\t', '>']);
        text.starts_with(['#', '|']) || text.starts_with("```") || !text.contains(char::is_alphanumeric)
    };
    let mut start = 0;
    let mut follows_break = false;
    for line in lines_of(window) {
        let is_alone = stands_alone(&line);
        if follows_break || is_alone || list_item(line.text).is_some() {
            if line.start > at {
                return start..line.start;
            }
            start = line.start;
        }
        follows_break = is_alone;
    }
    start..window.len()
}

/// Narrows `block` to the HTML element around `at`, if there is one.
fn within_tags(window: &str, block: Range<usize>, at: usize) -> Range<usize> {
    let mut start = block.start;
    for open in window[block.clone()].match_indices('<').map(|(found, _)| block.start + found) {
        let tag = window[open + 1..block.end].trim_start_matches('/');
        if !BLOCK_TAGS.contains(&tag.split(['>', ' ']).next().unwrap_or_default()) {
            continue;
        }
        if open > at {
            return start..open;
        }
        start = window[open..at].find('>').map_or(start, |close| open + close + 1);
    }
    start..block.end
}
