//! The detectors, through the crate's public functions.

mod code;
mod code_blocks;
mod json;
mod markup;
mod odd_data;
mod records;
mod stopping;
mod support;
mod tables;
mod text;
mod types;
mod wrapped;
