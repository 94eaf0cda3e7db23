//! A hit in text, as the ways to show it need it.

use std::ops::Range;

use super::room::Room;

/// All ranges are of the hit's source.
pub(super) struct Spot<'a> {
    pub unit: Range<usize>,
    /// The best match.
    pub focus: Range<usize>,
    /// Other matches in the unit that are worth showing, the most telling first.
    pub others: Vec<Range<usize>>,
    /// The name of the definition or heading that the unit opens. May be empty.
    pub title: &'a str,
    /// The query names it, so all of it is wanted.
    pub is_named: bool,
    /// It was found as a whole unit, and not by one place.
    pub is_ranked: bool,
    pub room: Room,
}
