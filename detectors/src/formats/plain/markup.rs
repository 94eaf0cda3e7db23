//! Markup that is reported as plain text: MediaWiki, Confluence and Textile, LaTeX, AsciiDoc and Org.

use std::ops::Range;

use foldout_base::lines::{head, head_lines, lines_of};

use crate::budget::Budget;
use crate::document::candidates::Candidates;
use crate::document::headings::Heading;
use crate::formats::markdown::atx_level;
use crate::text::excerpt::collapse;
use crate::text::lines::{first_line, leading_digits, starts_with_any};

/// The language is chosen by the headings in this much of a text.
const SAMPLE_BYTES: usize = 64 * 1_024;
const MIN_HEADINGS: usize = 2;
const MAX_LEVEL: usize = 6;
const MAX_TITLE_BYTES: usize = 200;
/// A heading's anchors and attributes take at most this many lines.
const MAX_ATTRIBUTE_LINES: usize = 4;
const LATEX_LEVELS: &[&str] = &["part", "chapter", "section", "subsection", "subsubsection", "paragraph"];
const LATEX_VERBATIM: &[&str] = &["verbatim", "Verbatim", "lstlisting", "minted", "comment", "alltt"];
/// The argument of these is no part of a title.
const LATEX_UNPRINTED: &[&str] = &["label", "index", "footnote", "thanks"];
const ORG_KEYWORDS: &[&str] = &["#+TITLE", "#+title", "#+BEGIN_", "#+begin_", ":PROPERTIES:"];
const MIN_DELIMITER: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// `== Title ==`.
    MediaWiki,
    /// `h2. Title`.
    Textile,
    /// `\section{Title}`.
    Latex,
    /// `== Title`.
    AsciiDoc,
    /// `** Title`.
    Org,
}

pub struct Marked<'a> {
    level: u8,
    title: &'a str,
    /// Where the text under it starts.
    pub length: usize,
    language: Language,
}

impl Marked<'_> {
    /// The title as a reader sees it.
    pub fn title(&self) -> String {
        collapse(&match self.language {
            Language::Latex => without_commands(self.title),
            _ => without_wiki_markup(self.title),
        })
    }
}

impl Language {
    /// The stars of Org come last, since they are the bullets of the others.
    const ALL: [Self; 5] = [Self::Latex, Self::MediaWiki, Self::Textile, Self::AsciiDoc, Self::Org];

    /// The language that has the most headings at the start of `text`, unless Markdown has as many.
    pub fn of(text: &str) -> Option<Self> {
        let sample = head_lines(text, SAMPLE_BYTES);
        let mut counts = [0; Self::ALL.len()];
        let mut markdown = 0;
        let opens_with_star = first_line(sample).starts_with("* ");
        let mut is_org = false;
        let mut previous = "";
        for line in lines_of(sample) {
            for (language, count) in Self::ALL.into_iter().zip(&mut counts) {
                let heading = language.heading(&sample[line.start..], line.text, previous);
                // The second line of a formula starts as AsciiDoc's title does.
                *count +=
                    usize::from(heading.is_some_and(|found| language != Self::AsciiDoc || found.level > 1));
            }
            markdown += usize::from(previous.is_empty() && atx_level(line.text) > Some(1));
            is_org |=
                starts_with_any(line.text, ORG_KEYWORDS) || (opens_with_star && line.text.starts_with("** "));
            previous = line.text;
        }
        let [others @ .., org] = &mut counts;
        if !is_org || others.iter().any(|&count| count >= MIN_HEADINGS) {
            *org = 0;
        }
        let (language, count) = Self::ALL.into_iter().zip(counts).max_by_key(|(_, count)| *count)?;
        (count >= MIN_HEADINGS && count > markdown).then_some(language)
    }

