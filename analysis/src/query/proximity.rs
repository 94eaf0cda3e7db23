//! A window of time around an origin, for samples.

use jiff::Span;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Result, error};
use crate::records::{Moment, Records};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Proximity {
    /// A date field
    field: String,
    /// A date
    origin: String,
    /// Such as "7 days"
    window: String,
    /// Spread over periods of this length
    bucket: Option<String>,
}

impl Proximity {
    /// Those of `rows` that are within the window, each with its bucket, counted from the origin.
    pub(super) fn near(&self, records: &Records, rows: &[usize]) -> Result<Vec<(usize, i64)>> {
        let field = records.named_field(&self.field)?;
        let origin = Moment::parse(&self.origin).ok_or_else(|| {
            error!("`proximity.origin` must be a date such as 2026-03-01, not `{}`", self.origin)
        })?;
        let window = span("window", &self.window)?;
        let window = shifted(origin, -window)..=shifted(origin, window);
        let bucket_seconds = match self.bucket.as_deref() {
            None | Some("") => None,
            Some(text) => Some(shifted(origin, span("bucket", text)?).seconds_since(origin).max(1)),
        };
        let mut near = Vec::new();
        for &row in rows {
            let mut moments = field.at(row).filter_map(|cell| Moment::parse(cell.text));
            if let Some(moment) = moments.find(|moment| window.contains(moment)) {
                let seconds = moment.seconds_since(origin);
                near.push((row, bucket_seconds.map_or(0, |length| seconds.div_euclid(length))));
            }
        }
        Ok(near)
    }
}

fn shifted(origin: Moment, span: Span) -> Moment {
    Moment::from_utc(origin.utc().saturating_add(span))
}

fn span(key: &str, text: &str) -> Result<Span> {
    let span = text.trim().parse::<Span>().ok().filter(|span| span.is_positive());
    span.ok_or_else(|| error!("`proximity.{key}` must be a length of time such as \"7 days\", not `{text}`"))
}
