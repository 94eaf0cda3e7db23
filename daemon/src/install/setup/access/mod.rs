//! Keeps `read_section` within the agent's reach where the user has allowed or enabled single tools.
//!
//! A rule is added only beside one that allows a tool of the same server, and is for that one tool.

mod in_entry;
mod lists;
mod patterns;
mod policies;

use std::path::PathBuf;

use serde_json::Value;

use super::document::{Addition, Server};
use super::draft::Draft;
use super::entry;
use super::places::Role;
use crate::clients::{Naming, ToolRules};
use crate::install::launch::Launch;
use crate::tools::read_section::NAME as READER;

/// What one kind of rule in one file says about a server's `read_section`.
enum Finding {
    Denied,
    /// The user has a rule of their own for it, which rules of this kind must not contradict.
    Settled,
    Needs(Vec<Addition>),
}

/// A server that is behind foldout.
struct Subject<'a> {
    name: &'a str,
    /// The names of all the client's servers.
    names: &'a [String],
}

impl Subject<'_> {
    /// Whether `full_name` is that of one of its tools, and not of a server whose name starts like its own.
    fn owns(&self, full_name: &str, naming: &Naming) -> bool {
        let starts = self.names.iter().map(|name| naming.full_name(name, ""));
        let longest = starts.filter(|start| full_name.starts_with(start)).max_by_key(String::len);
        longest == Some(naming.full_name(self.name, ""))
    }
}

/// What keeps one server's `read_section` out of the agent's reach.
#[derive(Default)]
pub struct ReaderAccess {
    /// The rules that it needs, each with its file.
    pub missing: Vec<(PathBuf, Addition)>,
    /// A file in which the user has denied it.
    pub denied_in: Option<PathBuf>,
}

/// Adds what the servers behind foldout need to `drafts`, which are the files of one client.
pub fn grant(drafts: &mut [Draft], launch: &Launch) {
    for home in 0..drafts.len() {
        if drafts[home].place.role != Role::Servers {
            continue;
        }
        for server in drafts[home].servers.clone() {
            if entry::is_ours(&server.entry, launch) {
                grant_to(&server, home, drafts, launch);
            }
        }
    }
}

/// `home` is the index of the file that lists the server.
fn grant_to(server: &Server, home: usize, drafts: &mut [Draft], launch: &Launch) {
    let name = server.name();
    let access = of(server, &drafts[home], drafts, launch);
    for (file, addition) in access.missing {
        if let Some(draft) = drafts.iter_mut().find(|draft| draft.place.file == file) {
            draft.grant(name, addition);
        }
    }
    if let Some(file) = access.denied_in {
        let file = file.display();
        drafts[home]
            .say(&format!("{name}: {file} denies {READER}, so the agent can unfold only with `section`"));
    }
}

/// How the rules in `drafts` treat the reader of `server`, which `home` lists.
pub fn of(server: &Server, home: &Draft, drafts: &[Draft], launch: &Launch) -> ReaderAccess {
    let servers = drafts.iter().flat_map(|draft| &draft.servers);
    let names: Vec<_> = servers.map(|server| server.name().to_owned()).collect();
    let subject = &Subject { name: server.name(), names: &names };
    let project = home.project_of(server);
    let is_relevant = |draft: &Draft| {
        draft.applies_to(project) && is_behind_foldout(draft, subject.name, launch) != Some(false)
    };
    let files: Vec<_> = (0..drafts.len()).filter(|&file| is_relevant(&drafts[file])).collect();
    let mut findings = Vec::new();
    for (kind, rules) in home.place.client.access.tools.iter().enumerate() {
        findings.extend(files.iter().map(|&file| (kind, file, examine(rules, &drafts[file], subject))));
    }
    let here = std::env::current_dir().ok();
    let mut missing = Vec::new();
    for (kind, file, finding) in &findings {
        let Finding::Needs(additions) = finding else { continue };
        // What another project rules out does not count there.
        let scope = drafts[*file].place.project.as_deref().or(project).or(here.as_deref());
        let is_ruled_out = findings.iter().any(|(other_kind, other, finding)| {
            let objects = matches!(finding, Finding::Denied)
                || (other_kind == kind && matches!(finding, Finding::Settled));
            objects && drafts[*other].applies_to(scope)
        });
        if !is_ruled_out {
            missing.extend(
                additions.iter().map(|addition| (drafts[*file].place.file.clone(), addition.clone())),
            );
        }
    }
    let denial = findings.iter().find(|(_, _, finding)| matches!(finding, Finding::Denied));
    ReaderAccess { missing, denied_in: denial.map(|(_, file, _)| drafts[*file].place.file.clone()) }
}

fn examine(rules: &ToolRules, draft: &Draft, subject: &Subject) -> Finding {
    let entry_keys = [draft.place.servers_key, subject.name];
    match rules {
        ToolRules::InEntry { enabled, disabled } => {
            in_entry::enabled(&draft.settings, entry_keys, enabled, *disabled)
        }
        ToolRules::ApprovalModes => in_entry::approval(&draft.settings, entry_keys),
        ToolRules::Lists(names) => lists::examine(&draft.settings, names, subject),
        ToolRules::Policies(naming) => policies::examine(&draft.settings, naming, subject),
        ToolRules::Patterns(naming) => patterns::examine(&draft.settings, naming, subject),
    }
}

/// Takes out of `drafts` what was added for servers that are no longer behind foldout.
pub fn revoke(drafts: &mut [Draft], launch: &Launch) {
    for file in 0..drafts.len() {
        for grant in drafts[file].grants.clone().into_iter().filter(|grant| !grant.is_for_hook()) {
            let is_ours = |draft: &Draft| is_behind_foldout(draft, &grant.server, launch);
            let is_needed = is_ours(&drafts[file])
                .unwrap_or_else(|| drafts.iter().any(|draft| is_ours(draft) == Some(true)));
            if !is_needed {
                drafts[file].revoke(&grant);
            }
        }
    }
}

/// `None` if the file does not say how to reach a server of this name.
fn is_behind_foldout(draft: &Draft, name: &str, launch: &Launch) -> Option<bool> {
    let listed =
        draft.servers.iter().filter(|server| server.name() == name && entry::is_complete(&server.entry));
    listed.map(|server| entry::is_ours(&server.entry, launch)).max()
}

/// The strings in a list. One string counts as a list of one.
fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice).iter().filter_map(Value::as_str)
}
