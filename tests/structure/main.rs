//! The shape of the code: which crate may use which, the layers inside a crate, and no circles.
//!
//! These tests only read the manifests and sources, so they run without building foldout.
#![allow(clippy::unwrap_used)]

mod checker;
mod crates;
mod modules;
