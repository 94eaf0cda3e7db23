//! `xml`: a document as a tree of objects.

use std::rc::Rc;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::work::jq::value::{Error, Object, Outcome, Value};

/// Deeper values could not be dropped without running out of stack.
const MAX_DEPTH: usize = 1000;

/// An element that is being read.
#[derive(Default)]
struct Element {
    name: String,
    members: Object,
    text: String,
}

/// `input` is the XML as one string, or as its lines.
pub(super) fn tree(input: &Value) -> Outcome {
    let lines = input.as_array().unwrap_or(std::slice::from_ref(input));
    let lines: Option<Vec<&str>> = lines.iter().map(Value::as_str).collect();
    let text =
        lines.ok_or_else(|| input.error("is no XML; xml takes a string or an array of lines"))?.join("\n");
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    read(&mut reader).map_err(|problem| {
        let read = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
        let line = memchr::memchr_iter(b'\n', read).count() + 1;
        Error::str(format!(
            "xml cannot read line {line}: {problem}. Give the section of a whole element, or search"
        ))
    })
}

fn read(reader: &mut Reader<&[u8]>) -> Result<Value, Box<dyn std::error::Error>> {
    // Text around the outermost elements goes here, and is dropped.
    let mut current = Element::default();
    let mut parents = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(_) if parents.len() == MAX_DEPTH => return Err("it is nested too deeply".into()),
            Event::Start(tag) => parents.push(std::mem::replace(&mut current, Element::open(&tag)?)),
            Event::End(_) => {
                let parent = parents.pop().ok_or("an element ends that has not started")?;
                let child = std::mem::replace(&mut current, parent);
                current.add(child);
            }
            Event::Text(text) => current.text.push_str(&text),
            Event::CData(text) => current.text.push_str(&text),
            Event::GeneralRef(name) => current.text.push_str(&unescaped(&format!("&{};", &*name))),
            Event::Eof if !parents.is_empty() => {
                return Err(format!("it ends inside <{}>", current.name).into());
            }
            Event::Eof if current.members.is_empty() => return Err("there is no element".into()),
            Event::Eof => return Ok(current.members.into()),
            _ => {}
        }
    }
}

/// An entity that the document defines itself stays as it is written, so none can blow up.
fn unescaped(text: &str) -> String {
    quick_xml::escape::unescape(text).map_or_else(|_| text.to_owned(), String::from)
}

impl Element {
    fn open(tag: &BytesStart<'_>) -> Result<Self, Box<dyn std::error::Error>> {
        let mut members = Object::default();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            members.insert(format!("@{}", attribute.key.as_ref()).into(), unescaped(&attribute.value).into());
        }
        Ok(Self { name: tag.name().as_ref().to_owned(), members, text: String::new() })
    }

    fn add(&mut self, child: Self) {
        let Self { name, mut members, text } = child;
        let text = text.trim();
        let value = if members.is_empty() {
            text.into()
        } else {
            members.extend((!text.is_empty()).then(|| ("#text".into(), text.into())));
            members.into()
        };
        match self.members.entry(name.into()).or_default() {
            none @ Value::Null => *none = value,
            Value::Array(siblings) => Rc::make_mut(siblings).push(value),
            only => *only = Value::from_iter([std::mem::take(only), value]),
        }
    }
}
