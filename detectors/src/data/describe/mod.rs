//! Labels, digests and range descriptions for every data format, worked out on a JSON view of it.

mod bounds;
mod census;
mod columns;
mod failures;
mod fields;
mod figures;
mod highlights;
mod label;
mod runs;
mod sample;
mod survey;
mod title;

use std::borrow::Cow;

use foldout_base::json::push_quoted;
use foldout_base::lines::head;

use crate::budget::Budget;
use crate::data::value::{Value, ValueType};
use crate::data::write::push_key;
use crate::detect::detector;
use crate::{Digest, Section, count};
use survey::Survey;

pub use columns::{Columns, without_columns};
pub use failures::in_members as failures_in_members;
pub use highlights::among_members;
pub use label::{label, label_in_list};
pub use runs::runs;
pub use sample::sample;

/// Up to this many records, an agent would rather see each by its title.
const FEW_RECORDS: usize = 25;
/// Up to this many keys, a map is a structure and not a collection.
const FEW_KEYS: usize = 40;
/// Up to this many children, an outline may have room to name them all.
const NAMEABLE: usize = 150;
/// A longer section is abridged, where viewing it means converting it.
pub const CONVERTED_BYTES: usize = 16 * 1024;
/// A longer section is not parsed just to be abridged.
const PARSED_BYTES: usize = 256 * 1024;
/// Stands for a value in an abridged view.
const LEFT_OUT: &str = "…";
/// The length of the record that is shown as an example.
const SAMPLE_BYTES: usize = 400;
/// The same for a member of a map, which has its key besides.
const MEMBER_SAMPLE_BYTES: usize = 160;
/// How much of a text that is no value is viewed.
const TEXT_VIEW_BYTES: usize = 4096;

/// An abridged view converts this much in all.
const ABRIDGED_BYTES: usize = 4 * CONVERTED_BYTES;
/// A part this short is converted even after that.
const ALWAYS_CONVERTED_BYTES: usize = 200;
const ABRIDGED_DEPTH: usize = 5;
/// Of a collection, an abridged view has this many entries, to this depth.
const COLLECTION_ENTRIES: usize = 3;
const COLLECTION_DEPTH: usize = 2;

/// Records that are longer than these on average are read one at a time: unless they are in order, or always.
const MEDIUM_RECORD_BYTES: usize = 1000;
const LONG_RECORD_BYTES: usize = 3000;

/// How much the summary of a collection shows of its keys, and that of a structure.
const COLLECTION_KEYS_BYTES: usize = 60;
const STRUCTURE_KEYS_BYTES: usize = 160;
const MAX_MAP_NOTES: usize = 2;

/// How a format shows its sections to this module.
pub trait Reader<'a> {
    fn source(&self) -> &'a str;

    fn budget(&self) -> &Budget<'_>;

    /// How many bytes of records are cheap to read. More of them get no figures.
    fn exact_bytes(&self) -> usize;

    /// The section's key, if it is a member of a map.
    fn key(&self, section: &Section) -> Option<Cow<'a, str>>;

    fn view(&self, section: &Section) -> View<'a>;

    /// All of the section's value, however long it is. `None` if it does not parse.
    fn whole(&self, section: &Section) -> Option<Cow<'a, str>> {
        if section.range.len() > CONVERTED_BYTES {
            return detector(&section.format).to_json(self.source(), section, self.budget());
        }
        let view = self.view(section);
        (!view.is_abridged).then_some(view.json)
    }

    /// The members of the section that are in none of its parts, as JSON without the braces.
    fn attributes(&self, _section: &Section) -> String {
        String::new()
    }

    /// Whether splitting the section takes the format's parser, and not just a scan.
    fn needs_parser(&self, _section: &Section) -> bool {
        false
    }
}

/// A section's value as JSON text.
pub struct View<'a> {
    pub json: Cow<'a, str>,
    /// Entries were left out, so counting them would mislead.
    pub is_abridged: bool,
}

