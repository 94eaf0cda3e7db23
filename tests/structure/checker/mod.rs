//! Finds which modules of a crate use which, and the circles and upward uses among them.
//!
//! A module uses another if it names a path into it, in a `use`, in code or in a macro's arguments. What a
//! module's children use counts as its own. A parent and its child may use each other, and code under
//! `#[cfg(test)]` may use anything.

mod graph;
mod parse;
mod resolve;
mod tests;

pub use graph::{Graph, Layers};
