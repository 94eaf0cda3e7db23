//! Decides what is to become of each file. Nothing here writes.

use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::daemon_config::DaemonConfig;
use super::decide::{Case, Decision, Goal};
use super::draft::{self, Draft};
use super::edit::{Change, Edit};
use super::hooks::Hooks;
use super::ledger::Ledger;
use super::places::{self, Place, Role};
use super::{access, entry, secrets};
use crate::clients::{self, Client};
use crate::config::paths::Paths;
use crate::install::copy::PendingCopy;
use crate::install::launch::Launch;

/// What a run of setup is about.
#[derive(Clone, Copy)]
pub struct Scope {
    /// `None` is every client that is found.
    pub client: Option<&'static Client>,
    pub servers: bool,
    pub hooks: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The program that the changes name, if that has to be written first.
    pub copy: Option<PendingCopy>,
    /// In the order in which to make them.
    pub changes: Vec<Change>,
    /// Why any file was left out.
    pub failures: Vec<String>,
}

impl Plan {
    pub fn new(goal: Goal, scope: Scope, paths: &Paths, ledger: &Ledger) -> anyhow::Result<Self> {
        let only = scope.client;
        let places = places::places(only)?;
        let config = DaemonConfig::load(paths)?;
        let mut planner =
            Planner { goal, scope, ledger, launch: Launch::current(paths)?, config, plan: Self::default() };
        for client in only.map_or(clients::ALL, std::slice::from_ref) {
            planner.client(client, &places)?;
        }
        let Planner { config, launch, mut plan, .. } = planner;
        if goal != Goal::Undo && !plan.changes.is_empty() {
            plan.copy = launch.pending_copy()?;
        }
        let has_found_nothing = plan.changes.is_empty() && plan.failures.is_empty() && goal != Goal::Undo;
        if !scope.servers {
            let hooked = clients::ALL.iter().filter(|client| client.hook.is_some());
            let names: Vec<_> = hooked.map(|client| client.name).collect();
            ensure!(!has_found_nothing, "found no client that has a hook; name one of {}", names.join(", "));
            return Ok(plan);
        }
        if has_found_nothing {
            let files: String = places.iter().map(|place| format!("\n  {}", place.file.display())).collect();
            bail!("found no MCP servers; add one to your client first. These files were tried:{files}");
        }
        // At no moment may a client name a server that the daemon lacks.
        if goal != Goal::Undo {
            plan.changes.splice(0..0, config.extended(ledger));
        } else if !plan.leaves_daemon_users(ledger) {
            plan.changes.extend(config.restored(ledger));
        }
        Ok(plan)
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.changes.iter().filter_map(|change| change.edit.as_ref())
    }

    pub fn report(&self) -> String {
        self.changes.iter().map(|change| format!("{}\n", change.report)).collect()
    }

    /// Whether a file that setup has changed still needs the daemon after this plan.
    pub(super) fn leaves_daemon_users(&self, ledger: &Ledger) -> bool {
        let is_undone = |file: &PathBuf| self.edits().any(|edit| edit.file == *file && !edit.uses_daemon);
        ledger.daemon_users().any(|file| file.exists() && !is_undone(file))
    }
}

struct Planner<'a> {
    goal: Goal,
    scope: Scope,
    ledger: &'a Ledger,
    launch: Launch,
    config: DaemonConfig,
    plan: Plan,
}

