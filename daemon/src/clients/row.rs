//! The columns of the table of clients.

use super::access::Access;
use super::files::ConfigFiles;
use super::hook::Hook;
use super::quirks::Quirks;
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
    pub access: Access,
    /// How it lets foldout replace the output of its built-in tools.
    pub hook: Option<Hook>,
}
