//! A strategy that a user wrote in YAML and jq.

use foldout_base::lines::single_spaced;
use serde::Deserialize;
use serde_json::{Value, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Requirement, Strategy, skip_unless};
use crate::records::json;
use crate::wording::short;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Custom {
    name: String,
    description: String,
    #[serde(default)]
    requires: Vec<Requirement>,
    gate: Option<String>,
    /// What the reply says when the gate is false.
    skip_reason: Option<String>,
    finding: String,
}

impl Custom {
    pub fn parse(yaml: &str) -> Result<Self, String> {
        let mut custom: Self = serde_saphyr::from_str(yaml).map_err(|cause| cause.to_string())?;
        custom.description = single_spaced(&custom.description);
        for (key, program) in [("gate", custom.gate.as_ref()), ("finding", Some(&custom.finding))] {
            if let Some(program) = program {
                foldout_stages::check_jq(program).map_err(|cause| format!("`{key}`: {cause}"))?;
            }
        }
        Ok(custom)
    }

    /// The only output of one of its programs.
    fn run(&self, key: &str, program: &str, input: &Input) -> Result<Value, NoFinding> {
        let mut outputs = input
            .jq
            .run(program, self.document(input))
            .map_err(|cause| NoFinding::Failed(format!("`{key}`: {cause}")))?;
        match outputs.len() {
            0 | 1 => Ok(outputs.pop().unwrap_or_default()),
            many => Err(NoFinding::Failed(format!("`{key}`: it must give one value, but gave {many}"))),
        }
    }

    /// What the programs see as `.`.
    fn document(&self, input: &Input) -> String {
        let records = &input.records;
        let mut head = json!({
            "analysis_id": input.analysis_id,
            "model": input.model,
            "page": input.page,
            "total_pages": input.total_pages,
            "options": input.options,
        });
        if self.requires.contains(&Requirement::Edges) {
            let edges = input.edges.iter().enumerate().flat_map(|(row, edges)| {
                edges.iter().map(move |edge| {
                    json!({
                        "src_model": input.model,
                        "src_id": records.id(row),
                        "dst_model": edge.dst_model,
                        "dst_id": edge.dst_id,
                        "edge_type": edge.edge_type,
                    })
                })
            });
            head["edges"] = edges.collect();
        }
        if self.requires.contains(&Requirement::Embeddings) {
            head["embeddings"] = json!(input.vectors);
        }
        if self.requires.contains(&Requirement::Domain) {
            head["domain"] = json!({"concepts": input.domain.concepts, "rules": input.domain.rules});
        }
        json::with_member(&head.to_string(), "records", &json::array(records.all_json()))
    }
}

impl Strategy for Custom {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn requires(&self) -> &[Requirement] {
        &self.requires
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        let Some(gate) = &self.gate else { return Ok(()) };
        let is_open = !matches!(self.run("gate", gate, input)?, Value::Null | Value::Bool(false));
        skip_unless(is_open, || {
            self.skip_reason.clone().unwrap_or_else(|| format!("its gate is false: {}", short(gate.trim())))
        })
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        match self.run("finding", &self.finding, input)? {
            Value::String(finding) => Ok(Finding::new(finding, json!({}))),
            other => serde_json::from_value(other).map_err(|cause| {
                NoFinding::Failed(format!(
                    "`finding` must give a string or {{finding, metadata, category}}: {cause}"
                ))
            }),
        }
    }
}
