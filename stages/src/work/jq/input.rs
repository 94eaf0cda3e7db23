//! What a jq program runs over.

use std::borrow::Cow;
use std::ops::Range;

use foldout_detectors::{Section, to_json};
use jaq_json::Val;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) enum Input<'a> {
    Json(#[serde(borrow)] Cow<'a, str>),
    /// Plain text, which jq sees as an array of lines.
    Lines(&'a str),
    /// If it does not parse, jq sees its lines.
    Data(#[serde(borrow)] Data<'a>),
}

/// Data that is yet to be turned into JSON. For some formats that takes twenty times its size in memory.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Data<'a> {
    /// All of it, since a row needs its header and an alias its anchor.
    source: &'a str,
    range: Range<usize>,
    form: Form,
}

#[derive(Clone, Serialize, Deserialize)]
enum Form {
    Value(Section),
    Array(Vec<Section>),
}

impl<'a> Data<'a> {
    pub fn value(source: &'a str, section: Section) -> Self {
        Self { source, range: section.range.clone(), form: Form::Value(section) }
    }

    /// The `items`, which lie in `range`, as an array.
    pub fn array(source: &'a str, range: Range<usize>, items: Vec<Section>) -> Self {
        Self { source, range, form: Form::Array(items) }
    }

    pub fn to_json(&self) -> Option<Cow<'a, str>> {
        match &self.form {
            Form::Value(section) => to_json(self.source, section),
            Form::Array(items) => {
                let values: Vec<_> = items.iter().filter_map(|item| to_json(self.source, item)).collect();
                Some(format!("[{}]", values.join(",")).into())
            }
        }
    }

    pub fn text(&self) -> &'a str {
        self.source.get(self.range.clone()).unwrap_or_default()
    }
}

impl Input<'_> {
    pub(super) fn parse(&self) -> Result<Val, String> {
        match self {
            Self::Json(json) => parse_json(json),
            Self::Lines(text) => Ok(lines(text)),
            Self::Data(data) => match data.to_json() {
                Some(json) => parse_json(&json),
                None => Ok(lines(data.text())),
            },
        }
    }
}

fn parse_json(json: &str) -> Result<Val, String> {
    jaq_json::read::parse_single(json.trim_start_matches('\u{feff}').as_bytes()).map_err(|error| {
        format!("jq cannot read this data ({error}). Give a section inside it, or use search.")
    })
}

fn lines(text: &str) -> Val {
    text.lines().map(|line| Val::from(line.to_owned())).collect()
}
