//! Finds the links from records to other records.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::{Association, Domain};
use crate::records::{Field, Records, ValueKind, referent};

/// A link from a record to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// Such as `belongsTo:customer`, `hasMany:tags` or `fk:agent_id`.
    pub edge_type: String,
    /// The target's model.
    pub dst_model: String,
    /// The target's id.
    pub dst_id: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    numeric: bool,
}

impl Edge {
    /// The target's id in the type that the record gave it, which is the type a tool will want.
    pub(crate) fn argument(&self) -> Value {
        let number = self.numeric.then(|| self.dst_id.parse().ok()).flatten();
        number.map_or_else(|| self.dst_id.as_str().into(), Value::Number)
    }
}

/// Which fields are links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub(crate) enum Follow {
    #[default]
    #[serde(rename = "declared")]
    Declared,
    #[serde(rename = "declared+fk")]
    DeclaredAndKeys,
    #[serde(rename = "none")]
    None,
}

struct Link<'a> {
    edge_type: String,
    target: String,
    field: Field<'a>,
}

impl Domain {
    /// The edges that leave each record.
    pub(crate) fn edges(&self, model: &str, records: &Records, follow: Follow) -> Vec<Vec<Edge>> {
        let mut edges = vec![Vec::new(); records.len()];
        for Link { edge_type, target, field } in self.links(model, records, follow) {
            let mut seen = HashSet::new();
            for (row, cell) in field.cells() {
                let is_id = matches!(cell.kind, ValueKind::Text | ValueKind::Number) && !cell.is_empty_text();
                if is_id && (!field.is_many() || seen.insert((row, cell.label()))) {
                    edges[row].push(Edge {
                        edge_type: edge_type.clone(),
                        dst_model: target.clone(),
                        dst_id: cell.label().into_owned(),
                        numeric: cell.kind == ValueKind::Number,
                    });
                }
            }
        }
        edges
    }

    fn links<'a>(&self, model: &str, records: &'a Records, follow: Follow) -> Vec<Link<'a>> {
        let mut links = Vec::new();
        if let Some(model) = self.models.get(model).filter(|_| follow != Follow::None) {
            for (name, association) in &model.associations.belongs_to {
                let usual = [format!("{name}_id"), format!("{name}Id"), format!("{name}.id")];
                links.extend(association.link(format!("belongsTo:{name}"), name, &usual, records));
            }
            for (name, association) in &model.associations.has_many {
                let one = singular(name);
                let usual = [format!("{one}_ids"), format!("{one}Ids"), format!("{name}[].id")];
                links.extend(association.link(format!("hasMany:{name}"), one, &usual, records));
            }
        }
        if follow == Follow::DeclaredAndKeys {
            let declared: Vec<_> = links.iter().map(|link| link.field.name).collect();
            let keys =
                records.data_fields().filter(|field| field.is_reference() && !declared.contains(&field.name));
            links.extend(keys.filter_map(foreign_key));
        }
        links
    }
}

impl Association {
    fn link<'a>(
        &self,
        edge_type: String,
        model: &str,
        usual: &[String],
        records: &'a Records,
    ) -> Option<Link<'a>> {
        let names = if self.field.is_some() { self.field.as_slice() } else { usual };
        let field = names
            .iter()
            .find_map(|name| records.field(&format!("{name}[]")).or_else(|| records.field(name)))?;
        Some(Link { edge_type, target: self.model.as_deref().unwrap_or(model).to_owned(), field })
    }
}

fn foreign_key(field: Field<'_>) -> Option<Link<'_>> {
    let name = field.name.trim_end_matches("[]");
    let target = referent(name)?.rsplit('.').next().filter(|target| !target.starts_with('_'))?;
    let target = target.strip_suffix("[]").map_or(target, singular);
    Some(Link { edge_type: format!("fk:{name}"), target: target.to_owned(), field })
}

fn singular(name: &str) -> &str {
    name.strip_suffix('s').unwrap_or(name)
}
