//! `where`: which records an agent means.

use std::borrow::Borrow;
use std::cmp::Ordering;

use foldout_base::deadline::Cancellation;
use serde_json::{Map, Value};

use crate::blocking::{blocking, check};
use crate::error::{Result, error, unknown};
use crate::records::{Cell, Moment, Records, ValueKind};

const OPERATORS: [&str; 6] = ["$gt", "$gte", "$lt", "$lte", "$ne", "$in"];

/// Conditions that must all hold.
#[derive(Debug, Default)]
pub(crate) struct Filter(Vec<(String, Test)>);

#[derive(Debug)]
enum Test {
    AnyOf(Vec<Value>),
    Not(Value),
    Beyond { bound: Bound, side: Ordering, or_equal: bool },
}

/// An operand, whose type says how values are compared with it.
#[derive(Debug)]
enum Bound {
    Number(serde_json::Number),
    Instant(Moment),
    Text(String),
}

impl Filter {
    pub fn parse(conditions: &Map<String, Value>) -> Result<Self> {
        let mut tests = Vec::new();
        for (field, wanted) in conditions {
            if OPERATORS.contains(&field.as_str()) {
                return Err(error!(
                    "`{field}` cannot stand for a field; write {{\"field\": {{\"$gt\": 1}}}}"
                ));
            }
            match wanted.as_object().filter(|object| object.keys().any(|key| key.starts_with('$'))) {
                Some(operators) => {
                    for (operator, operand) in operators {
                        tests.push((field.clone(), Test::parse(operator, operand)?));
                    }
                }
                None => tests.push((field.clone(), Test::AnyOf(vec![wanted.clone()]))),
            }
        }
        Ok(Self(tests))
    }

    /// `records` again, and the rows that match. A field that no record has is an error, as it is likely a slip.
    pub async fn apply<R: Borrow<Records> + Send + 'static>(self, records: R) -> Result<(R, Vec<usize>)> {
        blocking(move |cancellation| {
            let rows = self.matching(records.borrow(), cancellation)?;
            Ok((records, rows))
        })
        .await
    }

    fn matching(&self, records: &Records, cancellation: &Cancellation) -> Result<Vec<usize>> {
        let mut rows: Vec<_> = (0..records.len()).collect();
        if rows.is_empty() {
            return Ok(rows);
        }
        for (name, test) in &self.0 {
            check(cancellation)?;
            if name == "id" && records.field("id").is_none() {
                rows.retain(|&row| test.passes(&[Cell { kind: ValueKind::Text, text: &records.id(row) }]));
            } else {
                let field = records.named_field(name)?;
                let is_id = field.is_reference() || Some(field.name) == records.id_field();
                rows.retain(|&row| {
                    // Findings give every id as a string, so a numeric one answers to that too.
                    let spelled =
                        field.at(row).filter(|_| is_id).map(|cell| Cell { kind: ValueKind::Text, ..cell });
                    test.passes(&field.at(row).chain(spelled).collect::<Vec<_>>())
                });
            }
        }
        Ok(rows)
    }
}

impl Test {
    fn parse(operator: &str, operand: &Value) -> Result<Self> {
        match (operator, operand) {
            ("$gt", _) => Self::beyond(operator, operand, Ordering::Greater, false),
            ("$gte", _) => Self::beyond(operator, operand, Ordering::Greater, true),
            ("$lt", _) => Self::beyond(operator, operand, Ordering::Less, false),
            ("$lte", _) => Self::beyond(operator, operand, Ordering::Less, true),
            ("$ne", _) => Ok(Self::Not(operand.clone())),
            ("$in", Value::Array(values)) => Ok(Self::AnyOf(values.clone())),
            ("$in", _) => Err(error!("`$in` takes an array of values")),
            _ => Err(unknown("operator", operator, OPERATORS)),
        }
    }

    fn beyond(operator: &str, operand: &Value, side: Ordering, or_equal: bool) -> Result<Self> {
        Ok(Self::Beyond { bound: Bound::parse(operator, operand)?, side, or_equal })
    }

    /// `cells` are one record's values of the field: none if it is null.
    fn passes(&self, cells: &[Cell<'_>]) -> bool {
        match self {
            Self::AnyOf(values) => values.iter().any(|value| has_value(cells, value)),
            Self::Not(value) => !has_value(cells, value),
            Self::Beyond { bound, side, or_equal } => cells
                .iter()
                .filter_map(|cell| bound.compare(*cell))
                .any(|order| order == *side || (*or_equal && order.is_eq())),
        }
    }
}

impl Bound {
    fn parse(operator: &str, operand: &Value) -> Result<Self> {
        match operand {
            Value::Number(number) => Ok(Self::Number(number.clone())),
            Value::String(text) if Moment::is_shaped(text) => {
                Moment::parse(text).map(Self::Instant).ok_or_else(|| error!("{operand} is not a real date"))
            }
            Value::String(text) => Ok(Self::Text(text.clone())),
            _ => Err(error!("`{operator}` takes a number, a date or a string, not {operand}")),
        }
    }

    /// How `cell` stands to the bound; `None` if it is of another type.
    fn compare(&self, cell: Cell<'_>) -> Option<Ordering> {
        match self {
            Self::Number(bound) => compare_numbers(cell.text, bound),
            Self::Instant(bound) => Some(Moment::parse(cell.text)?.cmp(bound)),
            Self::Text(bound) => cell.kind.is_scalar().then(|| cell.text.cmp(bound)),
        }
    }
}

/// Integers are compared exactly, since ids outgrow a float.
fn compare_numbers(text: &str, other: &serde_json::Number) -> Option<Ordering> {
    match (text.parse::<i128>(), other.as_i128()) {
        (Ok(integer), Some(other)) => Some(integer.cmp(&other)),
        _ => text.parse::<f64>().ok().filter(|value| value.is_finite())?.partial_cmp(&other.as_f64()?),
    }
}

fn has_value(cells: &[Cell<'_>], wanted: &Value) -> bool {
    match wanted {
        Value::Null => cells.is_empty(),
        _ => cells.iter().any(|cell| cell_contains(*cell, wanted)),
    }
}

fn cell_contains(cell: Cell<'_>, wanted: &Value) -> bool {
    match (cell.kind, wanted) {
        (ValueKind::Text, Value::String(text)) => cell.text == text,
        (ValueKind::Number, Value::Number(number)) => {
            compare_numbers(cell.text, number) == Some(Ordering::Equal)
        }
        (ValueKind::Bool, Value::Bool(flag)) => (cell.text == "true") == *flag,
        (ValueKind::List | ValueKind::Object, _) => {
            serde_json::from_str(cell.text).is_ok_and(|had| contains(&had, wanted))
        }
        _ => false,
    }
}

/// JSON containment: arrays and objects match by subset, and an array holds each of its elements.
fn contains(had: &Value, wanted: &Value) -> bool {
    match (had, wanted) {
        (Value::Array(_), Value::Array(wanted)) => wanted.iter().all(|item| contains(had, item)),
        (Value::Array(had), _) => had.iter().any(|item| contains(item, wanted)),
        (Value::Object(had), Value::Object(wanted)) => {
            wanted.iter().all(|(key, item)| contains(had.get(key).unwrap_or(&Value::Null), item))
        }
        (Value::Number(had), Value::Number(wanted)) => {
            compare_numbers(&had.to_string(), wanted) == Some(Ordering::Equal)
        }
        _ => had == wanted,
    }
}
