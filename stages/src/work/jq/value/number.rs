//! Numbers, read and written as jq does it.

use std::fmt::{self, Formatter};
use std::rc::Rc;

use jaq_json::{Num, Val};

use super::Value;

/// Up to here, every whole number is a float of its own.
const MAX_EXACT_FLOAT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
/// A computed number gets an exponent if it would need more zeros than these, before or after its digits.
const MAX_LEADING_ZEROS: i64 = 3;
const MAX_TRAILING_ZEROS: i64 = 15;
const MAX_LEADING_ZEROS_OF_LITERAL: i64 = 5;

impl From<Num> for Value {
    fn from(number: Num) -> Self {
        if let Num::Float(float) = number { float.into() } else { Self::Number(number) }
    }
}

/// jq has one kind of number, so `10 / 2` is the integer 5.
impl From<f64> for Value {
    fn from(float: f64) -> Self {
        let is_negative_zero = float == 0.0 && float.is_sign_negative();
        let is_integer = float.fract() == 0.0 && float.abs() <= MAX_EXACT_FLOAT && !is_negative_zero;
        Self::Number(if is_integer { Num::Int(float as isize) } else { Num::Float(float) })
    }
}

impl From<isize> for Value {
    fn from(integer: isize) -> Self {
        Self::Number(Num::Int(integer))
    }
}

impl From<usize> for Value {
    fn from(integer: usize) -> Self {
        Self::Number(Num::from_integral(integer))
    }
}

/// A number that is written out keeps its digits until it is computed with.
pub(in crate::work::jq) fn parse_number(text: &str) -> Option<Value> {
    if text == "-0" {
        return Some((-0.0).into());
    }
    if let Some(integer) = Num::from_str_radix(text, 10) {
        return Some(Value::Number(integer));
    }
    let float: f64 = text.parse().ok()?;
    let is_word = !text.contains(|c: char| c.is_ascii_digit());
    Some(Value::Number(if is_word { Num::Float(float) } else { Num::Dec(Rc::new(text.to_owned())) }))
}

pub(super) fn to_f64(number: &Num) -> f64 {
    jaq_std::ValT::as_f64(&Val::Num(number.clone())).unwrap_or(f64::NAN)
}

pub(super) fn write(f: &mut Formatter<'_>, number: &Num) -> fmt::Result {
    match number {
        Num::Int(integer) => write!(f, "{integer}"),
        Num::BigInt(integer) => write!(f, "{integer}"),
        Num::Float(float) if float.is_nan() => f.write_str("null"),
        Num::Float(float) => {
            let decimal = Decimal::new(&format!("{:e}", float.clamp(f64::MIN, f64::MAX)));
            if decimal.leading_zeros() > MAX_LEADING_ZEROS || decimal.trailing_zeros() > MAX_TRAILING_ZEROS {
                write!(f, "{}e{:+03}", decimal.with_point_after(1), decimal.point - 1)
            } else {
                f.write_str(&decimal.with_point_after(decimal.point))
            }
        }
        Num::Dec(literal) => {
            let decimal = Decimal::new(literal);
            if decimal.leading_zeros() > MAX_LEADING_ZEROS_OF_LITERAL || decimal.trailing_zeros() > 0 {
                write!(f, "{}E{:+}", decimal.with_point_after(1), decimal.point - 1)
            } else {
                f.write_str(&decimal.with_point_after(decimal.point))
            }
        }
    }
}

struct Decimal {
    sign: &'static str,
    digits: String,
    /// How many digits come before the point. Negative if zeros come between them.
    point: i64,
}

impl Decimal {
    fn new(text: &str) -> Self {
        let sign = if text.starts_with('-') { "-" } else { "" };
        let text = text.trim_start_matches(['-', '+']);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let overflow = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let exponent = i64::from(exponent.parse().unwrap_or(overflow));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = [whole, fraction].concat().trim_start_matches('0').to_owned();
        if digits.is_empty() {
            digits.push('0');
        }
        Self { sign, point: digits.len() as i64 - fraction.len() as i64 + exponent, digits }
    }

    fn leading_zeros(&self) -> i64 {
        -self.point
    }

    fn trailing_zeros(&self) -> i64 {
        self.point - self.digits.len() as i64
    }

    fn with_point_after(&self, place: i64) -> String {
        let Self { sign, digits, .. } = self;
        let width = place.unsigned_abs() as usize;
        if place <= 0 {
            format!("{sign}0.{}{digits}", "0".repeat(width))
        } else if width < digits.len() {
            format!("{sign}{}.{}", &digits[..width], &digits[width..])
        } else {
            format!("{sign}{digits:0<width$}")
        }
    }
}
