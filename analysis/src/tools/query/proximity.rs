//! A window of time around an origin, for samples.

use jiff::Span;
use serde::Deserialize;

use crate::error::{Result, error};
use crate::records::{Moment, Records};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Proximity {
    field: String,
    origin: String,
    window: String,
    bucket: Option<String>,
}

impl Proximity {
    /// Those of `rows` that are within the window, each with its bucket, counted from the origin.
    pub fn near(&self, records: &Records, rows: &[usize]) -> Result<Vec<(usize, i64)>> {
        let field = records.named_field(&self.field)?;
        let origin = Moment::parse(&self.origin).ok_or_else(|| {
            error!("`proximity.origin` must be a date such as 2026-03-01, not `{}`", self.origin)
        })?;
        let shifted = |span: Span| Moment::from_utc(origin.utc().saturating_add(span));
        let window = span("window", &self.window)?;
        let window = shifted(-window)..=shifted(window);
        let bucket = self
            .bucket
            .as_deref()
            .filter(|text| !text.is_empty())
            .map(|text| span("bucket", text))
            .transpose()?;
        let bucket_seconds = bucket.map(|bucket| shifted(bucket).seconds_since(origin).max(1));
        let place = |&row: &usize| {
            let moment = field
                .at(row)
                .filter_map(|cell| Moment::parse(cell.text))
                .find(|moment| window.contains(moment))?;
            Some((row, bucket_seconds.map_or(0, |seconds| moment.seconds_since(origin).div_euclid(seconds))))
        };
        Ok(rows.iter().filter_map(place).collect())
    }
}

fn span(key: &str, text: &str) -> Result<Span> {
    let span = text.trim().parse::<Span>().ok().filter(|span| span.is_positive());
    span.ok_or_else(|| error!("`proximity.{key}` must be a length of time such as \"7 days\", not `{text}`"))
}
