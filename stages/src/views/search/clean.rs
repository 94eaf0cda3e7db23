//! Text as it is matched: JSON escapes decoded, terminal colours gone.

use std::borrow::Cow;

use foldout_base::ansi;
use foldout_base::json::unescape_where;

pub(super) fn cleaned(text: &str, is_json: bool) -> Cow<'_, str> {
    let decoded = if is_json { unescape_where(text, |_| true) } else { text.into() };
    match ansi::strip(&decoded) {
        Cow::Owned(stripped) => stripped.into(),
        Cow::Borrowed(_) => decoded,
    }
}
