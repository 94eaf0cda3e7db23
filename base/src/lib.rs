//! What several foldout crates need, written once. It does no I/O.
//!
//! This crate is internal. Nothing in it is promised to programs outside the project.
#![doc(hidden)]

pub mod ansi;
pub mod bm25;
pub mod deadline;
pub mod json;
pub mod lines;
pub mod mask;
pub mod net;
pub mod suggest;
pub mod words;
