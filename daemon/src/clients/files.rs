//! Where a client lists its MCP servers, and in what form.

use std::path::{Path, PathBuf};

use crate::platform;

pub struct ConfigFiles {
    pub syntax: Syntax,
    pub form: EntryForm,
    /// The key that its servers are under.
    pub servers_key: &'static str,
    /// The key of a map from project directories to their settings, which may have servers of their own.
    pub projects_key: Option<&'static str>,
    /// Whether it merges entries of the same name in several files, key by key.
    pub merges_entries: bool,
    /// The files that apply in every directory.
    pub user: &'static [UserFile],
    /// The files that apply to one project, from that project's directory.
    pub project: &'static [&'static str],
}

impl ConfigFiles {
    /// What most clients have.
    pub const USUAL: Self = Self {
        syntax: Syntax::Json,
        form: EntryForm::CommandAndArgs,
        servers_key: "mcpServers",
        projects_key: None,
        merges_entries: false,
        user: &[],
        project: &[],
    };
}

#[derive(Clone, Copy)]
pub enum Syntax {
    /// With comments and trailing commas.
    Json,
    Toml,
}

/// How an entry spells a local server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryForm {
    /// `command`, `args` and `env`. Its `type`, if it has one, is `stdio`.
    CommandAndArgs,
    /// One list under `command`, and `environment`. Its `type` is `local`.
    CommandList,
}

pub struct UserFile {
    root: Root,
    /// The steps from `root` to the file's directory.
    directory: &'static [&'static str],
    /// `*.toml` and the like is every such file in the directory.
    name: &'static str,
    /// An environment variable that names another directory.
    variable: Option<&'static str>,
    /// A subdirectory with a directory for each profile, which may have such a file too.
    profiles: Option<&'static str>,
    /// The key that its servers are under, if that is not the client's usual one.
    pub servers_key: Option<&'static str>,
    /// Whether the client holds the directory `NAME.lock` while it writes the file.
    pub is_locked: bool,
}

#[derive(Clone, Copy)]
pub enum Root {
    Home,
    Absolute(&'static str),
    /// The directory that this variable names, or else the home directory.
    HomeOr(&'static str),
    /// Where the platform keeps the settings of applications.
    Settings,
    /// `XDG_CONFIG_HOME` or `~/.config`, on every platform.
    XdgConfig,
    /// The directory that this variable names, if it is set.
    Directory(&'static str),
    /// The directory of each MSIX package whose name starts with this.
    Package(&'static str),
    /// This variable names the file itself, if it is set.
    File(&'static str),
}

impl Root {
    fn paths(self, home: &Path) -> Vec<PathBuf> {
        match self {
            Self::Home => vec![home.to_owned()],
            Self::Absolute(path) => vec![path.into()],
            Self::HomeOr(variable) => vec![path_in(variable).unwrap_or_else(|| home.to_owned())],
            Self::Settings => vec![platform::application_settings(home)],
            Self::XdgConfig => vec![path_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"))],
            Self::Directory(variable) | Self::File(variable) => Vec::from_iter(path_in(variable)),
            Self::Package(start) => packages(start),
        }
    }
}

impl UserFile {
    pub const fn new(root: Root, directory: &'static [&'static str], name: &'static str) -> Self {
        Self { root, directory, name, variable: None, profiles: None, servers_key: None, is_locked: false }
    }

    pub const fn named_by(variable: &'static str) -> Self {
        Self::new(Root::File(variable), &[], "")
    }

    pub const fn moved_by(self, variable: &'static str) -> Self {
        Self { variable: Some(variable), ..self }
    }

    pub const fn with_profiles(self, subdirectory: &'static str) -> Self {
        Self { profiles: Some(subdirectory), ..self }
    }

    pub const fn with_servers_key(self, key: &'static str) -> Self {
        Self { servers_key: Some(key), ..self }
    }

    pub const fn locked(self) -> Self {
        Self { is_locked: true, ..self }
    }

    /// Where it may be. The paths need not exist.
    pub fn paths(&self, home: &Path) -> Vec<PathBuf> {
        if let Root::File(_) = self.root {
            return self.root.paths(home);
        }
        let mut directories = Vec::new();
        for directory in self.directories(home) {
            if let Some(profiles) = self.profiles {
                directories.extend(entries_of(&directory.join(profiles)));
            }
            directories.push(directory);
        }
        directories.sort();
        directories.iter().flat_map(|directory| self.files_in(directory)).collect()
    }

    fn files_in(&self, directory: &Path) -> Vec<PathBuf> {
        let Some(extension) = self.name.strip_prefix("*.") else { return vec![directory.join(self.name)] };
        let mut files = entries_of(directory);
        files.retain(|file| file.extension().is_some_and(|found| found == extension));
        files.sort();
        files
    }

    fn directories(&self, home: &Path) -> Vec<PathBuf> {
        if let Some(moved) = self.variable.and_then(path_in) {
            return vec![moved];
        }
        let mut directories = self.root.paths(home);
        for directory in &mut directories {
            directory.extend(self.directory);
        }
        directories
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}

fn packages(start: &str) -> Vec<PathBuf> {
    let Some(data) = path_in("LOCALAPPDATA") else { return Vec::new() };
    let mut packages = entries_of(&data.join("Packages"));
    packages.retain(|path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start)));
    packages
}

/// What is in `directory`, or nothing if it cannot be read.
fn entries_of(directory: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(directory) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}
