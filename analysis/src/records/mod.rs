//! A set of records, held by column over its own text.
//!
//! Invariant: a value is kept as the text that it was, so no number is rounded.

mod field;
pub(crate) mod json;
mod moment;
mod ordered_map;
mod parse;
mod table;
mod tally;

pub(crate) use field::{Cell, Field, ValueKind, is_reference, referent};
pub(crate) use moment::Moment;
pub(crate) use ordered_map::OrderedMap;
pub use table::Records;
pub(crate) use tally::Tally;
