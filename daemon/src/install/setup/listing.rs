//! The servers in clients' files, as they stand and as they were before setup.

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;

use super::access::{self, ReaderAccess};
use super::decide::{Case, Goal};
use super::draft::{self, Draft};
use super::entry::{self, Entry};
use super::ledger::Ledger;
use super::places::{self, Role};
use super::rewrite;
use crate::clients::{self, Client};
use crate::install::launch::Launch;

pub struct ClientListing {
    pub client: &'static Client,
    pub files: Vec<FileListing>,
    /// Why any file was left out.
    pub failures: Vec<String>,
}

pub struct FileListing {
    pub file: PathBuf,
    pub servers: Vec<Listing>,
}

/// One server in one client's file. Its entries have `command`, `args` and `env`, whatever the client
/// calls those.
pub struct Listing {
    pub client: &'static Client,
    pub file: PathBuf,
    /// The directory that it applies to, unless it applies to all.
    pub project: Option<PathBuf>,
    /// Whether `file` belongs to that project, and not to the user.
    pub is_in_project_file: bool,
    pub name: String,
    pub entry: Entry,
    /// Whether `entry` starts foldout.
    pub is_ours: bool,
    /// Whether it does so to go through the daemon.
    pub is_connected: bool,
    /// Whether setup has changed the file while this server was in it.
    pub is_backed_up: bool,
    /// `entry` without foldout, if it is ours and that can be told.
    pub original: Option<Entry>,
    /// Why setup would leave it alone, or put it back.
    pub obstacle: Option<String>,
    pub reader: ReaderAccess,
    /// The client's files that apply where it runs.
    pub settings: Vec<Rc<Settings>>,
}

pub struct Settings {
    pub file: PathBuf,
    pub value: Value,
}

/// The servers of each client, for this user and the current directory.
pub fn listings(ledger: &Ledger, launch: &Launch) -> anyhow::Result<Vec<ClientListing>> {
    let places = places::places(None)?;
    let here = std::env::current_dir()?;
    let mut listings = Vec::new();
    for client in clients::ALL {
        let (drafts, failures) = draft::open_all(client, &places, ledger, launch)?;
        let settings =
            |draft: &Draft| Settings { file: draft.place.file.clone(), value: draft.settings.clone() };
        let settings = drafts.iter().map(settings).map(Rc::new).collect();
        let lister = Lister { ledger, launch, here: &here, drafts: &drafts, settings };
        let files = drafts.iter().filter(|draft| draft.place.role == Role::Servers);
        listings.push(ClientListing {
            client,
            files: files.map(|draft| lister.file(draft)).collect(),
            failures,
        });
    }
    Ok(listings)
}

struct Lister<'a> {
    ledger: &'a Ledger,
    launch: &'a Launch,
    here: &'a PathBuf,
    /// All of one client's files.
    drafts: &'a [Draft],
    /// What each of those holds.
    settings: Vec<Rc<Settings>>,
}

impl Lister<'_> {
    fn file(&self, draft: &Draft) -> FileListing {
        let backups = draft.place.backed_up_servers(self.ledger, self.launch);
        let servers = draft.servers.iter().filter(|server| entry::is_complete(&server.entry));
        let servers = servers.map(|server| {
            let backup = backups.iter().find(|backup| backup.path == server.path).map(|backup| &backup.entry);
            let Self { launch, drafts, .. } = *self;
            self.server(&Case { goal: Goal::Wrap, launch, server, backup, draft, drafts })
        });
        FileListing { file: draft.place.file.clone(), servers: servers.collect() }
    }

    fn server(&self, case: &Case) -> Listing {
        let Case { server, draft, backup, .. } = *case;
        let project = draft.project_of(server);
        let is_ours = entry::is_ours(&server.entry, self.launch);
        let original = rewrite::restored(&server.entry, backup).filter(|_| is_ours);
        let without_foldout = if is_ours { original.as_ref() } else { Some(&server.entry) };
        let directory = project.unwrap_or(self.here);
        let applying =
            self.drafts.iter().zip(&self.settings).filter(|(draft, _)| draft.applies_to(Some(directory)));
        Listing {
            client: draft.place.client,
            file: draft.place.file.clone(),
            project: project.map(PathBuf::from),
            is_in_project_file: draft.place.project.is_some(),
            name: server.name().to_owned(),
            entry: server.entry.clone(),
            is_ours,
            is_connected: entry::is_connected(&server.entry, self.launch),
            is_backed_up: backup.is_some(),
            obstacle: without_foldout.and_then(|entry| case.obstacle(entry)),
            original,
            reader: if is_ours {
                access::of(server, draft, self.drafts, self.launch)
            } else {
                ReaderAccess::default()
            },
            settings: applying.map(|(_, settings)| settings.clone()).collect(),
        }
    }
}