impl<'a> View<'a> {
    pub fn value(&self) -> Value<'_> {
        Value(&self.json)
    }

    pub fn whole(json: String) -> Self {
        Self { json: Cow::Owned(json), is_abridged: false }
    }

    /// The start of a text, as a string.
    pub fn of_text(text: &str) -> Self {
        let mut json = String::new();
        push_quoted(head(text.trim(), TEXT_VIEW_BYTES), &mut json);
        Self { json: Cow::Owned(json), is_abridged: true }
    }

    /// A view of a section that is too long to convert or does not parse, put together from its parts:
    /// a map's first keys or a list's first items, as far as a budget allows.
    pub fn abridged(reader: &dyn Reader<'a>, section: &Section) -> Option<Self> {
        let mut abridger = Abridger { reader, json: String::new(), bytes_left: ABRIDGED_BYTES };
        abridger.parts(section, ABRIDGED_DEPTH)?;
        Some(Self { json: Cow::Owned(abridger.json), is_abridged: true })
    }
}

struct Abridger<'r, 'a> {
    reader: &'r dyn Reader<'a>,
    json: String,
    bytes_left: usize,
}

impl Abridger<'_, '_> {
    fn parts(&mut self, section: &Section, depth: usize) -> Option<()> {
        let reader = self.reader;
        let depth = depth.checked_sub(1)?;
        if section.range.len() > PARSED_BYTES && reader.needs_parser(section) {
            return None;
        }
        let parts = detector(&section.format).split(reader.source(), section, reader.budget()).ok()?;
        let first = parts.first().filter(|first| first.format.kind == section.format.kind)?;
        let is_map = reader.key(first).is_some();
        let is_structure = is_map && parts.len() <= FEW_KEYS;
        let shown = if is_structure { FEW_KEYS } else { COLLECTION_ENTRIES };
        let depth = if is_structure { depth } else { depth.min(COLLECTION_DEPTH) };
        self.json.push(if is_map { '{' } else { '[' });
        for part in parts.iter().take(shown) {
            push_key(&mut self.json, is_map.then(|| reader.key(part).unwrap_or_default()).as_deref());
            if self.whole(part).is_none() && self.parts(part, depth).is_none() {
                self.json.push_str(LEFT_OUT);
            }
        }
        self.json.push(if is_map { '}' } else { ']' });
        Some(())
    }

    fn whole(&mut self, part: &Section) -> Option<()> {
        if part.range.len() > self.bytes_left.clamp(ALWAYS_CONVERTED_BYTES, CONVERTED_BYTES) {
            return None;
        }
        self.bytes_left = self.bytes_left.saturating_sub(part.range.len());
        let json = detector(&part.format).to_json(self.reader.source(), part, self.reader.budget())?;
        self.json.push_str(&json);
        Some(())
    }
}

/// The children that are data. The others (a header, text after the end) were labelled by the split.
pub fn data_of(children: &[Section]) -> Vec<&Section> {
    children.iter().filter(|child| child.known_label().is_none()).collect()
}

/// The digest of a map's members or a list's items.
pub fn digest(reader: &dyn Reader<'_>, parent: &Section, children: &[Section]) -> Digest {
    let data = data_of(children);
    let mut digest = match data.first() {
        None => Digest::default(),
        Some(first) if reader.key(first).is_some() => map(reader, parent, &data),
        Some(_) => {
            let mut digest = list(reader, &data, None);
            // An outline has the highlights of its top level alone, and the notes of every level.
            let cursor = (!parent.is_whole()).then(|| highlights::last_cursor(reader, &data)).flatten();
            digest.notes.splice(..0, cursor.map(|cursor| format!("the last has {}", cursor.text)));
            digest
        }
    };
    digest.highlights.extend(highlights::closing_text(reader.source(), children));
    digest
}

/// The digest of `records`, which are counted as `noun`s, or else by what they turn out to be.
pub fn list(reader: &dyn Reader<'_>, records: &[&Section], noun: Option<&str>) -> Digest {
    let mut digest = list_without_failures(reader, records, noun);
    digest.highlights.extend(failures::in_records(reader, records));
    digest
}

