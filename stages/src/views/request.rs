//! What a reader asks for.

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
