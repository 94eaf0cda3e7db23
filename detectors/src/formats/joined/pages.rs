//! The fields that search tools put above each page: `Title:`, `URL:` and the like.

use foldout_base::lines::{Line, head};

use super::banner::{self, Banner, Place};
use crate::formats::plain::is_adornment;
use crate::text::lines::leading_digits;
use crate::text::offset_in;

const MAX_FIELDS: usize = 12;
const MAX_KEY_BYTES: usize = 40;
const MAX_KEY_WORDS: usize = 3;
const MAX_TITLE_BYTES: usize = 300;
/// Tavily gives a snippet as the content, and the page after this.
const WHOLE_PAGE: &str = "\nRaw Content: ";
const MAX_SNIPPET_BYTES: usize = 4_000;
/// What servers print for a page with no title.
const NO_TITLES: &[&str] = &["", "N/A", "undefined", "null", "None", "No title", "(no title)"];

/// What the first line of a banner is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Field(Key),
    /// `Result 3:`.
    Ordinal,
    /// The title with no key, as `# Title` or `3. Title`, right above the URL.
    Title {
        is_heading: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Title,
    Url,
    Id,
    Description,
    /// The page starts after it.
    Content,
    Other,
}

impl Key {
    const NAMES: &[(Self, &[&str])] = &[
        (Self::Title, &["title", "page title"]),
        (Self::Url, &["url", "link", "source", "url source", "source url", "page url"]),
        (Self::Id, &["id", "context7-compatible library id", "published", "score"]),
        (Self::Description, &["description", "snippet", "summary", "abstract"]),
        (Self::Content, &["content", "raw content", "markdown content", "text", "highlights", "body"]),
    ];

    fn of(name: &str) -> Self {
        let known =
            Self::NAMES.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
        known.map_or(Self::Other, |(key, _)| *key)
    }
}

pub fn banner<'a>(place: &Place<'a>) -> Option<Banner<'a>> {
    let opens_paragraph = place
        .previous
        .is_none_or(|line| line.trim_ascii().is_empty() || is_adornment(line) || line.ends_with(':'));
    let first = place.line.trimmed();
    let layout = match field(first) {
        Some((Key::Title, _)) => Layout::Field(Key::Title),
        _ if !opens_paragraph => return None,
        Some((key @ (Key::Url | Key::Id), _)) => Layout::Field(key),
        _ if is_ordinal(first) => Layout::Ordinal,
        _ if first.starts_with("# ") => Layout::Title { is_heading: true },
        _ if without_ordinal(first).len() < first.len() => Layout::Title { is_heading: false },
        _ => return None,
    };
    let mut banner = Banner::new(banner::Layout::Pages(layout), place.line.start..place.line.end, "");
    if let Layout::Title { .. } = layout {
        place.following().next().filter(|next| matches!(field(next.trimmed()), Some((Key::Url, _))))?;
        banner.name = without_ordinal(first.trim_start_matches(['#', ' '])).trim_matches('*');
    }
    let own_line = matches!(layout, Layout::Field(_)).then_some(place.line);
    let keys = read_fields(place.text, own_line.into_iter().chain(place.following()), &mut banner);

    let has_title = keys.contains(&Key::Title) || matches!(layout, Layout::Title { .. });
    let has_text = keys.contains(&Key::Content) || keys.contains(&Key::Description);
    if NO_TITLES.contains(&banner.name) {
        banner.name = banner.url.unwrap_or(banner.name);
    }
    let signs = [has_title, banner.url.is_some(), has_text].into_iter().filter(|&sign| sign).count();
    (signs > 1 && banner.name.len() <= MAX_TITLE_BYTES).then_some(banner)
}

/// Adds the fields that `lines` start with to `banner`, and gives their keys.
fn read_fields<'a>(
    text: &'a str,
    lines: impl Iterator<Item = Line<'a>>,
    banner: &mut Banner<'a>,
) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut follows_blank = false;
    for line in lines.take(MAX_FIELDS) {
        if line.is_blank() {
            follows_blank = true;
            continue;
        }
        let Some((key, value)) = field(line.trimmed()) else { break };
        let is_repeated = matches!(key, Key::Title | Key::Url) && keys.contains(&key);
        // After a blank line, only what the banner still lacks is no part of the page or of the next banner.
        let is_awaited = key == Key::Content || (key == Key::Url && keys == [Key::Title]);
        if is_repeated || (follows_blank && !is_awaited) {
            break;
        }
        keys.push(key);
        banner.range.end = line.end;
        match key {
            Key::Title => banner.name = value,
            Key::Url if value.contains("://") && !value.contains(' ') => banner.url = Some(value),
            Key::Description => banner.description = Some(value),
            Key::Content => {
                let start = if value.is_empty() { line.end } else { offset_in(text, value) };
                banner.range.end = start;
                if let Some(snippet) = snippet_before_page(&text[start..]) {
                    banner.description = Some(snippet);
                    banner.range.end += snippet.len() + WHOLE_PAGE.len();
                }
                break;
            }
            _ => {}
        }
    }
    keys
}

/// What `content` starts with, if that is only a snippet and the whole page follows.
fn snippet_before_page(content: &str) -> Option<&str> {
    let before_next = head(content, MAX_SNIPPET_BYTES).split("\nTitle: ").next()?;
    before_next.split_once(WHOLE_PAGE).map(|(snippet, _)| snippet)
}

/// The key and value of `Title: x`, also as `- **Title:** x` or `[2] Title: x`. YAML's keys are in lower case.
fn field(line: &str) -> Option<(Key, &str)> {
    let line = without_ordinal(line).trim_start_matches(['-', '*', ' ']);
    if !line.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    let (name, rest) = line.split_at(head(line, MAX_KEY_BYTES).find(':')?);
    let value = rest[1..].strip_prefix("**").unwrap_or(&rest[1..]);
    let is_field = (value.is_empty() || value.starts_with(' ')) && name.split(' ').count() <= MAX_KEY_WORDS;
    is_field.then(|| (Key::of(name.trim_end_matches('*')), value.trim_ascii_start()))
}

/// `line` without a leading `3. ` or `[3] `.
fn without_ordinal(line: &str) -> &str {
    let number = line.strip_prefix('[').unwrap_or(line);
    let digits = leading_digits(number);
    let rest = number[digits..].strip_prefix(['.', ']', ')']).and_then(|rest| rest.strip_prefix(' '));
    rest.filter(|_| digits > 0).unwrap_or(line)
}

/// Whether `line` is `Result 3:`, `--- Source 3 ---` or the like.
fn is_ordinal(line: &str) -> bool {
    let words = head(line, MAX_KEY_BYTES).trim_matches(|c: char| !c.is_alphanumeric());
    words.split_once(' ').is_some_and(|(word, number)| {
        ["result", "source", "document", "page"].iter().any(|known| known.eq_ignore_ascii_case(word))
            && number.trim_start_matches('#').parse::<u32>().is_ok()
    })
}
