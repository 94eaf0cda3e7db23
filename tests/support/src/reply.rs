//! A tool result, as an agent reads it.

use serde_json::{Value, json};

/// A tool result, and its header if foldout wrote it.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The whole MCP result.
    pub result: Value,
    /// Its text blocks, joined by newlines.
    pub text: String,
}

impl Reply {
    /// Reads the result of `tools/call`.
    pub fn new(result: Value) -> Self {
        let blocks = result["content"].as_array().into_iter().flatten();
        let text = blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
        Self { result, text }
    }

    /// Reads what a command printed.
    pub fn from_text(text: &str) -> Self {
        Self::new(json!({"content": [{"type": "text", "text": text}]}))
    }

    /// Whether it is a tool error.
    pub fn is_error(&self) -> bool {
        self.result["isError"] == true
    }

    /// One value of the header, such as `view`.
    pub fn header(&self, key: &str) -> Option<&str> {
        let pairs = self.text.lines().next()?.strip_prefix("[foldout ")?.strip_suffix(']')?;
        pairs.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
    }

    /// The handle of a result that must have been folded.
    #[track_caller]
    pub fn handle(&self) -> &str {
        let Some(handle) = self.header("result") else { panic!("not folded: {:.300}", self.text) };
        handle
    }

    /// The text after the header.
    pub fn body(&self) -> &str {
        match self.header("result") {
            Some(_) => self.text.split_once('\n').map_or("", |(_, body)| body),
            None => &self.text,
        }
    }

    /// The text, read as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.body()).unwrap_or_else(|error| panic!("{error}: {:.300}", self.text))
    }

    /// The number of pages of this view.
    pub fn pages(&self) -> usize {
        self.header("page").and_then(|page| page.split_once('/')?.1.parse().ok()).unwrap_or(1)
    }
}
