//! Reads and edits JSON as text, one level at a time, so that big integers, key order and odd escapes
//! survive. A `&str` here is the JSON text of a value unless it is called a key or `text`.

mod scan;

use std::borrow::Cow;

use scan::Elements;

/// The members of an object, in order.
#[derive(Clone, Debug, Default)]
pub struct Object<'a> {
    /// Each key with its quotes, and its value.
    members: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl<'a> Object<'a> {
    /// `None` unless `json` is one whole object.
    pub fn parse(json: &'a str) -> Option<Self> {
        let (mut elements, mut members) = (Elements::new(json, b'{')?, Vec::new());
        while elements.advance()? {
            members.push((elements.key()?.into(), elements.value()?.into()));
        }
        elements.rest().is_empty().then_some(Self { members })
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
    let mut elements = Elements::new(json, b'{')?;
    while elements.advance()? {
        if is_key(elements.key()?, key) {
            return if deeper.is_empty() { elements.value() } else { find(elements.rest(), deeper) };
        }
        elements.value()?;
    }
    None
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
    let (mut elements, mut items) = (Elements::new(json, b'[')?, Vec::new());
    while elements.advance()? {
        items.push(elements.value()?);
    }
    elements.rest().is_empty().then_some(items)
}

/// An array of these values.
pub fn array(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut json = String::from("[");
    for (at, item) in items.into_iter().enumerate() {
        json.extend([if at == 0 { "" } else { "," }, item.as_ref()]);
    }
    json + "]"
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("any text is a JSON string")
}

/// The content of `json`, if it is a string.
pub fn text(json: &str) -> Option<Cow<'_, str>> {
    let inside = json.strip_prefix('"')?.strip_suffix('"')?;
    if !inside.contains('\\') {
        return Some(inside.into());
    }
    let mut text = String::with_capacity(inside.len());
    push_text(json, &mut text);
    Some(text.into())
}

/// Appends the content of the string `json` to `text`. Half a surrogate pair becomes U+FFFD, and an
/// escape that JSON lacks stays as it was written.
pub fn push_text(json: &str, text: &mut String) {
    let mut rest = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(json);
    while let Some(at) = push_until_escape(rest, text) {
        let (character, length) = match rest.as_bytes().get(at + 1) {
            Some(&plain @ (b'"' | b'\\' | b'/')) => (char::from(plain), 2),
            Some(b'n') => ('\n', 2),
            Some(b'r') => ('\r', 2),
            Some(b't') => ('\t', 2),
            Some(b'b') => ('\u{8}', 2),
            Some(b'f') => ('\u{c}', 2),
            _ => unicode_escape(&rest.as_bytes()[at..]).unwrap_or(('\\', 1)),
        };
        text.push(character);
        rest = &rest[at + length..];
    }
}

/// Appends `content` up to its first backslash, and says where that is.
fn push_until_escape(content: &str, text: &mut String) -> Option<usize> {
    const BLOCK: usize = 16;
    // JSON in a string has an escape every few bytes. Copying a whole block, and dropping the excess,
    // takes half the time of calls to `memchr` and `memcpy`.
    if let Some(block) = content.get(..BLOCK)
        && let Some(at) = scan::first_backslash(*block.as_bytes().first_chunk()?)
    {
        let end = text.len() + at;
        text.push_str(block);
        text.truncate(end);
        return Some(at);
    }
    let at = memchr::memchr(b'\\', content.as_bytes());
    text.push_str(&content[..at.unwrap_or(content.len())]);
    at
}

/// The character that `\uXXXX`, or a pair of them, stands for, and the length of that escape.
fn unicode_escape(escaped: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = escaped.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let first = unit(0)?;
    let paired = || char::decode_utf16([first, unit(6)?]).next()?.ok();
    let character = char::from_u32(first.into()).or_else(paired).unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((character, 6 * character.len_utf16()))
}
