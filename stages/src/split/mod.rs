//! Proxy models: named lists of stages that split a section or summarise it.

mod command;
mod model;
mod registry;
mod section_split;
mod stage;
mod summaries;
mod summarize_tree;

pub(crate) use model::Model;
pub(crate) use registry::{DEFAULT_MODEL, Models};
pub use stage::{Excerpt, Part, Stage, StageError};
pub(crate) use summaries::TreeConfig;
