//! The shared modules, through their public interfaces.
#![allow(clippy::unwrap_used)]

mod json;
mod mask;
mod ranking;
mod text;
