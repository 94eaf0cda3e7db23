//! The least and the greatest of some numbers or dates, as they are written.

use super::fields::span;
use crate::count;
use crate::data::value::{Value, ValueType};
use crate::text::dates::is_date;

#[derive(Default)]
pub struct Bounds {
    is_numeric: bool,
    least: Option<Bound>,
    greatest: Option<Bound>,
    /// How many values were of another type, nulls aside.
    misfits: usize,
}

/// The text orders dates, and integers too long for a float to tell apart.
#[derive(Default)]
struct Bound {
    number: f64,
    text: String,
}

impl Bounds {
    pub fn new(is_numeric: bool) -> Self {
        Self { is_numeric, ..Self::default() }
    }

    pub fn add(&mut self, value: Value<'_>) {
        let text = value.text();
        let number = match value.value_type() {
            ValueType::Number if self.is_numeric => text.parse().ok(),
            _ => (!self.is_numeric && is_date(&text)).then_some(0.0),
        };
        let Some(number) = number else {
            self.misfits += usize::from(!value.is_empty());
            return;
        };
        let new = (number, &*text);
        let is_least = self.least.as_ref().is_none_or(|least| new < (least.number, &least.text));
        let is_greatest =
            self.greatest.as_ref().is_none_or(|greatest| new > (greatest.number, &greatest.text));
        for (bound, is_passed) in [(&mut self.least, is_least), (&mut self.greatest, is_greatest)] {
            if is_passed {
                let bound = bound.get_or_insert_default();
                bound.number = number;
                (*text).clone_into(&mut bound.text);
            }
        }
    }

    pub fn span(&self) -> Option<String> {
        let span = span(&self.least.as_ref()?.text, &self.greatest.as_ref()?.text);
        Some(if self.misfits == 0 {
            span
        } else {
            format!("{span} and {}", count(self.misfits, "other value"))
        })
    }
}
