//! What a run of members or records spans.

use std::cell::LazyCell;

use super::bounds::{Bounds, Scale};
use super::columns::Columns;
use super::fields::{Path, fields, key_name};
use super::survey::{Column, Survey};
use super::title::Title;
use super::{CONVERTED_BYTES, Reader, data_of};
use crate::data::value::Value;
use crate::text::runs::{END_NAME_BYTES, first_to_last};
use crate::{Section, clip, detect};

/// Up to this many bytes, every record is read again to find the bounds of each run.
const BOUNDED_BYTES: usize = 1_000_000;

/// Up to this many records, every title is looked at.
const TITLED_RECORDS: usize = 500;
const HEADINGS_BYTES: usize = 200;

/// A field is roughly in order if values this many records apart are.
const ROUGH_ORDER_GAP: usize = 8;
/// More than the rank of any id, so that ids come before names.
const FIRST_NAME_RANK: usize = 20;
/// This many records at each end of a run are tried for a value.
const END_RECORDS: usize = 8;
const END_VALUE_BYTES: usize = 40;

pub fn runs(reader: &dyn Reader<'_>, children: &[Section], runs: &[&[Section]]) -> Vec<String> {
    let by_ends = |run| first_to_last(reader.source(), run, reader.budget());
    let data = data_of(children);
    if data.first().is_none_or(|first| reader.key(first).is_some()) {
        return runs.iter().map(|run| keys(reader, run).unwrap_or_else(|| by_ends(run))).collect();
    }
    let survey = Survey::of(reader, &data);
    let has_bounds = has_bounds(&data);
    let telling = telling_fields(&survey, has_bounds);
    let has_few_records = data.len() <= TITLED_RECORDS;
    let columns =
        LazyCell::new(|| Columns::choose(reader, &data).filter(|columns| !columns.title.is_empty()));
    runs.iter()
        .map(|run| {
            let records = data_of(run);
            field_spans(reader, &records, &telling, has_bounds)
                .or_else(|| has_few_records.then(|| headings(reader, &records))?)
                .or_else(|| title_ends(reader, &records, (*columns).as_ref()?))
                .unwrap_or_else(|| by_ends(run))
        })
        .collect()
}

/// What `records` span in each of `fields`: the bounds of numbers and dates if `has_bounds`, else the ends.
fn field_spans(
    reader: &dyn Reader<'_>,
    records: &[&Section],
    fields: &[(&Path, &Column)],
    has_bounds: bool,
) -> Option<String> {
    let bounds = has_bounds.then(|| bounds(reader, records, fields)).flatten().unwrap_or_default();
    let shown = if has_bounds { fields.len() } else { 1 };
    let spans = fields.iter().take(shown).enumerate().filter_map(|(at, (path, column))| {
        let gap = if column.is_ordered(1) { 1 } else { ROUGH_ORDER_GAP };
        let span = match (bounds.get(at), scale_of(column)) {
            (Some(Some(bounds)), _) => bounds.span(column.is_falling(gap))?,
            (_, None) => ends(reader, records, path).map(|(first, last)| format!("{first} … {last}"))?,
            // As a span, these would pass for bounds.
            _ => ends(reader, records, path).map(|(first, last)| format!("first {first}, last {last}"))?,
        };
        Some(format!("{} {span}", path.name()).trim_start().to_owned())
    });
    Some(spans.collect::<Vec<_>>().join(", ")).filter(|spans| !spans.is_empty())
}

pub fn has_bounds(records: &[&Section]) -> bool {
    records.iter().map(|record| record.range.len()).sum::<usize>() <= BOUNDED_BYTES
}

fn scale_of(column: &Column) -> Option<Scale> {
    column.is_numeric().then_some(Scale::Numbers).or(column.is_dates().then_some(Scale::Dates))
}

