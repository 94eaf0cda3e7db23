//! `+`, `-`, `*`, `/` and `%`.

use std::collections::BTreeSet;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::rc::Rc;

use jaq_json::Num;

use super::number::to_f64;
use super::{Error, Object, Outcome, Value};

/// jq's own limit on a repeated string.
const MAX_STRING_BYTES: f64 = i32::MAX as f64;

fn cannot_be(left: &Value, right: &Value, what: &str) -> Error {
    left.error(&format!("and {} cannot be {what}", right.described()))
}

impl Add for Value {
    type Output = Outcome;

    fn add(mut self, right: Self) -> Outcome {
        match (&mut self, right) {
            (Self::Null, right) => return Ok(right),
            (_, Self::Null) => {}
            (Self::Number(left), Self::Number(right)) => return Ok((left.clone() + right).into()),
            (Self::String(left), Self::String(right)) => Rc::make_mut(left).push_str(&right),
            (Self::Array(left), Self::Array(right)) => Rc::make_mut(left).extend_from_slice(&right),
            (Self::Object(left), Self::Object(right)) => {
                Rc::make_mut(left).extend(Rc::unwrap_or_clone(right))
            }
            (left, right) => return Err(cannot_be(left, &right, "added")),
        }
        Ok(self)
    }
}

impl Sub for Value {
    type Output = Outcome;

    fn sub(self, right: Self) -> Outcome {
        match (self, right) {
            (Self::Number(left), Self::Number(right)) => Ok((left - right).into()),
            (Self::Array(left), Self::Array(right)) => {
                let unwanted: BTreeSet<&Self> = right.iter().collect();
                Ok(left.iter().filter(|item| !unwanted.contains(item)).cloned().collect())
            }
            (left, right) => Err(cannot_be(&left, &right, "subtracted")),
        }
    }
}

impl Mul for Value {
    type Output = Outcome;

    fn mul(self, right: Self) -> Outcome {
        match (self, right) {
            (Self::Number(left), Self::Number(right)) => Ok((left * right).into()),
            (Self::String(text), Self::Number(times)) | (Self::Number(times), Self::String(text)) => {
                repeat(&text, to_f64(&times))
            }
            (Self::Object(mut left), Self::Object(right)) => {
                merge(Rc::make_mut(&mut left), &right);
                Ok(Self::Object(left))
            }
            (left, right) => Err(cannot_be(&left, &right, "multiplied")),
        }
    }
}

fn repeat(text: &str, times: f64) -> Outcome {
    if times < 0.0 || times.is_nan() {
        return Ok(Value::Null);
    }
    if text.len() as f64 * times >= MAX_STRING_BYTES {
        return Err(Error::str("Repeat string result too long"));
    }
    Ok(text.repeat(times as usize).into())
}

fn merge(into: &mut Object, from: &Object) {
    for (key, value) in from {
        match (into.get_mut(key), value) {
            (Some(Value::Object(into)), Value::Object(from)) => merge(Rc::make_mut(into), from),
            _ => drop(into.insert(key.clone(), value.clone())),
        }
    }
}

impl Div for Value {
    type Output = Outcome;

    fn div(self, right: Self) -> Outcome {
        match (&self, &right) {
            (Self::Number(_), Self::Number(divisor)) if to_f64(divisor) == 0.0 => {
                Err(cannot_be(&self, &right, "divided because the divisor is zero"))
            }
            (Self::Number(left), Self::Number(right)) => Ok((to_f64(left) / to_f64(right)).into()),
            (Self::String(text), Self::String(separator)) if separator.is_empty() || text.is_empty() => {
                Ok(text.chars().map(|c| c.to_string().into()).collect())
            }
            (Self::String(text), Self::String(separator)) => {
                Ok(text.split(separator.as_str()).map(Self::from).collect())
            }
            _ => Err(cannot_be(&self, &right, "divided")),
        }
    }
}

impl Rem for Value {
    type Output = Outcome;

    fn rem(self, right: Self) -> Outcome {
        let (Self::Number(dividend), Self::Number(divisor)) = (&self, &right) else {
            return Err(cannot_be(&self, &right, "divided (remainder)"));
        };
        match truncated(dividend).zip(truncated(divisor)) {
            None => Ok(f64::NAN.into()),
            Some((_, divisor)) if to_f64(&divisor) == 0.0 => {
                Err(cannot_be(&self, &right, "divided (remainder) because the divisor is zero"))
            }
            Some((dividend, divisor)) => Ok((dividend % divisor).into()),
        }
    }
}

/// `None` for NaN.
fn truncated(number: &Num) -> Option<Num> {
    match number {
        Num::Int(_) | Num::BigInt(_) => Some(number.clone()),
        _ => Some(to_f64(number)).filter(|float| !float.is_nan()).map(|float| Num::Int(float as isize)),
    }
}

impl Neg for Value {
    type Output = Outcome;

    fn neg(self) -> Outcome {
        match self {
            Self::Number(Num::Dec(literal)) if literal.starts_with('+') => {
                Ok(Self::Number(Num::Dec(Rc::new(literal.replacen('+', "-", 1)))))
            }
            Self::Number(number) => Ok((-number).into()),
            other => Err(other.error("cannot be negated")),
        }
    }
}
