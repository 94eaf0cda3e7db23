//! Takes an MCP result apart, and puts one together. Nothing else knows how a result is laid out.

use foldout_mcp::Message;
use foldout_mcp::json::{self, Object};
use foldout_stages::{Block, Hints};
use serde_json::json;

use super::hints;
use super::repeat::Forms;
use crate::folder::Answer;

/// A longer result is not looked into on the relay's thread, where it would hold up other messages.
pub const MAX_INSPECTED_BYTES: usize = 256 << 10;

const STRUCTURED: &str = "structuredContent";
/// Fewer blocks than this are more likely different things than the items of a list.
const MIN_RECORDS: usize = 8;
/// The members of a block that say something about its text, and so hold for the outline of that text.
const BLOCK_METADATA: [&str; 2] = ["annotations", "_meta"];

/// Where a message has its result.
#[derive(Clone, Copy)]
pub enum Location {
    Body,
    /// Under `result` in the status of a task.
    TaskStatus,
}

impl Location {
    pub fn find(self, message: &Message) -> Option<&str> {
        message.find(self.path())
    }

    /// A copy of `message` with another result.
    pub fn replace(self, message: &Message, result: &str) -> Message {
        message.with(self.path(), result)
    }

    fn path(self) -> &'static [&'static str] {
        match self {
            Self::Body => &[],
            Self::TaskStatus => &["result"],
        }
    }
}

/// The kinds of result that can be folded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Tool,
    Resource,
    Prompt,
}

impl Shape {
    /// The member that lists the result's parts.
    fn key(self) -> &'static str {
        match self {
            Self::Tool => "content",
            Self::Resource => "contents",
            Self::Prompt => "messages",
        }
    }
}

/// Texts joined by newlines, and where each of them is.
#[derive(Default)]
pub struct Joined {
    pub text: String,
    pub blocks: Vec<Block>,
}

impl Joined {
    /// The text of each block.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(|block| &self.text[block.range.clone()])
    }

    /// Adds a block, whose text `write` appends.
    fn push(&mut self, title: Option<String>, hints: Hints, write: impl FnOnce(&mut String)) {
        if !self.blocks.is_empty() {
            self.text.push('\n');
        }
        let start = self.text.len();
        write(&mut self.text);
        self.blocks.push(Block { range: start..self.text.len(), title, hints });
    }

    /// A server in Python sends a list as one block for each item. As one block of JSON Lines they have the
    /// same ids, and the outline can say what the records hold.
    fn merge_records(&mut self) {
        let are_records = self.blocks.len() >= MIN_RECORDS
            && self.blocks.iter().all(|block| block.title.is_none())
            && self.texts().all(|text| Object::parse(text).is_some());
        if are_records {
            let hints = Hints { mime: None, file_name: Some("records.jsonl".to_owned()) };
            self.blocks = vec![Block { range: 0..self.text.len(), title: None, hints }];
        }
    }
}

/// One block, resource or prompt message.
struct Part<'a> {
    json: &'a str,
    /// The content of a prompt message; otherwise the part itself.
    block: &'a str,
    /// Its text as a JSON string, if it is made of text.
    text: Option<&'a str>,
    /// The resource that holds that text.
    resource: Option<Object<'a>>,
}

impl<'a> Part<'a> {
    fn parse(shape: Shape, part: &'a str) -> Self {
        let block =
            if shape == Shape::Prompt { json::find(part, &["content"]).unwrap_or_default() } else { part };
        let resource = match (shape, json::find_text(block, &["type"]).as_deref()) {
            (Shape::Resource, _) => Some(block),
            (_, Some("resource")) => json::find(block, &["resource"]),
            (_, Some("text")) => None,
            _ => return Self { json: part, block, text: None, resource: None },
        };
        let text = json::find(resource.unwrap_or(block), &["text"]).filter(|text| text.starts_with('"'));
        Self { json: part, block, text, resource: resource.and_then(Object::parse) }
    }

    fn resource_text(&self, key: &str) -> Option<String> {
        Some(self.resource.as_ref()?.text(key)?.into_owned())
    }
}

/// A result, taken apart.
pub struct Content<'a> {
    shape: Shape,
    result: Object<'a>,
    parts: Vec<Part<'a>>,
}

impl<'a> Content<'a> {
    pub fn parse(shape: Shape, result: &'a str) -> Option<Self> {
        let result = Object::parse(result)?;
        let parts = match result.original(shape.key()) {
            Some(parts) => json::items(parts)?,
            None => Vec::new(),
        };
        Some(Self { shape, result, parts: parts.into_iter().map(|part| Part::parse(shape, part)).collect() })
    }

    pub fn is_error(&self) -> bool {
        self.result.get("isError") == Some("true")
    }

    /// A tool's `structuredContent`, as JSON.
    pub fn structured(&self) -> Option<&str> {
        self.result.get(STRUCTURED).filter(|value| self.shape == Shape::Tool && *value != "null")
    }

    /// The texts of the parts. `file_name` is a hint for a lone one.
    pub fn text(&self, file_name: Option<&str>) -> Joined {
        let file_name = file_name.filter(|_| self.text_parts().count() == 1);
        let capacity = self.text_parts().map(|(_, text)| text.len()).sum();
        let mut joined = Joined { text: String::with_capacity(capacity), blocks: Vec::new() };
        for (part, quoted) in self.text_parts() {
            let uri = part.resource_text("uri");
            let file_name = uri.as_deref().and_then(hints::last_part).or(file_name.map(str::to_owned));
            let hints = Hints { mime: part.resource_text("mimeType"), file_name };
            joined.push(uri.or_else(|| self.role(part)), hints, |text| json::push_text(quoted, text));
        }
        joined
    }

