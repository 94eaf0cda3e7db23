//! The fields of a record, nested or not, and what their names suggest.

use crate::data::value::{Shape, Value};

/// How many members are looked at, in a record and in the maps one and two levels inside it.
const MEMBERS_BY_DEPTH: [usize; 3] = [120, 60, 12];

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
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<String>);

impl Path {
    pub fn name(&self) -> String {
        crate::clip(&self.0.join("."), 60).into_owned()
    }

    /// The field's value in `record`.
    pub fn find<'a>(&self, record: Value<'a>) -> Option<Value<'a>> {
        self.0.iter().try_fold(record, |map, step| Some(map.members().find(|(key, _)| key == step)?.1))
    }

    /// How many of its steps lead away from the record, into some other thing.
    pub fn distance(&self) -> usize {
        let parents = &self.0[..self.0.len().saturating_sub(1)];
        parents.iter().filter(|key| !ENVELOPES.contains(&plain(key).as_str()) && !has_forms(key)).count()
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

    pub fn is_name(&self) -> bool {
        NAMES.contains(&self.key().as_str())
    }

    /// How good a name for the record it is. Lower is better.
    pub fn name_rank(&self) -> Option<usize> {
        let key = match self.0.as_slice() {
            [name, _] if has_forms(name) => plain(name),
            _ => self.key(),
        };
        let rank = match NAMES.iter().position(|name| *name == key) {
            Some(rank) => rank,
            None if key.ends_with("name") || key.ends_with("title") => 30,
            None => 40 + TEXTS.iter().position(|text| *text == key)?,
        };
        Some(self.distance() * 100 + rank)
    }

    /// How good an id for the record it is. Lower is better.
    pub fn id_rank(&self) -> Option<usize> {
        let key = self.key();
        let rank = IDS.iter().position(|id| *id == key).or_else(|| self.is_reference().then_some(IDS.len()));
        rank.filter(|_| self.distance() == 0)
    }

    /// Whether a field with this value is there for programs, and tells a reader nothing.
    pub fn is_bookkeeping(&self, value: &str) -> bool {
        let is_hash = value.len() >= 32 && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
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

/// Whether a map under `key` holds the forms of one name: `name.common`, `title.rendered`.
fn has_forms(key: &str) -> bool {
    matches!(key, "name" | "title")
}

/// `key` in lower case without punctuation, so that `next_cursor` and `nextCursor` are alike.
pub fn plain(key: &str) -> String {
    key.chars().take(64).filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

/// The fields of `record` in order, with nested maps opened.
pub fn fields(record: Value<'_>) -> Vec<(Path, Value<'_>)> {
    let mut found = Vec::new();
    collect(record, &mut Vec::new(), &mut found);
    found
}

fn collect<'a>(value: Value<'a>, path: &mut Vec<String>, found: &mut Vec<(Path, Value<'a>)>) {
    match MEMBERS_BY_DEPTH.get(path.len()) {
        Some(&most) if value.shape() == Shape::Map && (path.is_empty() || found.len() < 400) => {
            for (key, member) in value.members().take(most) {
                path.push(key.into_owned());
                collect(member, path, found);
                path.pop();
            }
        }
        _ => found.push((Path(path.clone()), value)),
    }
}

/// Whether `text` starts as an ISO 8601 date, so that it sorts as it reads.
pub fn is_date(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1' | b'2', a, b, c, b'-' | b'/', d, e, b'-' | b'/', f, g, ..]
        if [a, b, c, d, e, f, g].iter().all(|digit| digit.is_ascii_digit()))
}

pub fn is_url(value: Value<'_>) -> bool {
    value.0.get(1..).is_some_and(|text| text.starts_with("http://") || text.starts_with("https://"))
}

/// A key, short enough for a list of them.
pub fn key_name(key: &str) -> String {
    if key.is_empty() { "\"\"".into() } else { crate::clip(key, 64).into_owned() }
}

/// `from…to`. Times are left out of dates on different days.
pub fn span(from: &str, to: &str) -> String {
    let is_in_days = is_date(from) && is_date(to) && from[..10] != to[..10];
    let (from, to) = if is_in_days { (&from[..10], &to[..10]) } else { (from, to) };
    let (from, to) = (crate::clip(from, 40), crate::clip(to, 40));
    if from == to {
        from.into_owned()
    } else if from.contains([' ', '…']) || to.contains(' ') {
        format!("{from} … {to}")
    } else {
        format!("{from}…{to}")
    }
}
