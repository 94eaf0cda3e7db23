//! JSON, YAML, TOML, XML and tables, bare or with text around them.
//!
//! Each format finds its own byte ranges. To be described, it shows its values as JSON text
//! ([`describe::Reader`]), so that a record gets the same title and figures in any of them.

mod describe;
pub(crate) mod json;
mod lines;
pub(crate) mod table;
pub(crate) mod toml;
mod value;
pub(crate) mod wrapped;
pub(crate) mod xml;
pub(crate) mod yaml;

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::detector::Detector;
use crate::{Fallback, Format, Hints, Kind, Label, Limits, Role, Section};

/// Text beside data is shown whole up to this length.
const SHORT_TEXT_BYTES: usize = 600;

/// For the splits behind `to_json` and labels, whose answers must not depend on the clock.
const UNHURRIED: Limits = Limits { depth: usize::MAX, time: Duration::MAX };

pub(crate) fn detector(kind: Kind) -> &'static dyn Detector {
    match kind {
        Kind::Jsonl => &json::JsonLines,
        Kind::Yaml => &yaml::Yaml,
        Kind::Toml => &toml::Toml,
        Kind::Xml => &xml::Xml,
        Kind::Csv => &table::Table,
        _ => &json::Json,
    }
}

/// The format that a file's extension or a MIME subtype stands for, unless `text` cannot be that.
pub(crate) fn by_extension(extension: &str, text: &str) -> Option<Format> {
    let sample = head(text, 64 * 1024);
    let first = sample.as_bytes().get(json::scan::skip_blank(sample.as_bytes(), 0));
    let kind = match (extension, first) {
        ("jsonl" | "ndjson" | "jsonlines", Some(b'{' | b'[')) => Kind::Jsonl,
        ("json" | "jsonc" | "json5" | "geojson" | "ipynb" | "har" | "webmanifest", Some(b'{' | b'[')) => {
            json::sniff(text).unwrap_or(Kind::Json)
        }
        (
            "xml" | "xsd" | "xsl" | "xslt" | "svg" | "rss" | "atom" | "wsdl" | "plist" | "csproj",
            Some(b'<'),
        ) => Kind::Xml,
        // Browser tools put their accessibility trees in a `yaml` fence.
        ("yaml" | "yml", _) if !sample.contains("[ref=") => Kind::Yaml,
        ("toml", _) => Kind::Toml,
        ("csv" | "tsv" | "tab" | "psv" | "tab-separated-values", _) => Kind::Csv,
        _ => return None,
    };
    Some(kind.into())
}

/// The first `max_bytes` of `text`.
fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Where `part`, a slice of `text`, starts in it.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(text.as_ptr().addr())
}

/// Text that stands among data without being data. It is labelled here, which is how it is told apart.
fn aside(source: &str, range: Range<usize>) -> Section {
    let text = source.get(range.clone()).unwrap_or_default();
    if text.len() <= SHORT_TEXT_BYTES {
        let words: Vec<_> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        let label = Label { role: Role::Value, ..Label::new("", words.join(" ")) };
        return Section::new(range, Kind::Prose).with_label(label);
    }
    let format = crate::detect(source, range.clone(), &Hints::default());
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    Section::new(range, format).with_label(Label::new("", format!("{}…", head(first_line, 160))))
}

/// The content of `json`, if it is a string long enough to have sections of its own.
fn document_in(json: &str) -> Option<String> {
    let value = value::Value(json);
    (value.shape() == value::Shape::Text && json.len() > SHORT_TEXT_BYTES).then(|| value.text().into_owned())
}

/// Holds a split to its limits.
struct Clock {
    deadline: Instant,
    ticks: u32,
}

impl Clock {
    fn start(limits: &Limits) -> Result<Self, Fallback> {
        if limits.depth == 0 {
            return Err(Fallback::TooDeep);
        }
        Ok(Self { deadline: limits.deadline(), ticks: 0 })
    }

    /// To be called for each child. Looks at the time only now and then.
    fn tick(&mut self) -> Result<(), Fallback> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(1024) && Instant::now() >= self.deadline {
            return Err(Fallback::TimedOut);
        }
        Ok(())
    }
}
