//! What foldout knows about MCP clients: their limits, quirks, config files and hooks.
//!
//! Each client is one row of [`ALL`]. The rest of the program asks the row, and names no client.

mod access;
mod cut;
mod files;
mod hook;
mod quirks;
mod row;
mod start;
mod table;

pub use access::{NameLists, Naming, ServerLists, Switch, ToolRules};
pub use cut::Cut;
pub use files::{ConfigFiles, EntryForm, Syntax, UserFile};
pub use hook::{Frame, Hook, Registration, Replacement, ShellPermission};
pub use quirks::Quirks;
pub use row::Client;
pub use start::{Inherited, References, Start};
pub use table::ALL;

/// The client that has this name or alias on the command line.
pub fn by_name(name: &str) -> Option<&'static Client> {
    ALL.iter().find(|client| client.name == name || client.aliases.contains(&name))
}

/// The client that calls itself `name` in its `clientInfo`.
pub fn by_mcp_name(name: &str) -> Option<&'static Client> {
    let name = name.to_lowercase();
    ALL.iter().find(|client| client.mcp_names.iter().any(|start| name.starts_with(start)))
}

/// Whether some client adds an argument of this name to tool calls, for its own use.
pub fn is_added_argument(name: &str) -> bool {
    ALL.iter().any(|client| client.quirks.added_arguments.contains(&name))
}

/// The environment variables in which clients name their current conversation.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    ALL.iter().filter_map(|client| client.quirks.session_variable)
}

/// How much of a failed command's output is safe, if this process runs in the shell of a client that cuts it early.
pub fn failed_command_bytes() -> Option<usize> {
    running().find_map(|client| client.quirks.failed_command_bytes)
}

/// What would be shown of a command's output by the client in whose shell this process runs.
pub fn shell_cut(has_failed: bool) -> Cut {
    running().next().map_or(Cut::ASSUMED, |client| client.quirks.command_cut(has_failed))
}

fn running() -> impl Iterator<Item = &'static Client> {
    ALL.iter().filter(|client| client.quirks.session_variable.and_then(std::env::var_os).is_some())
}

/// The hook that answers `event`, and its client. An event with no name goes to the first in the table.
pub fn hook(event: Option<&str>) -> Option<(&'static Client, &'static Hook)> {
    let mut hooks = ALL.iter().filter_map(|client| Some((client, client.hook.as_ref()?)));
    hooks.find(|(_, hook)| event.is_none_or(|event| event == hook.event))
}
