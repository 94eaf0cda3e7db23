//! What is kept of a call for its record.

use foldout_mcp::json::{self, Object};

use super::call::READ_ON_RELAY;
use super::fold::{Content, Shape};

/// How much of a text or of an argument is recorded.
const RECORDED_BYTES: usize = 4000;

/// What the agent got from a call.
#[derive(Default)]
pub struct Shown {
    pub result_bytes: usize,
    pub shown_bytes: usize,
    pub text: String,
    pub handle: Option<String>,
}

impl Shown {
    pub fn of_text(text: String) -> Self {
        let start = foldout_detectors::clip(&text, RECORDED_BYTES).into_owned();
        Self { result_bytes: text.len(), shown_bytes: text.len(), text: start, handle: None }
    }

    /// Of a result that was not folded. Also says whether it is a tool error.
    pub fn of_result(result: &str) -> (Self, bool) {
        match (result.len() <= READ_ON_RELAY).then(|| Content::parse(Shape::Tool, result)).flatten() {
            Some(content) => (Self::of_text(content.text(None).0), content.is_error()),
            None => {
                (Self { result_bytes: result.len(), shown_bytes: result.len(), ..Self::default() }, false)
            }
        }
    }
}

/// `arguments`, with each long value replaced by a string that holds its start.
pub fn shortened(arguments: &str) -> String {
    let Some(whole) = (arguments.len() > RECORDED_BYTES).then(|| Object::parse(arguments)).flatten() else {
        return arguments.to_owned();
    };
    let mut short = Object::default();
    for (key, value) in whole.iter().take(64) {
        // Only the start of a string is kept: a cut object could hide the key that marks a secret.
        let start = || {
            json::text(value)
                .map_or("…".into(), |text| foldout_detectors::clip(&text, RECORDED_BYTES).into_owned())
        };
        short.set(&key, if value.len() <= RECORDED_BYTES { value.to_owned() } else { json::quote(&start()) });
    }
    short.to_json()
}
