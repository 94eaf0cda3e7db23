//! A result as a tree of sections, built a level at a time.
//!
//! A [`Document`] is what is known so far, and is shared between reads. One read walks it as a [`Tree`]
//! of [`Node`]s, which asks its [`Splitter`] for each level that is missing.
//!
//! - A *source* is a text that sections point into: the result, or the content of an escaped string in it.
//! - A *level* is the children of one section, and is built and stored as one.
//! - A *run* is neighbouring children, such as `3.1-400`.
//! - A *span* is what a `section` argument stands for: a section, a run, or lines.
//! - To *cite* a section is to put its id in a reply, after which the id must keep its bytes.

mod alignment;
mod document;
mod id;
mod level;
mod levels;
mod manifest;
mod node;
mod regions;
mod source;
mod span;
mod stored;

pub(crate) use alignment::Alignment;
pub(crate) use document::{Document, TreeOptions};
pub(crate) use id::Id;
pub(crate) use level::{Level, are_in_order};
pub(crate) use levels::{StoredLevel, has_fallen_back};
pub use manifest::Block;
pub(crate) use manifest::Manifest;
pub(crate) use node::{Node, Splitter, Tree};
pub(crate) use regions::regions;
pub(crate) use source::{Place, Source};
pub(crate) use span::{RAW, Span};
