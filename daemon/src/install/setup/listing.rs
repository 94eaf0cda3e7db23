//! The servers in clients' files, as they stand and as they were before setup.

use std::path::PathBuf;

use super::entry::{self, Entry};
use super::ledger::Ledger;
use super::places::Place;
use super::rewrite;
use crate::clients::Client;
use crate::install::launch::Launch;

/// One server in one client's file. Its entries have `command`, `args` and `env`, whatever the client
/// calls those.
pub struct Listing {
    pub client: &'static Client,
    pub file: PathBuf,
    /// The directory that it applies to, unless it applies to all.
    pub project: Option<PathBuf>,
    pub name: String,
    pub entry: Entry,
    /// Whether `entry` starts foldout.
    pub is_ours: bool,
    /// `entry` without foldout, if it is ours and that can be told.
    pub original: Option<Entry>,
}

/// The servers in the file of `place`, which is one of [`super::places`].
pub fn listings(place: &Place, ledger: &Ledger, launch: &Launch) -> anyhow::Result<Vec<Listing>> {
    let Some((_, document)) = place.open()? else { return Ok(Vec::new()) };
    let backups = place.backed_up_servers(ledger, launch);
    let listings = document.servers().into_iter().map(|server| {
        let backup = backups.iter().find(|backup| backup.path == server.path).map(|backup| &backup.entry);
        let is_ours = entry::is_ours(&server.entry, launch);
        Listing {
            client: place.client,
            file: place.file.clone(),
            project: server.project.as_ref().map(PathBuf::from).or_else(|| place.project.clone()),
            name: server.name().to_owned(),
            is_ours,
            original: rewrite::restored(&server.entry, backup).filter(|_| is_ours),
            entry: server.entry,
        }
    });
    Ok(listings.collect())
}
