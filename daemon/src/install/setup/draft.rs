//! One file of a client's, while its change is being planned.

use std::path::Path;

use anyhow::Context;
use foldout_detectors::one_line;
use serde_json::Value;

use super::document::{Addition, Document, Server};
use super::edit::Grant;
use super::entry::{self, Entry};
use super::ledger::Ledger;
use super::places::{self, Place, Role};
use crate::clients::Client;
use crate::install::launch::Launch;

pub struct Draft {
    pub place: Place,
    /// `None` if there is no file yet.
    pub before: Option<String>,
    document: Document,
    /// What the file held before.
    pub settings: Value,
    /// Its servers, as they are to be.
    pub servers: Vec<Server>,
    /// What setup has added to its rules, now or earlier.
    pub grants: Vec<Grant>,
    /// Lines for the user.
    pub report: String,
    pub is_changed: bool,
    /// Whether anything in `before` was foldout's.
    pub had_foldout: bool,
}

impl Draft {
    /// `None` if there is no such file.
    pub fn open(place: &Place, ledger: &Ledger, launch: &Launch) -> anyhow::Result<Option<Self>> {
        Ok(place.open()?.map(|(before, document)| Self::new(place, Some(before), document, ledger, launch)))
    }

    /// For a JSON file, which is made if there is none.
    pub fn open_or_new(place: &Place, ledger: &Ledger, launch: &Launch) -> anyhow::Result<Self> {
        match Self::open(place, ledger, launch)? {
            Some(draft) => Ok(draft),
            None => Ok(Self::new(place, None, place.parse("{}\n")?, ledger, launch)),
        }
    }

    fn new(
        place: &Place,
        before: Option<String>,
        document: Document,
        ledger: &Ledger,
        launch: &Launch,
    ) -> Self {
        let settings = document.value();
        let mut grants = ledger.grants(&place.file).to_vec();
        // What the user has changed or taken out is no longer setup's.
        grants.retain(|grant| grant.addition.position(&settings).is_some());
        let draft = Self {
            place: place.clone(),
            before,
            settings,
            servers: document.servers(),
            grants,
            document,
            report: String::new(),
            is_changed: false,
            had_foldout: false,
        };
        Self { had_foldout: draft.has_foldout(launch), ..draft }
    }

    /// The directory that `server`, which is one of this file's, applies to. `None` is all of them.
    pub fn project_of<'a>(&'a self, server: &'a Server) -> Option<&'a Path> {
        server.project.as_deref().map(Path::new).or(self.place.project.as_deref())
    }

    /// Whether the client may read this file while it uses a server of `project`.
    pub fn applies_to(&self, project: Option<&Path>) -> bool {
        let is_other_project =
            self.place.project.as_deref().zip(project).is_some_and(|(own, other)| own != other);
        self.place.role != Role::Remembered && !is_other_project
    }

    pub fn has_foldout(&self, launch: &Launch) -> bool {
        !self.grants.is_empty() || self.servers.iter().any(|server| entry::is_ours(&server.entry, launch))
    }

    pub fn say(&mut self, line: &str) {
        self.report += &format!("  {}\n", one_line(line));
    }

    /// Makes the server at `index` into `wanted`.
    pub fn update(&mut self, index: usize, wanted: Entry) -> anyhow::Result<()> {
        let server = &mut self.servers[index];
        self.document.update(server, &wanted).with_context(|| format!("in {}", self.place.file.display()))?;
        server.entry = wanted;
        self.is_changed = true;
        Ok(())
    }

    /// Adds a rule for the sake of `server`, or says what to add if the file is not setup's to change.
    pub fn grant(&mut self, server: &str, addition: Addition) {
        if self.document.has(&addition) {
            return;
        }
        if !self.is_editable() || !self.document.add(&addition) {
            return self.say(&format!(
                "{server}: this cannot be added here, but folded results need it: {addition}"
            ));
        }
        self.say(&format!("{server}: the agent may read folded results, as it may use other tools"));
        self.report += &format!("    + {}\n", one_line(&addition.to_string()));
        self.grants.push(Grant { server: server.to_owned(), addition });
        self.is_changed = true;
    }

    /// Takes out a rule that setup added.
    pub fn revoke(&mut self, grant: &Grant) {
        self.grants.retain(|other| other != grant);
        if self.document.remove(&grant.addition) {
            self.say(&format!("{}: has no folded results to read", grant.server));
            self.report += &format!("    - {}\n", one_line(&grant.addition.to_string()));
            self.is_changed = true;
        }
    }

    /// Makes `wanted` all that setup has added for the hook.
    pub fn set_hook(&mut self, wanted: Vec<Addition>) {
        let is_stale = |grant: &mut Grant| grant.is_for_hook() && !wanted.contains(&grant.addition);
        for Grant { addition, .. } in Vec::from_iter(self.grants.extract_if(.., is_stale)) {
            self.is_changed |= self.document.remove(&addition);
            self.document.remove_empty_parents(&addition);
            self.say(&format!("- {addition}"));
        }
        for addition in wanted {
            if self.document.has(&addition) {
                self.say(&format!("is in place: {addition}"));
            } else if self.is_editable() && self.document.add_with_parents(&addition) {
                self.say(&format!("+ {addition}"));
                self.grants.push(Grant::for_hook(addition));
                self.is_changed = true;
            } else {
                self.say(&format!("this cannot be added here, but the hook needs it: {addition}"));
            }
        }
    }

    fn is_editable(&self) -> bool {
        let is_read_only = self.place.file.metadata().is_ok_and(|file| file.permissions().readonly());
        self.place.role != Role::Managed && !is_read_only
    }

    pub fn text(&self) -> String {
        self.document.text()
    }
}

/// The files of one client, and why any of those that list its servers cannot be used. `places` are
/// those that list any client's servers.
pub fn open_all(
    client: &'static Client,
    places: &[Place],
    ledger: &Ledger,
    launch: &Launch,
) -> anyhow::Result<(Vec<Draft>, Vec<String>)> {
    let places: Vec<_> = places.iter().filter(|place| place.client.name == client.name).cloned().collect();
    let mut drafts = Vec::new();
    let mut failures = Vec::new();
    for place in &places {
        match Draft::open(place, ledger, launch) {
            Ok(draft) => drafts.extend(draft),
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    let projects = drafts.iter().flat_map(|draft| places::known_projects(&draft.settings, client)).collect();
    for place in places::rule_places(client, projects, &places, ledger)? {
        match Draft::open(&place, ledger, launch) {
            Ok(draft) => drafts.extend(draft),
            // The client cannot use such a file either.
            Err(error) => tracing::warn!("{error:#}"),
        }
    }
    Ok((drafts, failures))
}
