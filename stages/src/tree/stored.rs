//! A level as the store keeps it: a version byte, then postcard.
//!
//! Postcard has no field names, so any change to these types, or to those of the detectors that they
//! hold, needs a new version and a reader for the old one.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::{Format, Known, Section};
use serde::{Deserialize, Serialize, Serializer};

use super::level::{Level, are_in_order};
use super::source::Source;

const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
struct Record<Children> {
    range: Range<usize>,
    format: Format,
    children: Children,
}

/// Relative to the child before it, which makes a record about five bytes.
#[derive(Serialize, Deserialize)]
struct Child<'a> {
    gap: usize,
    lead: usize,
    len: usize,
    new_format: Option<Cow<'a, Format>>,
    known: Option<Cow<'a, Box<Known>>>,
}

/// Written as a list of [`Child`], without making one first.
struct ChildrenOf<'a>(&'a Level);

impl Serialize for ChildrenOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut end = self.0.parent.range.start;
        let mut format = None;
        serializer.collect_seq(self.0.sections.iter().map(|section| {
            let child = Child {
                gap: section.range.start - end,
                lead: section.lead,
                len: section.range.len(),
                new_format: (format != Some(&section.format)).then_some(Cow::Borrowed(&section.format)),
                known: section.known.as_ref().map(Cow::Borrowed),
            };
            end = section.range.end;
            format = Some(&section.format);
            child
        }))
    }
}

pub(super) fn encode(level: &Level) -> Vec<u8> {
    let Section { range, format, .. } = level.parent.clone();
    postcard::to_allocvec(&(VERSION, Record { range, format, children: ChildrenOf(level) }))
        .unwrap_or_default()
}

/// `None` if it is of a newer version, or does not fit `source`.
pub(super) fn decode(bytes: &[u8], source: &Arc<Source>) -> Option<Level> {
    let stored: Record<Vec<Child<'_>>> = postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()?;
    let mut end = stored.range.start;
    let mut format = None;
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
        .then(|| Level::new(source.clone(), Section::new(stored.range, stored.format), sections))
}
