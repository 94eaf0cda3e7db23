//! What jaq's interpreter and its standard library ask of a value.

use std::rc::Rc;

use jaq_core::ValX;
use jaq_core::box_iter::{BoxIter, box_once};
use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_json::Num;

use super::{Error, Object, Outcome, Value, parse_number};

impl Value {
    fn cannot_iterate(&self) -> Error {
        Error::str(format!("Cannot iterate over {}", self.described()))
    }
}

/// jaq's own way to update differs from jq's, so every assignment is lowered to a call instead.
fn not_lowered<'a>() -> ValX<'a, Value> {
    Err(Error::str("This assignment is not supported").into())
}

impl jaq_core::ValT for Value {
    fn from_num(text: &str) -> Outcome {
        parse_number(text).ok_or_else(|| Self::from(text).error("cannot be parsed as a number"))
    }

    fn from_map<I: IntoIterator<Item = (Self, Self)>>(members: I) -> Outcome {
        let members = members.into_iter().map(|(key, value)| match key.as_str() {
            Some(key) => Ok((key.into(), value)),
            None => Err(Error::str(format!("Cannot use {} as object key", key.described()))),
        });
        members.collect::<Outcome<Object>>().map(Self::from)
    }

    fn key_values(self) -> BoxIter<'static, Outcome<(Self, Self)>> {
        match self {
            Self::Array(items) => {
                Box::new((0..items.len()).map(move |at| Ok((at.into(), items[at].clone()))))
            }
            Self::Object(members) => Box::new((0..members.len()).filter_map(move |at| {
                members.get_index(at).map(|(key, value)| Ok((Self::from(&**key), value.clone())))
            })),
            other => box_once(Err(other.cannot_iterate())),
        }
    }

    fn values(self) -> Box<dyn Iterator<Item = Outcome>> {
        match self {
            // An item that nothing else holds can then be changed in place.
            Self::Array(items) => match Rc::try_unwrap(items) {
                Ok(items) => Box::new(items.into_iter().map(Ok)),
                Err(items) => Box::new((0..items.len()).map(move |at| Ok(items[at].clone()))),
            },
            Self::Object(members) => Box::new((0..members.len()).map(move |at| Ok(members[at].clone()))),
            other => box_once(Err(other.cannot_iterate())),
        }
    }

    fn index(self, key: &Self) -> Outcome {
        self.get(key)
    }

    fn range(self, range: Range<&Self>) -> Outcome {
        self.get(&Self::from(range.start.cloned()..range.end.cloned()))
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        _: Opt,
        _: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        not_lowered()
    }

    fn map_index<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        _: &Self,
        _: Opt,
        _: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        not_lowered()
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        _: Range<&Self>,
        _: Opt,
        _: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        not_lowered()
    }

    fn as_bool(&self) -> bool {
        !matches!(self, Self::Null | Self::Bool(false))
    }

    fn into_string(self) -> Self {
        if let Self::String(_) = self { self } else { self.to_string().into() }
    }
}

impl From<Range<Self>> for Value {
    fn from(slice: Range<Self>) -> Self {
        Self::object([("start", slice.start.unwrap_or_default()), ("end", slice.end.unwrap_or_default())])
    }
}

impl jaq_std::ValT for Value {
    fn into_seq<S: FromIterator<Self>>(self) -> Result<S, Self> {
        match self {
            Self::Array(items) => Ok(Rc::unwrap_or_clone(items).into_iter().collect()),
            other => Err(other),
        }
    }

    fn is_int(&self) -> bool {
        matches!(self, Self::Number(Num::Int(_) | Num::BigInt(_)))
    }

    /// Where jq wants an integer, it drops any fraction.
    fn as_isize(&self) -> Option<isize> {
        self.as_f64().filter(|number| !number.is_nan()).map(|number| number as isize)
    }

    fn as_f64(&self) -> Option<f64> {
        self.as_f64()
    }

    fn is_utf8_str(&self) -> bool {
        matches!(self, Self::String(_))
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        self.as_str().map(str::as_bytes)
    }

    fn as_sub_str(&self, part: &[u8]) -> Self {
        String::from_utf8_lossy(part).into_owned().into()
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        String::from_utf8_lossy(bytes.as_ref()).into_owned().into()
    }
}
