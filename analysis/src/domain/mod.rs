//! The `domain` block of the config: where records come from, and how they should hang together.

mod config;
mod edges;

pub use config::Domain;
pub(crate) use config::{GetTool, ListTool, PagingKind, Pointer, Rule};
pub use edges::Edge;
pub(crate) use edges::Follow;
