//! `coverage`: how often each field is left empty.

use serde_json::{Map, json};

use super::input::Input;
use super::interface::{Finding, NoFinding, Strategy};
use crate::wording::{list, number, percent, round, share, short};

const SPARSE_RATE: f64 = 0.5;
const FIELDS_SHOWN: usize = 10;

pub(super) struct Coverage;

struct Gap<'a> {
    field: &'a str,
    missing: usize,
    rate: f64,
}

impl Strategy for Coverage {
    fn name(&self) -> &str {
        "coverage"
    }

    fn description(&self) -> &str {
        "how often each field is null or empty, and which fields are sparse"
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let total = input.records.len();
        let mut coverage = Map::new();
        let mut gaps = Vec::new();
        for field in input.fields().filter(|field| !field.is_many()) {
            let present = field.cells().filter(|(_, cell)| !cell.is_empty_text()).count();
            let missing = total - present;
            let rate = round(share(missing, total), 3);
            let figures = json!({"present": present, "missing": missing, "missing_rate": number(rate)});
            coverage.insert(field.name.to_owned(), figures);
            if missing > 0 {
                gaps.push(Gap { field: field.name, missing, rate });
            }
        }
        gaps.sort_by(|a, b| b.rate.total_cmp(&a.rate));
        let (sparse, patchy) = gaps.split_at(gaps.partition_point(|gap| gap.rate >= SPARSE_RATE));

        let complete = coverage.len() - gaps.len();
        let mut finding = format!(
            "Missing data in {}: {complete} of {} fields are always filled.",
            input.subject(),
            coverage.len()
        );
        for (about, gaps) in [("Sparse fields, empty in half or more", sparse), ("Sometimes empty", patchy)] {
            let rates =
                gaps.iter().map(|gap| format!("{} {}", short(gap.field), percent(gap.missing, total)));
            if !gaps.is_empty() {
                finding += &format!(" {about}: {}.", list(rates, FIELDS_SHOWN));
            }
        }
        let sparse: Vec<_> = sparse.iter().map(|gap| gap.field).collect();
        let metadata =
            json!({"coverage": coverage, "sparse_threshold": SPARSE_RATE, "sparse_fields": sparse});
        Ok(Finding::new(finding, metadata))
    }
}
