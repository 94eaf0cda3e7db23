//! The detectors, through the crate's public functions.

mod json;
mod support;
