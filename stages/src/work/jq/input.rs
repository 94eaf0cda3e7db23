//! What a jq program runs over.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::lines::{LineEnding, lines_of};
use foldout_detectors::internal::Flaws;
use foldout_detectors::{Section, clip, count, one_line, size};
use serde::{Deserialize, Serialize};

use super::value::Value;

const QUOTED_FLAW_BYTES: usize = 60;
const WAY_ROUND: &str = "Give a section inside it, the section L1- for its lines, or search.";

#[derive(Serialize, Deserialize)]
pub(crate) enum Input<'a> {
    Json(#[serde(borrow)] Json<'a>),
    /// Plain text, which jq sees as an array of lines.
    Lines(&'a str),
    Data(#[serde(borrow)] Data<'a>),
    /// An array of these, each with the name that notes give it.
    Several(#[serde(borrow)] Vec<(String, Input<'a>)>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Json<'a> {
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    /// How it differs from the data that it was read from, if that has a flaw.
    pub caveat: Option<String>,
}

impl<'a> Json<'a> {
    pub fn sound(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), caveat: None }
    }

    /// Its text and its caveat.
    pub fn into_parts(self) -> (String, Option<String>) {
        (self.text.into_owned(), self.caveat)
    }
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

    /// As much of it as can be read, or an error if that is less than half.
    pub fn read(&self) -> Result<Json<'a>, String> {
        if self.source[self.range.clone()].trim().is_empty() {
            return Ok(Json::sound("null"));
        }
        let mut flaws = Flaws::default();
        let text = match &self.form {
            Form::Value(section) => flaws.read(self.source, section),
            Form::Array(items) => Some(flaws.read_items(self.source, items).into()),
        };
        let lost_bytes: usize = flaws.left_out.iter().map(Range::len).sum();
        let first = flaws.left_out.first().map(|range| self.place(range));
        let Some(text) = text.filter(|_| lost_bytes * 2 <= self.range.len()) else {
            let first = first.unwrap_or_default();
            return Err(format!(
                "jq cannot read this data from {first} on: it has a syntax error, or is nested too deeply. {WAY_ROUND}"
            ));
        };
        let left_out = first.map(|first| {
            let (parts, lost) = (count(flaws.left_out.len(), "part"), size(lost_bytes));
            format!("jq did not get {parts} ({lost}) that could not be read as data, from {first} on.")
        });
        let cut = flaws.is_cut.then(|| "The data is cut off, and jq got only what arrived.".to_owned());
        Ok(Json { text, caveat: join_sentences(left_out.into_iter().chain(cut)) })
    }

    pub fn bytes(&self) -> usize {
        self.range.len()
    }

    /// The line on which `range` starts, and its first words.
    fn place(&self, range: &Range<usize>) -> String {
        let line = memchr::memchr_iter(b'\n', &self.source.as_bytes()[..range.start]).count() + 1;
        let start = clip(self.source[range.clone()].trim(), QUOTED_FLAW_BYTES);
        format!("`{}` in line {line}", one_line(&start))
    }
}

impl Input<'_> {
    /// Its value, and the caveat that goes with it.
    pub(super) fn parse(&self) -> Result<(Value, Option<String>), String> {
        match self {
            Self::Json(json) => json.parse(),
            Self::Lines(text) if LineEnding::of(text) == LineEnding::Cr => {
                Ok((lines_of(text).map(|line| Value::from(line.text)).collect(), None))
            }
            Self::Lines(text) => Ok((text.lines().map(Value::from).collect(), None)),
            Self::Data(data) => data.read()?.parse(),
            Self::Several(inputs) => {
                let mut caveats = Vec::new();
                let values = inputs.iter().map(|(name, input)| {
                    let (value, caveat) = input.parse().map_err(|problem| format!("In {name}: {problem}"))?;
                    caveats.extend(caveat.map(|caveat| format!("In {name}: {caveat}")));
                    Ok(value)
                });
                Ok((values.collect::<Result<_, String>>()?, join_sentences(caveats)))
            }
        }
    }
}

impl Json<'_> {
    fn parse(&self) -> Result<(Value, Option<String>), String> {
        let value = Value::parse(self.text.trim_start_matches('\u{feff}'));
        let problem = || format!("jq cannot read this data: it is no JSON. {WAY_ROUND}");
        Ok((value.ok_or_else(problem)?, self.caveat.clone()))
    }
}

pub(crate) fn join_sentences(sentences: impl IntoIterator<Item = String>) -> Option<String> {
    sentences.into_iter().reduce(|joined, next| format!("{joined} {next}"))
}
