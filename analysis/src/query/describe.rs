//! The mode `describe`: what there is to ask about.

use serde_json::{Value, json};

use super::listing::listing;
use crate::call::Call;
use crate::error::Result;
use crate::records::{Field, Records, Tally, ValueKind};
use crate::storage::{RecordSet, memories, models};
use crate::vectors::record_texts;
use crate::wording::{number, percent};

/// A sample filter uses a field with at most so many values, and a value shorter than so many bytes.
const MAX_DISTINCT: usize = 20;
const SHORT_VALUE_BYTES: usize = 60;

pub(crate) async fn run(call: &mut Call<'_>, model: Option<&str>) -> Result<String> {
    let mut models = Vec::new();
    if let Some(model) = model {
        let set = call.open(Some(model)).await?;
        models.push(describe(call, &set).await?);
    } else {
        for (model, state) in models::load(call.shelves).await? {
            let set = call.load(model, state).await?;
            models.push(describe(call, &set).await?);
        }
    }
    let memories = memories::load(call.shelves).await?;
    if models.is_empty() && memories.is_empty() {
        return Err(call.shelves.missing().await);
    }
    let categories: Tally<_> = memories.iter().map(|(_, found)| memories::category(found)).collect();
    call.is_untrusted |= memories.iter().any(|(_, found)| memories::is_untrusted(found));
    let mut head = json!({"analysis_id": call.shelves.id, "memories": categories});
    if let Some(reason) = call.vectors.unavailable() {
        head["no_embeddings"] = reason.into();
    }
    Ok(listing(call, head, "models", models.iter().map(Value::to_string)))
}

async fn describe(call: &Call<'_>, set: &RecordSet) -> Result<Value> {
    let records = &set.records;
    let domain = &call.services.domain;
    let edges = set.edges(call.shelves).await?;
    let mut embedded = 0;
    if call.vectors.unavailable().is_none() {
        let texts = record_texts(records, set.state.embed_fields.as_deref()).await?;
        embedded = call.vectors.stored(&texts).await?.iter().flatten().count();
    }
    Ok(json!({
        "model": set.model,
        "count": records.len(),
        "source": if set.state.ingested { "ingest" } else { "hops" },
        "fields": records.fields().map(|field| (field.name, field.type_name())).collect::<Value>(),
        "sample_filters": sample_filters(records),
        "concepts": domain.concepts_of(&set.model).map(|concept| &concept.name).collect::<Vec<_>>(),
        "rules": domain.rules_of(&set.model).map(|rule| &rule.name).collect::<Vec<_>>(),
        "edge_types": edges.iter().flatten().map(|edge| &edge.edge_type).collect::<Tally<_>>(),
        "embedded": percent(embedded, records.len()),
    }))
}

/// A `where` for a word, for a number and for a date, each of which matches something.
fn sample_filters(records: &Records) -> Vec<Value> {
    let word = records.data_fields().find_map(word_filter);
    let number = records.data_fields().find_map(number_filter);
    let date = records.data_fields().find_map(date_filter);
    [word, number, date].into_iter().flatten().collect()
}

fn word_filter(field: Field<'_>) -> Option<Value> {
    let mut texts = field.cells().map(|(_, cell)| cell).filter(|cell| cell.kind == ValueKind::Text);
    let cell = texts.find(|cell| (1..SHORT_VALUE_BYTES).contains(&cell.text.len()))?;
    field.tally(MAX_DISTINCT).map(|_| json!({field.name: cell.text}))
}

fn number_filter(field: Field<'_>) -> Option<Value> {
    let (_, value) = field.numbers().next().filter(|_| field.is_quantity())?;
    Some(json!({field.name: {"$gte": number(value)}}))
}

fn date_filter(field: Field<'_>) -> Option<Value> {
    let moment = field.dates()?.find_map(|(_, moment)| moment)?;
    Some(json!({field.name: {"$gte": moment.utc().date().to_string()}}))
}
