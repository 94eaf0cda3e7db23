//! Tells Markdown from code with comments, and from other text.

use foldout_base::lines::{head_lines, lines_of};

use super::atx_level;
use crate::formats::{log, tree};
use crate::text::fences::Fences;
use crate::text::lines::{indent, list_item, sample_of, starts_with_any};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

const SAMPLE_LINES: usize = 400;
const LATER_BYTES: usize = 256 * 1_024;
/// A line that is indented this far is a block of code.
const CODE_INDENT: usize = 4;
/// A shorter line that ends in a full stop is no sentence.
const MIN_SENTENCE_BYTES: usize = 21;
/// With this many links or bold words, a text needs no heading.
const MIN_SIGNS: usize = 3;
/// Clear Markdown has this many lines for each that is code or a log's.
const LINES_PER_FOREIGN: usize = 6;
/// A longer line with a colon is a sentence, and no setting.
const MAX_SETTING_WORDS: usize = 4;

/// Any text can be a document, but for code and logs that are neither fenced nor indented.
pub fn explains(sample: &Sample) -> Share {
    if sample.is_web_page() {
        return Share::NONE;
    }
    if sample_of(sample.text).lines().chain(sample.lines()).any(|line| starts_with_any(line, &["```", "~~~"]))
    {
        return Share::ALL;
    }
    // What stands under a heading gets a type of its own.
    if sample.lines().next().and_then(atx_level) > Some(1) {
        return Share::ALL;
    }
    sample.share(|line| {
        indent(line) > 0 || is_bare_key(line) || !(is_code(line.trim_end()) || log::is_log_line(line))
    })
}

/// Markdown, if `text` has headings and text under them.
pub fn sniff(text: &str) -> Option<Format> {
    Markup::of(sample_of(text)).is_clearly_markdown().then(|| Kind::Markdown.into())
}

/// Markdown, if `text` has some of its markup.
pub fn guess(text: &str) -> Option<Format> {
    let markup = Markup::of(sample_of(text));
    let has_markup = markup.headings > 0
        || markup.signs >= MIN_SIGNS
        || markup.items * 2 > markup.lines
        || (markup.is_text() && has_later_headings(text));
    (markup.fences > 0 || (markup.is_text() && has_markup)).then(|| Kind::Markdown.into())
}

/// Whether headings stand alone further on, as they do after a long table of contents or menu.
fn has_later_headings(text: &str) -> bool {
    let text = head_lines(text, LATER_BYTES);
    let stands_alone = |&at: &usize| {
        let mut lines = lines_of(&text[at + 1..]);
        text[..at].trim_end_matches('\r').ends_with('\n')
            && lines.next().is_some_and(|line| atx_level(line.text).is_some())
            && lines.next().is_some_and(|line| line.is_blank())
    };
    memchr::memmem::find_iter(text.as_bytes(), "\n#").filter(stands_alone).count() >= MIN_SIGNS
}

/// The clues to Markdown in a sample, outside its fences.
#[derive(Default)]
pub struct Markup {
    lines: usize,
    /// Headings that do not look like comments.
    headings: usize,
    opens_with_heading: bool,
    pub fences: usize,
    /// Lines with links or bold type.
    pub signs: usize,
    sentences: usize,
    /// Items of a top-level list.
    items: usize,
    /// Lines of code, configuration or logs.
    foreign: usize,
}

impl Markup {
    pub fn of(sample: &str) -> Self {
        let mut markup = Self::default();
        let mut fences = Fences::default();
        let mut lines = lines_of(without_front_matter(sample)).take(SAMPLE_LINES).peekable();
        let mut follows_comment = false;
        while let Some(line) = lines.next() {
            let was_open = fences.is_open();
            if fences.covers(line.text) {
                markup.fences += usize::from(!was_open && line.text.starts_with("```"));
                continue;
            }
            let is_comment = line.text.starts_with('#');
            let is_in_comments = std::mem::replace(&mut follows_comment, is_comment);
            if line.is_blank() || indent(line.text) >= CODE_INDENT {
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
                // With nothing under it, it is the label of a form or the term of a definition.
                _ if is_bare_key(text) && next.trim().is_empty() => {}
                _ if is_comment || is_code(text) => markup.foreign += 1,
                _ if log::is_log_line(text) => markup.foreign += usize::from(!markup.opens_with_heading),
                _ => {
                    markup.signs += usize::from(text.contains("](") || has_bold(text));
                    markup.items += usize::from(line.text.starts_with("- ") || line.text.starts_with("* "));
                    markup.sentences +=
                        usize::from(text.ends_with(['.', '。']) && text.len() >= MIN_SENTENCE_BYTES);
                }
            }
        }
        markup
    }

    /// Whether at most a third of the lines are code or the like.
    pub fn is_text(&self) -> bool {
        self.foreign * 3 <= self.lines
    }

    fn is_clearly_markdown(&self) -> bool {
        let has_text = self.opens_with_heading || self.fences + self.signs + self.sentences > 0;
        let allowed_foreign = if self.fences > 0 && self.opens_with_heading {
            self.lines / 2
        } else {
            self.lines / LINES_PER_FOREIGN
        };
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

fn is_bare_key(line: &str) -> bool {
    line.ends_with(':') && !line.contains([' ', '('])
}

fn is_code(line: &str) -> bool {
    const OPENINGS: &[&str] =
        &["import ", "def ", "class ", "//", "/*", "\"\"\"", "export ", "if [", "@", "\""];
    let item = list_item(line).unwrap_or(line);
    let key = item.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte)).count();
    let is_setting = key > 0
        && match item[key..].trim_ascii_start().as_bytes() {
            [b'=', ..] => true,
            [b':'] | [b':', b' ', ..] => {
                item.starts_with(char::is_lowercase) && item.split(' ').count() <= MAX_SETTING_WORDS
            }
            _ => false,
        };
    is_setting
        || line.ends_with(['{', '}', '(', '['])
        || (line.ends_with(';') && line.contains(['(', '$', '=']))
        || starts_with_any(line, OPENINGS)
}
