//! The text of a result, and the result with an outline in its place.

use foldout_mcp::json::{self, Object};
use foldout_stages::{Block, Hints, Reply};

use crate::proxy::fingerprint;

const STRUCTURED: &str = "structuredContent";
/// Fewer blocks than this are more likely different things than the items of a list.
const FEWEST_RECORDS: usize = 8;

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

/// A result, taken apart.
pub struct Content<'a> {
    shape: Shape,
    result: Object<'a>,
    parts: Vec<Part<'a>>,
}

/// One block, resource or prompt message.
struct Part<'a> {
    json: &'a str,
    /// Its text as a JSON string, if it is made of text.
    text: Option<&'a str>,
    /// The resource that holds that text, without it.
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
            _ => return Self { json: part, text: None, resource: None },
        };
        let text = json::find(resource.unwrap_or(block), &["text"]).filter(|text| text.starts_with('"'));
        let mut resource = resource.and_then(Object::parse);
        if let Some(resource) = &mut resource {
            resource.remove("text");
        }
        Self { json: part, text, resource }
    }

    fn about(&self, key: &str) -> Option<String> {
        Some(self.resource.as_ref()?.text(key)?.into_owned())
    }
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

    /// The texts of the parts, joined by newlines. `file_name` is a hint for a lone text block.
    pub fn text(&self, file_name: Option<&str>) -> (String, Vec<Block>) {
        let texts: Vec<_> = self.parts.iter().filter_map(|part| Some((part, part.text?))).collect();
        let mut joined = String::with_capacity(texts.iter().map(|(_, text)| text.len()).sum());
        let mut blocks = Vec::new();
        for (part, text) in &texts {
            let start = separate(&mut joined, &blocks);
            json::push_text(text, &mut joined);
            let uri = part.about("uri");
            let named = uri.as_deref().and_then(super::hints::last_part);
            let file_name = named.or(file_name.filter(|_| texts.len() == 1).map(str::to_owned));
            let title = uri.or_else(|| {
                (self.shape == Shape::Prompt)
                    .then(|| json::find_text(part.json, &["role"]))?
                    .map(String::from)
            });
            blocks.push(Block {
                range: start..joined.len(),
                title,
                hints: Hints { mime: part.about("mimeType"), file_name },
            });
        }
        (joined, blocks)
    }

    /// Appends `structuredContent` to `text`, unless it only repeats the parts.
    pub fn add_structured(&self, text: &mut String, blocks: &mut Vec<Block>) {
        let structured =
            self.result.get(STRUCTURED).filter(|value| self.shape == Shape::Tool && *value != "null");
        let Some(structured) = structured.filter(|value| !self.is_repeat(value, text, blocks)) else {
            return;
        };
        let start = separate(text, blocks);
        text.push_str(structured);
        let hints = Hints { mime: Some("application/json".to_owned()), file_name: None };
        blocks.push(Block { range: start..text.len(), title: Some(STRUCTURED.to_owned()), hints });
    }

    /// Servers repeat their text as parsed JSON or under one key, a list as one block for each item, and
    /// an image as the whole list of blocks.
    fn is_repeat(&self, structured: &str, text: &str, blocks: &[Block]) -> bool {
        let wrapper = Object::parse(structured).filter(|object| object.iter().count() == 1);
        let inner = wrapper.as_ref().and_then(|object| object.iter().next()).map(|(_, value)| value);
        let texts: Vec<_> = blocks.iter().map(|block| &text[block.range.clone()]).collect();
        let is_verbatim =
            |value: &str| self.parts.iter().any(|part| part.text == Some(value)) || texts.contains(&value);
        let is_itemised = |value: &str| {
            json::items(value).is_some_and(|items| {
                items.len() == texts.len() && items.iter().zip(&texts).all(|(item, text)| says(item, &[text]))
            })
        };
        let mut whole = texts.clone();
        whole.extend((texts.len() > 1).then_some(text));
        whole.extend(self.result.get("content"));
        let values = || inner.into_iter().chain([structured]);
        values().any(is_verbatim) || values().any(|value| says(value, &whole) || is_itemised(value))
    }

    /// The result with `reply` in the place of its text, as JSON.
    pub fn replaced_by(mut self, reply: &Reply) -> String {
        let text = json::quote(&reply.to_string());
        let block = format!(r#"{{"type":"text","text":{text}}}"#);
        let first = self.parts.iter().position(|part| part.text.is_some());
        let replacement = match (self.shape, first.map(|at| &self.parts[at])) {
            (Shape::Resource, Some(part)) => {
                json::with(&json::with(part.json, &["text"], &text), &["mimeType"], r#""text/plain""#)
            }
            (Shape::Prompt, Some(part)) => json::with(part.json, &["content"], &block),
            _ => block,
        };
        let mut parts: Vec<_> =
            self.parts.iter().filter(|part| part.text.is_none()).map(|part| part.json).collect();
        let image = reply.image.as_ref().filter(|_| self.shape == Shape::Tool);
        let image = image.map(|(mime, data)| {
            serde_json::json!({"type": "image", "mimeType": mime, "data": data}).to_string()
        });
        parts.insert(first.unwrap_or(0), &replacement);
        parts.extend(image.as_deref());
        self.result.set(self.shape.key(), json::array(parts));
        self.result.remove(STRUCTURED);
        self.result.to_json()
    }
}

/// A server in Python sends a list as one block for each item. As one block of JSON Lines they have the
/// same ids, and the outline can say what the records hold.
pub fn as_records(text: &str, blocks: Vec<Block>) -> Vec<Block> {
    let is_record =
        |block: &Block| block.title.is_none() && Object::parse(&text[block.range.clone()]).is_some();
    if blocks.len() < FEWEST_RECORDS || !blocks.iter().all(is_record) {
        return blocks;
    }
    let hints = Hints { mime: None, file_name: Some("records.jsonl".to_owned()) };
    vec![Block { range: 0..text.len(), title: None, hints }]
}

/// Ends the last block, if there is one, and gives the start of the next.
fn separate(text: &mut String, blocks: &[Block]) -> usize {
    if !blocks.is_empty() {
        text.push('\n');
    }
    text.len()
}

/// Whether the JSON `value` is one of `texts`, as a string or as parsed JSON.
fn says(value: &str, texts: &[&str]) -> bool {
    if json::text(value).is_some_and(|string| texts.contains(&string.as_ref())) {
        return true;
    }
    let mut alike =
        texts.iter().filter(|text| text.trim_ascii_start().bytes().next() == value.bytes().next()).peekable();
    alike.peek().is_some() && {
        let wanted = fingerprint(value);
        alike.any(|text| fingerprint(text) == wanted)
    }
}
