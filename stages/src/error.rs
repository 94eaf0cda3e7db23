//! What can go wrong, in words for the agent or user.

use std::time::Duration;

use foldout_detectors::{clip, one_line};

const MAX_QUOTED_BYTES: usize = 80;

/// Why a result could not be stored or read. Its text names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No result of this owner has that handle.
    #[error("{0}")]
    UnknownResult(String),
    /// An argument is wrong.
    #[error("{0}")]
    BadQuery(String),
    /// A proxy model is unknown or badly configured.
    #[error("{0}")]
    BadModel(String),
    /// The query was sound, but the work failed or overran a limit.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn search_timed_out(limit: Duration) -> Self {
        Self::Failed(format!(
            "The search was stopped after {} ms (limits.searchMs). Simplify it, or narrow it with section.",
            limit.as_millis()
        ))
    }

    /// The same error in at most `max_bytes`: an error is a reply too.
    pub(crate) fn bounded(mut self, max_bytes: usize) -> Self {
        let text = self.text_mut();
        *text = clip(text, max_bytes).into_owned();
        self
    }

    /// The same error, saying which of several results it is about.
    pub(crate) fn within(mut self, handle: &str) -> Self {
        self.text_mut().insert_str(0, &format!("In {handle}: "));
        self
    }

    fn text_mut(&mut self) -> &mut String {
        let (Self::UnknownResult(text) | Self::BadQuery(text) | Self::BadModel(text) | Self::Failed(text)) =
            self;
        text
    }
}

/// An argument as an error message repeats it.
pub(crate) fn quoted(argument: &str) -> String {
    format!("\"{}\"", clip(&one_line(argument), MAX_QUOTED_BYTES))
}
