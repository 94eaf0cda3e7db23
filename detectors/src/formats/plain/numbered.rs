//! Lines that may be numbered headings, in text that has lost its layout, as that of a PDF has.

use foldout_base::lines::{Line, head, lines_of, without_bom};

use super::looks::{APPENDIX, is_title_case, number_of};
use crate::document::candidates::has_leaders;
use crate::text::offset_in;

const WINDOW_BYTES: usize = 1_000;
const MAX_TITLE_BYTES: usize = 90;
/// A longer line is a heading only if the next does not carry on its sentence.
const SHORT_TITLE_BYTES: usize = 40;
const WRAPPED_CAPITALS_BYTES: usize = 25;
const MAX_LOWER_CASE_WORDS: usize = 6;
const MAX_DEPTH: usize = 5;
/// A line that ends in one of these is part of a sentence.
const JOINING_WORDS: &[&str] =
    &["a", "an", "the", "of", "and", "or", "to", "in", "is", "are", "that", "with", "for", "by", "as", "be"];
/// Signs of a table, a formula or an address.
const FOREIGN_SIGNS: &[&str] = &["   ", "\t", " = ", "...", "://"];
const DIVISIONS: &[&str] = &["chapter", "appendix", "annex"];
const NUMBER_WORDS: &[&str] = &[
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const ROMAN_UNITS: &[&str] = &["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
const MAX_ROMAN_TENS: usize = 3;

/// How a number is written. A document keeps to one way, and its lists often have another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    /// `3 Results`.
    Bare,
    /// `3. Results`.
    Dotted,
    /// `3.2 Results`, `Chapter 3` and `Appendix A`, which go with either.
    Explicit,
    /// `IV. RESULTS`.
    Roman,
    /// `B. Results`, under a Roman numeral.
    Letter,
}

pub struct Numbered<'a> {
    pub number: Vec<u32>,
    pub scheme: Scheme,
    /// The title without its number.
    pub words: &'a str,
    /// From the number to the end of the title.
    pub text: &'a str,
    /// Where the text under it starts.
    pub length: usize,
    /// The number has a line of its own, as a page number does.
    pub is_split: bool,
    /// The next line starts in lower case.
    pub runs_on: bool,
}

/// The numbered heading that `text` starts with, if its words could be a title.
pub fn at(text: &str) -> Option<Numbered<'_>> {
    let window = head(text, WINDOW_BYTES);
    let mut lines = lines_of(window).filter(|line| !line.is_blank());
    let first = lines.next()?;
    let mut end = first.end;
    let mut next_on_page = || {
        let line = lines.next().filter(|line| !line.text.starts_with('\x0c'))?;
        end = line.end;
        Some(line.trimmed())
    };
    let (label, mut words) = first_word(first.trimmed());
    let (number, scheme) = if is_division(label) {
        let (name, rest) = first_word(if words.is_empty() { next_on_page()? } else { words });
        words = rest;
        let number =
            division_number(name.trim_end_matches(['.', ':']), label.eq_ignore_ascii_case("chapter"))?;
        (vec![number], Scheme::Explicit)
    } else {
        label_number(label)?
    };
    let is_split = words.is_empty();
    if is_split {
        // Above a line with a number of its own, this one is a page's.
        words = next_on_page().filter(|line| scheme != Scheme::Letter && !starts_with_number(line))?;
    }
    let mut next = lines.next();
    let after_next = lines.next();
    if let Some(rest) = next.filter(|next| next.start == end && ends_title(words, next.trimmed(), after_next))
    {
        words = window[offset_in(window, words)..rest.end].trim_end();
        end = rest.end;
        next = after_next;
    }
    let runs_on = next.is_some_and(|line| line.trimmed().starts_with(char::is_lowercase));
    let is_wrapped = runs_on && words.len() > SHORT_TITLE_BYTES && !is_title_case(words);
    let text = without_bom(&window[first.start..end]).trim();
    let is_heading = !is_wrapped && is_title(words, number.len() > 1);
    is_heading.then_some(Numbered { number, scheme, words, text, length: end, is_split, runs_on })
}