    /// All that a model may be shown: [`text`](Self::text), then `structuredContent` unless it only repeats that.
    pub fn foldable_text(&self, file_name: Option<&str>) -> Joined {
        let mut joined = self.text(file_name);
        if let Some(structured) = self.structured()
            && !self.forms(&joined).are_repeated_by(structured)
        {
            let hints = Hints { mime: Some("application/json".to_owned()), file_name: None };
            joined.push(Some(STRUCTURED.to_owned()), hints, |text| text.push_str(structured));
        }
        joined.merge_records();
        joined
    }

    /// The result with `answer` in the place of its text, as JSON.
    pub fn replaced_by(mut self, answer: &Answer) -> String {
        let first_text = self.parts.iter().position(|part| part.text.is_some());
        let kept = self.parts.iter().filter(|part| part.text.is_none());
        let mut parts: Vec<_> = kept.map(|part| part.json.to_owned()).collect();
        parts.insert(first_text.unwrap_or(0), self.replacement(&answer.text));
        if self.shape == Shape::Tool {
            parts.extend(answer.image.as_ref().map(image_block));
        }
        self.result.set(self.shape.key(), json::array(parts));
        self.result.remove(STRUCTURED);
        if answer.is_error {
            self.result.set("isError", "true");
        }
        self.result.to_json()
    }

    /// The parts that are made of text, each with that text as a JSON string.
    fn text_parts(&self) -> impl Iterator<Item = (&Part<'a>, &'a str)> {
        self.parts.iter().filter_map(|part| Some((part, part.text?)))
    }

    fn role(&self, part: &Part) -> Option<String> {
        if self.shape != Shape::Prompt {
            return None;
        }
        json::find_text(part.json, &["role"]).map(String::from)
    }

    fn forms<'b>(&'b self, joined: &'b Joined) -> Forms<'b> {
        Forms {
            quoted: self.text_parts().map(|(_, quoted)| quoted).collect(),
            texts: joined.texts().collect(),
            joined: &joined.text,
            content: self.result.get("content"),
        }
    }

    /// The part that has `text` in place of all the text parts.
    fn replacement(&self, text: &str) -> String {
        let first = self.text_parts().next().map(|(part, _)| part.json);
        match (self.shape, first) {
            (Shape::Resource, Some(resource)) => {
                let resource = json::with(resource, &["text"], &json::quote(text));
                json::with(&resource, &["mimeType"], r#""text/plain""#)
            }
            (Shape::Prompt, Some(message)) => {
                json::with(message, &["content"], &self.replacement_block(text))
            }
            _ => self.replacement_block(text),
        }
    }

    fn replacement_block(&self, text: &str) -> String {
        let mut block = text_block(text);
        for key in BLOCK_METADATA {
            if let Some(value) = self.common_metadata(key) {
                block = json::with(&block, &[key], value);
            }
        }
        block
    }

    /// The value that every text block has under `key`. Where they differ, none holds for the whole: one
    /// block's `audience` could hide the outline of all from the model.
    fn common_metadata(&self, key: &str) -> Option<&'a str> {
        let mut values = self.text_parts().map(|(part, _)| json::find(part.block, &[key]));
        let first = values.next()??;
        values.all(|value| value == Some(first)).then_some(first)
    }
}

/// `answer` as the result of `tools/call`.
pub fn tool_result(answer: &Answer) -> String {
    let mut blocks = vec![text_block(&answer.text)];
    blocks.extend(answer.image.as_ref().map(image_block));
    let result = json::with("{}", &["content"], &json::array(blocks));
    if answer.is_error { json::with(&result, &["isError"], "true") } else { result }
}

fn text_block(text: &str) -> String {
    format!(r#"{{"type":"text","text":{}}}"#, json::quote(text))
}

fn image_block((mime, data): &(String, String)) -> String {
    json!({"type": "image", "mimeType": mime, "data": data}).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// The blocks of a result that had `blocks`, once "outline" has taken the place of its text.
    fn folded(blocks: &[&Value]) -> Value {
        let result = json!({"content": blocks}).to_string();
        let replaced =
            Content::parse(Shape::Tool, &result).unwrap().replaced_by(&"outline".to_owned().into());
        serde_json::from_str::<Value>(&replaced).unwrap()["content"].take()
    }

    fn block(text: &str, audience: &str) -> Value {
        json!({"type": "text", "text": text, "annotations": {"audience": [audience]}, "_meta": {"k": 1}})
    }

    #[test]
    fn the_outline_keeps_what_all_its_blocks_say_of_themselves() {
        assert_eq!(folded(&[&block("a", "user"), &block("b", "user")]), json!([block("outline", "user")]));
    }

    #[test]
    fn annotations_that_differ_between_blocks_are_not_claimed_for_the_outline() {
        let expected = json!([{"type": "text", "text": "outline", "_meta": {"k": 1}}]);
        assert_eq!(folded(&[&block("a", "user"), &block("b", "assistant")]), expected);
    }
}
