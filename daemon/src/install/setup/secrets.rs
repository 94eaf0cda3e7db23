//! Keeps an entry's secrets off command lines and out of what setup prints.

use foldout_base::mask::Mask;
use serde_json::{Value, json};

use super::entry::{self, Entry};

const HIDDEN: &str = "***";
/// The most letters in a step of a URL's path that is taken for a word, such as `mcp`.
const LONGEST_WORD: usize = 15;
/// The most characters in a step that is taken for a version, such as `v2.1`.
const LONGEST_VERSION: usize = 4;
/// A run of this many letters and digits, with a digit among them, is taken for a key.
const SHORTEST_KEY: usize = 20;

/// A URL in parts. It need not be valid, since the client may still fill in variables.
pub struct UrlParts<'a> {
    pub scheme: &'a str,
    pub user: Option<&'a str>,
    /// With the port.
    pub authority: &'a str,
    path: &'a str,
    /// The query and the fragment.
    tail: &'a str,
}

impl<'a> UrlParts<'a> {
    pub fn of(url: &'a str) -> Option<Self> {
        let (scheme, rest) = url.split_once("://")?;
        let (rest, tail) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (user, authority) = match authority.rsplit_once('@') {
            Some((user, authority)) => (Some(user), authority),
            None => (None, authority),
        };
        Some(Self { scheme, user, authority, path, tail })
    }

    pub fn host(&self) -> &'a str {
        let without_port = self.authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
        without_port.map_or(self.authority, |(host, _)| host)
    }

    /// The URL without its user, its query, or a step of its path that may be a key.
    fn masked(&self) -> String {
        let user = self.user.map(|_| format!("{HIDDEN}@")).unwrap_or_default();
        let steps: Vec<_> =
            self.path.split('/').map(|step| if is_word(step) { step } else { HIDDEN }).collect();
        let tail = if self.tail.is_empty() { String::new() } else { format!("?{HIDDEN}") };
        format!("{}://{user}{}{}{tail}", self.scheme, self.authority, steps.join("/"))
    }
}

fn is_word(step: &str) -> bool {
    let is_version =
        step.len() <= LONGEST_VERSION && step.chars().all(|c| matches!(c, 'v' | '.' | '0'..='9'));
    is_version || (step.len() <= LONGEST_WORD && step.chars().all(|c| c.is_ascii_lowercase()))
}

/// Whether anyone may see `url`: no part of it can be a secret, even after the client has filled it in.
pub fn is_public(url: &str) -> bool {
    !url.contains(['$', '{']) && UrlParts::of(url).is_some_and(|parts| parts.masked() == url)
}

/// What `entry` runs or reaches, with no secrets. Its variables and headers are left out.
pub fn summary(entry: &Entry) -> String {
    let mut words = vec![json!(entry::command(entry).or(entry::url(entry)))];
    words.extend_from_slice(entry::args(entry));
    let masked = Mask::new(entry::strings(entry, "env")).json(&json!(words).to_string());
    let masked: Vec<Value> = serde_json::from_str(&masked).unwrap_or_default();
    let mut shown = Vec::new();
    let mut is_key_next = false;
    for word in &masked {
        let text = word.as_str().map_or_else(|| word.to_string(), str::to_owned);
        shown.push(if is_key_next { HIDDEN.to_owned() } else { quoted(without_keys(&text)) });
        is_key_next = is_key_flag(&text);
    }
    shown.join(" ")
}

/// Hides what [`Mask`] leaves, since in a tool's arguments it would be too likely to be data.
fn without_keys(word: &str) -> String {
    if let Some(url) = UrlParts::of(word) {
        return url.masked();
    }
    match word.split_once(['=', ':']) {
        Some((name, _)) if is_key_name(name) => format!("{}{HIDDEN}", &word[..=name.len()]),
        _ => word
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|run| is_key(run))
            .fold(word.to_owned(), |word, key| word.replace(key, HIDDEN)),
    }
}

fn is_key_flag(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=') && is_key_name(word)
}

fn is_key_name(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with("key")
}

fn is_key(run: &str) -> bool {
    run.len() >= SHORTEST_KEY && run.contains(|c: char| c.is_ascii_digit())
}

/// A plain word as it is, and anything else as JSON.
fn quoted(word: String) -> String {
    let is_plain = !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c.is_control());
    if is_plain { word } else { json!(word).to_string() }
}
