//! A reply about a stored result, and what it showed.

use foldout_base::mask::Mask;
use foldout_stages::internal::{Request, Shown, ShownRange};
use serde::{Deserialize, Serialize};

/// A read of a stored result: by the call that gave it, `read_section`, the `section` parameter,
/// `foldout read` or a reference.
#[derive(Default)]
pub struct SectionRead {
    pub owner: String,
    /// Of several results, the first that the reply is about.
    pub handle: String,
    pub request: Request,
    /// The reply's header line.
    pub header: String,
    /// The ids of the sections whose text was shown.
    pub sections: Vec<String>,
    /// The whole reply, if it went to the agent.
    pub text: Option<String>,
    pub shown_bytes: usize,
    /// Every result that the reply is about.
    pub results: Vec<Excerpt>,
    /// Set if the reply is the outline of a jq answer, which is a result of its own.
    pub answer: Option<Excerpt>,
    pub failed: bool,
    /// Set if it was a reference, whose text went to a tool and not to the agent.
    pub passed_to: Option<Destination>,
}

/// The bytes of one result that a reply showed.
pub struct Excerpt {
    pub handle: String,
    pub ranges: Vec<ShownRange>,
}

/// Where a reference sent its text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Destination {
    pub server: String,
    pub tool: String,
    pub argument: String,
    pub bytes: usize,
}

impl SectionRead {
    /// A read of `handle` that showed nothing of it.
    fn new(owner: &str, handle: &str, request: &Request) -> Self {
        let handle = handle.trim().to_owned();
        let results = vec![Excerpt { handle: handle.clone(), ranges: Vec::new() }];
        Self { owner: owner.to_owned(), handle, request: request.clone(), results, ..Self::default() }
    }

    /// A read of one result that has just given `shown`.
    pub fn of_one(owner: &str, handle: &str, request: &Request, shown: &Shown) -> Self {
        let Shown { reply, ranges, new_result, .. } = shown;
        let mut read = Self {
            header: reply.header.clone(),
            sections: reply.sections.clone(),
            shown_bytes: reply.header.len() + "\n".len() + reply.body.len(),
            ..Self::new(owner, handle, request)
        };
        // `--all` feeds a pipe, and has no limit.
        if request.all {
            return read;
        }
        read.text = Some(reply.to_string());
        match new_result {
            Some(handle) => read.answer = Some(Excerpt { handle: handle.clone(), ranges: ranges.clone() }),
            None => read.results[0].ranges.clone_from(ranges),
        }
        read
    }

    /// A read of `*` or of several handles that has just given `shown`.
    pub fn of_several(owner: &str, request: &Request, shown: &Shown) -> Self {
        let excerpt = |(handle, ranges): &(String, Vec<ShownRange>)| Excerpt {
            handle: handle.clone(),
            ranges: if request.all { Vec::new() } else { ranges.clone() },
        };
        let results: Vec<_> = shown.ranges_by_result.iter().map(excerpt).collect();
        let first = results.first().map(|first| first.handle.clone()).unwrap_or_default();
        Self { results, ..Self::of_one(owner, &first, request, shown) }
    }

    /// A read that gave the agent the error `text`.
    pub fn failed(owner: &str, handle: &str, request: &Request, text: &str) -> Self {
        let mut read = Self { failed: true, ..Self::new(owner, handle, request) };
        read.set_text(text);
        read
    }

    pub fn passed(owner: &str, handle: &str, request: &Request, destination: Destination) -> Self {
        Self { passed_to: Some(destination), ..Self::new(owner, handle, request) }
    }

    /// For a reply that the front end added to.
    pub fn set_text(&mut self, text: &str) {
        self.shown_bytes = text.len();
        self.text = Some(text.to_owned());
    }

    pub(super) fn mask(&mut self, mask: &Mask) {
        let Request { section, search, jq, find, .. } = &mut self.request;
        for query in [section, search, jq, find].into_iter().flatten() {
            *query = mask.text(query);
        }
        // Its quotes are in the stored result anyway, so nothing is hidden on a guess.
        self.text = self.text.as_deref().map(|text| mask.known_values(text));
    }
}
