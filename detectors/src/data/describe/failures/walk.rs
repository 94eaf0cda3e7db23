//! Goes through a value once, and puts each sign of failure down to the innermost thing that has a name.

use std::ops::Range;

use foldout_base::json::Stop;

use super::signs::{self, Member, Rank, Sign};
use crate::budget::Budget;
use crate::data::describe::fields::{key_name, names_its_map, plain};
use crate::data::describe::sample::compact;
use crate::data::describe::title;
use crate::data::scan::{self, Entries};
use crate::data::value::{Value, ValueType};

const MAX_DEPTH: usize = 32;
/// Failures past this many are only counted.
const MAX_KEPT: usize = 200;
/// How many members of one map are looked at for a sign.
const MAX_MEMBERS: usize = 200;
/// How many of the keys above a sign are shown.
const PATH_KEYS: usize = 2;
/// How much of a map is read for its name and its message.
const WINDOW_BYTES: usize = 64 * 1024;
const WHOLE_BYTES: usize = 240;
/// A failure in a record up to this length is given the id of the record.
const SHORT_RECORD_BYTES: usize = 4096;

/// Below these keys is what should be, what might be or what once was.
const NOT_OUTCOMES: &[&str] = &[
    "spec",
    "laststate",
    "managedfields",
    "annotations",
    "labels",
    "definitions",
    "defs",
    "schema",
    "schemas",
    "shapes",
    "example",
    "examples",
    "expected",
    "config",
    "defaultconfiguration",
    "env",
    "scripts",
    "changelog",
];

pub struct Failure {
    /// What failed, then the things that it is in.
    pub names: Vec<String>,
    pub sign: Sign,
    /// All of what failed, if it is short, since its time and its other fields matter too.
    pub whole: Option<String>,
    /// In the text that was walked, until the caller places it in the source.
    pub range: Range<usize>,
}

#[derive(Default)]
pub struct Found {
    pub kept: Vec<Failure>,
    pub failures: usize,
    /// How many outermost records have any.
    pub records: usize,
    /// How many lists those are in, not counting one whose items were walked one by one.
    pub lists: usize,
}

/// Where a value stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In no list.
    Outside,
    /// An item of an outermost list.
    Record,
    InRecord,
}

/// A sign that belongs to some map further out.
struct Pending {
    sign: Sign,
    keys: usize,
}

pub struct Walk<'a, 'f> {
    pub text: &'a str,
    pub budget: &'a Budget<'a>,
    /// XML has no lists, so there any element with a name is a record.
    pub has_lists: bool,
    pub found: &'f mut Found,
}

