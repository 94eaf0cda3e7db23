//! Decides what is to become of one server.

use std::path::Path;

use serde_json::json;

use super::daemon_config::DaemonConfig;
use super::document::Server;
use super::draft::Draft;
use super::entry::{self, Entry, PROCESS_KEYS};
use super::secrets::{self, UrlParts};
use super::{daemon_server, obstacle, rewrite};
use crate::install::launch::Launch;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Wrap,
    Daemon,
    Undo,
}

/// What is to become of one server, and what the user should know of it.
pub struct Decision {
    /// `None` if it stays as it is.
    pub wanted: Option<Entry>,
    pub notes: Vec<String>,
}

impl Decision {
    fn keep(note: impl Into<String>) -> Self {
        Self { wanted: None, notes: vec![note.into()] }
    }

    fn change(wanted: Entry, note: Option<String>) -> Self {
        Self { wanted: Some(wanted), notes: Vec::from_iter(note) }
    }
}

/// One server, and all that bears on it.
pub struct Case<'a> {
    pub goal: Goal,
    pub launch: &'a Launch,
    pub server: &'a Server,
    /// Its entry in the newest backup where it is not behind foldout.
    pub backup: Option<&'a Entry>,
    /// The file that lists it.
    pub draft: &'a Draft,
    /// All the client's files.
    pub drafts: &'a [Draft],
}

impl Case<'_> {
    pub fn decide(&self, config: &mut DaemonConfig) -> anyhow::Result<Decision> {
        let current = &self.server.entry;
        Ok(match (self.goal, entry::is_ours(current, self.launch)) {
            (Goal::Undo, false) if entry::starts_foldout_indirectly(current) => {
                Decision::keep("left alone, since setup did not put it behind foldout")
            }
            (Goal::Undo, false) => Decision::keep("is not behind foldout"),
            (Goal::Undo, true) => match rewrite::restored(current, self.backup) {
                Some(restored) => Decision::change(restored, None),
                None => Decision::keep("left alone, since no backup has it"),
            },
            (_, true) => self.revisit(config)?,
            (_, false) if entry::starts_foldout_indirectly(current) => {
                Decision::keep("is already behind foldout")
            }
            (_, false) => match self.obstacle(current) {
                Some(obstacle) => Decision::keep(format!("left alone, since {obstacle}")),
                None => self.put_behind_foldout(current, config)?,
            },
        })
    }

    /// Why foldout cannot stand in front of `original`.
    pub fn obstacle(&self, original: &Entry) -> Option<String> {
        let in_lists = || {
            let lists = self.draft.place.client.access.servers.as_ref()?;
            obstacle::in_lists(lists, original, &self.server.entry, &Vec::from_iter(self.relevant_drafts()))
        };
        let in_entry = obstacle::in_entry(original).map(str::to_owned);
        in_entry.or_else(|| obstacle::in_merged(original, &self.namesakes())).or_else(in_lists)
    }

    fn relevant_drafts(&self) -> impl Iterator<Item = &Draft> {
        self.drafts.iter().filter(|draft| draft.applies_to(self.draft.project_of(self.server)))
    }

    /// The entries in other files that the client merges with this one.
    fn namesakes(&self) -> Vec<(&Draft, Entry)> {
        let is_merged = self.draft.place.client.files.merges_entries;
        let others = self.relevant_drafts().filter(|draft| is_merged && !std::ptr::eq(*draft, self.draft));
        let servers = others.flat_map(|draft| draft.servers.iter().map(move |server| (draft, server)));
        let namesakes = servers.filter(|(_, server)| server.path == self.server.path);
        namesakes.map(|(draft, server)| (draft, server.entry.clone())).collect()
    }

    /// Moves a server that is already behind foldout, or mends its entry, if need be.
    fn revisit(&self, config: &mut DaemonConfig) -> anyhow::Result<Decision> {
        let current = &self.server.entry;
        let is_connected = entry::is_connected(current, self.launch);
        // With no backup, the user put it there by hand, perhaps with flags that must not be lost.
        let original = self.backup.and_then(|backup| rewrite::restored(current, Some(backup)));
        if let Some(original) = &original {
            if let Some(obstacle) = self.obstacle(original) {
                return Ok(Decision::change(original.clone(), Some(format!("put back, since {obstacle}"))));
            }
            if is_connected && let Some(reason) = daemon_server::needs_client(original) {
                return Ok(self.wrap(original, Some(reason)));
            }
            if self.goal == Goal::Daemon && !is_connected {
                let decision = self.put_behind_foldout(original, config)?;
                if decision.wanted.as_ref().is_some_and(|wanted| entry::is_connected(wanted, self.launch)) {
                    return Ok(decision);
                }
            }
        }
        let is_remote = original.as_ref().and_then(entry::url).is_some();
        let mut mended = rewrite::mended(current, is_remote, &self.draft.place.client.start);
        // Once foldout has a lasting place, nothing would upgrade the copy.
        let names_copy =
            entry::command(current).is_some_and(|command| self.launch.copy == Path::new(command));
        if entry::is_dangling(current) || names_copy {
            mended.insert("command".to_owned(), json!(self.launch.program));
        }
        if mended == *current {
            return Ok(Decision::keep("is already behind foldout"));
        }
        Ok(Decision::change(mended, Some("mended".to_owned())))
    }

    fn put_behind_foldout(&self, original: &Entry, config: &mut DaemonConfig) -> anyhow::Result<Decision> {
        if self.goal != Goal::Daemon {
            return Ok(self.wrap(original, None));
        }
        if self.namesakes().iter().any(|(_, other)| PROCESS_KEYS.iter().any(|key| other.contains_key(*key))) {
            return Ok(self.wrap(original, Some("the client merges it with an entry in another file")));
        }
        let start = &self.draft.place.client.start;
        let server = match daemon_server::from_entry(original, start, self.draft.project_of(self.server)) {
            Ok(server) => server,
            Err(reason) => return Ok(self.wrap(original, Some(reason))),
        };
        let name = config.add(self.server.name(), &server)?;
        let login = entry::may_need_login(original).then(|| login_note(&name));
        Ok(Decision::change(rewrite::connected(original, &name, self.launch, start), login))
    }

    /// `reason` is why it does not move to the daemon.
    fn wrap(&self, original: &Entry, reason: Option<&str>) -> Decision {
        let wrapped =
            rewrite::wrapped(original, self.server.name(), self.launch, &self.draft.place.client.start);
        let mut decision = Decision::change(wrapped, reason.map(|reason| format!("wrapped, since {reason}")));
        decision.notes.extend(url_login_note(original));
        decision
    }
}

/// `target` is what `foldout login` takes for this server.
fn login_note(target: &str) -> String {
    format!("if it has you sign in, run `foldout login {target}`")
}

fn url_login_note(original: &Entry) -> Option<String> {
    let url = entry::url(original).filter(|_| entry::may_need_login(original))?;
    if secrets::is_public(url) {
        return Some(login_note(url));
    }
    let UrlParts { scheme, authority, .. } = UrlParts::of(url).filter(|url| url.user.is_none())?;
    let note = login_note(&format!("'{scheme}://{authority}${{REST}}'"));
    Some(format!("{note} with the rest of its URL in the variable REST"))
}
