//! Tells this module's types apart, by name or by a sample of their content.

use super::document::{atx_level, starts_with_underlined_heading};
use super::lines::{
    Fences, filled_lines, first_line, head, head_lines, indent, lines_of, list_item, starts_with_any,
    tail_lines, without_bom,
};
use super::{commits, diff, listing, log, tree};
use crate::{Format, Kind};

const SAMPLE: usize = 16_000;

/// The format that a MIME type or a file name stands for. `.txt` and `text/plain` could be anything.
pub(crate) fn by_hint(mime: Option<&str>, file_name: Option<&str>) -> Option<Format> {
    let by_mime = |mime: &str| match mime.split(';').next()?.trim().to_ascii_lowercase().as_str() {
        "text/markdown" | "text/x-markdown" => Some(Kind::Markdown),
        "text/x-rst" | "text/prs.fallenstein.rst" => Some(Kind::Rst),
        "text/html" | "application/xhtml+xml" => Some(Kind::Html),
        "text/x-diff" | "text/x-patch" => Some(Kind::Diff),
        "text/x-log" => Some(Kind::Log),
        _ => None,
    };
    let by_name = |name: &str| {
        let name = name.split(['?', '#']).next()?.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        // A rotated log is `app.log.1`.
        let (stem, extension) = name
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
            .rsplit_once('.')
            .unwrap_or((&name, ""));
        match extension {
            "md" | "markdown" | "mdx" | "mdown" | "mkd" => Some(Kind::Markdown),
            "rst" | "rest" => Some(Kind::Rst),
            "html" | "htm" | "xhtml" => Some(Kind::Html),
            "diff" | "patch" => Some(Kind::Diff),
            "log" => Some(Kind::Log),
            "" | "txt" if matches!(stem, "license" | "licence" | "copying") => Some(Kind::Prose),
            _ => None,
        }
    };
    mime.and_then(by_mime).or_else(|| file_name.and_then(by_name)).map(Format::from)
}

/// The format of `text`, if it is clearly one of this module's.
pub(crate) fn sniff(text: &str) -> Option<Format> {
    let text = without_bom(text);
    let sample = head_lines(text, SAMPLE);
    let when = |is_it: bool, kind: Kind| is_it.then(|| kind.into());
    commits::sniff(text)
        .or_else(|| diff::sniff(sample))
        .or_else(|| when(is_html_page(sample), Kind::Html))
        .or_else(|| when(Markup::of(sample).is_clearly_markdown(), Kind::Markdown))
        .or_else(|| when(is_clearly_rst(sample), Kind::Rst))
        .or_else(|| tree::sniff(text))
        .or_else(|| listing::sniff(sample))
        .or_else(|| log::sniff(sample))
        .or_else(|| when(is_html_fragment(sample), Kind::Html))
}

/// The likeliest format of a text that is no data and no code, unless that is plain prose.
pub(crate) fn guess(text: &str) -> Option<Format> {
    let text = without_bom(text);
    let sample = head_lines(text, SAMPLE);
    let punctuated =
        filled_lines(sample).filter(|line| line.trim_end().ends_with([',', ';', '{', '}', '(', '['])).count();
    let markup = Markup::of(sample);
    // Code that no grammar claimed is better off as plain text.
    if punctuated * 3 > filled_lines(sample).count() && markup.fences == 0 {
        return None;
    }
    let is_text = markup.foreign * 3 <= markup.lines;
    let kind = if is_text && rst_signs(sample) >= 3 && rst_signs(sample) > markup.signs {
        Kind::Rst
    } else if markup.fences > 0
        || (is_text && (markup.headings > 0 || markup.signs >= 3 || markup.items * 2 > markup.lines))
    {
        Kind::Markdown
    } else if log::is_repetitive(sample) || log::sniff(tail_lines(text, SAMPLE)).is_some() {
        Kind::Log
    } else if is_indented_outline(sample) {
        Kind::Tree
    } else {
        return None;
    };
    Some(kind.into())
}

/// The clues to Markdown in a sample, outside its fences.
#[derive(Default)]
struct Markup {
    lines: usize,
    /// Headings that do not look like comments.
    headings: usize,
    opens_with_heading: bool,
    fences: usize,
    /// Lines with links or bold type.
    signs: usize,
    sentences: usize,
    /// Items of a top-level list.
    items: usize,
    /// Lines of code, configuration or logs.
    foreign: usize,
}

impl Markup {
    fn of(sample: &str) -> Self {
        let mut markup = Self::default();
        let mut fences = Fences::default();
        let mut lines = lines_of(without_front_matter(sample)).take(400).peekable();
        let mut follows_comment = false;
        while let Some(line) = lines.next() {
            let was_open = fences.is_open();
            if fences.covers(line.text) {
                markup.fences += usize::from(!was_open && line.text.starts_with("```"));
                continue;
            }
            let is_comment = line.text.starts_with('#');
            let is_in_comments = std::mem::replace(&mut follows_comment, is_comment);
            if line.is_blank() || indent(line.text) >= 4 {
                continue;
            }
            let next = lines.peek().map_or("", |next| next.text);
            let text = line.text.trim();
            markup.lines += 1;
            match atx_level(line.text) {
                Some(level) if is_heading(level, text, next, is_in_comments) => {
                    markup.headings += 1;
                    markup.opens_with_heading |= markup.lines <= 2 && level > 1;
                }
                _ if tree::is_node_line(line.text) => markup.signs += usize::from(markup.opens_with_heading),
                _ if is_comment || is_code(text) => markup.foreign += 1,
                _ if log::is_log_line(text) => markup.foreign += usize::from(!markup.opens_with_heading),
                _ => {
                    markup.signs += usize::from(text.contains("](") || has_bold(text));
                    markup.items += usize::from(line.text.starts_with("- ") || line.text.starts_with("* "));
                    markup.sentences += usize::from(text.ends_with(['.', '。']) && text.len() > 20);
                }
            }
        }
        markup
    }

