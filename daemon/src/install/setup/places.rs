//! The config files of clients, for this user and the current directory.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::document::Document;
use super::edit;
use crate::clients::{self, Client};

/// A config file that a client reads, if it exists.
pub struct Place {
    pub client: &'static Client,
    pub file: PathBuf,
    /// The directory that it applies to, unless it is the user's own.
    pub project: Option<PathBuf>,
}

impl Place {
    fn new(client: &'static Client, file: PathBuf, project: Option<&Path>) -> Self {
        // A link is followed, so that the file is edited where it is kept.
        let file = if file.is_symlink() { file.canonicalize().unwrap_or(file) } else { file };
        Self { client, file, project: project.map(Path::to_owned) }
    }

    /// The file's text and its document, if there is a file.
    pub(super) fn open(&self) -> anyhow::Result<Option<(String, Document)>> {
        let Some(text) = edit::read(&self.file)? else { return Ok(None) };
        let document = Document::parse(&text, &self.client.files)
            .with_context(|| format!("cannot use {}", self.file.display()))?;
        Ok(Some((text, document)))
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
    let user_files = client.files.user_paths(home);
    let mut places: Vec<_> = user_files.into_iter().map(|file| Place::new(client, file, None)).collect();
    if let Some(file) = client.files.project {
        places.push(Place::new(client, project.join(file), Some(project)));
    }
    places
}
