//! How a hit writes JSON: paths as jq does, and values on one line.

use foldout_base::json::unescape_where;
use foldout_detectors::{Step, clip, html_text, one_line};

use crate::tree::Node;

const KEY_BYTES: usize = 60;
/// Leaving out white space seldom shrinks a value more than this many times.
const MAX_COMPACTION: usize = 4;

/// The JSON of `node`, if that takes at most `max_bytes`.
pub(super) fn whole(node: &Node<'_>, max_bytes: usize) -> Option<String> {
    (node.bytes() / MAX_COMPACTION <= max_bytes).then(|| compact(node)).filter(|json| json.len() <= max_bytes)
}

/// The text of a string that is HTML, as the documentation in many an API's description is.
pub(super) fn as_text(string: &str) -> Option<String> {
    let is_html = string.trim_start().starts_with('<')
        && ["</p>", "</li>", "</div>"].iter().any(|end| string.contains(end));
    is_html.then(|| html_text(string))
}

/// The way to a child as jq writes it, with a dot first so that it cannot pass for an id.
pub(super) fn step(parent: &Node<'_>, index: usize) -> String {
    match parent.children().label(index).step {
        Some(Step::Key(key)) => format!(".{}", one_line(&clip(&key, KEY_BYTES))),
        _ => format!(".[{}]", parent.children().item_index(index)),
    }
}

/// `path` with one more `step`.
pub(super) fn joined(path: &str, step: &str) -> String {
    match step.strip_prefix(".[").filter(|_| !path.is_empty()) {
        Some(index) => format!("{path}[{index}"),
        None => format!("{path}{step}"),
    }
}

/// The JSON of `node` on one line, with its letters unescaped.
fn compact(node: &Node<'_>) -> String {
    let json = node.section().text(&node.source().text);
    let mut compact = String::with_capacity(json.len());
    let mut open_quote = None;
    let mut is_escaped = false;
    for c in json.chars() {
        match open_quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if c == '\\' => is_escaped = true,
            Some(quote) if c == quote => open_quote = None,
            None if c.is_whitespace() => continue,
            None if matches!(c, '"' | '\'') => open_quote = Some(c),
            _ => {}
        }
        compact.push(c);
    }
    one_line(&unescape_where(&compact, |c| !c.is_ascii())).into_owned()
}
