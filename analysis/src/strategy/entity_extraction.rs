//! `entity-extraction`: which other records are referred to most.

use serde_json::{Map, Value, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Strategy, skip_unless};
use crate::records::{Field, Tally};
use crate::wording::{clauses, count, list, short, thousands};

const TOP: usize = 5;
const FIELDS_SHOWN: usize = 8;

pub(super) struct EntityExtraction;

impl Strategy for EntityExtraction {
    fn name(&self) -> &str {
        "entity-extraction"
    }

    fn description(&self) -> &str {
        "the ids most often referred to, in fields such as customer_id"
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        skip_unless(input.data_fields().any(Field::is_reference), || {
            "no field refers to other records, as customer_id, customerId, customer.id or tag_ids would"
                .into()
        })
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let mut fields = Map::new();
        let mut list_fields = Map::new();
        let mut sentences = Vec::new();
        for field in input.data_fields().filter(|field| field.is_reference()) {
            let tally: Tally<_> = field.cells().map(|(_, cell)| cell.label()).collect();
            let mut top = tally.ranked();
            top.truncate(TOP);
            let figures = json!({
                "total_refs": tally.total(),
                "unique_refs": tally.len(),
                "top": top.iter().map(|(id, count)| json!({"id": id, "count": count})).collect::<Value>(),
            });
            if field.is_many() { &mut list_fields } else { &mut fields }
                .insert(field.name.to_owned(), figures);

            let mut sentence = format!("{} has {}", short(field.name), count(tally.total(), "reference"));
            if !top.is_empty() {
                let top = top.iter().map(|(id, count)| format!("{} ({})", short(id), thousands(*count)));
                sentence += &format!(" to {}, most often {}", count(tally.len(), "id"), list(top, TOP));
            }
            sentences.push(sentence);
        }
        let finding =
            format!("Entities referred to by {}: {}.", input.subject(), clauses(sentences, FIELDS_SHOWN));
        Ok(Finding::new(finding, json!({"fields": fields, "list_fields": list_fields})))
    }
}