impl<'a> Walk<'a, '_> {
    /// Walks all of the text, which is the value of `key` if it has one.
    pub fn run(mut self, key: Option<&str>, place: Place) {
        let plain_key = plain(key.unwrap_or_default());
        if NOT_OUTCOMES.contains(&plain_key.as_str()) {
            return;
        }
        if let (_, Some(pending)) = self.value(0, &plain_key, place, MAX_DEPTH) {
            self.keep(pending.under(key).sign, 0..self.text.len(), None);
        }
    }

    /// The end of the value at `start`, and the sign in it that nothing with a name has taken.
    fn value(
        &mut self,
        start: usize,
        key: &str,
        place: Place,
        depth: usize,
    ) -> (Option<usize>, Option<Pending>) {
        match self.text.as_bytes().get(start) {
            Some(b'{') if depth > 0 => self.map(start, key, place, depth - 1),
            Some(b'[') if depth > 0 => self.list(start, place, depth - 1),
            _ => (scan::entry_end_within(self.text, start, self.budget), None),
        }
    }

    fn list(&mut self, open: usize, place: Place, depth: usize) -> (Option<usize>, Option<Pending>) {
        let before = self.found.records;
        let inner = if place == Place::Outside { Place::Record } else { Place::InRecord };
        let mut best = None;
        let mut entries = Entries::new(self.text.as_bytes(), open);
        while let Some(entry) =
            entries.next_with(|_, start| scan::entry_end_within(self.text, start, self.budget))
            && self.budget.spend(entry.value.len()).is_ok()
        {
            let item = Value(&self.text[entry.value.clone()]);
            if item.is_container() && signs::is_suspect(item.0) {
                best = Pending::better(best, self.value(entry.value.start, "", inner, depth).1);
            }
        }
        self.found.lists += usize::from(place == Place::Outside && self.found.records > before);
        (end_of(&entries), best)
    }

    fn map(
        &mut self,
        open: usize,
        key: &str,
        place: Place,
        depth: usize,
    ) -> (Option<usize>, Option<Pending>) {
        let (failures_before, kept_before) = (self.found.failures, self.found.kept.len());
        let (members, end, below) = self.members(open, place, depth);
        let range = open..end.unwrap_or(self.text.len());
        let is_state = signs::is_state_key(key);
        // `status.name` is the state itself.
        let is_name = |key: &str| names_its_map(key) && !(is_state && matches!(key, "name" | "id"));
        let is_named = place == Place::Record
            || members.iter().any(|member| !member.value.is_container() && is_name(&member.plain_key));
        let map = Value(&self.text[range.clone()]).head(WINDOW_BYTES);
        if self.found.failures == failures_before {
            let is_in_record = place != Place::Outside || is_named && !self.has_lists;
            let is_below = below.is_some();
            let own = signs::among(&members, is_state, is_in_record).map(|sign| Pending { sign, keys: 0 });
            let Some(mut pending) = Pending::better(own, below).filter(|_| !signs::has_passed(&members))
            else {
                return (end, None);
            };
            if !is_named {
                return (end, Some(pending));
            }
            if pending.sign.message.is_none() && pending.sign.rank != Rank::Error && kept_before < MAX_KEPT {
                pending.sign.message = signs::message_in(map);
            }
            let is_flat = self.has_lists && !is_below && kept_before < MAX_KEPT;
            self.keep(pending.sign, range.clone(), is_flat.then(|| compact(map, WHOLE_BYTES)).flatten());
        }
        self.found.records += usize::from(place == Place::Record);
        if is_named && self.found.kept.len() > kept_before {
            let is_record = place == Place::Record;
            let name = if is_record { title::text(map) } else { title::name(map) };
            for failure in &mut self.found.kept[kept_before..] {
                failure.names.extend(name.clone());
                if is_record && range.len() <= SHORT_RECORD_BYTES {
                    failure.range = range.clone();
                }
            }
        }
        (end, None)
    }

    /// The first members of the map at `open`, its end, and the best sign inside them.
    fn members(
        &mut self,
        open: usize,
        place: Place,
        depth: usize,
    ) -> (Vec<Member<'a>>, Option<usize>, Option<Pending>) {
        let text = self.text;
        let inner = if place == Place::Outside { Place::Outside } else { Place::InRecord };
        let mut members = Vec::new();
        let mut best = None;
        let mut entries = Entries::new(text.as_bytes(), open);
        loop {
            let mut keys = None;
            let entry = entries.next_with(|key, start| {
                let key = Value(&text[key.unwrap_or_default()]).text();
                let plain_key = plain(&key);
                // An error's own `name` and `status` are not those of another failure.
                let is_error =
                    signs::is_error_key(&plain_key) && Value(&text[start..]).value_type() == ValueType::Map;
                let depth = if is_error || NOT_OUTCOMES.contains(&plain_key.as_str()) { 0 } else { depth };
                let (end, pending) = self.value(start, &plain_key, inner, depth);
                best = Pending::better(best.take(), pending.map(|pending| pending.under(Some(&key))));
                keys = Some((key, plain_key));
                end
            });
            let Some((entry, (key, plain_key))) = entry.zip(keys) else { break };
            if self.budget.spend(key.len()).is_err() {
                break;
            }
            if members.len() < MAX_MEMBERS {
                members.push(Member { key, plain_key, value: Value(&text[entry.value]) });
            }
        }
        (members, end_of(&entries), best)
    }

    fn keep(&mut self, sign: Sign, range: Range<usize>, whole: Option<String>) {
        self.found.failures += 1;
        if self.found.kept.len() < MAX_KEPT {
            self.found.kept.push(Failure { names: Vec::new(), sign, whole, range });
        }
    }
}

fn end_of(entries: &Entries<'_>) -> Option<usize> {
    match entries.stop {
        Some(Stop::Closed(end)) => Some(end),
        _ => None,
    }
}

impl Pending {
    /// The more telling of two, with the other's message if it has none.
    fn better(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (mut best, other) = match (first, second) {
            (Some(first), Some(second)) if second.sign.rank < first.sign.rank => (second, first),
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.or(second),
        };
        if best.sign.rank != Rank::Error {
            best.sign.message = best.sign.message.or(other.sign.message);
        }
        Some(best)
    }

    /// As it is seen from outside `key`.
    fn under(mut self, key: Option<&str>) -> Self {
        if let Some(key) = key.filter(|_| self.keys < PATH_KEYS && self.sign.rank != Rank::Condition) {
            self.sign.text = format!("{}.{}", key_name(key), self.sign.text);
            self.keys += 1;
        }
        self
    }
}
