//! Tells a heading by the looks of its line: underlined, numbered, centred or in capitals.

use std::ops::{Range, RangeInclusive};

use foldout_base::lines::{Line, head, lines_of, non_blank_lines};

use crate::Kind;
use crate::text::lines::indent;

const MAX_TITLE: usize = 100;
/// How much is read to judge a heading, and to find its number.
const WINDOW_BYTES: usize = 2_000;
const NUMBER_BYTES: usize = 24;
/// From here on, a number is a year or an amount.
const NUMBER_LIMIT: u32 = 200;
/// A numbered line may end in a full stop if it is shorter than this.
const SHORT_SENTENCE_BYTES: usize = 40;
/// Such words are in lower case in a title, and in capitals they are abbreviations.
const SHORT_WORD_BYTES: usize = 3;

/// A centred title is indented this far at least, in a page of such a width.
const MIN_CENTRED_INDENT: usize = 8;
const PAGE_WIDTHS: RangeInclusive<usize> = 60..=84;
/// How the sub-headings of a manual page are set.
const MINOR_INDENTS: RangeInclusive<usize> = 2..=4;
const MAX_MINOR_TITLE: usize = 60;

/// An underline may be a little shorter than its title, and a long one fits any title.
const MIN_UNDERLINE: usize = 3;
const UNDERLINE_SLACK: usize = 3;
const LONG_UNDERLINE: usize = 40;

/// A running head is within this many lines of a page break, blank ones aside.
const EDGE_LINES: usize = 2;
const EDGE_BYTES: usize = 400;

/// The letter of an appendix sorts after any number.
pub const APPENDIX: u32 = 1_000;

pub enum HeadingStyle {
    Underlined {
        mark: u8,
        has_overline: bool,
    },
    Numbered(Vec<u32>),
    /// A numbered paragraph with no title.
    Clause(u32),
    Chapter,
    /// In capitals, centred, or to the left of its text.
    SetApart,
    /// A little to the left of its text, as in a manual page.
    Minor,
}

pub struct HeadingMatch<'a> {
    pub style: HeadingStyle,
    pub title: &'a str,
    /// Where the text under it starts.
    pub length: usize,
}

impl HeadingMatch<'_> {
    pub fn is_clause(&self) -> bool {
        matches!(self.style, HeadingStyle::Clause(_))
    }
}

pub fn starts_with_underlined_heading(text: &str) -> bool {
    heading_at(text, Kind::Rst).is_some()
}

/// The heading that `text` starts with, judged by its looks alone.
pub fn heading_at(text: &str, kind: Kind) -> Option<HeadingMatch<'_>> {
    let mut lines = lines_of(head(text, WINDOW_BYTES));
    let first = lines.next()?;
    let second = lines.next();
    let third = lines.next();
    let underlined = underlined(first, second, third);
    if underlined.is_some() || kind == Kind::Rst {
        return underlined;
    }
    let title = first.text.trim();
    let next = second.filter(|line| !line.is_blank());
    let is_alone = next.is_none();
    let is_outdented = next.or(third).is_some_and(|line| indent(line.text) > indent(first.text) + 1);

    if let Some((number, words)) = numbered(title) {
        let is_list = next.is_some_and(|line| numbered(line.text.trim()).is_some());
        let stands_out = is_outdented || (words.ends_with('.') && is_title_case(words));
        let is_whole_line =
            (is_alone || (stands_out && number.len() > 1)) && is_title(words.trim_end_matches('.'));
        let end = match words.split_once(". ") {
            _ if is_list => return None,
            _ if is_whole_line
                && (!words.ends_with('.') || is_title_case(words) || words.len() < SHORT_SENTENCE_BYTES) =>
            {
                title.len()
            }
            Some((run_in, _)) if is_title(run_in) && is_title_case(run_in) => {
                title.len() - words.len() + run_in.len() + 1
            }
            _ => {
                let label = title[..title.len() - words.len()].trim_end();
                let is_clause = number.len() == 1 && label.ends_with('.');
                let length = text.find(label)? + label.len();
                return is_clause.then(|| HeadingMatch {
                    style: HeadingStyle::Clause(number[0]),
                    title: label,
                    length,
                });
            }
        };
        let length = text.find(title).map_or(first.end, |start| start + end);
        return Some(HeadingMatch { style: HeadingStyle::Numbered(number), title: &title[..end], length });
    }
    if !is_title(title) {
        return None;
    }
    let is_capitals =
        title.len() > SHORT_WORD_BYTES && title.chars().all(|c| c.is_uppercase() || " -/&',()".contains(c));
    let is_centred = indent(first.text) >= MIN_CENTRED_INDENT
        && PAGE_WIDTHS.contains(&(2 * indent(first.text) + title.len()));
    let style = match title.split_once(' ').and_then(|(word, rest)| division(word, rest)) {
        Some(style) if is_alone => style,
        _ if !is_alone
            && is_outdented
            && MINOR_INDENTS.contains(&indent(first.text))
            && title.len() <= MAX_MINOR_TITLE
            && is_title_case(title)
            && !title.ends_with('.') =>
        {
            HeadingStyle::Minor
        }
        _ if is_capitals && (is_alone || is_outdented) => HeadingStyle::SetApart,
        _ if is_alone && is_title_case(title) && !title.ends_with([':', '.']) => {
            (is_centred || (is_outdented && indent(first.text) == 0)).then_some(HeadingStyle::SetApart)?
        }
        _ => return None,
    };
    Some(HeadingMatch { style, title, length: first.end })
}

