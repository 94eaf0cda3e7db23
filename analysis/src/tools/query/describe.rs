//! The mode `describe`: what there is to ask about.

use serde_json::{Value, json};

use super::{Arguments, listing};
use crate::error::Result;
use crate::records::{Field, Kind, Records, Tally};
use crate::strategy::Finding;
use crate::tools::Call;
use crate::tools::shelves::{Part, Set};
use crate::tools::vectors::record_texts;
use crate::words::{number, percent};

const MAX_DISTINCT: usize = 20;

pub(super) async fn run(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    let mut models = Vec::new();
    if let Some(model) = &arguments.model {
        let set = call.open(Some(model)).await?;
        models.push(describe(call, &set).await?);
    } else {
        for (model, state) in call.shelves.models().await? {
            let set = call.load(model, state).await?;
            models.push(describe(call, &set).await?);
        }
    }
    let memories: Vec<(String, Finding)> = call.shelves.values(Part::Memories).await?;
    if models.is_empty() && memories.is_empty() {
        return Err(call.shelves.missing().await);
    }
    let categories: Tally<_> = memories.iter().map(|(_, found)| super::recall::category(found)).collect();
    let mut head = json!({"analysis_id": call.shelves.id, "memories": categories});
    if let Some(reason) = call.vectors.unavailable() {
        head["no_embeddings"] = reason.into();
    }
    Ok(listing(call, head, "models", models.iter().map(Value::to_string)))
}

async fn describe(call: &Call<'_>, set: &Set) -> Result<Value> {
    let (records, domain) = (&set.records, &call.analyses.domain);
    let edges = call.shelves.edges(set).await?;
    let mut embedded = 0;
    if call.vectors.unavailable().is_none() {
        let texts = record_texts(records, set.state.embed_fields.as_deref());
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
    let word = |field: Field<'_>| {
        let (_, cell) =
            field.cells().find(|(_, cell)| cell.kind == Kind::Text && (1..60).contains(&cell.text.len()))?;
        field.tally(MAX_DISTINCT).map(|_| json!({field.name: cell.text}))
    };
    let quantity = |field: Field<'_>| {
        let (_, value) = field.numbers().next().filter(|_| field.is_quantity())?;
        Some(json!({field.name: {"$gte": number(value)}}))
    };
    let date = |field: Field<'_>| {
        let moment = field.dates()?.find_map(|(_, moment)| moment)?;
        Some(json!({field.name: {"$gte": moment.utc().date().to_string()}}))
    };
    let fields = || records.data_fields();
    [fields().find_map(word), fields().find_map(quantity), fields().find_map(date)]
        .into_iter()
        .flatten()
        .collect()
}
