//! The mode `aggregate`: how many records have each value of a field.

use serde_json::json;

use super::listing::{Window, listing};
use super::selection::Selection;
use crate::call::Call;
use crate::error::Result;
use crate::records::{Cell, Tally, ValueKind};
use crate::wording::{rounded, share};

const DEFAULT_GROUPS: usize = 50;

/// An array is counted by its elements, so a record may be in several groups.
pub(crate) async fn run(
    call: &mut Call<'_>,
    selection: Selection<'_>,
    name: &str,
    window: Window,
) -> Result<String> {
    let (set, rows) = selection.load(call).await?;
    let mut field = set.records.named_field(name)?;
    if field.kind() == Some(ValueKind::List) {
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
        for value in values {
            tally.add(value, 1);
        }
    }

    let ranked = tally.ranked();
    let mut head =
        json!({"model": set.model, "group_by": name, "matched": rows.len(), "distinct": ranked.len()});
    let groups = window.cut(&ranked, DEFAULT_GROUPS, &mut head).iter().map(|(value, count)| {
        let value = value.as_ref().map_or("null".into(), |(kind, text)| Cell { kind: *kind, text }.to_json());
        let percent = rounded(100.0 * share(*count, rows.len()), 1);
        format!(r#"{{"value":{value},"count":{count},"percent":{percent}}}"#)
    });
    Ok(listing(call, head, "groups", groups))
}
