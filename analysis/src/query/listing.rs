//! Writes a reply as JSON: a head of figures, then a list.

use serde_json::Value;

use crate::call::Call;
use crate::records::json;
use crate::strategy::UNTRUSTED_KEY;

/// How many records a reply has, unless more or fewer are asked for.
pub(super) const DEFAULT_RECORDS: usize = 20;
pub(super) const MAX_LIMIT: usize = 200;

/// The part of a list that is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub offset: usize,
    pub limit: Option<usize>,
}

impl Window {
    /// That part of `items`. Adds its length to `head`, and where the rest starts.
    pub(super) fn cut<'a, T>(self, items: &'a [T], default_limit: usize, head: &mut Value) -> &'a [T] {
        let start = self.offset.min(items.len());
        let end = items.len().min(start + self.limit.unwrap_or(default_limit).min(MAX_LIMIT));
        head["shown"] = (end - start).into();
        if end < items.len() {
            head["next_offset"] = end.into();
        }
        &items[start..end]
    }
}

/// `head`, the call's mark and notes, and under `key` the items, which are JSON already, one to a line.
pub(super) fn listing<T: AsRef<str>>(
    call: &mut Call<'_>,
    mut head: Value,
    key: &str,
    items: impl Iterator<Item = T>,
) -> String {
    if call.is_untrusted {
        head[UNTRUSTED_KEY] = true.into();
    }
    let notes = call.take_notes();
    if !notes.is_empty() {
        head["notes"] = notes.into();
    }
    let lines = items.map(|item| format!("\n{}", item.as_ref()));
    json::with_member(&head.to_string(), key, &json::array(lines))
}
