//! What a behaviour may ask of a front end.

use foldout_test_support::Reply;
use serde_json::{Value, json};

use crate::fixture::Fixture;

pub type Start<F> = fn(&Fixture) -> F;

pub trait FrontEnd {
    /// What the reader gets when a tool or command gives `text`.
    fn fold(&mut self, text: &str) -> Reply;

    /// Reads from a stored result. `arguments` are those of `read_section`.
    fn read(&mut self, handle: &str, arguments: Value) -> Reply;

    /// The name under which its folds are counted.
    fn tool_name(&self) -> &str;

    /// What [`fold`](Self::fold) would give if nothing were ever folded.
    fn original(&self, text: &str) -> String {
        text.to_owned()
    }

    /// The original behind `handle`.
    fn whole(&mut self, handle: &str) -> String {
        let first = self.read(handle, json!({"section": "raw", "page": 1}));
        let mut text = first.body().to_owned();
        for page in 2..=first.pages() {
            text += self.read(handle, json!({"section": "raw", "page": page})).body();
        }
        text
    }
}

/// A failure, in the form of a tool error.
pub fn failure(text: &str) -> Reply {
    Reply::new(json!({"content": [{"type": "text", "text": text}], "isError": true}))
}

/// The arguments that are not null, with their values as text.
pub fn as_text(arguments: &Value) -> Vec<(&str, String)> {
    let mut texts = Vec::new();
    for (name, value) in arguments.as_object().unwrap() {
        match value {
            Value::Null => {}
            Value::String(text) => texts.push((name.as_str(), text.clone())),
            other => texts.push((name.as_str(), other.to_string())),
        }
    }
    texts
}
