//! jq over a section's data.

use foldout_detectors::{Step, to_json};

use super::data::{self, CONVERTED_IN_PLACE_BYTES, find_dominant, is_data};
use crate::error::Error;
use crate::tree::Span;
use crate::work::Workers;
use crate::work::jq::{Input, Output};

/// How many keys of an object its shape names.
const MAX_KEYS: usize = 8;
/// With more keys than this, an object is a map, whose first few say little.
const MAX_FIELDS: usize = 50;

pub(crate) struct Values<'d> {
    /// What the program ran over.
    pub subject: Span<'d>,
    pub output: Output,
}

/// What a program over a whole result gets as its input.
pub(crate) enum Shape {
    Lines,
    /// An array with an object for each row of a table.
    Rows,
    Array,
    /// With its first keys.
    Object(Vec<String>),
    /// An object with many keys.
    Map,
}

/// `None` if that cannot be told from the sections of `root`.
pub(crate) fn shape(root: &Span<'_>) -> Option<Shape> {
    let subject = subject(root);
    let traits = subject.traits();
    let node = subject.node();
    if !traits.is_data {
        return (!node.is_string()).then_some(Shape::Lines);
    }
    if traits.rows_need_header {
        return Some(Shape::Rows);
    }
    let level = node.children();
    let mut keys = Vec::new();
    for index in 0..level.len().min(MAX_KEYS) {
        match &level.label(index).step {
            Some(Step::Item) => return Some(Shape::Array),
            Some(Step::Key(key)) if !keys.contains(&key.to_string()) => keys.push(key.to_string()),
            _ => {}
        }
    }
    if keys.is_empty() {
        return None;
    }
    if level.len() > MAX_FIELDS {
        return Some(Shape::Map);
    }
    if level.len() > MAX_KEYS {
        keys.push("…".to_owned());
    }
    Some(Shape::Object(keys))
}

pub(super) fn values<'d>(workers: &Workers, span: &Span<'d>, program: &str) -> Result<Values<'d>, Error> {
    let run = |subject: Span<'d>| {
        let output = workers.jq(span.node().job(), program, input(&subject))?;
        Ok(Values { subject, output })
    };
    let subject = subject(span);
    let first_try = run(subject.clone());
    let has_missed = match &first_try {
        Ok(values) => values.output.note.is_some(),
        Err(error) => matches!(error, Error::BadQuery(_)),
    };
    // The outline shows records inside a string as plainly as any others, so a program may be meant for them.
    if has_missed
        && let Some(inner) = data_inside_string(&subject)
        && let Ok(second_try) = run(inner)
        && second_try.output.note.is_none()
    {
        return Ok(second_try);
    }
    first_try
}

/// `span`, or the data that makes up most of it.
fn subject<'d>(span: &Span<'d>) -> Span<'d> {
    let is_one_section = matches!(span, Span::Node(_)) || span.is_raw();
    let data = if is_one_section { find_dominant(span.node(), is_data) } else { None };
    data.map_or_else(|| span.clone(), Span::Node)
}

/// The data inside the string that makes up most of `span`.
fn data_inside_string<'d>(span: &Span<'d>) -> Option<Span<'d>> {
    let Span::Node(top) = span else { return None };
    let string = find_dominant(top, |node| node.depth() > top.depth() && node.is_string())?;
    find_dominant(&string, is_data).map(Span::Node)
}

fn input<'a>(span: &'a Span<'_>) -> Input<'a> {
    let json = match data::of(span) {
        Some(data) if data.text().len() > CONVERTED_IN_PLACE_BYTES => return Input::Data(data),
        Some(data) => data.to_json(),
        None => None,
    };
    match (json, span) {
        (Some(json), _) => Input::Json(json),
        // One line of text in a string is that string, and not an array of one line.
        (None, Span::Node(node)) if node.is_string() && !node.text().contains('\n') => {
            to_json(&node.source().text, node.section()).map_or(Input::Lines(span.text()), Input::Json)
        }
        (None, _) => Input::Lines(span.text()),
    }
}
