//! What a run of members or records spans.

use std::ops::Range;

use super::bounds::Bounds;
use super::fields::{Path, key_name, span};
use super::survey::{Column, Survey};
use super::{Reader, data_of};
use crate::Section;
use crate::data::value::Shape;
use crate::detector::first_to_last;

/// Up to this many bytes, every record is read to find the bounds of a field that is roughly in order.
const BOUNDED_BYTES: usize = 2_000_000;

/// Up to this many records, every title is looked at.
const TITLED_RECORDS: usize = 500;

pub fn runs(reader: &dyn Reader<'_>, children: &[Section], runs: &[Range<usize>]) -> Vec<String> {
    let runs = runs.iter().map(|run| children.get(run.clone()).unwrap_or_default());
    let data = data_of(children);
    if data.first().is_none_or(|first| reader.key(first).is_some()) {
        return runs
            .map(|run| keys(reader, run).unwrap_or_else(|| first_to_last(reader.source(), run)))
            .collect();
    }
    let survey = Survey::of(reader, &data);
    let bytes: usize = data.iter().map(|record| record.range.len()).sum();
    let telling = telling_fields(&survey, bytes <= BOUNDED_BYTES.min(reader.exact_bytes() / 2));
    runs.map(|run| {
        let records = data_of(run);
        let spans: Vec<_> =
            telling.iter().filter_map(|(path, column)| field_span(reader, &records, path, column)).collect();
        if !spans.is_empty() {
            return spans.join(", ");
        }
        let headings = (data.len() <= TITLED_RECORDS).then(|| headings(reader, &records)).flatten();
        headings.unwrap_or_else(|| first_to_last(reader.source(), run))
    })
    .collect()
}

/// The titles that are Markdown headings, as those of a notebook's cells are: the highest, in order.
fn headings(reader: &dyn Reader<'_>, records: &[&Section]) -> Option<String> {
    let titles: Vec<_> = records.iter().map(|record| crate::label(reader.source(), record).title).collect();
    // A single `#` may as well start a comment.
    let headings = ["## ", "### ", "#### "].into_iter().find_map(|marks| {
        let headings: Vec<_> = titles.iter().filter_map(|title| title.strip_prefix(marks)).collect();
        (!headings.is_empty()).then_some(headings)
    })?;
    Some(crate::clip(&headings.join(" · "), 200).into_owned())
}

fn keys(reader: &dyn Reader<'_>, run: &[Section]) -> Option<String> {
    let mut keys = run.iter().filter_map(|member| reader.key(member));
    let first = key_name(&keys.next()?);
    Some(keys.next_back().map_or_else(|| first.clone(), |last| format!("{first} … {}", key_name(&last))))
}

/// The fields by which the records are ordered: at most one that identifies them, and one more.
pub fn telling_fields(survey: &Survey, may_read_all: bool) -> Vec<(&Path, &Column)> {
    let is_roughly_ordered =
        |column: &Column| (column.is_dates() || column.is_numeric()) && column.is_ordered(8);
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
        let rank = path.id_rank().or(path.name_rank().map(|rank| rank + 20));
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
            let value = path.find(view.value()).filter(|value| value.shape() != Shape::Null)?;
            Some(value.head(200).text().into_owned())
        };
        span(&records.iter().take(8).find_map(value)?, &records.iter().rev().take(8).find_map(value)?)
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