    pub fn headings(self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Heading> {
        let mut candidates = Candidates::default();
        let mut closing = None;
        let mut previous = "";
        let mut attributes_start = None;
        for line in budget.lines(source, range.clone()) {
            let before = std::mem::replace(&mut previous, line.text);
            if let Some(mark) = closing {
                closing = closing.filter(|_| !self.closes(line.text, mark));
            } else if let Some(marked) = self.heading(&source[line.start..range.end], line.text, before) {
                let place = attributes_start.unwrap_or(line.start)..line.start + marked.length;
                candidates.add_range(source, place, marked.level, marked.title);
            } else {
                closing = self.verbatim_closer(line.text, before);
            }
            let is_attribute = self == Self::AsciiDoc && is_attribute(line.text);
            attributes_start = attributes_start.or(Some(line.start)).filter(|_| is_attribute);
        }
        candidates.sift()
    }

    /// The heading that `text` starts with. `line` is its first line, and `previous` the one before it.
    fn heading<'a>(self, text: &'a str, line: &'a str, previous: &str) -> Option<Marked<'a>> {
        let run = |mark: u8| line.bytes().take_while(|&byte| byte == mark).count();
        let (level, title) = match (self, line.as_bytes()) {
            (Self::Latex, [b'\\' | b' ' | b'\t', ..]) => return latex_heading(text),
            (Self::MediaWiki, [b'=', ..]) => {
                let line = line.split("<!--").next()?.trim_end();
                let title = line.trim_matches('=');
                (run(b'='), Some(title).filter(|_| title.len() + 2 * run(b'=') == line.len())?)
            }
            (Self::Textile, [b'h', level @ b'1'..=b'6', b'.' | b'(', ..]) => {
                let (attributes, title) = line[2..].split_once(". ")?;
                (
                    usize::from(level - b'0'),
                    Some(title).filter(|_| attributes.is_empty() || attributes.ends_with(')'))?,
                )
            }
            (Self::AsciiDoc, [b'=', ..]) if !line.trim_end().ends_with('=') => {
                let is_set_off = previous.trim().is_empty()
                    || is_attribute(previous)
                    || starts_with_any(previous, &["//", ":", "=", "ifdef::", "ifndef::", "endif::"]);
                (run(b'='), line[run(b'=')..].strip_prefix(' ').filter(|_| is_set_off)?)
            }
            (Self::Org, [b'*', ..]) => (run(b'*'), line[run(b'*')..].strip_prefix(' ')?),
            _ => return None,
        };
        let title = title.trim();
        let is_heading = level <= MAX_LEVEL
            && title.len() <= MAX_TITLE_BYTES
            && (title.contains(char::is_alphabetic) || leading_digits(title) > 0);
        let length = lines_of(text).next().filter(|_| is_heading)?.end;
        Some(Marked { level: level as u8, title, length, language: self })
    }

    /// What ends the block of code or comments that `line` opens.
    fn verbatim_closer<'a>(self, line: &'a str, previous: &str) -> Option<&'a str> {
        let line = line.trim_end();
        let opened = |pairs: &[(&str, &'static str)]| {
            let is_open = |(open, close): &&(&str, &str)| {
                line.rfind(open).is_some_and(|at| {
                    !line[at + open.len()..].contains(close) && line.matches(close).count() < 2
                })
            };
            pairs.iter().find(is_open).map(|(_, close)| *close)
        };
        match self {
            Self::MediaWiki if line.contains('<') => opened(&[
                ("<pre", "</pre>"),
                ("<syntaxhighlight", "</syntaxhighlight>"),
                ("<source", "</source>"),
                ("<nowiki>", "</nowiki>"),
                ("<!--", "-->"),
            ]),
            Self::MediaWiki => None,
            Self::Textile => opened(&[("{code", "{code"), ("{noformat", "{noformat"), ("<pre", "</pre>")]),
            Self::Latex => {
                let (name, _) = line.trim_start().strip_prefix("\\begin{")?.split_once('}')?;
                (LATEX_VERBATIM.contains(&name) && !line.contains("\\end{")).then_some(name)
            }
            Self::AsciiDoc => {
                let mark = line.chars().next().filter(|mark| "-./+`".contains(*mark))?;
                let is_underline = mark == '-' && line.len() == previous.len() && !is_attribute(previous);
                let is_delimiter = line.len() >= MIN_DELIMITER && line.trim_matches(mark).is_empty();
                if line.starts_with("```") {
                    Some("```")
                } else {
                    (is_delimiter && !is_underline).then_some(line)
                }
            }
            Self::Org => starts_with_any(line, &["#+begin_", "#+BEGIN_"]).then_some("#+"),
        }
    }

