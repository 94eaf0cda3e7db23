//! The least and the greatest of some numbers or dates, as they are written.

use std::cmp::Ordering;

use super::fields::span;
use crate::count;
use crate::data::value::{Value, ValueType};
use crate::text::dates::{DATE_BYTES, is_date};

/// The length of `+01:00`.
const ZONE_BYTES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Numbers,
    Dates,
}

pub struct Bounds {
    scale: Scale,
    /// The least and the greatest.
    ends: Option<(String, String)>,
    /// Times in several zones do not sort as they read, so only their days are told.
    has_zones: bool,
    /// How many values were of another type, blank ones aside.
    misfits: usize,
}

impl Bounds {
    pub fn new(scale: Scale) -> Self {
        Self { scale, ends: None, has_zones: false, misfits: 0 }
    }

    pub fn add(&mut self, value: Value<'_>) {
        let text = value.text();
        let (fits, compare): (bool, fn(&str, &str) -> Ordering) = match self.scale {
            Scale::Numbers => (value.value_type() == ValueType::Number, compare_numbers),
            Scale::Dates => (is_date(&text), str::cmp),
        };
        if !fits {
            self.misfits += usize::from(!value.is_blank());
            return;
        }
        let (least, greatest) = self.ends.get_or_insert_with(|| (text.to_string(), text.to_string()));
        self.has_zones |= self.scale == Scale::Dates && zone(&text) != zone(least);
        if compare(&text, greatest).is_gt() {
            (*text).clone_into(greatest);
        } else if compare(&text, least).is_lt() {
            (*text).clone_into(least);
        }
    }

    /// `least…greatest`, or the other way round.
    pub fn span(&self, is_falling: bool) -> Option<String> {
        let (least, greatest) = self.ends.as_ref()?;
        let [least, greatest] =
            [least, greatest].map(|end| if self.has_zones { &end[..DATE_BYTES] } else { end });
        let span = if is_falling { span(greatest, least) } else { span(least, greatest) };
        Some(match self.misfits {
            0 => span,
            misfits => format!("{span} and {}", count(misfits, "other value")),
        })
    }
}

/// The offset that a time ends in, if it does.
fn zone(time: &str) -> Option<&str> {
    let end = time.get(time.len().checked_sub(ZONE_BYTES).filter(|start| *start >= DATE_BYTES)?..)?;
    Some(&end[end.find(['+', '-'])?..])
}

/// Compares numbers as they are written, so that integers too long for a float keep their order.
pub fn compare_numbers(a: &str, b: &str) -> Ordering {
    let is_natural = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if is_natural(a) && is_natural(b) {
        return (a.len(), a).cmp(&(b.len(), b));
    }
    let float = |text: &str| text.parse::<f64>().unwrap_or(f64::NAN);
    float(a).partial_cmp(&float(b)).unwrap_or(Ordering::Equal)
}
