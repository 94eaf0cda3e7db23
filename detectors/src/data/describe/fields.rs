//! The fields of a record, nested or not, and what their names suggest.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::clip;
use crate::data::value::{Value, ValueType};
use crate::text::dates::{DATE_BYTES, is_date};

/// How many members are looked at, in a record and in the maps one and two levels inside it.
const MEMBERS_BY_DEPTH: [usize; 3] = [120, 60, 12];

/// Once a record has this many fields, its nested maps stay closed.
const MAX_FIELDS: usize = 400;

// How much is shown of a path, a key, and each end of a span.
const PATH_BYTES: usize = 60;
const KEY_BYTES: usize = 64;
const SPAN_END_BYTES: usize = 40;

// The ranks of names: [`NAMES`] first, then keys such as `userName`, then [`TEXTS`].
const COMPOUND_NAME_RANK: usize = 30;
const FIRST_TEXT_RANK: usize = 40;
/// More than any rank, so that a record's own fields come before those of another thing.
const RANK_PER_DISTANCE: usize = 100;

/// The digits of an MD5 sum or a UUID.
const MIN_HASH_BYTES: usize = 32;

/// Keys that name a record, the best first.
const NAMES: &[&str] = &[
    "title",
    "fullname",
    "name",
    "displayname",
    "summary",
    "subject",
    "filename",
    "path",
    "filepath",
    "file",
    "label",
    "login",
    "username",
    "headline",
    "question",
    "test",
    "message",
    "msg",
    "email",
    "slug",
];
/// Keys whose first words say what a record is about, when nothing names it.
const TEXTS: &[&str] =
    &["text", "description", "content", "source", "body", "input", "prompt", "query", "url"];
const IDS: &[&str] = &["number", "key", "identifier", "iid", "id", "code", "sku", "sha", "uid", "uuid"];
/// Keys under which a record keeps its own fields, as opposed to another thing's.
const ENVELOPES: &[&str] = &[
    "metadata",
    "fields",
    "attributes",
    "properties",
    "node",
    "source",
    "data",
    "info",
    "commit",
    "snippet",
];
const STATES: &[&str] = &[
    "state",
    "status",
    "level",
    "severity",
    "phase",
    "conclusion",
    "result",
    "outcome",
    "kind",
    "type",
    "priority",
];

/// The keys that lead from a record to one of its fields. A record that is a scalar has the empty path.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Path(pub Vec<String>);

impl Path {
    pub fn name(&self) -> String {
        clip(&self.0.join("."), PATH_BYTES).into_owned()
    }

    /// The field's value in `record`.
    pub fn find<'a>(&self, record: Value<'a>) -> Option<Value<'a>> {
        self.0.iter().try_fold(record, |map, step| Some(map.whole_members().find(|(key, _)| key == step)?.1))
    }

    /// How many of its steps lead away from the record, into some other thing.
    pub fn distance(&self) -> usize {
        let parents = &self.0[..self.0.len().saturating_sub(1)];
        parents.iter().filter(|key| !is_envelope(key) && !has_forms(key)).count()
    }

    fn key(&self) -> String {
        self.0.last().map(|key| plain(key)).unwrap_or_default()
    }

    /// Whether it says what state a record is in: `state`, `status.name`, `cell_type`.
    pub fn is_state(&self) -> bool {
        let is_state = |key: &String| STATES.iter().any(|state| plain(key).ends_with(state));
        match self.0.as_slice() {
            [.., parent, key] if matches!(key.as_str(), "name" | "value" | "code") => is_state(parent),
            [.., key] => is_state(key) && (self.distance() == 0 || self.0.len() == 2 && is_state(&self.0[0])),
            [] => false,
        }
    }

    /// Whether it is a state that says what a record is, and not how it is doing.
    pub fn is_type(&self) -> bool {
        self.0.iter().any(|key| ["kind", "type"].iter().any(|end| plain(key).ends_with(end)))
    }

    pub fn is_name(&self) -> bool {
        NAMES.contains(&self.key().as_str())
    }

    /// How good a name for the record it is. Lower is better.
    pub fn name_rank(&self) -> Option<usize> {
        // In a flattened record, `name.common` is its own name and `currency.name` another thing's.
        if self.0.iter().any(|key| key.contains('.')) {
            return Self(self.0.iter().flat_map(|key| key.split('.')).map(str::to_owned).collect())
                .name_rank();
        }
        let key = match self.0.as_slice() {
            [name, _] if has_forms(name) => plain(name),
            _ => self.key(),
        };
        let rank = match NAMES.iter().position(|name| *name == key) {
            Some(rank) => rank,
            None if key.ends_with("name") || key.ends_with("title") => COMPOUND_NAME_RANK,
            None => FIRST_TEXT_RANK + TEXTS.iter().position(|text| *text == key)?,
        };
        Some(self.distance() * RANK_PER_DISTANCE + rank)
    }

    /// How good an id for the record it is. Lower is better.
    pub fn id_rank(&self) -> Option<usize> {
        let key = self.key();
        let rank = IDS.iter().position(|id| *id == key).or_else(|| self.is_reference().then_some(IDS.len()));
        rank.filter(|_| self.distance() == 0)
    }

    /// Whether a field with this value is there for programs, and tells a reader nothing.
    pub fn is_bookkeeping(&self, value: &str) -> bool {
        let is_hash =
            value.len() >= MIN_HASH_BYTES && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        is_hash
            || value.starts_with("http")
            || matches!(self.key().as_str(), "nodeid" | "resourceversion" | "etag" | "apiversion")
    }

    /// Where a state comes among the others: `status` before `type`.
    pub fn state_rank(&self) -> Option<usize> {
        let rank = |key: &String| STATES.iter().position(|state| plain(key).ends_with(state));
        self.0.iter().filter_map(rank).min().filter(|_| self.is_state())
    }

    /// Whether it holds an id of anything: `id`, `user_id`, `nodeId`.
    pub fn is_reference(&self) -> bool {
        self.0
            .last()
            .is_some_and(|key| key == "id" || ["_id", "Id", "ID"].iter().any(|end| key.ends_with(end)))
    }
}

