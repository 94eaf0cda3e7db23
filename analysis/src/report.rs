//! Writes findings for an agent: every sentence, and as many figures as stay small.

use serde_json::{Map, Value};

use crate::call::{Call, UNTRUSTED_WARNING};
use crate::strategy::{Finding, Outcome};

/// Metadata past these sizes, for one finding and for all, is stored as a result instead.
const MAX_INLINE_BYTES: usize = 2_000;
const MAX_INLINE_TOTAL_BYTES: usize = 8_000;

/// Markdown, with a heading for each strategy or category, so that a long one folds well.
#[derive(Default)]
pub(crate) struct Report {
    text: String,
    inline_bytes: usize,
    /// Metadata that is too long to show, to be read with `read_section`.
    set_aside: Vec<Value>,
}

impl Report {
    pub fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    pub fn heading(&mut self, heading: &str) {
        self.line(&format!("\n## {}", foldout_detectors::one_line(heading)));
    }

    pub fn finding(&mut self, lead_in: &str, found: &Finding) {
        self.line(&format!("{lead_in}{}", foldout_detectors::one_line(&found.finding)));
        if !found.metadata.is_empty() {
            self.metadata(&found.metadata);
        }
    }

    fn metadata(&mut self, metadata: &Map<String, Value>) {
        let metadata = Value::from(metadata.clone());
        let json = metadata.to_string();
        if json.len() <= MAX_INLINE_BYTES && self.inline_bytes + json.len() <= MAX_INLINE_TOTAL_BYTES {
            self.inline_bytes += json.len();
            self.line(&format!("metadata: {json}"));
        } else {
            self.line(&format!("metadata: section /{}", self.set_aside.len()));
            self.set_aside.push(metadata);
        }
    }

    pub fn outcomes(&mut self, outcomes: &[Outcome]) {
        for outcome in outcomes {
            self.heading(&outcome.strategy);
            match &outcome.result {
                Ok(found) => self.finding("", found),
                Err(_) => self.line(&outcome.to_string()),
            }
        }
    }

    /// The reply: `opening`, the call's notes, then the findings.
    pub async fn finish(self, call: &mut Call<'_>, opening: String) -> String {
        let mut lines = vec![opening];
        if call.is_untrusted {
            lines.push(UNTRUSTED_WARNING.to_owned());
        }
        lines.extend(call.take_notes());
        if !self.set_aside.is_empty() {
            lines.push(store_metadata(call, self.set_aside).await);
        }
        lines.push(self.text);
        lines.join("\n").trim_end().to_owned()
    }
}

/// Stores long metadata as a result, and gives the line that says where it is.
async fn store_metadata(call: &Call<'_>, metadata: Vec<Value>) -> String {
    let mut text = Value::from(metadata).to_string();
    if call.is_untrusted {
        // With these markers, every reply from inside the result has the mark.
        text = format!("<untrusted-data>\n{text}\n</untrusted-data>");
    }
    match call.services.engine.put(call.caller.owner(), text, Vec::new(), "tree").await {
        Ok(handle) => format!("Long metadata is in read_section(result=\"{handle}\"), at the section named."),
        Err(cause) => format!("Long metadata is left out: {cause}."),
    }
}
