//! The two kinds of JSON that are read.

/// Which syntax to accept. It is a type, so that the inner loops are compiled once for each.
pub trait Dialect {
    /// Whether the extensions of [`Lenient`] are accepted.
    const IS_LENIENT: bool;
}

/// JSON's own quotes, commas, colons and escapes.
///
/// Only the level that is walked is checked, and a bare word is not judged. A validating parser would
/// refuse `NaN`, a lone surrogate or deep nesting, all of which some client accepts.
#[derive(Clone, Copy, Debug)]
pub struct Standard;

/// Also comments, trailing commas, a byte-order mark, Python's `repr`, and any prefix of them.
#[derive(Clone, Copy, Debug)]
pub struct Lenient;

impl Dialect for Standard {
    const IS_LENIENT: bool = false;
}

impl Dialect for Lenient {
    const IS_LENIENT: bool = true;
}