/// Those of each field that has a scale. `None` if none has, or a record cannot be read.
fn bounds(
    reader: &dyn Reader<'_>,
    records: &[&Section],
    fields: &[(&Path, &Column)],
) -> Option<Vec<Option<Bounds>>> {
    let mut all: Vec<_> = fields.iter().map(|(_, column)| scale_of(column).map(Bounds::new)).collect();
    all.iter().flatten().next()?;
    for record in reader.budget().sections(records.iter().copied()) {
        let json = reader.whole(record)?;
        for ((path, _), bounds) in fields.iter().zip(&mut all) {
            if let Some(bounds) = bounds
                && let Some(value) = path.find(Value(&json))
            {
                bounds.add(value);
            }
        }
    }
    Some(all)
}

/// The first and last value of a field.
fn ends(reader: &dyn Reader<'_>, records: &[&Section], path: &Path) -> Option<(String, String)> {
    let value = |record: &&Section| {
        let view = reader.view(record);
        let value = path.find(view.value()).filter(|value| !value.is_blank() && !value.is_container())?;
        Some(clip(&value.head(2 * END_VALUE_BYTES).text(), END_VALUE_BYTES).into_owned())
    };
    let first = records.iter().take(END_RECORDS).find_map(value)?;
    Some((first, records.iter().rev().take(END_RECORDS).find_map(value)?))
}

/// The first and last title, for records that their names alone do not tell apart.
fn title_ends(reader: &dyn Reader<'_>, records: &[&Section], columns: &Columns) -> Option<String> {
    let title = |record: &Section| {
        let names =
            Title::of(&fields(reader.view(record).value().head(CONVERTED_BYTES)), Some(columns)).names;
        let parts: Vec<_> = names.iter().map(|name| clip(name, END_NAME_BYTES)).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    };
    Some(format!("{} … {}", title(records.first()?)?, title(records.last()?)?))
}

/// The titles that are Markdown headings, as those of a notebook's cells are: the highest, in order.
fn headings(reader: &dyn Reader<'_>, records: &[&Section]) -> Option<String> {
    let titles: Vec<_> =
        records.iter().map(|record| detect::label(reader.source(), record, reader.budget()).title).collect();
    // A single `#` may as well start a comment.
    let headings = ["## ", "### ", "#### "].into_iter().find_map(|marks| {
        let headings: Vec<_> = titles.iter().filter_map(|title| title.strip_prefix(marks)).collect();
        (!headings.is_empty()).then_some(headings)
    })?;
    Some(clip(&headings.join(" · "), HEADINGS_BYTES).into_owned())
}

fn keys(reader: &dyn Reader<'_>, run: &[Section]) -> Option<String> {
    let mut keys = run.iter().filter_map(|member| reader.key(member));
    let first = key_name(&keys.next()?);
    Some(keys.next_back().map_or_else(|| first.clone(), |last| format!("{first} … {}", key_name(&last))))
}

/// The fields by which the records are ordered: at most one that identifies them, and one more.
pub fn telling_fields(survey: &Survey, has_bounds: bool) -> Vec<(&Path, &Column)> {
    let is_roughly_ordered =
        |column: &Column| (column.is_dates() || column.is_numeric()) && column.is_ordered(ROUGH_ORDER_GAP);
    let mut ordered: Vec<_> = survey
        .columns
        .iter()
        .filter(|(path, column)| {
            column.is_numeric() || column.is_dates() || !path.is_bookkeeping(&column.values[0])
        })
        .filter(|(_, column)| column.values.len() * 10 >= survey.size * 9 && column.distinct() > 2)
        .filter(|(_, column)| column.is_ordered(1) || has_bounds && is_roughly_ordered(column))
        .collect();
    ordered.sort_by_key(|(path, column)| {
        let rank = path.id_rank().or(path.name_rank().map(|rank| rank + FIRST_NAME_RANK));
        (path.distance(), column.has_long_values, rank.unwrap_or(usize::MAX))
    });
    let Some(&first) = ordered.first() else { return ordered };
    let others =
        || ordered[1..].iter().filter(|(path, column)| path.id_rank().is_none() && !column.has_long_values);
    let second =
        others().find(|(_, column)| column.is_dates() != first.1.is_dates()).or_else(|| others().next());
    [first].into_iter().chain(second.copied()).collect()
}
