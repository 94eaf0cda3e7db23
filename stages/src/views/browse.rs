//! The tree as plain data, for a page that draws it.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::clip;

use crate::address;
use crate::error::Error;
use crate::tree::{Span, Tree};

const TITLE_BYTES: usize = 300;
const SUMMARY_BYTES: usize = 600;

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

/// The number of children of `section`, and those of them in `window`.
pub(crate) fn children(
    tree: Tree<'_>,
    section: Option<&str>,
    window: &Range<usize>,
) -> Result<(usize, Vec<Child>), Error> {
    let Some((parent, run)) = address::one(tree, section)?.parts() else { return Ok((0, Vec::new())) };
    let children = run.clone().skip(window.start).take(window.len()).map(|index| {
        let child = parent.child(index);
        Child {
            id: child.cite(),
            title: clip(&child.label().title, TITLE_BYTES).into_owned(),
            summary: clip(&child.label().summary, SUMMARY_BYTES).into_owned(),
            bytes: child.bytes(),
        }
    });
    Ok((run.len(), children.collect()))
}

/// The id of the narrowest section or range of siblings that `lines` lie in.
pub(crate) fn overlapping(tree: Tree<'_>, lines: &str) -> Result<String, Error> {
    let span = address::one(tree, Some(lines))?;
    let source = span.source();
    let range = span.range();
    let holder = span.node().locate(source, &range);
    let level = holder.children();
    let first = level.sections.partition_point(|section| section.range.end <= range.start);
    let end = level.sections.partition_point(|section| section.range.start < range.end);
    let has_run = Arc::ptr_eq(&level.source, source) && first < end;
    Ok(if has_run { Span::run(&holder, first..end).cite() } else { holder.cite() })
}
