//! The tree as plain data, for a page that draws it.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::clip;

use crate::tree::{Document, Span};
use crate::{Error, address};

/// A child of a section.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Child {
    /// What `section` reads it by.
    pub id: String,
    /// Its heading, key or signature. May be empty.
    pub title: String,
    /// Facts about it.
    pub summary: String,
    /// Its length.
    pub bytes: usize,
}

pub(crate) fn children(
    document: &Document,
    section: Option<&str>,
    window: &Range<usize>,
) -> Result<(usize, Vec<Child>), Error> {
    let Some((parent, run)) = address::one(document, section)?.parts() else { return Ok((0, Vec::new())) };
    let children = run.clone().skip(window.start).take(window.len()).map(|index| {
        let child = parent.child(index);
        let (title, summary) = (clip(&child.label().title, 300), clip(&child.label().summary, 600));
        Child { id: child.cite(), title: title.into(), summary: summary.into(), bytes: child.bytes() }
    });
    Ok((run.len(), children.collect()))
}

pub(crate) fn overlapping(document: &Document, lines: &str) -> Result<String, Error> {
    let span = address::one(document, Some(lines))?;
    let (source, range) = span.place();
    let holder = span.node().locate(source, &range);
    let level = holder.children();
    let first = level.sections.partition_point(|section| section.range.end <= range.start);
    let end = level.sections.partition_point(|section| section.range.start < range.end);
    let has_run = Arc::ptr_eq(&level.source, source) && first < end;
    Ok(if has_run { Span::run(&holder, first..end).cite() } else { holder.cite() })
}
