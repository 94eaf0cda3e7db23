//! How long a reply to one request may be.

use super::call::ToolName;
use crate::config::Config;

/// The limit for a client that would cut a reply of the usual length, with room to spare below its cut.
const SHORT_REPLY_BYTES: usize = 8_000;

pub struct ReplyLimits {
    /// A longer result is folded.
    pub usual: usize,
    /// The most that `max_bytes` can raise it to.
    pub ceiling: Option<usize>,
}

impl ReplyLimits {
    /// For a client that shows no more than `shown` bytes, if that is known.
    pub fn new(config: &Config, shown: Option<usize>, tool: Option<&ToolName>) -> Self {
        let for_tool = tool.and_then(|tool| config.reply_bytes_for(&tool.server, &tool.own));
        let default = match shown {
            Some(shown) if shown < config.reply_bytes() => SHORT_REPLY_BYTES,
            _ => config.reply_bytes(),
        };
        let usual = for_tool.or(config.max_reply_bytes).unwrap_or(default);
        // A user who sets a higher limit has raised the client's too.
        Self { usual, ceiling: shown.map(|shown| shown.max(usual)) }
    }
}
