//! The detectors, through the crate's public functions.

mod code;
mod json;
mod markup;
mod odd_data;
mod records;
mod support;
mod tables;
mod text;
mod wrapped;
