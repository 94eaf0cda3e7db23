//! A value on one line: whole if it is small, else trimmed so that its keys still show.

use foldout_base::json::push_quoted;
use foldout_base::lines::head;

use super::fields::is_url;
use crate::count;
use crate::data::value::{Value, ValueType};

/// Indentation makes a value at most this many times as long as its compact form.
const MAX_INDENTATION_FACTOR: usize = 8;
/// A sample looks no further into a value than this.
const WINDOW_BYTES: usize = 256 * 1024;
/// How much is shown of a value that is a scalar, and of a key.
const SCALAR_BYTES: usize = 120;
const KEY_BYTES: usize = 100;
/// How many items are shown of a list of scalars, which may be a table's row.
const ROW_ITEMS: usize = 16;
/// A scalar that is only this much too long stays whole.
const SLACK_BYTES: usize = 8;

/// How much of a value is shown.
#[derive(Clone, Copy)]
struct Detail {
    string_bytes: usize,
    depth: usize,
    /// Of maps inside the outermost.
    nested_keys: usize,
    items: usize,
}

const WHOLE: Detail =
    Detail { string_bytes: usize::MAX, depth: 16, nested_keys: usize::MAX, items: usize::MAX };
const TRIMMED: [Detail; 5] = [
    Detail { string_bytes: 32, depth: 4, nested_keys: 12, items: 2 },
    Detail { string_bytes: 24, depth: 3, nested_keys: 10, items: 1 },
    Detail { string_bytes: 20, depth: 2, nested_keys: 10, items: 1 },
    Detail { string_bytes: 12, depth: 2, nested_keys: 1, items: 1 },
    Detail { string_bytes: 16, depth: 1, nested_keys: 0, items: 1 },
];

/// All of `value` without its white space, if that fits in `max_bytes`.
pub fn compact(value: Value<'_>, max_bytes: usize) -> Option<String> {
    if value.0.len() > max_bytes * MAX_INDENTATION_FACTOR {
        return None;
    }
    let mut writer = Writer { text: String::new(), detail: WHOLE, max_bytes, is_trimmed: false };
    writer.value(value, 0);
    (writer.text.len() <= max_bytes && !writer.is_trimmed).then_some(writer.text)
}

/// `value` in about `max_bytes`, with `…` for each cut and a count of the keys left out.
pub fn sample(value: Value<'_>, max_bytes: usize) -> String {
    let value = value.head(WINDOW_BYTES);
    let mut text = String::new();
    for mut detail in TRIMMED {
        if !value.is_container() {
            detail.string_bytes = max_bytes.min(SCALAR_BYTES);
        }
        let mut writer = Writer { text: String::new(), detail, max_bytes, is_trimmed: false };
        writer.value(value, 0);
        text = writer.text;
        if text.len() <= max_bytes {
            break;
        }
    }
    text
}

struct Writer {
    text: String,
    detail: Detail,
    max_bytes: usize,
    is_trimmed: bool,
}

impl Writer {
    fn value(&mut self, value: Value<'_>, depth: usize) {
        if !value.is_container() {
            return self.scalar(value, self.detail.string_bytes);
        }
        let (open, close) = match value.0.as_bytes()[0] {
            b'{' => ('{', '}'),
            b'(' => ('(', ')'),
            _ => ('[', ']'),
        };
        self.text.push(open);
        if depth >= self.detail.depth {
            self.mark_cut(!value.is_empty());
        } else if value.value_type() == ValueType::Map {
            self.members(value, depth);
        } else {
            self.items(value, depth);
        }
        self.text.push(close);
    }

    fn members(&mut self, map: Value<'_>, depth: usize) {
        let most = if depth == 0 { usize::MAX } else { self.detail.nested_keys };
        // In a crowded record, links are the first to go.
        let skips_urls = self.detail.depth < TRIMMED[0].depth;
        let mut shown = 0;
        let mut left_out = 0;
        for (key, value) in map.entries() {
            if shown >= most || self.text.len() > self.max_bytes || skips_urls && is_url(value) && shown > 0 {
                left_out += 1;
                continue;
            }
            self.text.extend((shown > 0).then_some(','));
            if let Some(key) = key {
                self.scalar(key, KEY_BYTES);
                self.text.push(':');
            }
            self.value(value, depth + 1);
            shown += 1;
        }
        if left_out > 0 {
            self.is_trimmed = true;
            self.text.push_str(&format!("{}+{}", if shown > 0 { ", " } else { "" }, count(left_out, "key")));
        }
    }

    fn items(&mut self, list: Value<'_>, depth: usize) {
        for (at, item) in list.items().enumerate() {
            self.text.extend((at > 0).then_some(','));
            let most = match self.detail.items {
                // A row of a table is shown across; of nested records, one is enough.
                items if depth == 0 && !item.is_container() => items.max(ROW_ITEMS),
                items if item.is_container() && items < usize::MAX => 1,
                items => items,
            };
            if at >= most || self.text.len() > self.max_bytes {
                return self.mark_cut(true);
            }
            self.value(item, depth + 1);
        }
    }

    fn scalar(&mut self, value: Value<'_>, max_bytes: usize) {
        // A character is shorter than its `\u` escape, easier to read, and cannot be cut in half.
        let start = value.head(max_bytes.saturating_add(2 * SLACK_BYTES).saturating_mul(r"\u0000".len()));
        let mut unescaped = String::new();
        if start.0.starts_with('"') && start.0.contains("\\u") {
            push_quoted(&start.text(), &mut unescaped);
        }
        let value = if unescaped.is_empty() { value } else { Value(&unescaped) };
        // Dates and the like lose their meaning when cut, and gain little room.
        if value.0.len() <= max_bytes.saturating_add(SLACK_BYTES) {
            return self.text.push_str(value.0);
        }
        self.text.push_str(head(value.0, max_bytes).trim_end_matches(['\\', ' ']));
        self.mark_cut(true);
        if value.value_type() == ValueType::Text {
            self.text.push_str(&value.0[..1]);
        }
    }

    fn mark_cut(&mut self, is_cut: bool) {
        self.text.extend(is_cut.then_some('…'));
        self.is_trimmed |= is_cut;
    }
}
