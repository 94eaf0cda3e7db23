//! What a view works with.

use super::search::SearchCache;
use crate::split::Model;
use crate::tree::Tree;
use crate::work::Workers;

#[derive(Clone, Copy)]
pub(crate) struct Context<'d> {
    pub tree: Tree<'d>,
    pub model: &'d Model,
    pub workers: &'d Workers,
    pub search_cache: &'d SearchCache,
    /// The earlier result to mark changes since.
    pub earlier: Option<Tree<'d>>,
}
