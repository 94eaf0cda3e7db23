//! Tells which keys exist where a program asked for one that does not.

use std::sync::LazyLock;

use foldout_detectors::{clip, count, one_line};
use regex::Regex;

use super::value::Value;

/// How many objects at one place are looked at.
const SAMPLE: usize = 2000;
const MAX_LISTED_KEYS: usize = 40;
const MAX_KEY_BYTES: usize = 40;

/// A string, which is skipped, or `.key`.
static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"\.\[?"((?:[^"\\]|\\.)*)"|"(?:[^"\\]|\\.)*"|\.([A-Za-z_][A-Za-z0-9_]*)"#).ok()
});

/// The objects at one path, with arrays looked through.
struct Place<'a> {
    path: String,
    objects: Vec<&'a Value>,
}

impl<'a> Place<'a> {
    fn new(mut path: String, mut values: Vec<&'a Value>) -> Self {
        while values.iter().any(|value| matches!(value, Value::Array(_))) {
            let items = values.iter().flat_map(|value| match value {
                Value::Array(items) => items.as_slice(),
                _ => &[],
            });
            values = items.take(SAMPLE).collect();
            path.push_str(if path.is_empty() { ".[]" } else { "[]" });
        }
        values.retain(|value| matches!(value, Value::Object(_)));
        Self { path, objects: values }
    }

    fn members(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let maps = self.objects.iter().filter_map(|object| match object {
            Value::Object(members) => Some(members.iter()),
            _ => None,
        });
        maps.flatten().map(|(key, value)| (&**key, value))
    }

    fn step(&self, key: &str) -> Option<Self> {
        let values: Vec<&Value> =
            self.members().filter(|(name, _)| *name == key).map(|(_, value)| value).collect();
        (!values.is_empty()).then(|| Self::new(format!("{}.{key}", self.path), values))
    }

    fn keys(&self) -> String {
        let mut seen = foldhash::HashSet::default();
        let keys: Vec<&str> = self.members().map(|(key, _)| key).filter(|key| seen.insert(*key)).collect();
        let shown = |key: &&str| clip(&one_line(key), MAX_KEY_BYTES).into_owned();
        let listed: Vec<String> = keys.iter().take(MAX_LISTED_KEYS).map(shown).collect();
        let more = if keys.len() > listed.len() {
            format!(", +{} more", keys.len() - listed.len())
        } else {
            String::new()
        };
        let path = if self.path.is_empty() { "the top".into() } else { one_line(&self.path) };
        format!("Keys at {path}: {}{more}", listed.join(", "))
    }
}

/// Follows the program's keys through the data. Gives the last place reached, and the key that it lacks.
fn follow<'a>(program: &str, input: &'a Value) -> (Option<Place<'a>>, Option<String>) {
    let mut reached = vec![Place::new(String::new(), vec![input])];
    let keys = KEY.iter().flat_map(|pattern| pattern.captures_iter(program));
    let mut missing_key = None;
    for key in keys.filter_map(|found| found.get(1).or(found.get(2))).map(|key| key.as_str()) {
        let is_made_here = program.contains(&format!("{key}:"))
            || (program.contains("entries") && matches!(key, "key" | "value"));
        match reached.iter().rev().find_map(|place| place.step(key)) {
            Some(place) => reached.push(place),
            None if is_made_here => {}
            None => {
                missing_key = Some(key.to_owned());
                break;
            }
        }
    }
    (reached.into_iter().rfind(|place| !place.objects.is_empty()), missing_key)
}

/// A note on the first key of `program` that the data lacks, if there is one.
pub(super) fn missing(program: &str, input: &Value) -> Option<String> {
    let (place, missing_key) = follow(program, input);
    Some(format!("No key \"{}\". {}", one_line(&missing_key?), place?.keys()))
}

/// What the data is like where `program` was looking.
pub(super) fn explain(program: &str, input: &Value) -> String {
    let shape = match input {
        Value::Array(items) if matches!(items.first(), Some(Value::String(_))) => {
            format!("an array of {}", count(items.len(), "string"))
        }
        Value::Array(items) => format!("an array of {}", count(items.len(), "item")),
        Value::Object(_) => "an object".into(),
        _ => "a single value".into(),
    };
    let keys = missing(program, input).or_else(|| Some(follow(program, input).0?.keys()));
    format!("The input is {shape}. {}", keys.unwrap_or_default()).trim_end().into()
}
