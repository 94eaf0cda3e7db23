//! How a client lets its user choose which servers may start, and which tools may run.

use super::files::UserFile;

pub struct Access {
    /// The user's files that have rules, besides those that list servers.
    pub user: &'static [UserFile],
    /// The same for one project, from that project's directory.
    pub project: &'static [&'static str],
    /// Files that are only read, such as an administrator's.
    pub managed: &'static [UserFile],
    pub servers: Option<ServerLists>,
    pub switches: &'static [Switch],
    pub tools: &'static [ToolRules],
}

impl Access {
    pub const NONE: Self =
        Self { user: &[], project: &[], managed: &[], servers: None, switches: &[], tools: &[] };
}

/// The keys of two lists, whose items each have a `serverName`, a `serverCommand` or a `serverUrl`.
pub struct ServerLists {
    pub allowed: &'static str,
    pub denied: &'static str,
}

/// One way to switch a server off from outside its entry. Each has the keys that lead to it, joined by dots.
pub enum Switch {
    /// A list of the names that are off.
    Excluded(&'static str),
    /// A list of the only names that are on.
    Only(&'static str),
    /// A map from a name to its `enabled`.
    Flags(&'static str),
}

/// One way to allow or enable single tools.
pub enum ToolRules {
    /// The keys of two lists of tools in a server's entry.
    InEntry {
        enabled: &'static str,
        disabled: Option<&'static str>,
    },
    /// `tools.NAME.approval_mode` and `default_tools_approval_mode` in a server's entry.
    ApprovalModes,
    Lists(NameLists),
    /// `[[rule]]` tables, of which the one with the highest priority decides.
    Policies(Naming),
    /// Maps from a pattern to an action under `permission` and `tools`, where the last match decides.
    Patterns(Naming),
}

/// Lists of tools' full names. Each list is given by the keys that lead to it, joined by dots.
pub struct NameLists {
    pub naming: Naming,
    pub allowed: &'static [&'static str],
    /// Tools that the user is asked about, even if they are allowed.
    pub asked: &'static str,
    pub denied: &'static str,
}

/// How a tool's full name is made: the prefix, its server's name, the separator, and its own name.
#[derive(Clone, Copy)]
pub struct Naming {
    pub prefix: &'static str,
    pub separator: &'static str,
    /// What a name may have besides letters and digits. Anything else becomes `_`.
    pub punctuation: &'static str,
}

impl Naming {
    pub fn full_name(&self, server: &str, tool: &str) -> String {
        let server =
            server.replace(|c: char| !c.is_ascii_alphanumeric() && !self.punctuation.contains(c), "_");
        format!("{}{server}{}{tool}", self.prefix, self.separator)
    }
}
