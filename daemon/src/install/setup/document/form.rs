//! Turns an entry of any client's form into the usual form, and back.

use serde_json::{Value, json};

use super::super::entry::{self, Entry};
use crate::clients::EntryForm;

/// `written` with `command`, `args` and `env`.
pub fn to_usual(written: &Entry, form: EntryForm) -> Entry {
    if form == EntryForm::CommandAndArgs {
        return written.clone();
    }
    let mut usual = Entry::new();
    for (key, value) in written {
        match (key.as_str(), value) {
            ("command", Value::Array(words)) if let Some((command, args)) = words.split_first() => {
                usual.insert("command".to_owned(), command.clone());
                usual.insert("args".to_owned(), args.into());
            }
            ("environment", _) => _ = usual.insert("env".to_owned(), value.clone()),
            // The client does not read these, so they must not pass for the ones above.
            ("command" | "args" | "env", _) => {}
            _ => _ = usual.insert(key.clone(), value.clone()),
        }
    }
    usual
}

/// The inverse of [`to_usual`].
pub fn from_usual(usual: &Entry, form: EntryForm) -> Entry {
    if form == EntryForm::CommandAndArgs {
        return usual.clone();
    }
    let mut written = Entry::new();
    for (key, value) in usual {
        let (key, value) = match key.as_str() {
            "command" => ("command", [value].into_iter().chain(entry::args(usual)).cloned().collect()),
            "args" => continue,
            "env" => ("environment", value.clone()),
            "type" if value == "stdio" => ("type", json!("local")),
            key => (key, value.clone()),
        };
        written.insert(key.to_owned(), value);
    }
    written
}
