//! The banners that tools put above each file.

use super::banner::{self, Banner, Place};
use crate::formats::plain::is_adornment;
use crate::text::base_name;
use crate::text::lines::starts_with_any;

const MAX_PATH_BYTES: usize = 1_024;
const MAX_EXTENSION_BYTES: usize = 12;
/// Files that are known by a name with no extension.
const BARE_NAMES: &[&str] = &[
    "Makefile",
    "Dockerfile",
    "Gemfile",
    "Rakefile",
    "Procfile",
    "Jenkinsfile",
    "LICENSE",
    "README",
    "COPYING",
];
/// What may stand before a path, in any case.
const LABELS: &[&str] = &["file:", "filename:", "path:", "start of file", "begin file:", "file "];
const SEPARATOR: &str = "---";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `path:` at the start and after `---`, as from the filesystem server.
    Colon,
    /// `==> path <==`, as from `head` and `tail`.
    Arrows,
    /// `File: path` between two rules, as from gitingest and Repomix. `more` has no label.
    Boxed,
    /// `=== path ===` or `--- path ---`.
    Flanked,
    /// `File: path` above a fence or a rule, or in a comment.
    Labelled,
    /// `<file path="path">`.
    Tagged,
    /// The path above `---`, at the start and after `---`, as from files-to-prompt.
    Underlined,
    /// The path above a fence, at the start and after a fence or a blank line.
    Fenced,
}

impl Layout {
    const ALL: [Self; 8] = [
        Self::Colon,
        Self::Arrows,
        Self::Boxed,
        Self::Flanked,
        Self::Labelled,
        Self::Tagged,
        Self::Underlined,
        Self::Fenced,
    ];

    /// Whether `line`, at the end of a file, is the tool's and not the file's.
    pub fn closes(self, line: &str) -> bool {
        match self {
            Self::Colon | Self::Underlined => line == SEPARATOR,
            Self::Arrows | Self::Fenced => false,
            Self::Boxed | Self::Labelled => {
                is_adornment(line) && !line.starts_with(['`', '"', '\'']) || line == "End of Codebase"
            }
            Self::Flanked => flanked(line).is_some_and(|words| strip_label(words, &["end "]).is_some()),
            Self::Tagged => matches!(line, "</file>" | "</files>"),
        }
    }
}

/// The banner at `place`, in any layout. `is_packed` says that the text before it lists a repository.
pub fn first_banner<'a>(place: &Place<'a>, is_packed: bool) -> Option<Banner<'a>> {
    // After other text, these are more likely parts of YAML, Markdown or XML.
    let is_possible = |layout: &Layout| match layout {
        Layout::Colon | Layout::Underlined | Layout::Fenced => place.previous.is_none(),
        Layout::Tagged => place.previous.is_none() || is_packed,
        _ => true,
    };
    Layout::ALL.into_iter().filter(is_possible).find_map(|layout| banner(layout, place))
}

pub fn banner<'a>(layout: Layout, place: &Place<'a>) -> Option<Banner<'a>> {
    let line = place.line.text.trim_ascii_end();
    let follows_separator = place.previous.is_none_or(|previous| previous == SEPARATOR);
    let mut following = place.following();
    let mut end = place.line.end;
    let mut error = None;
    let path = match layout {
        Layout::Colon if follows_separator => match line.split_once(": Error - ") {
            Some((path, _)) => {
                error = Some(&line[path.len() + ": ".len()..]);
                path
            }
            None => line.strip_suffix(':').filter(|path| is_path(path))?,
        },
        Layout::Arrows => line.strip_prefix("==> ")?.strip_suffix(" <==")?,
        Layout::Boxed if is_adornment(line) && !line.starts_with('`') => {
            let name = following.next()?.trimmed();
            end = following.next().filter(|rule| rule.trimmed() == line)?.end;
            strip_label(name, &["file:"])
                .or_else(|| (line.starts_with(':') && is_path(name)).then_some(name))?
        }
        Layout::Flanked => {
            let words = flanked(line)?;
            Some(strip_label(words, LABELS).unwrap_or(words)).filter(|path| is_path(path))?
        }
        Layout::Labelled => {
            let path = strip_label(line.trim_start_matches(['#', '/', '*', ' ']), &["file:"])?;
            let next = following.take(2).find(|next| !next.is_blank())?;
            let is_fenced = next.text.starts_with("```");
            let is_ruled = !is_fenced && is_adornment(next.text);
            end = if is_ruled { next.end } else { end };
            let is_set_off = is_fenced || is_ruled || line.starts_with("//");
            Some(path.trim_matches(['`', '*', ' '])).filter(|path| is_set_off && is_path(path))?
        }
        Layout::Tagged => {
            line.strip_prefix("<file path=\"")?.strip_suffix("\">").filter(|path| !path.contains('"'))?
        }
        Layout::Underlined if follows_separator && is_path(line) => {
            end = following.next().filter(|rule| rule.text == SEPARATOR)?.end;
            line
        }
        Layout::Fenced if place.previous.is_none_or(|previous| previous.trim_matches('`').is_empty()) => {
            following.next().filter(|fence| fence.text.starts_with("```") && is_path(line))?;
            line
        }
        _ => return None,
    };
    let banner = Banner::new(banner::Layout::Files(layout), place.line.start..end, path);
    (1..=MAX_PATH_BYTES).contains(&path.len()).then_some(Banner { error, ..banner })
}

/// The words between two runs of `=`, `-` or `#`.
fn flanked(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '=' | '-' | '#'))?;
    let is_long = line.bytes().take(SEPARATOR.len()).all(|byte| char::from(byte) == mark);
    (is_long && line.ends_with(mark)).then(|| line.trim_matches(mark).trim())
}

fn strip_label<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    let label = labels
        .iter()
        .find(|label| text.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label)))?;
    Some(text[label.len()..].trim_start_matches([':', ' ']))
}

/// Whether `text` is the path of a file, as against a key, a version, an address or a few words.
fn is_path(text: &str) -> bool {
    if text.len() > MAX_PATH_BYTES || text.contains("://") || text.contains(['<', '>', '|', '"', '*', '\t']) {
        return false;
    }
    let is_rooted = starts_with_any(text, &["/", "./", "../", "~/", "\\\\"]) && !text.starts_with("//")
        || text.get(1..3).is_some_and(|drive| drive == ":\\" || drive == ":/");
    let file = base_name(text);
    let has_extension = file.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= MAX_EXTENSION_BYTES
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    });
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_one_name = first_word == text || first_word.contains(['/', '\\']);
    is_rooted || (is_one_name && (has_extension || BARE_NAMES.contains(&file)))
}
