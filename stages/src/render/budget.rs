//! How long a reply may be.

use std::ops::RangeInclusive;

use super::reader::Reader;
use crate::error::Error;
use crate::settings::Settings;
use crate::views::Request;

/// What `max_bytes` may be. No budget is smaller either.
const MAX_BYTES: RangeInclusive<usize> = 500..=200_000;
const HITS_BYTES: usize = 2_000;
/// No limit, with room left to add to it.
const UNLIMITED: usize = usize::MAX / 2;

/// The most bytes that each view may take, header included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub reply: usize,
    pub outline: usize,
    pub hits: usize,
}

impl Budget {
    pub fn new(settings: &Settings, reader: &Reader, request: &Request) -> Result<Self, Error> {
        let (min, max) = MAX_BYTES.into_inner();
        match request.max_bytes {
            _ if request.all => Ok(Self::uniform(UNLIMITED)),
            Some(bytes) if MAX_BYTES.contains(&bytes) => Ok(Self::uniform(bytes)),
            Some(bytes) => {
                let nearest = bytes.clamp(min, max);
                Err(Error::BadQuery(format!("max_bytes is {min} to {max}, not {bytes}. Use {nearest}.")))
            }
            None => {
                let reply = reader.limit.unwrap_or(settings.max_reply_bytes).max(min);
                Ok(Self { reply, outline: settings.max_outline_bytes.max(min), hits: HITS_BYTES }
                    .at_most(reply))
            }
        }
    }

    pub fn at_most(self, bytes: usize) -> Self {
        Self { reply: self.reply.min(bytes), outline: self.outline.min(bytes), hits: self.hits.min(bytes) }
    }

    fn uniform(bytes: usize) -> Self {
        Self { reply: bytes, outline: bytes, hits: bytes }
    }
}