impl Planner<'_> {
    /// Plans the changes to one client's files. `places` are those that list any client's servers.
    fn client(&mut self, client: &'static Client, places: &[Place]) -> anyhow::Result<()> {
        let (mut drafts, failures) = draft::open_all(client, places, self.ledger, &self.launch)?;
        if self.scope.servers {
            self.plan.failures.extend(failures);
            self.all_servers(&mut drafts);
        }
        let own_files = if self.scope.hooks { self.hooks(client, &mut drafts) } else { Ok(Vec::new()) };
        for draft in drafts.into_iter().filter(|draft| !draft.report.is_empty()) {
            self.plan.changes.push(self.change(draft));
        }
        match own_files {
            Ok(changes) => self.plan.changes.extend(changes),
            Err(error) => self.plan.failures.push(format!("{error:#}")),
        }
        Ok(())
    }

    /// Gives the changes to the files that are foldout's own.
    fn hooks(&self, client: &'static Client, drafts: &mut Vec<Draft>) -> anyhow::Result<Vec<Change>> {
        let Some(hook) = &client.hook else { return Ok(Vec::new()) };
        let hooks = Hooks { client, hook, launch: &self.launch, ledger: self.ledger };
        if self.goal == Goal::Undo {
            hooks.remove(drafts)
        } else if self.scope.client.is_some() || hooks.is_client_found(drafts)? {
            hooks.install(drafts)
        } else {
            Ok(Vec::new())
        }
    }

    /// Decides on the servers in one client's files, and on the rules that they need.
    fn all_servers(&mut self, drafts: &mut Vec<Draft>) {
        let mut index = 0;
        while index < drafts.len() {
            match self.servers(drafts, index) {
                Ok(()) => index += 1,
                Err(error) => {
                    self.plan.failures.push(format!("{error:#}"));
                    drafts.remove(index);
                }
            }
        }
        access::revoke(drafts, &self.launch);
        if self.goal != Goal::Undo {
            access::grant(drafts, &self.launch);
        }
    }

    /// Decides on each server in the file at `index`.
    fn servers(&mut self, drafts: &mut [Draft], index: usize) -> anyhow::Result<()> {
        if drafts[index].place.role != Role::Servers {
            return Ok(());
        }
        let backups = drafts[index].place.backed_up_servers(self.ledger, &self.launch);
        for position in 0..drafts[index].servers.len() {
            let draft = &drafts[index];
            let server = &draft.servers[position];
            let backup = backups.iter().find(|backup| backup.path == server.path).map(|backup| &backup.entry);
            let case = Case { goal: self.goal, launch: &self.launch, server, backup, draft, drafts };
            let decision = case.decide(&mut self.config)?;
            carry_out(decision, &mut drafts[index], position)?;
        }
        let draft = &mut drafts[index];
        if draft.is_changed && draft.place.project.is_some() && self.goal != Goal::Undo {
            draft.say("This file will name a path on this machine: mind that if others share it.");
        }
        Ok(())
    }

    fn change(&self, draft: Draft) -> Change {
        let place = &draft.place;
        let report = format!("{}: {}\n{}", place.client.title, place.file.display(), draft.report);
        if !draft.is_changed {
            return Change { report, edit: None };
        }
        let has_foldout = draft.has_foldout(&self.launch);
        let after = match draft.before.as_ref().and_then(|before| self.ledger.original(&place.file, before)) {
            Some(original) if self.goal == Goal::Undo && !has_foldout => original,
            _ => Some(draft.text()),
        };
        let edit = Edit {
            file: place.file.clone(),
            lock: place.lock.clone(),
            client: Some(place.client.name),
            after,
            was_untouched: !draft.had_foldout,
            has_foldout,
            is_shared: place.project.is_some(),
            is_private: false,
            uses_daemon: draft.servers.iter().any(|server| entry::is_connected(&server.entry, &self.launch)),
            before: draft.before,
            grants: draft.grants,
        };
        Change { report, edit: Some(edit) }
    }
}

/// Puts the decision on the server at `position` into `draft` and its report.
fn carry_out(decision: Decision, draft: &mut Draft, position: usize) -> anyhow::Result<()> {
    let server = &draft.servers[position];
    let old = secrets::summary(&server.entry);
    let mut heading = server.name().to_owned();
    if let Some(project) = &server.project {
        heading += &format!(" in {project}");
    }
    if !decision.notes.is_empty() {
        heading += &format!(": {}", decision.notes.join("; "));
    }
    draft.say(&heading);
    let Some(wanted) = decision.wanted else { return Ok(()) };
    draft.report += &format!("    - {old}\n    + {}\n", secrets::summary(&wanted));
    draft.update(position, wanted)
}
