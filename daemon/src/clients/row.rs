//! The columns of the table of clients.

use super::files::ConfigFiles;
use super::hook::Hook;
use super::start::Start;

pub struct Client {
    /// Its name on the command line.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Its name in messages.
    pub title: &'static str,
    /// How its `clientInfo.name` may start, in lower case.
    pub mcp_names: &'static [&'static str],
    pub quirks: Quirks,
    pub files: ConfigFiles,
    pub start: Start,
    /// How it lets foldout replace the output of its built-in tools.
    pub hook: Option<Hook>,
}

/// Where a client needs other treatment than the rest.
pub struct Quirks {
    /// The most bytes in a reply, unless `maxReplyBytes` is set.
    pub reply_limit: Option<usize>,
    /// Arguments that it adds to every tool for its own use.
    pub added_arguments: &'static [&'static str],
    /// The environment variable in which it names the current conversation.
    pub session_variable: Option<&'static str>,
}

impl Quirks {
    pub const NONE: Self = Self { reply_limit: None, added_arguments: &[], session_variable: None };
}
