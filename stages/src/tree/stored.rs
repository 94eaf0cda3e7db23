//! A level as the store keeps it: a version byte, then postcard.
//!
//! Postcard has no field names, so any change to these types, or to those of the detectors that they
//! hold, needs a new version and a reader for the old one.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::{Format, Known, Section};
use serde::{Deserialize, Serialize};

use super::{Level, Source, are_in_order};

const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
struct StoredLevel<'a> {
    range: Range<usize>,
    format: Format,
    children: Vec<StoredChild<'a>>,
}

/// Relative to the child before it, which makes a record about five bytes.
#[derive(Serialize, Deserialize)]
struct StoredChild<'a> {
    gap: usize,
    lead: usize,
    len: usize,
    new_format: Option<Cow<'a, Format>>,
    known: Option<Cow<'a, Box<Known>>>,
}

pub(super) fn encode(level: &Level) -> Vec<u8> {
    let (mut end, mut format) = (level.parent.range.start, None);
    let children = level.sections.iter().map(|section| StoredChild {
        gap: section.range.start - std::mem::replace(&mut end, section.range.end),
        lead: section.lead,
        len: section.range.len(),
        new_format: (format.replace(&section.format) != Some(&section.format))
            .then_some(Cow::Borrowed(&section.format)),
        known: section.known.as_ref().map(Cow::Borrowed),
    });
    let (range, format) = (level.parent.range.clone(), level.parent.format.clone());
    postcard::to_extend(&StoredLevel { range, format, children: children.collect() }, vec![VERSION])
        .unwrap_or_default()
}

/// `None` if it is of a newer version, or does not fit `source`.
pub(super) fn decode(bytes: &[u8], source: &Arc<Source>) -> Option<Level> {
    let stored: StoredLevel = postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()?;
    let (mut end, mut format) = (stored.range.start, None);
    let mut sections = Vec::with_capacity(stored.children.len());
    for child in stored.children {
        let start = end.checked_add(child.gap)?;
        end = start.checked_add(child.len)?;
        format = child.new_format.map(Cow::into_owned).or(format);
        let known = child.known.map(Cow::into_owned);
        sections.push(Section { range: start..end, lead: child.lead, format: format.clone()?, known });
    }
    source.text.get(stored.range.clone())?;
    are_in_order(&source.text, &stored.range, &sections)
        .then(|| Level::new(source.clone(), Section::new(stored.range, stored.format), sections, true))
}
