//! What differs between two versions of a value.

use serde_json::{Map, Value};

pub type Object = Map<String, Value>;

/// The members of `new` that `old` lacks, or has with another value.
pub fn changed<'a>(old: &Object, new: &'a Object) -> impl Iterator<Item = (&'a String, &'a Value)> {
    new.iter().filter(|(key, value)| old.get(*key) != Some(value))
}

/// The keys of `old` that `new` lacks.
pub fn removed<'a>(old: &'a Object, new: &Object) -> impl Iterator<Item = &'a String> {
    old.keys().filter(|key| !new.contains_key(*key))
}

/// A change to the front of a list, which is where wrapping a command changes its arguments.
pub struct Splice<'a> {
    /// How many items to take off.
    pub removed: usize,
    /// The items to put in their place.
    pub added: &'a [Value],
}

impl<'a> Splice<'a> {
    pub fn between(old: &[Value], new: &'a [Value]) -> Self {
        let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        Self { removed: old.len() - shared, added: &new[..new.len() - shared] }
    }
}
