//! `analysis_query`: questions about what an analysis holds.

mod describe;
mod proximity;
mod ranking;
mod recall;
mod sample;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Call;
use super::shelves::Set;
use crate::error::{Result, error};
use crate::filter::Filter;
use crate::records::{Cell, Kind, Tally, json};
use crate::words::{rounded, share};

const DEFAULT_RECORDS: usize = 20;
const DEFAULT_GROUPS: usize = 50;
const MAX_LIMIT: usize = 200;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Describe,
    Semantic,
    Aggregate,
    Filter,
    Sample,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arguments {
    mode: Option<Mode>,
    model: Option<String>,
    r#where: Option<Map<String, Value>>,
    query: Option<String>,
    category: Option<String>,
    top_k: Option<usize>,
    within: recall::Within,
    group_by: Option<String>,
    limit: Option<usize>,
    offset: usize,
    sample_size: Option<usize>,
    sample_model: Option<String>,
    stratify_by: Option<String>,
    stratifiers: Vec<sample::Stratifier>,
    proximity: Option<proximity::Proximity>,
    seed: u64,
}

impl Arguments {
    /// The model's records, and the rows among them that match `where`.
    async fn select(&self, call: &mut Call<'_>) -> Result<(Set, Vec<usize>)> {
        let filter = self.r#where.as_ref().map(Filter::parse).transpose()?.unwrap_or_default();
        let set = call.open(self.model.as_deref().or(self.sample_model.as_deref())).await?;
        let rows = filter.rows(&set.records)?;
        Ok((set, rows))
    }

    /// The items that `offset` and `limit` ask for. Adds to `head` where the rest start.
    fn window<'a, T>(&self, items: &'a [T], usual: usize, head: &mut Value) -> &'a [T] {
        let start = self.offset.min(items.len());
        let end = items.len().min(start + self.limit.unwrap_or(usual).min(MAX_LIMIT));
        head["shown"] = (end - start).into();
        if end < items.len() {
            head["next_offset"] = end.into();
        }
        &items[start..end]
    }
}

pub(super) async fn run(call: &mut Call<'_>, arguments: Arguments) -> Result<String> {
    match arguments.mode {
        Some(Mode::Describe) => describe::run(call, &arguments).await,
        Some(Mode::Semantic) => recall::run(call, &arguments).await,
        Some(Mode::Aggregate) => aggregate(call, &arguments).await,
        Some(Mode::Filter) => filter(call, &arguments).await,
        Some(Mode::Sample) => sample::run(call, &arguments).await,
        None => Err(error!("`mode` is required: describe, semantic, aggregate, filter or sample")),
    }
}

/// An array is counted by its elements, so a record may be in several groups.
async fn aggregate(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    let name = arguments
        .group_by
        .as_ref()
        .ok_or_else(|| error!("the mode `aggregate` needs `group_by`, a field"))?;
    let (set, rows) = arguments.select(call).await?;
    let mut field = set.records.named_field(name)?;
    if field.kind() == Some(Kind::List) {
        field = set.records.field(&format!("{name}[]")).unwrap_or(field);
    }
    let mut tally = Tally::default();
    for &row in &rows {
        let mut values: Vec<_> = field.at(row).map(|cell| Some((cell.kind, cell.label()))).collect();
        values.sort();
        values.dedup();
        if values.is_empty() {
            values.push(None);
        }
        values.into_iter().for_each(|value| tally.add(value, 1));
    }

    let ranked = tally.ranked();
    let mut head =
        json!({"model": set.model, "group_by": name, "matched": rows.len(), "distinct": ranked.len()});
    let groups = arguments.window(&ranked, DEFAULT_GROUPS, &mut head).iter().map(|(value, count)| {
        let value = value.as_ref().map_or("null".into(), |(kind, text)| Cell { kind: *kind, text }.to_json());
        let percent = rounded(100.0 * share(*count, rows.len()), 1);
        format!(r#"{{"value":{value},"count":{count},"percent":{percent}}}"#)
    });
    Ok(listing(call, head, "groups", groups))
}

async fn filter(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    if arguments.r#where.is_none() {
        return Err(error!(r#"the mode `filter` needs `where`, such as {{"hours": {{"$gt": 8}}}}"#));
    }
    let (set, rows) = arguments.select(call).await?;
    let mut head = json!({"model": set.model, "matched": rows.len(), "of": set.records.len()});
    let shown = arguments.window(&rows, DEFAULT_RECORDS, &mut head);
    Ok(listing(call, head, "records", shown.iter().map(|&row| set.records.json(row))))
}

/// `head`, the call's notes, and under `key` the items, which are JSON already, one to a line.
fn listing<T: AsRef<str>>(
    call: &mut Call<'_>,
    mut head: Value,
    key: &str,
    items: impl Iterator<Item = T>,
) -> String {
    let notes = call.take_notes();
    if !notes.is_empty() {
        head["notes"] = notes.into();
    }
    json::with_member(&head.to_string(), key, &json::array(items.map(|item| format!("\n{}", item.as_ref()))))
}
