//! The refs of a page's elements. A browser numbers them anew in each snapshot, which is no change.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Playwright's ` [ref=e12]` or ` [ref=f1e12]`, and Chrome DevTools' `uid=1_5 `.
static REF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" ?\[ref=(?:[fs][0-9]+)*e[0-9]+\]|uid=[0-9]+_[0-9]+ ").expect("the pattern is valid")
});

pub(super) fn without_refs(text: &str) -> Cow<'_, str> {
    REF.replace_all(text, "")
}

/// The longest stretch of `text` that has no ref.
pub(super) fn longest_without(text: &str) -> &str {
    let mut start = 0;
    let refs = REF.find_iter(text).map(|found| found.range()).chain(std::iter::once(text.len()..text.len()));
    let between = refs.map(|found| std::mem::replace(&mut start, found.end)..found.start);
    &text[between.max_by_key(Range::len).unwrap_or_default()]
}
