//! The config files of clients, for this user and the current directory.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::document::{Document, Server};
use super::ledger::Ledger;
use super::{edit, entry};
use crate::clients::{self, Client};
use crate::install::launch::Launch;

/// A config file that a client reads, if it exists.
pub struct Place {
    pub client: &'static Client,
    pub file: PathBuf,
    /// The directory that it applies to, unless it is the user's own.
    pub project: Option<PathBuf>,
    servers_key: &'static str,
}

impl Place {
    fn new(client: &'static Client, file: PathBuf, project: Option<&Path>) -> Self {
        // A link is followed, so that the file is edited where it is kept.
        let file = if file.is_symlink() { file.canonicalize().unwrap_or(file) } else { file };
        Self { client, file, project: project.map(Path::to_owned), servers_key: client.files.servers_key }
    }

    /// The file's text and its document, if there is a file.
    pub(super) fn open(&self) -> anyhow::Result<Option<(String, Document)>> {
        let Some(text) = edit::read(&self.file)? else { return Ok(None) };
        let document = self.parse(&text).with_context(|| format!("cannot use {}", self.file.display()))?;
        Ok(Some((text, document)))
    }

    fn parse(&self, text: &str) -> anyhow::Result<Document> {
        Document::parse(text, &self.client.files, self.servers_key)
    }

    /// The servers that are not behind foldout in the file's backups, the newest first.
    pub(super) fn backed_up_servers(&self, ledger: &Ledger, launch: &Launch) -> Vec<Server> {
        let texts = ledger.backups(&self.file);
        let documents = texts.iter().filter_map(|text| self.parse(text).ok());
        let servers = documents.flat_map(|document| document.servers());
        servers.filter(|server| !entry::is_ours(&server.entry, launch)).collect()
    }

    fn is_same_file(&self, other: &Self) -> bool {
        let Ok(file) = self.file.canonicalize() else { return false };
        other.file.canonicalize().is_ok_and(|other| other == file)
    }
}

/// The places of one client or of all. A file that has several paths is listed once.
pub fn places(only: Option<&'static Client>) -> anyhow::Result<Vec<Place>> {
    let home = etcetera::home_dir().context("cannot find your home directory")?;
    let here = std::env::current_dir().context("cannot find the current directory")?;
    let clients = only.map_or(clients::ALL, std::slice::from_ref);
    let mut places = Vec::<Place>::new();
    for place in clients.iter().flat_map(|client| places_of(client, &home, &here)) {
        if !places.iter().any(|listed| listed.is_same_file(&place)) {
            places.push(place);
        }
    }
    Ok(places)
}

fn places_of(client: &'static Client, home: &Path, project: &Path) -> Vec<Place> {
    let mut places = Vec::new();
    for file in client.files.user {
        let servers_key = file.servers_key.unwrap_or(client.files.servers_key);
        for path in file.paths(home) {
            places.push(Place { servers_key, ..Place::new(client, path, None) });
        }
    }
    for file in client.files.project {
        places.push(Place::new(client, project.join(file), Some(project)));
    }
    places
}
