//! A result as a tree of sections, built a level at a time.

mod document;
mod id;
mod level;
mod levels;
mod node;
mod source;
mod span;
mod stored;

pub(crate) use document::Document;
pub(crate) use id::Id;
pub(crate) use level::{Level, are_in_order};
pub(crate) use node::Node;
pub(crate) use source::Source;
pub(crate) use span::{Span, set_lines};
