//! The mode `filter`: the records that match.

use serde_json::json;

use super::listing::{DEFAULT_RECORDS, Window, listing};
use super::selection::Selection;
use crate::call::Call;
use crate::error::Result;

pub(crate) async fn run(call: &mut Call<'_>, selection: Selection<'_>, window: Window) -> Result<String> {
    let (set, rows) = selection.load(call).await?;
    let mut head = json!({"model": set.model, "matched": rows.len(), "of": set.records.len()});
    let shown = window.cut(&rows, DEFAULT_RECORDS, &mut head);
    Ok(listing(call, head, "records", shown.iter().map(|&row| set.records.json(row))))
}
