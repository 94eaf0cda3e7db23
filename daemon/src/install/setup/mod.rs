//! Puts foldout in front of the servers in clients' config files, and takes it out again.
//!
//! A [`Planner`] only reads, and gives [`Change`]s; the [`Ledger`] carries them out.

mod clients;
mod daemon_config;
mod document;
mod entry;
mod ledger;

use std::fmt::Write;
use std::path::Path;

use anyhow::Context;
use foldout_detectors::one_line;
use serde_json::json;

use crate::config::paths::Paths;
use crate::install::launch::Launch;
pub use clients::{Client, Place, places};
use document::{Document, Entry, Server};
pub use ledger::{Edit, Ledger};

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
    config: Option<String>,
    /// `config` with the servers that have moved to the daemon so far.
    new_config: String,
    moved: Vec<String>,
}

/// What is to become of one server, and what the user should know of it.
struct Verdict {
    wanted: Option<Entry>,
    note: String,
}

impl Verdict {
    fn keep(note: impl Into<String>) -> Self {
        Self { wanted: None, note: note.into() }
    }

    fn change(wanted: Entry) -> Self {
        Self { wanted: Some(wanted), note: String::new() }
    }
}

impl<'a> Planner<'a> {
    pub fn new(goal: Goal, paths: &'a Paths, ledger: &'a Ledger) -> anyhow::Result<Self> {
        let config = ledger::read(&paths.config)?;
        let new_config = config.clone().unwrap_or_default();
        Ok(Self {
            goal,
            paths,
            ledger,
            launch: Launch::current(paths)?,
            config,
            new_config,
            moved: Vec::new(),
        })
    }

    /// The change to one client's file, if it lists any servers.
    pub fn client(&mut self, place: &Place) -> anyhow::Result<Option<Change>> {
        let Some((before, mut document)) = open(place)? else { return Ok(None) };
        let servers = document.servers(place.client);
        let backups = self.ledger.backups(&place.file);
        let backups = backups.iter().filter_map(|text| Document::parse(text, place.client).ok());
        let mut originals: Vec<_> = backups.flat_map(|backup| backup.servers(place.client)).collect();
        originals.retain(|original| !entry::is_ours(&original.entry, &self.launch));

        let mut report = format!("{}: {}\n", place.client.title(), place.file.display());
        let (mut is_changed, mut uses_daemon) = (false, false);
        for server in &servers {
            let earlier = originals.iter().find(|original| original.path == server.path);
            let Verdict { wanted, note } =
                self.server(place, server, earlier.map(|original| &original.entry))?;
            let within = server.project().map(|project| format!(" in {project}")).unwrap_or_default();
            let note = if note.is_empty() { note } else { format!(": {note}") };
            writeln!(report, "  {}", one_line(&format!("{}{within}{note}", server.name())))?;
            uses_daemon |= entry::is_connected(wanted.as_ref().unwrap_or(&server.entry), &self.launch);
            if let Some(wanted) = wanted {
                writeln!(
                    report,
                    "    - {}\n    + {}",
                    entry::summary(&server.entry),
                    entry::summary(&wanted)
                )?;
                document.update(server, &wanted).with_context(|| format!("in {}", place.file.display()))?;
                is_changed = true;
            }
        }
        if is_changed && place.project.is_some() && self.goal != Goal::Undo {
            report.push_str("  This file will name a path on this machine: mind that if others share it.\n");
        }
        let original =
            self.ledger.original(&place.file, &before).flatten().filter(|_| self.goal == Goal::Undo);
        let edit = is_changed.then(|| Edit {
            file: place.file.clone(),
            after: Some(original.unwrap_or_else(|| document.text())),
            before: Some(before),
            was_untouched: !servers.iter().any(|server| entry::is_ours(&server.entry, &self.launch)),
            is_shared: place.project.is_some(),
            uses_daemon,
        });
        Ok((!servers.is_empty()).then_some(Change { report, edit }))
    }

