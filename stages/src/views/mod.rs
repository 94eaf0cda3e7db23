//! The ways to look at a result. Each gives a value, which `render` then writes for a reader.
//!
//! To add a view, give it a module here and an arm in [`view`].

pub(crate) mod browse;
mod context;
mod data;
pub(crate) mod jq;
pub(crate) mod outline;
mod quotes;
pub(crate) mod records;
mod requirements;
pub(crate) mod search;
mod snippet;

pub(crate) use context::Context;
pub(crate) use quotes::Quotes;

use crate::address;
use crate::error::Error;
use crate::tree::Span;
use crate::work::Workload;

/// What a reader asks for. Empty strings and zeros mean absent.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `raw`, `requirements`, ids, lines, a JSON Pointer or a name.
    pub section: Option<String>,
    /// Words, `"a phrase"` or `/regex/`.
    pub search: Option<String>,
    /// A jq program.
    pub jq: Option<String>,
    /// From 1.
    pub page: Option<usize>,
    /// The limit for this reply.
    pub max_bytes: Option<usize>,
    /// The whole body however long, never an outline or a page.
    pub all: bool,
    /// The handle of the previous result of the same call, to mark what changed since.
    pub since: Option<String>,
}

impl Request {
    /// Models in strict mode must fill in every argument, so blanks and zeros are dropped.
    pub(crate) fn without_blanks(&self) -> Self {
        Self {
            section: unless_blank(&self.section),
            search: unless_blank(&self.search),
            jq: unless_blank(&self.jq),
            page: self.page.filter(|&page| page > 0),
            max_bytes: self.max_bytes.filter(|&bytes| bytes > 0),
            ..self.clone()
        }
    }

    pub(crate) fn workload(&self) -> Workload {
        if self.jq.is_some() {
            Workload::Jq
        } else if self.search.is_some() {
            Workload::Search
        } else {
            Workload::Read
        }
    }
}

fn unless_blank(text: &Option<String>) -> Option<String> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

pub(crate) enum View<'d> {
    /// Each is shown as its text if that fits, else as its [`outline`].
    Sections(Vec<Span<'d>>),
    Matches(search::Matches<'d>),
    Values(jq::Values<'d>),
    Quotes(Quotes<'d>),
}

/// The view that answers `request`. A search puts only its first `max_hits` in order.
pub(crate) fn view<'d>(context: &Context<'d>, request: &Request, max_hits: usize) -> Result<View<'d>, Error> {
    let tree = context.tree;
    let section = request.section.as_deref();
    Ok(match (&request.search, &request.jq, section) {
        (Some(_), Some(_), _) => {
            let message = "Give search or jq, not both. In jq, select(test(\"…\")) searches.";
            return Err(Error::BadQuery(message.into()));
        }
        (Some(query), None, _) => {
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
