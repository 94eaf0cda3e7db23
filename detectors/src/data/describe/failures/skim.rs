//! A section as JSON, without the long parts that show no sign of failure. Converting is slow.

use std::borrow::Cow;
use std::ops::Range;

use super::signs::is_suspect;
use crate::data::describe::fields::is_envelope;
use crate::data::describe::{FEW_KEYS, Reader};
use crate::data::write::push_key;
use crate::detect::detector;
use crate::text::offset_in;
use crate::{Kind, Section};

/// A section is converted in one piece up to this length.
const PIECE_BYTES: usize = 4096;
const MAX_DEPTH: usize = 12;

pub struct Skim<'a> {
    pub json: Cow<'a, str>,
    /// Where each section that went into it is in `json`, and in the source. The inner ones come first.
    pieces: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Skim<'a> {
    /// What is converted is taken from `bytes_left`. Once that is 0, parts are left out.
    pub fn of(reader: &dyn Reader<'a>, section: &Section, bytes_left: &mut usize) -> Self {
        if section.format.kind == Kind::Json {
            return Self { json: reader.view(section).json, pieces: Vec::new() };
        }
        let mut writer = Writer { reader, json: String::new(), pieces: Vec::new(), bytes_left };
        writer.section(section, MAX_DEPTH);
        Self { json: Cow::Owned(writer.json), pieces: writer.pieces }
    }

    /// The smallest stretch of `source` that is known to hold `range` of the JSON.
    pub fn origin(&self, source: &str, range: Range<usize>) -> Option<Range<usize>> {
        if let Cow::Borrowed(json) = self.json {
            let start = offset_in(source, json);
            return Some(start + range.start..start + range.end);
        }
        let holds = |piece: &Range<usize>| piece.start <= range.start && range.end <= piece.end;
        self.pieces.iter().find(|(piece, _)| holds(piece)).map(|(_, origin)| origin.clone())
    }
}

struct Writer<'r, 'a> {
    reader: &'r dyn Reader<'a>,
    json: String,
    pieces: Vec<(Range<usize>, Range<usize>)>,
    bytes_left: &'r mut usize,
}

impl Writer<'_, '_> {
    fn section(&mut self, section: &Section, depth: usize) {
        let start = self.json.len();
        if section.range.len() <= PIECE_BYTES || self.parts(section, depth).is_none() {
            *self.bytes_left = self.bytes_left.saturating_sub(section.range.len());
            let json = (*self.bytes_left > 0).then(|| self.reader.whole(section)).flatten();
            self.json.push_str(json.as_deref().unwrap_or("null"));
        }
        self.pieces.push((start..self.json.len(), section.range.clone()));
    }

    fn parts(&mut self, section: &Section, depth: usize) -> Option<()> {
        let reader = self.reader;
        let depth = depth.checked_sub(1).filter(|_| !reader.needs_parser(section))?;
        let mut parts = detector(&section.format).split(reader.source(), section, reader.budget()).ok()?;
        parts.retain(|part| part.format.kind == section.format.kind);
        let is_map = parts.iter().any(|part| reader.key(part).is_some());
        parts.first()?;
        self.json.push(if is_map { '{' } else { '[' });
        self.json.push_str(&reader.attributes(section));
        for (at, part) in reader.budget().sections(&parts).enumerate() {
            let key = reader.key(part);
            // A name or a message may be beside what has failed.
            let is_context =
                |key: &str| at < FEW_KEYS && (part.range.len() <= PIECE_BYTES || is_envelope(key));
            let is_wanted = key.as_deref().is_some_and(is_context) || is_suspect(part.text(reader.source()));
            if is_wanted && key.is_some() == is_map && *self.bytes_left > 0 {
                push_key(&mut self.json, key.as_deref());
                self.section(part, depth);
            }
        }
        self.json.push(if is_map { '}' } else { ']' });
        Some(())
    }
}
