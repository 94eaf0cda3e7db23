//! The detectors, through the crate's public functions.

mod code;
mod json;
mod markup;
mod odd_data;
mod records;
mod tables;
mod wrapped;
mod support;
mod text;
