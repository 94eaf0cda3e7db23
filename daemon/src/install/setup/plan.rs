//! Decides what is to become of each server and file. Nothing here writes.

use std::path::Path;

use anyhow::Context;
use foldout_detectors::one_line;
use serde_json::{Value, json};

use super::document::Server;
use super::edit::{self, Edit};
use super::entry::{self, Entry};
use super::ledger::Ledger;
use super::places::Place;
use super::{daemon_config, rewrite};
use crate::config::paths::Paths;
use crate::install::launch::Launch;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Wrap,
    Daemon,
    Undo,
}

/// What is to become of one file.
pub struct Change {
    /// For the user. It names no variable's or header's value.
    pub report: String,
    /// `None` if the file stays as it is.
    pub edit: Option<Edit>,
}

pub struct Planner<'a> {
    goal: Goal,
    paths: &'a Paths,
    ledger: &'a Ledger,
    launch: Launch,
    /// The text of the daemon's config, if there is one.
    config: Option<String>,
    /// `config` with the servers that have moved to the daemon so far.
    new_config: String,
    /// The names of those servers.
    moved: Vec<String>,
}

/// What is to become of one server, and what the user should know of it.
struct Decision {
    /// `None` if it stays as it is.
    wanted: Option<Entry>,
    notes: Vec<String>,
}

impl Decision {
    fn keep(note: impl Into<String>) -> Self {
        Self { wanted: None, notes: vec![note.into()] }
    }

    fn change(wanted: Entry) -> Self {
        Self { wanted: Some(wanted), notes: Vec::new() }
    }

    fn report(&self, server: &Server) -> String {
        let mut heading = server.name().to_owned();
        if let Some(project) = &server.project {
            heading += &format!(" in {project}");
        }
        if !self.notes.is_empty() {
            heading += &format!(": {}", self.notes.join("; "));
        }
        let mut report = format!("  {}\n", one_line(&heading));
        if let Some(wanted) = &self.wanted {
            report += &format!("    - {}\n    + {}\n", entry::summary(&server.entry), entry::summary(wanted));
        }
        report
    }
}

impl<'a> Planner<'a> {
    pub fn new(goal: Goal, paths: &'a Paths, ledger: &'a Ledger) -> anyhow::Result<Self> {
        let config = edit::read(&paths.config)?;
        let new_config = config.clone().unwrap_or_default();
        let launch = Launch::current(paths)?;
        Ok(Self { goal, paths, ledger, launch, config, new_config, moved: Vec::new() })
    }

    /// The change to one client's file, if it lists any servers.
    pub fn client(&mut self, place: &Place) -> anyhow::Result<Option<Change>> {
        let Some((before, mut document)) = place.open()? else { return Ok(None) };
        let servers = document.servers();
        if servers.is_empty() {
            return Ok(None);
        }
        let backups = place.backed_up_servers(self.ledger, &self.launch);
        let mut report = format!("{}: {}\n", place.client.title, place.file.display());
        let mut is_changed = false;
        let mut uses_daemon = false;
        for server in &servers {
            let backup = backups.iter().find(|backup| backup.path == server.path);
            let decision = self.decide(place, server, backup.map(|backup| &backup.entry))?;
            report += &decision.report(server);
            uses_daemon |=
                entry::is_connected(decision.wanted.as_ref().unwrap_or(&server.entry), &self.launch);
            if let Some(wanted) = &decision.wanted {
                document.update(server, wanted).with_context(|| format!("in {}", place.file.display()))?;
                is_changed = true;
            }
        }
        if !is_changed {
            return Ok(Some(Change { report, edit: None }));
        }
        let is_shared = place.project.is_some();
        if is_shared && self.goal != Goal::Undo {
            report += "  This file will name a path on this machine: mind that if others share it.\n";
        }
        let after = match self.ledger.original(&place.file, &before) {
            Some(Some(original)) if self.goal == Goal::Undo => original,
            _ => document.text(),
        };
        let edit = Edit {
            file: place.file.clone(),
            before: Some(before),
            after: Some(after),
            was_untouched: !servers.iter().any(|server| entry::is_ours(&server.entry, &self.launch)),
            is_shared,
            uses_daemon,
        };
        Ok(Some(Change { report, edit: Some(edit) }))
    }

    /// The change to the daemon's config that goes with `changes`.
    pub fn daemon(&self, changes: &[Change]) -> Option<Change> {
        if self.goal == Goal::Undo {
            return self.restore_config(changes);
        }
        if self.moved.is_empty() {
            return None;
        }
        Some(Change {
            report: self.config_report(&format!("gains the servers {}", self.moved.join(", "))),
            edit: Some(self.config_edit(Some(self.new_config.clone()))),
        })
    }