/// Whether `line` is the rest of a title that starts with `words`.
fn ends_title(words: &str, line: &str, next: Option<Line>) -> bool {
    let is_capitals = |text: &str| text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
    let carries_on = if is_capitals(words) {
        words.len() >= WRAPPED_CAPITALS_BYTES && is_capitals(line) && !starts_with_number(line)
    } else {
        words.len() > SHORT_TITLE_BYTES && (line.starts_with(char::is_lowercase) || line.ends_with('?'))
    };
    carries_on
        && line.len() < words.len()
        && !words.ends_with('?')
        && !line.ends_with(['.', ':', ',', ';'])
        && !next.is_some_and(|next| next.trimmed().starts_with(char::is_lowercase))
}

fn is_division(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && DIVISIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn starts_with_number(line: &str) -> bool {
    let (word, _) = first_word(line);
    let may_be_label = word.ends_with(|c: char| c == '.' || c.is_ascii_digit());
    is_division(word) || (may_be_label && label_number(word).is_some())
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t', '\u{a0}']).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

fn label_number(label: &str) -> Option<(Vec<u32>, Scheme)> {
    if let Some(numeral) = label.strip_suffix('.').and_then(roman) {
        return Some((vec![numeral], Scheme::Roman));
    }
    let number = number_of(label).filter(|number| number.len() <= MAX_DEPTH)?;
    let scheme = match (&number[..], label.ends_with('.')) {
        ([letter], true) if *letter >= APPENDIX => Scheme::Letter,
        ([letter], false) if *letter >= APPENDIX => return None,
        ([_], true) => Scheme::Dotted,
        ([_], false) => Scheme::Bare,
        _ => Scheme::Explicit,
    };
    Some((number, scheme))
}

/// The number of `Chapter 4`, `Chapter IV`, `CHAPTER FOUR` or `Appendix D`.
fn division_number(name: &str, is_chapter: bool) -> Option<u32> {
    let spelled = || {
        (1..).zip(NUMBER_WORDS).find(|(_, word)| word.eq_ignore_ascii_case(name)).map(|(number, _)| number)
    };
    match number_of(name).as_deref() {
        Some(&[number]) if is_chapter == (number < APPENDIX) => Some(number),
        _ => roman(name).or_else(spelled).filter(|_| is_chapter),
    }
}

fn roman(numeral: &str) -> Option<u32> {
    let units = numeral.trim_start_matches('X');
    let tens = numeral.len() - units.len();
    let number = 10 * tens + ROMAN_UNITS.iter().position(|known| *known == units)?;
    (number > 0 && tens <= MAX_ROMAN_TENS).then_some(number as u32)
}

/// Only a sub-section's title may start in lower case or with a sign, as the name of a function or path does.
fn is_title(words: &str, is_sub_section: bool) -> bool {
    let starts_well = match words.chars().next() {
        Some(first) if first.is_alphabetic() && !first.is_lowercase() => true,
        Some(first) => {
            is_sub_section
                && !first.is_numeric()
                && (first == '/' || words.split(' ').count() <= MAX_LOWER_CASE_WORDS)
        }
        None => false,
    };
    let last_word = words.rsplit(' ').next().unwrap_or_default();
    let is_sentence = words.contains(". ") && !words.contains("vs. ") && !words.ends_with('?')
        || (words.ends_with('.') && !is_title_case(words));
    let letters = words.chars().filter(|c| c.is_alphabetic()).count();
    starts_well
        && words.lines().all(|line| line.len() <= MAX_TITLE_BYTES)
        && letters > 1
        && letters * 2 >= words.chars().count()
        && !(is_sentence
            || JOINING_WORDS.contains(&last_word)
            || words.ends_with([',', ';', ':', '-', '{', '}']))
        && !(has_leaders(words)
            || words.lines().any(|line| FOREIGN_SIGNS.iter().any(|sign| line.trim().contains(sign))))
}

/// Whether `text` has more than the entries and page numbers of a table of contents, or the items of a list.
pub fn has_body(text: &str) -> bool {
    lines_of(text).map(|line| line.trimmed()).any(|line| {
        let is_entry = || line.len() <= MAX_TITLE_BYTES && starts_with_number(line);
        line.contains(char::is_alphabetic) && !has_leaders(line) && !is_entry()
    })
}