fn underlined<'a>(
    first: Line<'a>,
    second: Option<Line<'a>>,
    third: Option<Line<'a>>,
) -> Option<HeadingMatch<'a>> {
    let has_overline = is_adornment(first.text.trim_end());
    let (title, under) = if has_overline { (second?, third?) } else { (first, second?) };
    let text = title.text.trim();
    let rule = under.text.trim_end();
    let is_heading = is_adornment(rule)
        && (if has_overline { first.text.trim_end() == rule } else { indent(title.text) == 0 })
        && text.len() <= 2 * MAX_TITLE
        && text.contains(char::is_alphanumeric)
        && rule.len() + UNDERLINE_SLACK >= text.chars().count().min(LONG_UNDERLINE);
    let style = HeadingStyle::Underlined { mark: rule.bytes().next()?, has_overline };
    is_heading.then_some(HeadingMatch { style, title: text, length: under.end })
}

/// Whether `line` is a row of one punctuation mark.
pub fn is_adornment(line: &str) -> bool {
    let bytes = line.as_bytes();
    bytes.len() >= MIN_UNDERLINE
        && b"=-~^\"'`#*+_.:".contains(&bytes[0])
        && bytes.iter().all(|byte| *byte == bytes[0])
}

/// The number that `line` starts with, and the words after it.
fn numbered(line: &str) -> Option<(Vec<u32>, &str)> {
    let (label, words) =
        head(line, NUMBER_BYTES).split_once([' ', '\t']).map(|(label, _)| line.split_at(label.len()))?;
    let number = number_of(label)?;
    let words = words.trim_start();
    let is_bare_letter = number.len() == 1 && number[0] >= APPENDIX;
    let starts_well = words.starts_with(|c: char| c == '"' || (c.is_alphabetic() && !c.is_lowercase()));
    (!is_bare_letter && (starts_well || number.len() > 1)).then_some((number, words))
}

/// The parts of `4.2.` or `A.1`.
pub fn number_of(label: &str) -> Option<Vec<u32>> {
    let part = |(index, part): (usize, &str)| match part.as_bytes() {
        [letter @ b'A'..=b'Z'] if index == 0 => Some(APPENDIX + u32::from(letter - b'A')),
        _ => part.parse().ok().filter(|&number| number < NUMBER_LIMIT),
    };
    label.trim_end_matches('.').split('.').enumerate().map(part).collect()
}

/// `Chapter 3`, `Article IV`, `Appendix B`.
fn division(word: &str, rest: &str) -> Option<HeadingStyle> {
    if word.eq_ignore_ascii_case("appendix:") || word.eq_ignore_ascii_case("addendum:") {
        return Some(HeadingStyle::SetApart);
    }
    let label = rest.trim_start().split([' ', '.', ':']).next()?;
    let is_label = label.len() == 1 || label.chars().all(|c| c.is_ascii_digit() || "IVXLC".contains(c));
    match (word.to_ascii_lowercase().as_str(), label.as_bytes()) {
        _ if !is_label || label.is_empty() => None,
        ("chapter" | "part" | "book", _) => Some(HeadingStyle::Chapter),
        ("appendix" | "annex", [letter @ b'A'..=b'Z']) => {
            Some(HeadingStyle::Numbered(vec![APPENDIX + u32::from(letter - b'A')]))
        }
        ("appendix" | "annex" | "article" | "section" | "exhibit" | "schedule", _) => {
            Some(HeadingStyle::SetApart)
        }
        _ => None,
    }
}

/// Rules out running heads and entries of a table of contents, which are padded out to the margin.
fn is_title(text: &str) -> bool {
    text.len() <= MAX_TITLE
        && text.contains(char::is_alphabetic)
        && !text.ends_with([',', ';', '{', '}'])
        && !["    ", "...", ". .", " = "].iter().any(|padding| text.contains(padding))
}

pub fn is_title_case(text: &str) -> bool {
    let long_words = || text.split(' ').filter(|word| word.len() > SHORT_WORD_BYTES);
    let lower = long_words().filter(|word| word.starts_with(char::is_lowercase)).count();
    text.starts_with(|c: char| c == '"' || c.is_uppercase()) && lower * 3 <= long_words().count()
}

/// Whether the lines of `source[range]` are where a running head or foot would be.
pub fn is_at_page_edge(source: &str, range: Range<usize>) -> bool {
    let before = &source[source.ceil_char_boundary(range.start.saturating_sub(EDGE_BYTES))..range.start];
    let after = head(&source[range.end..], EDGE_BYTES);
    let is_near = |between: &str| non_blank_lines(between).count() < EDGE_LINES;
    source[range].contains('\x0c')
        || before.rsplit_once('\x0c').is_some_and(|(_, between)| is_near(between))
        || after.split_once('\x0c').is_some_and(|(between, _)| is_near(between))
}
