//! The ways to look at a result. Each gives a value, which `render` then writes for a reader.
//!
//! To add a view, give it a module here and an arm in [`view`].

pub(crate) mod browse;
mod context;
pub(crate) mod coverage;
mod data;
pub(crate) mod jq;
pub(crate) mod outline;
mod quotes;
pub(crate) mod records;
mod request;
mod requirements;
pub(crate) mod search;
mod snippet;
mod table_notes;

pub(crate) use context::Context;
pub(crate) use quotes::Quotes;
pub use request::{Baseline, Request, jq_program};

use crate::address;
use crate::error::Error;
use crate::tree::Span;

pub(crate) enum View<'d> {
    /// Each is shown as its text if that fits, else as its [`outline`].
    Sections(Vec<Span<'d>>),
    Matches(search::Matches<'d>),
    Values(jq::Values<'d>),
    Quotes(Quotes<'d>),
}

/// The view that answers `request`. A search puts only its first `max_hits` in order.
pub(crate) fn view<'d>(context: &Context<'d>, request: &Request, max_hits: usize) -> Result<View<'d>, Error> {
    request.check()?;
    let tree = context.tree;
    let section = request.section.as_deref();
    Ok(match (&request.search, &request.jq, section) {
        (Some(query), _, _) => {
            let scope = address::all(tree, section)?;
            View::Matches(search::matches(context.search_cache, context.workers, scope, query, max_hits)?)
        }
        (None, Some(program), _) => {
            View::Values(jq::values(context.workers, &address::one(tree, section)?, program)?)
        }
        (None, None, Some(requirements::NAME)) => View::Quotes(requirements::quotes(tree)),
        (None, None, None) if request.all || request.page.is_some() => View::Sections(vec![Span::raw(tree)]),
        (None, None, _) => View::Sections(address::all(tree, section)?),
    })
}
