//! The last line of a reply, which says how to read on. It names only ways that the reader has.

use foldout_detectors::{clip, one_line};

use super::reader::{FollowUp, Reader};
use super::writer::Writer;
use crate::tree::Span;
use crate::views::jq::{self, Shape};

const KEYS_BYTES: usize = 100;
const KEPT_WHOLE: &str = "This is an outline; the original is kept whole.";

pub(super) fn of_outline(writer: &Writer<'_, '_>, span: &Span<'_>) -> String {
    let handle = &span.node().document().handle;
    // The outline of an object shows its keys anyway.
    let input = match span.name().is_empty().then(|| jq::shape(span)).flatten() {
        None | Some(Shape::Object(_) | Shape::Map) => String::new(),
        Some(shape) => jq_input(&shape),
    };
    let other_ways = match &writer.reader.follow_up {
        FollowUp::Shell => {
            return format!(
                "{KEPT_WHOLE} `foldout read {handle} ID` prints a section. It also takes --search, --jq{input}, or raw for the ID."
            );
        }
        FollowUp::Tool(tool) => {
            format!("{tool}(result=\"{handle}\") also takes search, jq{input}, or section=\"raw\".")
        }
        FollowUp::SectionParameter => "It takes an id, a name, or lines such as L1-200.".to_owned(),
    };
    let renamed = writer.reader.renamed_section.map(|name| format!(" On this tool it is called {name}."));
    format!("Use section parameter to read details.{} {KEPT_WHOLE} {other_ways}", renamed.unwrap_or_default())
}

/// What follows the footer of an outline that counts requirements.
pub(super) fn requirements_hint(reader: &Reader) -> &'static str {
    match reader.follow_up {
        FollowUp::Shell => " The ID requirements lists those all.",
        _ => " section=\"requirements\" lists those all.",
    }
}

/// What follows the footer of an outline in which names share an id.
pub(super) fn names_hint(reader: &Reader) -> &'static str {
    match reader.follow_up {
        FollowUp::Shell => " A name works as an ID.",
        FollowUp::Tool(_) => " A name works as a section.",
        FollowUp::SectionParameter => "",
    }
}

/// For hits or values that come in place of the whole result, which is `root`.
pub(super) fn of_part(writer: &Writer<'_, '_>, root: &Span<'_>) -> String {
    let handle = &root.node().document().handle;
    let input = jq::shape(root).as_ref().map(jq_input).unwrap_or_default();
    let way = match &writer.reader.follow_up {
        FollowUp::Tool(tool) => format!("{tool} gives its outline, a section, search or jq{input}."),
        FollowUp::Shell => {
            format!("`foldout read {handle}` gives its outline, a section, --search or --jq{input}.")
        }
        FollowUp::SectionParameter => {
            format!("Repeat the call with an id as {}.", writer.reader.renamed_section.unwrap_or("section"))
        }
    };
    format!("Only a part; the result is kept whole. {way}")
}

fn jq_input(shape: &Shape) -> String {
    match shape {
        Shape::Lines => " (on an array of lines)".to_owned(),
        Shape::Rows => " (on an array of rows, as objects)".to_owned(),
        Shape::Array => " (on one array)".to_owned(),
        Shape::Map => " (on one object with many keys)".to_owned(),
        Shape::Object(keys) => format!(" (on {{{}}})", clip(&one_line(&keys.join(", ")), KEYS_BYTES)),
    }
}
