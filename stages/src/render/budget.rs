//! How long a reply may be.

use std::ops::RangeInclusive;

use super::header::MAX_AGE_BYTES;
use super::reader::Reader;
use crate::error::Error;
use crate::settings::Settings;
use crate::views::Request;

/// What `max_bytes` may be. No budget is smaller either.
const MAX_BYTES: RangeInclusive<usize> = 500..=200_000;
const HITS_BYTES: usize = 2_000;
/// A caveat takes at most one part in this many of a reply.
const CAVEAT_SHARE: usize = 4;
/// No limit, with room left to add to it.
const UNLIMITED: usize = usize::MAX / 2;

/// The most bytes that each view may take, header included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub reply: usize,
    pub outline: usize,
    pub hits: usize,
    /// A page of text. It leaves room for an age, so that pages end in the same places with one and without.
    pub page: usize,
}

impl Budget {
    pub fn new(settings: &Settings, reader: &Reader, request: &Request) -> Result<Self, Error> {
        let (min, max) = MAX_BYTES.into_inner();
        match request.max_bytes {
            _ if request.all => Ok(Self::uniform(UNLIMITED)),
            Some(bytes) if MAX_BYTES.contains(&bytes) => {
                Ok(Self::uniform(bytes.min(reader.ceiling.unwrap_or(bytes).max(min))))
            }
            Some(bytes) => {
                let nearest = bytes.clamp(min, max);
                Err(Error::BadQuery(format!("max_bytes is {min} to {max}, not {bytes}. Use {nearest}.")))
            }
            None => {
                let reply = reader.limit.unwrap_or(settings.max_reply_bytes).max(min);
                let outline = settings.max_outline_bytes.max(min);
                Ok(Self { outline, hits: HITS_BYTES, ..Self::uniform(reply) }.at_most(reply))
            }
        }
    }

    pub fn at_most(self, bytes: usize) -> Self {
        Self {
            reply: self.reply.min(bytes),
            outline: self.outline.min(bytes),
            hits: self.hits.min(bytes),
            page: self.page.min(bytes),
        }
    }

    /// For a reply that will gain `bytes` once its view is written.
    pub fn less(self, bytes: usize) -> Self {
        self.at_most(self.reply.saturating_sub(bytes))
    }

    /// For a reply that is to end with `caveat`.
    pub fn before_caveat(self, caveat: Option<&str>) -> Self {
        self.less(caveat.map_or(0, |caveat| self.for_caveat(caveat)))
    }

    pub fn for_caveat(self, caveat: &str) -> usize {
        ("\n# ".len() + caveat.len()).min(self.reply / CAVEAT_SHARE)
    }

    fn uniform(bytes: usize) -> Self {
        Self { reply: bytes, outline: bytes, hits: bytes, page: bytes - MAX_AGE_BYTES }
    }
}
