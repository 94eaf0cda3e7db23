//! Reads and edits JSON as text, one level at a time, so that big integers, key order and odd escapes
//! survive. A `&str` here is the JSON text of a value unless it is called a key or `text`.

use std::borrow::Cow;

use foldout_base::json::{Entries, Standard, push_unescaped, unescape, value_end};
pub use foldout_base::json::{array, quote};

/// The members of an object, in order.
#[derive(Clone, Debug, Default)]
pub struct Object<'a> {
    /// Each key with its quotes, and its value.
    members: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl<'a> Object<'a> {
    /// `None` unless `json` is one whole object.
    pub fn parse(json: &'a str) -> Option<Self> {
        let mut entries = Entries::<Standard>::opened_by(json.as_bytes(), b'{')?;
        let mut members = Vec::new();
        for entry in entries.by_ref() {
            members.push((json[entry.key?].into(), json[entry.value].into()));
        }
        entries.is_whole_text().then_some(Self { members })
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.members.iter().find(|(quoted, _)| is_key(quoted, key)).map(|(_, value)| value.as_ref())
    }

    /// The value under `key` as it was parsed, which outlives this object. `None` if it has been replaced.
    pub fn original(&self, key: &str) -> Option<&'a str> {
        match self.members.iter().find(|(quoted, _)| is_key(quoted, key))? {
            (_, Cow::Borrowed(value)) => Some(value),
            (_, Cow::Owned(_)) => None,
        }
    }

    /// The content of the string under `key`.
    pub fn text(&self, key: &str) -> Option<Cow<'_, str>> {
        text(self.get(key)?)
    }

    /// Every key and value.
    pub fn iter(&self) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
        self.members.iter().map(|(key, value)| (text(key).unwrap_or_default(), value.as_ref()))
    }

    /// Replaces a value in its place, or adds it at the end.
    pub fn set(&mut self, key: &str, value: impl Into<Cow<'a, str>>) {
        match self.members.iter_mut().find(|(quoted, _)| is_key(quoted, key)) {
            Some((_, old)) => *old = value.into(),
            None => self.members.push((quote(key).into(), value.into())),
        }
    }

    /// Takes a member out.
    pub fn remove(&mut self, key: &str) -> Option<Cow<'a, str>> {
        let at = self.members.iter().position(|(quoted, _)| is_key(quoted, key))?;
        Some(self.members.remove(at).1)
    }

    /// The object as JSON.
    pub fn to_json(&self) -> String {
        let length: usize = self.members.iter().map(|(key, value)| key.len() + value.len() + 2).sum();
        let mut json = String::with_capacity(length + 2);
        json.push('{');
        for (at, (key, value)) in self.members.iter().enumerate() {
            json.extend([if at == 0 { "" } else { "," }, key, ":", value]);
        }
        json.push('}');
        json
    }
}

fn is_key(quoted: &str, key: &str) -> bool {
    text(quoted).is_some_and(|text| text == key)
}

/// The value at the end of a path of keys. It reads no further than that, so `json` may be cut short.
pub fn find<'a>(json: &'a str, path: &[&str]) -> Option<&'a str> {
    let Some((key, deeper)) = path.split_first() else { return Some(json) };
    let entries = Entries::<Standard>::opened_by(json.as_bytes(), b'{')?;
    let start = entries.seek(|quoted| is_key(&json[quoted], key))?;
    if !deeper.is_empty() {
        return find(&json[start..], deeper);
    }
    let end = value_end::<Standard>(json.as_bytes(), start)?;
    (end > start).then(|| &json[start..end])
}

/// The content of the string at the end of a path of keys.
pub fn find_text<'a>(json: &'a str, path: &[&str]) -> Option<Cow<'a, str>> {
    text(find(json, path)?)
}

/// `json` with `value` at the end of a path of keys. Objects are made where there are none.
pub fn with(json: &str, path: &[&str], value: &str) -> String {
    let Some((key, deeper)) = path.split_first() else { return value.to_owned() };
    let mut object = Object::parse(json).unwrap_or_default();
    let inner = with(object.get(key).unwrap_or_default(), deeper, value);
    object.set(key, inner);
    object.to_json()
}

/// `json` without these members, if it is an object.
pub fn without(json: &str, keys: &[&str]) -> String {
    let Some(mut object) = Object::parse(json) else { return json.to_owned() };
    object.members.retain(|(quoted, _)| !keys.iter().any(|key| is_key(quoted, key)));
    object.to_json()
}

/// The items of `json`, if it is one whole array.
pub fn items(json: &str) -> Option<Vec<&str>> {
    let mut entries = Entries::<Standard>::opened_by(json.as_bytes(), b'[')?;
    let items = entries.by_ref().map(|entry| &json[entry.value]).collect();
    entries.is_whole_text().then_some(items)
}

/// The content of `json`, if it is a string.
pub fn text(json: &str) -> Option<Cow<'_, str>> {
    between_quotes(json).map(unescape::<Standard>)
}

/// Appends the content of the string `json` to `text`. Half a surrogate pair becomes U+FFFD, and an
/// escape that JSON lacks stays as it was written.
pub fn push_text(json: &str, text: &mut String) {
    push_unescaped::<Standard>(between_quotes(json).unwrap_or(json), text);
}

fn between_quotes(json: &str) -> Option<&str> {
    json.strip_prefix('"')?.strip_suffix('"')
}
