//! Values from and to JSON text.

use std::fmt::{self, Display, Formatter, Write};
use std::rc::Rc;

use foldout_base::json::{Entries, Standard, Stop, skip_blank, unquote, value_end};

use super::{Object, Value, number};

impl Value {
    /// `None` unless `json` is exactly one value. Half a surrogate pair becomes U+FFFD, as in jq.
    pub fn parse(json: &str) -> Option<Self> {
        let mut reader = Reader { json, keys: foldhash::HashSet::default() };
        let (value, end) = reader.value(skip_blank::<Standard>(json.as_bytes(), 0))?;
        (skip_blank::<Standard>(json.as_bytes(), end) == json.len()).then_some(value)
    }
}

struct Reader<'a> {
    json: &'a str,
    /// Records repeat their keys, so each is kept once.
    keys: foldhash::HashSet<Rc<str>>,
}

impl Reader<'_> {
    /// The value at `start`, and where it ends.
    fn value(&mut self, start: usize) -> Option<(Value, usize)> {
        let bytes = self.json.as_bytes();
        if matches!(bytes.get(start)?, b'[' | b'{') {
            return self.container(start);
        }
        let end = value_end::<Standard>(bytes, start)?;
        let value = match self.json.get(start..end)? {
            string if string.starts_with('"') => unquote::<Standard>(string).into_owned().into(),
            "null" => Value::Null,
            "true" => true.into(),
            "false" => false.into(),
            word => number::parse_number(word)?,
        };
        Some((value, end))
    }

    fn container(&mut self, start: usize) -> Option<(Value, usize)> {
        let mut entries = Entries::<Standard>::new(self.json.as_bytes(), start);
        let mut items = Vec::new();
        let mut members = Object::default();
        let mut add = |key: Option<_>, value_start| {
            let (value, end) = self.value(value_start)?;
            match key {
                Some(key) => drop(members.insert(self.key(key), value)),
                None => items.push(value),
            }
            Some(end)
        };
        while entries.next_with(&mut add).is_some() {}
        let Some(Stop::Closed(end)) = entries.stop else { return None };
        let is_object = self.json.as_bytes()[start] == b'{';
        Some((if is_object { members.into() } else { Value::Array(Rc::new(items)) }, end))
    }

    fn key(&mut self, quoted: std::ops::Range<usize>) -> Rc<str> {
        let key = unquote::<Standard>(&self.json[quoted]);
        if let Some(known) = self.keys.get(&*key) {
            return known.clone();
        }
        let key = Rc::<str>::from(key);
        self.keys.insert(key.clone());
        key
    }
}

/// Compact JSON.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Number(number) => number::write(f, number),
            Self::String(text) => write_string(f, text),
            Self::Array(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    f.write_str(comma(index))?;
                    item.fmt(f)?;
                }
                f.write_char(']')
            }
            Self::Object(members) => {
                f.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    f.write_str(comma(index))?;
                    write_string(f, key)?;
                    f.write_char(':')?;
                    value.fmt(f)?;
                }
                f.write_char('}')
            }
        }
    }
}

/// Unlike most writers, jq also escapes DEL.
fn write_string(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let mut json = String::with_capacity(text.len() + 2);
    foldout_base::json::push_quoted(text, &mut json);
    if text.contains('\x7f') { f.write_str(&json.replace('\x7f', "\\u007f")) } else { f.write_str(&json) }
}
