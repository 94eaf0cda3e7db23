//! Answers questions about what an analysis holds, with a module for each mode.

pub(crate) mod aggregate;
pub(crate) mod describe;
mod listing;
pub(crate) mod matching;
mod proximity;
mod ranking;
pub(crate) mod recall;
pub(crate) mod sample;
mod selection;

pub(crate) use listing::Window;
pub(crate) use proximity::Proximity;
pub(crate) use selection::Selection;
