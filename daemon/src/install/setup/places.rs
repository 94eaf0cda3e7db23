//! The config files of clients, for this user and the current directory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use super::document::{Document, Server};
use super::ledger::Ledger;
use super::{edit, entry};
use crate::clients::{self, Client, Syntax, UserFile};
use crate::install::launch::Launch;

/// A config file that a client reads, if it exists.
#[derive(Clone)]
pub struct Place {
    pub client: &'static Client,
    pub file: PathBuf,
    /// The directory that it applies to, unless it is the user's own.
    pub project: Option<PathBuf>,
    pub(super) role: Role,
    pub(super) servers_key: &'static str,
    /// The lock that the client holds while it writes the file.
    pub(super) lock: Option<PathBuf>,
    syntax: Syntax,
}

/// What setup does with a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It rewrites its servers, and adds to its rules.
    Servers,
    /// It adds to its rules.
    Rules,
    /// It only reads its rules.
    Managed,
    /// It changed the file when it was run somewhere else, and may have rules to take out.
    Remembered,
}

impl Place {
    fn new(client: &'static Client, role: Role, file: PathBuf, project: Option<&Path>) -> Self {
        let is_toml = file.extension().is_some_and(|extension| extension == "toml");
        Self {
            client,
            // A link is followed, so that the file is edited where it is kept.
            file: if file.is_symlink() { file.canonicalize().unwrap_or(file) } else { file },
            project: project.map(Path::to_owned),
            role,
            servers_key: client.files.servers_key,
            lock: None,
            syntax: if is_toml { Syntax::Toml } else { client.files.syntax },
        }
    }

    /// The file's text and its document, if there is a file.
    pub(super) fn open(&self) -> anyhow::Result<Option<(String, Document)>> {
        let Some(text) = edit::read(&self.file)? else { return Ok(None) };
        let document = self.parse(&text).with_context(|| format!("cannot use {}", self.file.display()))?;
        Ok(Some((text, document)))
    }

    pub(super) fn parse(&self, text: &str) -> anyhow::Result<Document> {
        Document::parse(text, self.syntax, &self.client.files, self.servers_key)
    }

    /// The servers that are not behind foldout in the file's backups, the newest first.
    pub(super) fn backed_up_servers(&self, ledger: &Ledger, launch: &Launch) -> Vec<Server> {
        let texts = ledger.backups(&self.file);
        let documents = texts.iter().filter_map(|text| self.parse(text).ok());
        let servers = documents.flat_map(|document| document.servers());
        servers.filter(|server| !entry::is_ours(&server.entry, launch)).collect()
    }
}

/// The places that list the servers of one client or of all.
pub fn places(only: Option<&'static Client>) -> anyhow::Result<Vec<Place>> {
    let (home, here) = home_and_here()?;
    let mut places = Vec::new();
    for client in only.map_or(clients::ALL, std::slice::from_ref) {
        places.extend(user_places(client, Role::Servers, client.files.user, &home));
        places.extend(project_places(client, Role::Servers, client.files.project, &here));
    }
    Ok(distinct(places, &[]))
}

/// The places that may have rules for a client's servers, besides `listed`. The user's servers also run
/// in `projects`, so the rules of those count too.
pub(super) fn rule_places(
    client: &'static Client,
    projects: Vec<PathBuf>,
    listed: &[Place],
    ledger: &Ledger,
) -> anyhow::Result<Vec<Place>> {
    let (home, here) = home_and_here()?;
    let mut places = user_places(client, Role::Rules, client.access.user, &home);
    places.extend(user_places(client, Role::Managed, client.access.managed, &home));
    for project in [here].iter().chain(&projects) {
        places.extend(project_places(client, Role::Rules, client.access.project, project));
    }
    places.extend(
        ledger.files_of(client.name).map(|file| Place::new(client, Role::Remembered, file.clone(), None)),
    );
    Ok(distinct(places, listed))
}

/// The place of one of the user's files, which has no servers unless it is among [`places`] too.
pub(super) fn user_place(client: &'static Client, file: &UserFile) -> anyhow::Result<Place> {
    let (home, _) = home_and_here()?;
    let places = user_places(client, Role::Rules, std::slice::from_ref(file), &home);
    places.into_iter().next().with_context(|| format!("cannot tell where {} keeps its files", client.title))
}

/// The directories that `settings`, from one of the client's files, say it has worked in.
pub(super) fn known_projects(settings: &Value, client: &Client) -> Vec<PathBuf> {
    let projects = client.files.projects_key.and_then(|key| settings[key].as_object());
    projects.into_iter().flat_map(|projects| projects.keys().map(PathBuf::from)).collect()
}

fn home_and_here() -> anyhow::Result<(PathBuf, PathBuf)> {
    let home = etcetera::home_dir().context("cannot find your home directory")?;
    let here = std::env::current_dir().context("cannot find the current directory")?;
    Ok((home, here))
}

fn user_places(client: &'static Client, role: Role, files: &[UserFile], home: &Path) -> Vec<Place> {
    let mut places = Vec::new();
    for file in files {
        let servers_key = file.servers_key.unwrap_or(client.files.servers_key);
        for path in file.paths(home) {
            let lock = file.is_locked.then(|| path.with_added_extension("lock"));
            places.push(Place { servers_key, lock, ..Place::new(client, role, path, None) });
        }
    }
    places
}

fn project_places(client: &'static Client, role: Role, files: &[&str], project: &Path) -> Vec<Place> {
    files.iter().map(|file| Place::new(client, role, project.join(file), Some(project))).collect()
}

/// `places` without those of `listed`. A file that has several paths is there once.
fn distinct(mut places: Vec<Place>, listed: &[Place]) -> Vec<Place> {
    let real_path = |place: &Place| place.file.canonicalize().unwrap_or_else(|_| place.file.clone());
    let mut seen: HashSet<_> = listed.iter().map(real_path).collect();
    places.retain(|place| seen.insert(real_path(place)));
    places
}
