//! All that writing one reply depends on.

use super::budget::Budget;
use super::pages::PageCache;
use super::reader::Reader;
use crate::views::{Context, Request};

#[derive(Clone, Copy)]
pub(crate) struct Writer<'a, 'd> {
    pub context: Context<'d>,
    pub request: &'a Request,
    pub reader: &'a Reader,
    pub budget: Budget,
    pub page_cache: &'a PageCache,
}