pub fn is_envelope(key: &str) -> bool {
    ENVELOPES.contains(&plain(key).as_str())
}

/// Whether a map with this [`plain`] key is a thing of its own, and not just a part of one.
pub fn names_its_map(key: &str) -> bool {
    matches!(key, "title" | "name" | "fullname" | "displayname" | "testname" | "test" | "nodeid" | "id")
}

/// Whether a map under `key` holds the forms of one name: `name.common`, `title.rendered`.
fn has_forms(key: &str) -> bool {
    matches!(key, "name" | "title")
}

/// `key` in lower case without punctuation, so that `next_cursor` and `nextCursor` are alike.
pub fn plain(key: &str) -> String {
    key.chars().take(KEY_BYTES).filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

/// The fields of `record` in order, with nested maps opened.
pub fn fields(record: Value<'_>) -> Vec<(Path, Value<'_>)> {
    let mut found = Vec::new();
    collect(record, &mut Vec::new(), &mut found);
    found
}

fn collect<'a>(value: Value<'a>, path: &mut Vec<String>, found: &mut Vec<(Path, Value<'a>)>) {
    match MEMBERS_BY_DEPTH.get(path.len()) {
        Some(&most)
            if value.value_type() == ValueType::Map && (path.is_empty() || found.len() < MAX_FIELDS) =>
        {
            for (key, member) in value.members().take(most) {
                path.push(key.into_owned());
                collect(member, path, found);
                path.pop();
            }
        }
        _ => found.push((Path(path.clone()), value)),
    }
}

pub fn is_url(value: Value<'_>) -> bool {
    value.0.get(1..).is_some_and(|text| text.starts_with("http://") || text.starts_with("https://"))
}

/// A key, short enough for a list of them.
pub fn key_name(key: &str) -> String {
    if key.is_empty() { "\"\"".into() } else { clip(key, KEY_BYTES).into_owned() }
}

/// As many of `keys` as fit in `max_bytes`, and one at least.
pub fn first_keys<'a>(keys: impl Iterator<Item = Cow<'a, str>>, max_bytes: usize) -> String {
    let mut text = String::new();
    for key in keys {
        let name = key_name(&key);
        if text.is_empty() {
            text = name;
        } else if text.len() + name.len() <= max_bytes {
            text.extend([", ", &name]);
        } else {
            return text + ", …";
        }
    }
    text
}

/// `from…to`. Times are left out of dates on different days, and one day is said once.
pub fn span(from: &str, to: &str) -> String {
    let is_in_days = is_date(from) && is_date(to) && from[..DATE_BYTES] != to[..DATE_BYTES];
    if is_date(from)
        && is_date(to)
        && !is_in_days
        && from != to
        && let Some(time) = to[DATE_BYTES..].strip_prefix(['T', ' '])
    {
        return format!("{}…{}", clip(from, SPAN_END_BYTES), clip(time, SPAN_END_BYTES));
    }
    let [from, to] =
        [from, to].map(|end| clip(if is_in_days { &end[..DATE_BYTES] } else { end }, SPAN_END_BYTES));
    if from == to {
        from.into_owned()
    } else if from.contains([' ', '…']) || to.contains(' ') {
        format!("{from} … {to}")
    } else {
        format!("{from}…{to}")
    }
}
