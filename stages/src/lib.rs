//! Folds a large text into an outline, and reads it back. Start at [`Engine`].

mod api;
mod summarize;

pub use api::*;