/// As [`list`], for records that are searched for failures along with their other siblings.
pub fn list_without_failures(reader: &dyn Reader<'_>, records: &[&Section], noun: Option<&str>) -> Digest {
    let survey = Survey::of(reader, records);
    // So many records are shown as ranges, each with the span of these.
    let in_runs = if records.len() > NAMEABLE && runs::has_bounds(records) {
        runs::telling_fields(&survey, true)
    } else {
        Vec::new()
    };
    let in_runs: Vec<_> = in_runs.into_iter().map(|(path, _)| path).collect();
    let figures = figures::figures(reader, records, &survey, &in_runs);
    let mut summary = count(records.len(), noun.unwrap_or(noun_for(survey.value_type)));
    let mut spreads = figures.spreads.into_iter();
    summary.extend(spreads.next().map(|spread| format!("; {spread}")));
    let other_keys = survey.other_keys(&figures.sparse.iter().map(|(path, _)| path).collect::<Vec<_>>());
    let sparse = figures.sparse.into_iter().map(|(_, note)| note);
    let notes = spreads.chain(sparse).chain(figures.ranges).chain(other_keys).collect();
    let mut highlights = highlights::at_the_ends(reader, records, &survey);
    let cursor = highlights::last_cursor(reader, records);
    highlights.extend(cursor.filter(|cursor| highlights.iter().all(|known| known.text != cursor.text)));
    let sample = records.get(survey.fullest).filter(|_| records.len() > 1);
    Digest {
        summary: Some(summary),
        sample: sample.map(|record| sample::sample(reader.view(record).value(), SAMPLE_BYTES)),
        notes,
        highlights,
        uniform: is_uniform(records, &survey),
    }
}

/// Whether ranges serve better than titles. Long records are read one at a time, and ranges say little
/// of records that are in no order.
fn is_uniform(records: &[&Section], survey: &Survey) -> bool {
    if records.len() <= FEW_RECORDS || records.len() > NAMEABLE {
        return records.len() > NAMEABLE;
    }
    match records.iter().map(|record| record.range.len()).sum::<usize>() / records.len() {
        0..MEDIUM_RECORD_BYTES => true,
        MEDIUM_RECORD_BYTES..LONG_RECORD_BYTES => !runs::telling_fields(survey, false).is_empty(),
        _ => false,
    }
}

fn map(reader: &dyn Reader<'_>, parent: &Section, members: &[&Section]) -> Digest {
    let key = |member: &Section| fields::key_name(&reader.key(member).unwrap_or_default());
    let mut digest = Digest::default();
    if members.len() > FEW_KEYS {
        let survey = Survey::of(reader, members);
        if survey.is_alike() {
            let example = members[survey.fullest];
            let figures = figures::figures(reader, members, &survey, &[]);
            let value = sample::sample(reader.view(example).value(), MEMBER_SAMPLE_BYTES);
            digest.sample = Some(format!("\"{}\":{value}", key(example).trim_matches('"')));
            digest.notes = figures.spreads.into_iter().chain(figures.ranges).take(MAX_MAP_NOTES).collect();
        }
        digest.uniform = members.len() > NAMEABLE;
    }
    // Otherwise the label has seen every key, or the outline is of this map and lists them.
    if members.len() > FEW_KEYS || parent.range.len() > label::WINDOW_BYTES && !parent.is_whole() {
        let room = if members.len() > FEW_KEYS { COLLECTION_KEYS_BYTES } else { STRUCTURE_KEYS_BYTES };
        let keys = fields::first_keys(members.iter().filter_map(|member| reader.key(member)), room);
        digest.summary = Some(format!("{}: {keys}", count(members.len(), "key")));
    }
    digest.highlights = among_members(reader, members);
    digest.highlights.extend(failures::in_members(reader, members));
    digest
}

fn noun_for(value_type: Option<ValueType>) -> &'static str {
    match value_type {
        Some(ValueType::Map) => "record",
        Some(ValueType::List) => "list",
        Some(ValueType::Text) => "string",
        Some(ValueType::Number) => "number",
        _ => "item",
    }
}