    /// Restores the daemon's config, if no client needs it after `changes`.
    fn restore_config(&self, changes: &[Change]) -> Option<Change> {
        let edits = changes.iter().filter_map(|change| change.edit.as_ref());
        let undone: Vec<_> = edits.filter(|edit| !edit.uses_daemon).map(|edit| &edit.file).collect();
        let is_needed = self.ledger.daemon_users().any(|file| !undone.contains(&file));
        if is_needed || !self.ledger.knows(&self.paths.config) {
            return None;
        }
        Some(match self.ledger.original(&self.paths.config, self.config.as_deref()?) {
            Some(original) => Change {
                report: self.config_report("goes back to what it was"),
                edit: Some(self.config_edit(original)),
            },
            None => Change {
                report: self.config_report("keeps its servers, since it has been edited"),
                edit: None,
            },
        })
    }

    fn config_report(&self, what: &str) -> String {
        format!("foldout: {}\n  {what}\n", self.paths.config.display())
    }

    fn config_edit(&self, after: Option<String>) -> Edit {
        Edit {
            file: self.paths.config.clone(),
            before: self.config.clone(),
            after,
            was_untouched: !self.ledger.knows(&self.paths.config),
            is_shared: false,
            uses_daemon: false,
        }
    }

    fn decide(&mut self, place: &Place, server: &Server, backup: Option<&Entry>) -> anyhow::Result<Decision> {
        let current = &server.entry;
        let is_ours = entry::is_ours(current, &self.launch);
        if self.goal == Goal::Undo {
            return Ok(if is_ours { undo(current, backup) } else { Decision::keep("is not behind foldout") });
        }
        if is_ours {
            return self.revisit(place, server, backup);
        }
        match entry::obstacle(current) {
            Some(obstacle) => Ok(Decision::keep(format!("left alone, since {obstacle}"))),
            None => self.put_behind_foldout(place, server, current),
        }
    }

    /// Moves a server that is already behind foldout to the daemon, or mends its command, if need be.
    fn revisit(
        &mut self,
        place: &Place,
        server: &Server,
        backup: Option<&Entry>,
    ) -> anyhow::Result<Decision> {
        let current = &server.entry;
        // With no backup, the user wrapped it by hand, perhaps with flags that the daemon would not get.
        let may_move =
            self.goal == Goal::Daemon && backup.is_some() && !entry::is_connected(current, &self.launch);
        if may_move && let Some(original) = rewrite::restored(current, backup) {
            let decision = self.put_behind_foldout(place, server, &original)?;
            if decision.wanted.as_ref().is_some_and(|wanted| entry::is_connected(wanted, &self.launch)) {
                return Ok(decision);
            }
        }
        if entry::is_dangling(current) {
            let mut repaired = current.clone();
            repaired.insert("command".to_owned(), json!(self.launch.program));
            return Ok(Decision::change(repaired));
        }
        Ok(Decision::keep("is already behind foldout"))
    }

    fn put_behind_foldout(
        &mut self,
        place: &Place,
        server: &Server,
        original: &Entry,
    ) -> anyhow::Result<Decision> {
        let mut notes = Vec::new();
        if self.goal == Goal::Daemon {
            let project = server.project.as_deref().map(Path::new).or(place.project.as_deref());
            if let Some(listing) = rewrite::for_daemon(original, project) {
                let name = self.add_to_config(server.name(), &listing)?;
                notes.extend(login_note(original, &name));
                return Ok(Decision {
                    wanted: Some(rewrite::connected(original, &name, &self.launch)),
                    notes,
                });
            }
            notes.push("wrapped, since it needs the client's variables or directory".to_owned());
        }
        notes.extend(login_note(original, &entry::summary(original)));
        Ok(Decision { wanted: Some(rewrite::wrapped(original, server.name(), &self.launch)), notes })
    }

    /// Lists a server in the daemon's config, and gives its name there.
    fn add_to_config(&mut self, wanted: &str, listing: &Value) -> anyhow::Result<String> {
        let old_length = self.new_config.len();
        let name = daemon_config::add(&mut self.new_config, wanted, listing)
            .with_context(|| format!("cannot add `{wanted}` to {}", self.paths.config.display()))?;
        if self.new_config.len() > old_length {
            self.moved.push(name.clone());
        }
        Ok(name)
    }
}

fn undo(current: &Entry, backup: Option<&Entry>) -> Decision {
    match rewrite::restored(current, backup) {
        Some(restored) => Decision::change(restored),
        None => Decision::keep("left alone, since no backup has it"),
    }
}

/// `target` is what `foldout login` takes for this server.
fn login_note(original: &Entry, target: &str) -> Option<String> {
    entry::may_need_login(original).then(|| format!("if it has you sign in, run `foldout login {target}`"))
}