    fn is_clearly_markdown(&self) -> bool {
        let has_text = self.opens_with_heading || self.fences + self.signs + self.sentences > 0;
        let allowed_foreign =
            if self.fences > 0 && self.opens_with_heading { self.lines / 2 } else { self.lines / 6 };
        self.headings > 0 && has_text && self.foreign <= allowed_foreign
    }
}

fn has_bold(line: &str) -> bool {
    let mut pieces = line.split("**").skip(1);
    pieces.next().is_some_and(|bold| bold.starts_with(char::is_alphanumeric)) && pieces.next().is_some()
}

fn without_front_matter(sample: &str) -> &str {
    let rest = sample.trim_ascii_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    rest.map_or(sample, |(_, rest)| rest)
}

/// A comment looks like a top-level heading, but runs on, or sits right above its code.
fn is_heading(level: u8, text: &str, next: &str, follows_comment: bool) -> bool {
    let next_level = atx_level(next);
    let is_field = text
        .split(' ')
        .nth(1)
        .is_some_and(|word| word.ends_with(':') && word.starts_with(char::is_lowercase));
    match level {
        1 => {
            let is_above_text = next.trim().is_empty() || next_level > Some(1) || next.ends_with('.');
            let runs_on = next.starts_with('#') && next_level <= Some(1);
            is_above_text && !(follows_comment || is_field || runs_on)
        }
        _ => next_level != Some(level) && !text.ends_with("##") || next.is_empty(),
    }
}

fn is_code(line: &str) -> bool {
    const OPENINGS: &[&str] =
        &["import ", "def ", "class ", "//", "/*", "\"\"\"", "export ", "if [", "@", "\""];
    let item = list_item(line).unwrap_or(line);
    let key = item.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte)).count();
    let is_setting = key > 0
        && match item[key..].trim_ascii_start().as_bytes() {
            [b'=', ..] => true,
            [b':'] | [b':', b' ', ..] => item.starts_with(char::is_lowercase) && item.split(' ').count() <= 4,
            _ => false,
        };
    is_setting
        || line.ends_with(['{', '}', '(', '['])
        || (line.ends_with(';') && line.contains(['(', '$', '=']))
        || starts_with_any(line, OPENINGS)
}

fn rst_signs(sample: &str) -> usize {
    let is_sign = |line: &&str| {
        let text = line.trim();
        (text.starts_with(".. ") && text.contains(':'))
            || (text.ends_with("::") && text.contains(' '))
            || text.starts_with(">>> ")
            || (text.contains("``") && !text.contains("```"))
            || text.contains(">`_")
            || text.contains(":`")
    };
    filled_lines(sample).filter(is_sign).count()
}

/// The docstrings of Python code have the same signs, so the text must start as a document does.
fn is_clearly_rst(sample: &str) -> bool {
    let start = sample.trim_start_matches(['\r', '\n']);
    let opens_well =
        start.starts_with(".. ") || (starts_with_underlined_heading(start) && !start.starts_with(['"', '#']));
    opens_well && rst_signs(sample) >= 2 && !sample.contains("\n```")
}

fn is_html_page(sample: &str) -> bool {
    let start = head(sample.trim_start(), 1_000).to_ascii_lowercase();
    start.starts_with('<')
        && !start.starts_with("<?php")
        && start.split('<').skip(1).find(|tag| !starts_with_any(tag, &["?", "!--"])).is_some_and(|tag| {
            starts_with_any(tag, &["!doctype html", "html>", "html ", "html\n", "head>", "body>", "body "])
        })
}

/// Whether `sample` starts with a tag, and most of its tags are those of HTML.
fn is_html_fragment(sample: &str) -> bool {
    const TAGS: &[&str] = &[
        "p", "div", "span", "a", "h1", "h2", "h3", "h4", "ul", "ol", "li", "table", "tr", "td", "th", "br",
        "img", "code", "pre", "strong", "em", "b", "i", "section", "script", "style", "meta", "nav", "tbody",
    ];
    if !first_line(sample).trim_start().starts_with('<') || sample.contains("<?") {
        return false;
    }
    let names = sample.split('<').skip(1).filter_map(|tag| tag.split(['>', ' ', '\n']).next());
    let opening: Vec<&str> = names.filter(|name| name.starts_with(char::is_alphabetic)).take(200).collect();
    let known = || opening.iter().filter(|name| TAGS.contains(name));
    known().count() * 2 > opening.len() && known().any(|name| name.len() > 1 || *name == "p")
}

/// Whether `sample` is short lines at many depths, with no sentences.
fn is_indented_outline(sample: &str) -> bool {
    let lines: Vec<&str> = filled_lines(sample).take(200).collect();
    let mut depths: Vec<usize> = lines.iter().map(|line| indent(line)).collect();
    let steps = depths.windows(2).filter(|pair| pair[0] != pair[1]).count();
    depths.sort_unstable();
    depths.dedup();
    let sentences = lines.iter().filter(|line| line.ends_with(['.', ',', ';', '{'])).count();
    let blanks = lines_of(sample).take(200).filter(|line| line.is_blank()).count();
    depths.len() >= 3 && steps * 5 >= lines.len() && (sentences + blanks) * 10 < lines.len()
}
