//! What several foldout crates need, written once. It does no I/O.
//!
//! This crate is internal. Nothing in it is promised to programs outside the project.
#![doc(hidden)]

pub mod deadline;
