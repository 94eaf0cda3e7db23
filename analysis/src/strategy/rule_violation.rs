//! `rule-violation`: which records break the configured rules.

use serde_json::{Map, Value, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Requirement, Strategy, needs_records, skip_unless};
use crate::domain::Rule;
use crate::records::{Tally, json};
use crate::wording::{clauses, list, percent, short, thousands};

/// Records for one run of jq, few enough to stay well within its time limit.
const BATCH: usize = 5_000;
const MESSAGES_KEPT: usize = 3;
const RULES_SHOWN: usize = 10;

pub(super) struct RuleViolation;

#[derive(Default)]
struct Failures {
    rows: Vec<usize>,
    messages: Tally<String>,
}

impl Strategy for RuleViolation {
    fn name(&self) -> &str {
        "rule-violation"
    }

    fn description(&self) -> &str {
        "the records that break each configured rule"
    }

    fn requires(&self) -> &[Requirement] {
        &[Requirement::Domain]
    }

    fn gate(&self, input: &Input) -> Result<(), NoFinding> {
        needs_records(input)?;
        skip_unless(input.domain.rules_of(&input.model).next().is_some(), || {
            format!(
                "no entry of `domain.rules` in the config has the model `{}` in its scope",
                short(&input.model)
            )
        })
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let total = input.records.len();
        let mut rules = Map::new();
        let mut sentences = Vec::new();
        let mut by_severity: Vec<_> = input.domain.rules_of(&input.model).collect();
        by_severity.sort_by_key(|rule| rule.severity);
        for rule in by_severity {
            let (mut figures, clause) = match failures(rule, input) {
                Ok(failures) => (failures.figures(input), failures.clause(input, total)),
                Err(cause) => (json!({"error": cause}), format!("could not be checked: {cause}")),
            };
            figures["severity"] = json!(rule.severity);
            if let Some(description) = &rule.description {
                figures["description"] = description.as_str().into();
            }
            let severity = figures["severity"].as_str().unwrap_or_default();
            sentences.push(format!("{} ({severity}) {clause}", rule.name));
            rules.insert(rule.name.clone(), figures);
        }
        let finding = format!("Rule violations in {}: {}.", input.subject(), clauses(sentences, RULES_SHOWN));
        Ok(Finding::new(finding, json!({"rules": rules})))
    }
}

impl Failures {
    fn examples(&self) -> impl Iterator<Item = &String> {
        self.messages.iter().take(MESSAGES_KEPT).map(|(message, _)| message)
    }

    fn figures(&self, input: &Input) -> Value {
        json!({
            "passed": input.records.len() - self.rows.len(),
            "failed": self.rows.len(),
            "failed_ids": input.first_ids(self.rows.iter().copied()),
            "example_messages": self.examples().collect::<Vec<_>>(),
        })
    }

    fn clause(&self, input: &Input, total: usize) -> String {
        let Some(first) = self.rows.first() else { return "holds for all".into() };
        let failed = self.rows.len();
        let first = input.mention(*first);
        let mut clause =
            format!("is broken by {} ({}), first by {first}", thousands(failed), percent(failed, total));
        if self.messages.len() > 0 {
            clause += &format!(": {}", list(self.examples().map(|message| short(message)), MESSAGES_KEPT));
        }
        clause
    }
}

/// A check that raises an error, or gives nothing, fails for that record alone.
fn failures(rule: &Rule, input: &Input) -> Result<Failures, String> {
    let program = format!(
        "map([try ({}\n) catch {{passed: false, message: tostring}}]
         | if length == 0 then [false] else . end
         | map(if type == \"object\" and has(\"passed\") then . else {{passed: .}} end | select(.passed | not))
         | if length == 0 then true else .[0].message // null | if . then tostring else . end end)",
        rule.check
    );
    let rows: Vec<_> = (0..input.records.len()).collect();
    let mut failures = Failures::default();
    for batch in rows.chunks(BATCH) {
        let outputs =
            input.jq.run(&program, json::array(batch.iter().map(|&row| input.records.json(row))))?;
        let verdicts =
            outputs.first().and_then(Value::as_array).filter(|verdicts| verdicts.len() == batch.len());
        for (row, verdict) in batch.iter().zip(verdicts.ok_or("it stopped before the last record")?) {
            if *verdict != true {
                failures.rows.push(*row);
                if let Some(message) = verdict.as_str().or(rule.message.as_deref()) {
                    failures.messages.add(message.to_owned(), 1);
                }
            }
        }
    }
    Ok(failures)
}
