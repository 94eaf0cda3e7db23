//! What a reader asks for.

use std::ops::RangeInclusive;

use crate::{Error, Settings};

const MAX_BYTES: RangeInclusive<usize> = 500..=200_000;
const HITS_BYTES: usize = 2_000;

/// The arguments of `read_section`, and who is asking. Empty strings and zeros mean absent.
#[derive(Clone, Debug, Default)]
pub struct Query {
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
    /// The client's own limit, in place of [`Settings::max_reply_bytes`].
    pub reply_limit: Option<usize>,
    /// The whole body however long, never an outline or a page: `foldout read --all`.
    pub all: bool,
    /// The handle of the previous result of the same call, to mark what changed since.
    pub since: Option<String>,
    /// The reader has a shell and no tool, so an outline tells it to run `foldout read`.
    pub shell: bool,
}

/// The most bytes that each view may take, header included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub reply: usize,
    pub outline: usize,
    pub hits: usize,
}

impl Budget {
    pub fn at_most(self, bytes: usize) -> Self {
        Self { reply: self.reply.min(bytes), outline: self.outline.min(bytes), hits: self.hits.min(bytes) }
    }
}

impl Query {
    /// Models in strict mode must fill in every argument, so blanks and zeros are dropped.
    pub(crate) fn without_blanks(&self) -> Self {
        let text = |value: &Option<String>| {
            value.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
        };
        Self {
            section: text(&self.section),
            search: text(&self.search),
            jq: text(&self.jq),
            page: self.page.filter(|&page| page > 0),
            max_bytes: self.max_bytes.filter(|&bytes| bytes > 0),
            ..self.clone()
        }
    }

    pub(crate) fn budget(&self, settings: &Settings) -> Result<Budget, Error> {
        let (&least, &most) = (MAX_BYTES.start(), MAX_BYTES.end());
        let bytes = match self.max_bytes {
            _ if self.all => usize::MAX / 2,
            Some(bytes) if MAX_BYTES.contains(&bytes) => bytes,
            Some(bytes) => {
                let nearest = bytes.clamp(least, most);
                let message = format!("max_bytes is {least} to {most}, not {bytes}. Use {nearest}.");
                return Err(Error::BadQuery(message));
            }
            None => {
                let reply = self.reply_limit.unwrap_or(settings.max_reply_bytes).max(least);
                let outline = settings.max_outline_bytes.max(least);
                return Ok(Budget { reply, outline, hits: HITS_BYTES }.at_most(reply));
            }
        };
        Ok(Budget { reply: bytes, outline: bytes, hits: bytes })
    }
}
