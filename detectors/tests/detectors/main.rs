//! The detectors, through the crate's public functions.

mod code;
mod json;
mod support;
