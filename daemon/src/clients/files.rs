//! Where a client lists its MCP servers, and in what form.

use std::path::{Path, PathBuf};

use crate::platform;

pub struct ConfigFiles {
    pub syntax: Syntax,
    /// The key that its servers are under.
    pub servers_key: &'static str,
    /// The key of a map from project directories to their settings, each with servers of its own.
    pub projects_key: Option<&'static str>,
    /// The files that apply in every directory.
    pub user: &'static [UserFile],
    /// The file that applies to one project, from that project's directory.
    pub project: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Syntax {
    /// With comments and trailing commas.
    Json,
    Toml,
}

pub struct UserFile {
    root: Root,
    /// The steps from `root` to the file's directory.
    directory: &'static [&'static str],
    name: &'static str,
    /// An environment variable that names another directory.
    variable: Option<&'static str>,
    /// A subdirectory with a directory for each profile, which may have such a file too.
    profiles: Option<&'static str>,
}

enum Root {
    Home,
    /// Where the platform keeps the settings of applications.
    Settings,
}

impl ConfigFiles {
    /// The paths of the user's files. They need not exist.
    pub fn user_paths(&self, home: &Path) -> Vec<PathBuf> {
        self.user.iter().flat_map(|file| file.paths(home)).collect()
    }
}

impl UserFile {
    pub const fn in_home(directory: &'static [&'static str], name: &'static str) -> Self {
        Self { root: Root::Home, directory, name, variable: None, profiles: None }
    }

    pub const fn in_settings(directory: &'static [&'static str], name: &'static str) -> Self {
        Self { root: Root::Settings, ..Self::in_home(directory, name) }
    }

    pub const fn moved_by(self, variable: &'static str) -> Self {
        Self { variable: Some(variable), ..self }
    }

    pub const fn with_profiles(self, subdirectory: &'static str) -> Self {
        Self { profiles: Some(subdirectory), ..self }
    }

    fn paths(&self, home: &Path) -> Vec<PathBuf> {
        let directory = self.directory(home);
        let mut directories = match self.profiles {
            Some(profiles) => entries_of(&directory.join(profiles)),
            None => Vec::new(),
        };
        directories.push(directory);
        directories.sort();
        directories.iter().map(|directory| directory.join(self.name)).collect()
    }

    fn directory(&self, home: &Path) -> PathBuf {
        if let Some(moved) = self.variable.and_then(std::env::var_os).filter(|value| !value.is_empty()) {
            return moved.into();
        }
        let mut directory = match self.root {
            Root::Home => home.to_owned(),
            Root::Settings => platform::application_settings(home),
        };
        directory.extend(self.directory);
        directory
    }
}

/// What is in `directory`, or nothing if it cannot be read.
fn entries_of(directory: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(directory) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}
