//! The values that a program works on. jaq runs the program, and these behave as jq's do.

mod arithmetic;
mod interface;
mod json;
mod number;
mod paths;

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexMap;
use jaq_json::Num;
pub(super) use number::parse_number;

pub(super) type Error = jaq_core::Error<Value>;
pub(super) type Outcome<T = Value> = Result<T, Error>;
pub(super) type Object = IndexMap<Rc<str>, Value, foldhash::fast::RandomState>;

/// How much of a value an error quotes.
const QUOTED_BYTES: usize = 29;
const CUT_MARK: &str = "...";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Integers are exact at any size, where jq rounds them in arithmetic.
    Number(Num),
    String(Rc<String>),
    Array(Rc<Vec<Value>>),
    Object(Rc<Object>),
}

impl Value {
    pub fn object<const N: usize>(members: [(&str, Self); N]) -> Self {
        members.into_iter().map(|(key, value)| (key.into(), value)).collect::<Object>().into()
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number::to_f64(number)) } else { None }
    }

    /// An error that quotes this value and says what is wrong with it.
    pub fn error(&self, problem: &str) -> Error {
        Error::str(format_args!("{} {problem}", self.described()))
    }

    /// Its type and its start, in jq's words, since a program can catch an error and print it.
    pub fn described(&self) -> String {
        let mut json = self.to_string();
        if json.len() > QUOTED_BYTES {
            let closing = json.pop().filter(|last| matches!(last, '"' | ']' | '}'));
            let kept = QUOTED_BYTES - CUT_MARK.len() - usize::from(closing.is_some());
            json.truncate(json.floor_char_boundary(kept));
            json.extend(CUT_MARK.chars().chain(closing));
        }
        format!("{} ({json})", self.type_name())
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Number(_) => 2,
            Self::String(_) => 3,
            Self::Array(_) => 4,
            Self::Object(_) => 5,
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => left.cmp(right),
            (Self::Number(left), Self::Number(right)) => left.cmp(right),
            (Self::String(left), Self::String(right)) => left.cmp(right),
            (Self::Array(left), Self::Array(right)) => left.cmp(right),
            (Self::Object(left), Self::Object(right)) => {
                sorted_keys_and_values(left).cmp(&sorted_keys_and_values(right))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn sorted_keys_and_values(object: &Object) -> (Vec<&Rc<str>>, Vec<&Value>) {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_unstable_by_key(|&(key, _)| key);
    members.into_iter().unzip()
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(Rc::new(text))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Object> for Value {
    fn from(members: Object) -> Self {
        Self::Object(Rc::new(members))
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::Array(Rc::new(items.into_iter().collect()))
    }
}