    fn closes(self, line: &str, closer: &str) -> bool {
        match self {
            Self::MediaWiki | Self::Textile => line.contains(closer),
            Self::Latex => line.split_once("\\end{").is_some_and(|(_, rest)| rest.starts_with(closer)),
            Self::AsciiDoc => line.trim_end() == closer,
            Self::Org => starts_with_any(line.trim_start(), &["#+end_", "#+END_"]),
        }
    }
}

/// The heading that `text` starts with, in any language. A star is a bullet unless `is_known` to be a heading.
pub fn heading_at(text: &str, is_known: bool) -> Option<Marked<'_>> {
    let mut lines = lines_of(text).filter(|line| !line.is_blank()).take(MAX_ATTRIBUTE_LINES + 1);
    let line = lines.find(|line| !is_known || !is_attribute(line.text))?;
    let mut languages = Language::ALL.into_iter().filter(|language| is_known || *language != Language::Org);
    let marked = languages.find_map(|language| language.heading(&text[line.start..], line.text, ""))?;
    Some(Marked { length: line.start + marked.length, ..marked })
}

/// Whether `line` is only markup, of which a reader sees nothing.
pub fn is_directive(line: &str) -> bool {
    let is_command = line.starts_with('\\')
        && line.ends_with(['}', ']'])
        && !line.split(['{', '[']).next().unwrap_or_default().contains(' ')
        && !starts_with_any(line, &["\\emph", "\\text", "\\item"]);
    is_command
        || (line.starts_with("{{") && line.ends_with("}}"))
        || (line.starts_with("[[") && line.ends_with("]]"))
        || starts_with_any(
            line,
            &["% ", "%%", "#+", "[source", "[NOTE]", "[TIP]", "[WARNING]", "__TOC__", ":toc"],
        )
}

/// `[[anchor]]` or `[appendix]`, which AsciiDoc puts above a heading.
fn is_attribute(line: &str) -> bool {
    line.starts_with('[') && line.trim_end().ends_with(']')
}

/// A title may run over several lines, and have braces of its own.
fn latex_heading(text: &str) -> Option<Marked<'_>> {
    let window = head(text, 2 * MAX_TITLE_BYTES);
    let command = window.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('\\')?;
    let (name, rest) = command.split_at(command.find(|c: char| !c.is_ascii_alphabetic())?);
    let level = LATEX_LEVELS.iter().position(|known| *known == name)?;
    let rest = rest.trim_start_matches(['*', ' ']);
    let rest = if rest.starts_with('[') { rest.split_once(']')?.1.trim_start() } else { rest };
    let (title, after) = braced(rest)?;
    Some(Marked { level: level as u8, title, length: window.len() - after.len(), language: Language::Latex })
}

/// What is in the braces that `text` starts with, and what follows them.
fn braced(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{')?;
    let mut depth = 0_usize;
    let (end, _) = inner.match_indices(['{', '}']).find(|(_, brace)| {
        let closes = *brace == "}" && depth == 0;
        depth = if *brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
        closes
    })?;
    Some((&inner[..end], &inner[end + 1..]))
}

/// Keeps the argument of a command, and a command with none, which may stand for a symbol or a name.
fn without_commands(title: &str) -> String {
    let mut plain = String::new();
    let mut rest = title;
    while let Some((before, command)) = rest.split_once('\\') {
        plain.push_str(before);
        let (name, after) = command.split_at(command.bytes().take_while(u8::is_ascii_alphabetic).count());
        rest = match braced(after) {
            Some((_, later)) if LATEX_UNPRINTED.contains(&name) => later,
            Some((argument, _)) if !argument.is_empty() => after,
            _ if name.is_empty() => after,
            _ => {
                plain.extend(["\\", name]);
                after
            }
        };
    }
    (plain + rest).replace(['{', '}'], "").replace('~', " ")
}

/// Drops bold and italic type, tags, and the targets of links.
fn without_wiki_markup(title: &str) -> String {
    let mut plain = title.replace("'''", "").replace("''", "");
    for tag in ["<code>", "</code>", "<tt>", "</tt>", "<nowiki>", "</nowiki>"] {
        plain = plain.replace(tag, "");
    }
    while let Some((before, rest)) = plain.split_once("[[")
        && let Some((link, after)) = rest.split_once("]]")
    {
        plain = [before, link.rsplit('|').next().unwrap_or(link), after].concat();
    }
    plain
}
