//! What one line of a tree says of its node.

use foldout_base::lines::head;

// How much of a line is read for its role, and for its name.
const ROLE_WINDOW_BYTES: usize = 80;
const NAME_WINDOW_BYTES: usize = 2_000;
const MAX_REFERENCE_BYTES: usize = 64;

/// Roles that say nothing of what a subtree is for.
const FILLER_ROLES: &[&str] =
    &["generic", "text", "StaticText", "InlineTextBox", "none", "paragraph", "ignored", ""];

fn is_margin(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '│' | '├' | '└' | '─' | '┬')
}

/// `line` without its indent or the branches drawn before it.
pub fn after_margin(line: &str) -> &str {
    let rest = line.trim_ascii_start();
    if rest.as_bytes().first().is_some_and(|&byte| byte.is_ascii() && !b"|`+".contains(&byte)) {
        return rest;
    }
    let rest = rest.trim_start_matches(|c| is_margin(c) || matches!(c, '|' | '`' | '+'));
    rest.strip_prefix("-- ").unwrap_or(rest)
}

pub fn depth(line: &str) -> usize {
    line[..line.len() - after_margin(line).len()].chars().count()
}

/// What `line` says of its node.
pub fn node(line: &str) -> &str {
    let text = after_margin(line).trim_ascii_end();
    let text = text.strip_prefix("- ").unwrap_or(text);
    let text = text.strip_suffix(':').unwrap_or(text);
    text.strip_prefix('\'').and_then(|quoted| quoted.strip_suffix('\'')).unwrap_or(text)
}

/// `button`, or Figma's `FRAME`.
pub fn role(line: &str) -> &str {
    let text = head(node(line), ROLE_WINDOW_BYTES);
    let text =
        if text.starts_with("uid=") { text.split_once(' ').map_or("", |(_, rest)| rest) } else { text };
    text.trim_start_matches(['[', '\'']).split([' ', ':', ']']).next().unwrap_or_default()
}

pub fn is_filler(line: &str) -> bool {
    let role = role(line);
    FILLER_ROLES.contains(&role) || role.starts_with('/')
}

/// The quoted name of an element, or the text after its ref.
pub fn name(line: &str) -> Option<&str> {
    let text = node(head(line, NAME_WINDOW_BYTES));
    let quoted = || Some(text.split_once(" \"")?.1.split('"').next().unwrap_or_default());
    let inline = || text.strip_prefix("text: ").or_else(|| text.split_once("]: ").map(|(_, text)| text));
    quoted().or_else(inline).filter(|name| name.contains(char::is_alphanumeric))
}

/// What a tool call names the element by: `e12`, `1_5` or `1:2`.
pub fn reference(line: &str) -> Option<&str> {
    let text = node(line);
    let rest = match text.strip_prefix("uid=") {
        Some(rest) => rest,
        None if text.starts_with('[') => text.split_once("\" #")?.1,
        None => text.rsplit_once("[ref=")?.1,
    };
    rest.split([' ', ']']).next().filter(|reference| (1..=MAX_REFERENCE_BYTES).contains(&reference.len()))
}

pub fn is_element(line: &str) -> bool {
    reference(line).is_some()
}
