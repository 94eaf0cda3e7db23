//! Reads the arguments that an entry gives to foldout itself.

use serde_json::Value;

use crate::install::setup::{Entry, entry};

/// Those before the server's own command.
fn own(entry: &Entry) -> impl Iterator<Item = &str> {
    entry::args(entry).iter().filter_map(Value::as_str).take_while(|arg| *arg != "--")
}

/// The value of `--flag VALUE` or `--flag=VALUE`.
fn value_of<'a>(entry: &'a Entry, flag: &str) -> Option<&'a str> {
    let joined = own(entry).find_map(|arg| arg.strip_prefix(flag)?.strip_prefix('='));
    joined.or_else(|| own(entry).skip_while(|arg| *arg != flag).nth(1))
}

/// The URL on its command line.
pub fn url(entry: &Entry) -> Option<&str> {
    value_of(entry, "--url")
}

/// Whether it wraps a URL, from its command line or from a variable.
pub fn is_remote(entry: &Entry) -> bool {
    own(entry).any(|arg| arg.starts_with("--url"))
}

/// The name under `servers` whose settings apply to it.
pub fn name_in_config(entry: &Entry) -> Option<&str> {
    let connected = own(entry).skip_while(|arg| *arg != "connect").nth(1);
    value_of(entry, "--name").or(connected)
}
