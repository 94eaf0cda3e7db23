//! jq over a section's data.

use foldout_base::json::quote;
use foldout_detectors::Step;
use foldout_detectors::internal::are_tables;

use super::data::{self, CONVERTED_IN_PLACE_BYTES, find_dominant, is_data};
use super::table_notes::TableNotes;
use crate::address;
use crate::error::Error;
use crate::tree::{Span, Tree};
use crate::work::Workers;
use crate::work::jq::{Input, Json, Output, join_sentences};

/// How many keys of an object its shape names.
const MAX_KEYS: usize = 8;
/// With more keys than this, an object is a map, whose first few say little.
const MAX_FIELDS: usize = 50;

pub(crate) struct Values<'d> {
    /// What the program ran over: one section, or one of each of several results.
    pub subjects: Vec<Span<'d>>,
    pub output: Output,
}

impl Values<'_> {
    pub fn is_untrusted(&self) -> bool {
        self.subjects.iter().any(Span::is_untrusted)
    }

    /// Adds what there is to say of the tables that were found in the sections `asked` for.
    fn with_table_notes(mut self, asked: &[Span<'_>], program: &str) -> Self {
        for (asked, subject) in asked.iter().zip(&self.subjects) {
            let notes = TableNotes::of(asked, subject, |column| program.contains(column));
            let add = |to: &mut Option<String>, note: Option<String>| {
                let note = note.map(|note| match self.subjects.len() {
                    1 => note,
                    _ => format!("In {}: {note}", subject.node().document().handle),
                });
                *to = join_sentences(to.take().into_iter().chain(note));
            };
            add(&mut self.output.caveat, notes.caveat);
            add(&mut self.output.note, notes.remark);
        }
        self
    }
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
        return (!node.is_string() && data::passing_for_text(&subject).is_none()).then_some(Shape::Lines);
    }
    let level = node.children();
    if traits.rows_need_header {
        return Some(if are_tables(&level.sections) { Shape::Array } else { Shape::Rows });
    }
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
    let values = with_second_try(vec![subject(span)], |subjects| {
        workers.jq(span.node().job(), program, input(&subjects[0])?)
    })?;
    Ok(values.with_table_notes(std::slice::from_ref(span), program))
}

/// Runs `program` over an array that has the value of `section` in each of `trees`, which are not none.
pub(crate) fn of_several<'d>(
    workers: &Workers,
    trees: &[Tree<'d>],
    section: Option<&str>,
    program: &str,
) -> Result<Values<'d>, Error> {
    let span_in =
        |&tree: &Tree<'d>| address::one(tree, section).map_err(|error| error.within(&tree.document.handle));
    let asked: Vec<_> = trees.iter().map(span_in).collect::<Result<_, Error>>()?;
    let values = with_second_try(asked.iter().map(subject).collect(), |subjects| {
        let inputs = subjects.iter().map(|span| {
            let handle = &span.node().document().handle;
            Ok((handle.clone(), input(span).map_err(|error| error.within(handle))?))
        });
        workers.jq(trees[0].job, program, Input::Several(inputs.collect::<Result<_, Error>>()?))
    })?;
    Ok(values.with_table_notes(&asked, program))
}

/// The outline shows records inside a string as plainly as any others, so a program may be meant for them.
fn with_second_try<'d>(
    subjects: Vec<Span<'d>>,
    run: impl Fn(&[Span<'d>]) -> Result<Output, Error>,
) -> Result<Values<'d>, Error> {
    let first_try = run(&subjects);
    let has_missed = match &first_try {
        Ok(output) => output.note.is_some(),
        Err(error) => matches!(error, Error::BadQuery(_)),
    };
    if has_missed
        && let Some(inner) = subjects.iter().map(data_inside_string).collect::<Option<Vec<_>>>()
        && let Ok(output) = run(&inner)
        && output.note.is_none()
    {
        return Ok(Values { subjects: inner, output });
    }
    Ok(Values { subjects, output: first_try? })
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

fn input<'a>(span: &'a Span<'_>) -> Result<Input<'a>, Error> {
    Ok(match (data::of(span).or_else(|| data::passing_for_text(span)), span) {
        (Some(data), _) if data.bytes() > CONVERTED_IN_PLACE_BYTES => Input::Data(data),
        (Some(data), _) => Input::Json(data.read().map_err(Error::BadQuery)?),
        // One line of text in a string is that string, and not an array of one line.
        (None, Span::Node(node)) if node.is_string() && !node.text().contains('\n') => {
            Input::Json(Json::sound(quote(node.text())))
        }
        (None, _) => Input::Lines(span.text()),
    })
}