    /// The change to the daemon's config that goes with `changes`.
    pub fn daemon(self, changes: &[Change]) -> Option<Change> {
        let file = &self.paths.config;
        let (after, what) = if self.goal == Goal::Undo {
            let is_undone = |file: &Path| {
                changes
                    .iter()
                    .flat_map(|change| &change.edit)
                    .any(|edit| edit.file == file && !edit.uses_daemon)
            };
            if !self.ledger.knows(file) || !self.ledger.daemon_users().all(|user| is_undone(user)) {
                return None;
            }
            match self.ledger.original(file, self.config.as_deref()?) {
                Some(original) => (Some(original), "goes back to what it was".to_owned()),
                None => (None, "keeps its servers, since it has been edited".to_owned()),
            }
        } else if self.moved.is_empty() {
            return None;
        } else {
            (Some(Some(self.new_config)), format!("gains the servers {}", self.moved.join(", ")))
        };
        let was_untouched = !self.ledger.knows(file);
        let edit = |after| Edit {
            file: file.clone(),
            before: self.config,
            after,
            was_untouched,
            is_shared: false,
            uses_daemon: false,
        };
        Some(Change { report: format!("foldout: {}\n  {what}\n", file.display()), edit: after.map(edit) })
    }

    fn server(&mut self, place: &Place, server: &Server, earlier: Option<&Entry>) -> anyhow::Result<Verdict> {
        let current = &server.entry;
        if !entry::is_ours(current, &self.launch) {
            return match (self.goal, entry::obstacle(current)) {
                (Goal::Undo, _) => Ok(Verdict::keep("is not behind foldout")),
                (_, Some(obstacle)) => Ok(Verdict::keep(format!("left alone, since {obstacle}"))),
                (_, None) => self.behind_foldout(place, server, current),
            };
        }
        let restored = entry::restored(current, earlier);
        if self.goal == Goal::Undo {
            return Ok(
                restored.map_or_else(|| Verdict::keep("left alone, since no backup has it"), Verdict::change)
            );
        }
        // What the user wrapped by hand may have flags that the daemon would not get.
        let may_move =
            self.goal == Goal::Daemon && earlier.is_some() && !entry::is_connected(current, &self.launch);
        if let Some(original) = restored.filter(|_| may_move) {
            let verdict = self.behind_foldout(place, server, &original)?;
            if verdict.wanted.as_ref().is_some_and(|wanted| entry::is_connected(wanted, &self.launch)) {
                return Ok(verdict);
            }
        }
        if entry::is_dangling(current) {
            let mut repaired = current.clone();
            repaired.insert("command".to_owned(), json!(self.launch.program));
            return Ok(Verdict::change(repaired));
        }
        Ok(Verdict::keep("is already behind foldout"))
    }

    fn behind_foldout(
        &mut self,
        place: &Place,
        server: &Server,
        original: &Entry,
    ) -> anyhow::Result<Verdict> {
        let project = server.project().map(Path::new).or(place.project.as_deref());
        let mut notes = Vec::new();
        let (wanted, login) = match entry::for_daemon(original, project).filter(|_| self.goal == Goal::Daemon)
        {
            Some(listing) => {
                let length = self.new_config.len();
                let name =
                    daemon_config::add(&mut self.new_config, server.name(), &listing).with_context(|| {
                        format!("cannot add `{}` to {}", server.name(), self.paths.config.display())
                    })?;
                self.moved.extend((self.new_config.len() > length).then(|| name.clone()));
                (entry::connected(original, &name, &self.launch), name)
            }
            None => {
                if self.goal == Goal::Daemon {
                    notes.push("wrapped, since it needs the client's variables or directory".to_owned());
                }
                (entry::wrapped(original, server.name(), &self.launch), entry::summary(original))
            }
        };
        if entry::may_need_login(original) {
            notes.push(format!("if it has you sign in, run `foldout login {login}`"));
        }
        Ok(Verdict { wanted: Some(wanted), note: notes.join("; ") })
    }
}

/// How a client's servers stand.
pub struct Survey {
    pub servers: usize,
    pub behind_foldout: usize,
    /// The names of those that start a foldout which is no longer there.
    pub dangling: Vec<String>,
}

pub fn survey(place: &Place, launch: &Launch) -> anyhow::Result<Survey> {
    let servers = open(place)?.map(|(_, document)| document.servers(place.client)).unwrap_or_default();
    let ours: Vec<_> = servers.iter().filter(|server| entry::is_ours(&server.entry, launch)).collect();
    let dangling =
        ours.iter().filter(|server| entry::is_dangling(&server.entry)).map(|server| server.name().to_owned());
    Ok(Survey { servers: servers.len(), behind_foldout: ours.len(), dangling: dangling.collect() })
}

fn open(place: &Place) -> anyhow::Result<Option<(String, Document)>> {
    let Some(text) = ledger::read(&place.file)? else { return Ok(None) };
    let document = Document::parse(&text, place.client)
        .with_context(|| format!("cannot use {}", place.file.display()))?;
    Ok(Some((text, document)))
}
