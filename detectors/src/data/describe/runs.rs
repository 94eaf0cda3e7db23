//! What a run of members or records spans.

use super::bounds::Bounds;
use super::fields::{Path, key_name, span};
use super::survey::{Column, Survey};
use super::{Reader, data_of};
use crate::data::value::ValueType;
use crate::text::runs::first_to_last;
use crate::{Section, clip, detect};

/// Up to this many bytes, every record is read to find the bounds of a field that is roughly in order.
const BOUNDED_BYTES: usize = 2_000_000;

/// Up to this many records, every title is looked at.
const TITLED_RECORDS: usize = 500;
const HEADINGS_BYTES: usize = 200;

/// A field is roughly in order if values this many records apart are.
const ROUGH_ORDER_GAP: usize = 8;
/// More than the rank of any id, so that ids come before names.
const FIRST_NAME_RANK: usize = 20;
/// This many records at each end of a run are tried for a value.
const END_RECORDS: usize = 8;
const END_VALUE_BYTES: usize = 200;

pub fn runs(reader: &dyn Reader<'_>, children: &[Section], runs: &[&[Section]]) -> Vec<String> {
    let by_ends = |run| first_to_last(reader.source(), run, reader.budget());
    let data = data_of(children);
    if data.first().is_none_or(|first| reader.key(first).is_some()) {
        return runs.iter().map(|run| keys(reader, run).unwrap_or_else(|| by_ends(run))).collect();
    }
    let survey = Survey::of(reader, &data);
    let bytes: usize = data.iter().map(|record| record.range.len()).sum();
    let telling = telling_fields(&survey, bytes <= BOUNDED_BYTES.min(reader.exact_bytes() / 2));
    let has_few_records = data.len() <= TITLED_RECORDS;
    runs.iter()
        .map(|run| {
            let records = data_of(run);
            field_spans(reader, &records, &telling)
                .or_else(|| has_few_records.then(|| headings(reader, &records))?)
                .unwrap_or_else(|| by_ends(run))
        })
        .collect()
}

fn field_spans(reader: &dyn Reader<'_>, records: &[&Section], fields: &[(&Path, &Column)]) -> Option<String> {
    let spans: Vec<_> =
        fields.iter().filter_map(|(path, column)| field_span(reader, records, path, column)).collect();
    (!spans.is_empty()).then(|| spans.join(", "))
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
pub fn telling_fields(survey: &Survey, may_read_all: bool) -> Vec<(&Path, &Column)> {
    let is_roughly_ordered =
        |column: &Column| (column.is_dates() || column.is_numeric()) && column.is_ordered(ROUGH_ORDER_GAP);
    let mut ordered: Vec<_> = survey
        .columns
        .iter()
        .filter(|(path, column)| {
            column.is_numeric() || column.is_dates() || !path.is_bookkeeping(&column.values[0])
        })
        .filter(|(_, column)| column.values.len() * 10 >= survey.size * 9 && column.distinct() > 2)
        .filter(|(_, column)| column.is_ordered(1) || may_read_all && is_roughly_ordered(column))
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

fn field_span(reader: &dyn Reader<'_>, records: &[&Section], path: &Path, column: &Column) -> Option<String> {
    let span = if column.is_ordered(1) {
        let value = |record: &&Section| {
            let view = reader.view(record);
            let value = path.find(view.value()).filter(|value| value.value_type() != ValueType::Null)?;
            Some(value.head(END_VALUE_BYTES).text().into_owned())
        };
        span(
            &records.iter().take(END_RECORDS).find_map(value)?,
            &records.iter().rev().take(END_RECORDS).find_map(value)?,
        )
    } else {
        let mut bounds = Bounds::new(column.is_numeric());
        for record in records {
            if let Some(value) = path.find(reader.view(record).value()) {
                bounds.add(value);
            }
        }
        bounds.span()?
    };
    Some(format!("{} {span}", path.name()).trim_start().to_owned())
}
