//! Tells whether `structuredContent` only repeats a result's text.
//!
//! Servers repeat their text as parsed JSON or under one key, a list as one block for each item, and an
//! image as the whole list of blocks.

use foldout_mcp::json::{self, Object};

use super::fingerprint::fingerprint;

/// The forms in which a result has its text.
pub struct Forms<'a> {
    /// The text of each block as it was sent: a JSON string.
    pub quoted: Vec<&'a str>,
    /// The text of each block.
    pub texts: Vec<&'a str>,
    /// All of them, joined.
    pub joined: &'a str,
    /// The list of blocks, as JSON.
    pub content: Option<&'a str>,
}

impl Forms<'_> {
    pub fn are_repeated_by(&self, structured: &str) -> bool {
        let wrapper = Object::parse(structured);
        let inner = wrapper.as_ref().and_then(only_value);
        let values: Vec<_> = inner.into_iter().chain([structured]).collect();
        // Comparing bytes is much cheaper than comparing JSON, so it comes first.
        values.iter().any(|value| self.quoted.contains(value) || self.texts.contains(value))
            || values.iter().any(|value| self.is_whole_in(value) || self.is_itemised_in(value))
    }

    fn is_whole_in(&self, value: &str) -> bool {
        let mut forms = self.texts.clone();
        if self.texts.len() > 1 {
            forms.push(self.joined);
        }
        forms.extend(self.content);
        equals_any(value, &forms)
    }

    fn is_itemised_in(&self, value: &str) -> bool {
        let Some(items) = json::items(value) else { return false };
        items.len() == self.texts.len()
            && items.iter().zip(&self.texts).all(|(item, text)| equals_any(item, &[text]))
    }
}

fn only_value<'a>(object: &'a Object<'_>) -> Option<&'a str> {
    let mut members = object.iter();
    let (_, value) = members.next()?;
    members.next().is_none().then_some(value)
}

/// Whether the JSON `value` is one of `texts`, as a string or as parsed JSON.
fn equals_any(value: &str, texts: &[&str]) -> bool {
    if json::text(value).is_some_and(|string| texts.contains(&string.as_ref())) {
        return true;
    }
    // Hashing is slow, and equal JSON starts with the same byte.
    let first_byte = value.bytes().next();
    let alike: Vec<_> =
        texts.iter().filter(|text| text.trim_ascii_start().bytes().next() == first_byte).collect();
    if alike.is_empty() {
        return false;
    }
    let wanted = fingerprint(value);
    alike.into_iter().any(|text| fingerprint(text) == wanted)
}
