//! What a reader asks for.

use std::time::Duration;

use crate::error::Error;
use crate::work::Workload;

/// Flags of jq that change only how its answer is written.
const OUTPUT_FLAGS: [&str; 4] = ["-r", "-c", "-rc", "-cr"];

/// What a reader asks for. Empty strings and zeros mean absent.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `raw`, `requirements`, ids, lines, a JSON Pointer or a name.
    pub section: Option<String>,
    /// Words, `"a phrase"` or `/regex/`.
    pub search: Option<String>,
    /// A jq program.
    pub jq: Option<String>,
    /// A search, or `jq PROGRAM`, by a reader who has not seen the outline.
    pub find: Option<String>,
    /// From 1.
    pub page: Option<usize>,
    /// The limit for this reply.
    pub max_bytes: Option<usize>,
    /// The whole body however long, never an outline or a page.
    pub all: bool,
    /// jq's strings come without quotes and escapes, as from `jq -r`.
    pub raw: bool,
    /// The handle of an earlier result, to mark what changed since.
    pub since: Option<String>,
    /// Which call gave that.
    pub baseline: Baseline,
    /// How long ago the tool gave this result, for a reader who might take it for a fresh one.
    pub age: Option<Duration>,
}

/// The earlier call of the same tool whose result an outline is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Baseline {
    /// The last one, which had the same arguments.
    #[default]
    LastCall,
    /// The last one with the same arguments. Others came after it.
    SameArguments,
    /// The last one, which had other arguments. It counts only if most of its result is the same.
    OtherArguments,
}

impl Request {
    /// Models in strict mode must fill in every argument, so blanks and zeros are dropped.
    pub(crate) fn without_blanks(&self) -> Self {
        Self {
            section: unless_blank(&self.section),
            search: unless_blank(&self.search),
            jq: unless_blank(&self.jq),
            find: unless_blank(&self.find),
            page: self.page.filter(|&page| page > 0),
            max_bytes: self.max_bytes.filter(|&bytes| bytes > 0),
            ..self.clone()
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.search.is_some() && self.jq.is_some() {
            let message = "Give search or jq, not both. In jq, select(test(\"…\")) searches.";
            return Err(Error::BadQuery(message.into()));
        }
        Ok(())
    }

    /// This request, with the search or the jq program that `find` stands for.
    pub(crate) fn asking(&self, find: &str) -> Self {
        let jq = jq_program(find).map(str::to_owned);
        let search = jq.is_none().then(|| find.to_owned());
        Self { search, jq, find: None, ..self.clone() }
    }

    pub(crate) fn workload(&self) -> Workload {
        if let Some(find) = &self.find {
            self.asking(find).workload()
        } else if self.jq.is_some() {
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

/// The program in `jq PROGRAM`. Models also write it as they would in a shell: `jq -r '.items[]'`.
pub fn jq_program(find: &str) -> Option<&str> {
    let mut program = find.strip_prefix("jq")?.strip_prefix(char::is_whitespace)?.trim_start();
    while let Some((flag, rest)) = program.split_once(char::is_whitespace)
        && OUTPUT_FLAGS.contains(&flag)
    {
        program = rest.trim_start();
    }
    let unquoted = program.strip_prefix('\'').and_then(|program| program.strip_suffix('\''));
    Some(unquoted.unwrap_or(program))
}
