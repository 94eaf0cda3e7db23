//! Where each client keeps its MCP servers.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;

use crate::platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(aliases = ["vs-code", "code"])]
    Vscode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
}

/// A config file that a client reads, if it exists.
pub struct Place {
    pub client: Client,
    pub file: PathBuf,
    /// The directory that it applies to, unless it is the user's own.
    pub project: Option<PathBuf>,
}

impl Client {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The key that its servers are under.
    pub fn servers_key(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    fn user_files(self, home: &Path) -> Vec<PathBuf> {
        let moved =
            |variable| std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
        let settings = platform::application_settings(home);
        match self {
            Self::ClaudeCode => vec![moved("CLAUDE_CONFIG_DIR").unwrap_or(home.into()).join(".claude.json")],
            Self::ClaudeDesktop => vec![settings.join("Claude").join("claude_desktop_config.json")],
            Self::Cursor => vec![home.join(".cursor").join("mcp.json")],
            Self::Vscode => {
                let editions = ["Code", "Code - Insiders"].map(|edition| settings.join(edition).join("User"));
                editions.into_iter().flat_map(with_profiles).map(|profile| profile.join("mcp.json")).collect()
            }
            Self::Codex => vec![moved("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml")],
            Self::Gemini => vec![home.join(".gemini").join("settings.json")],
        }
    }

    fn project_file(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some(".mcp.json"),
            Self::ClaudeDesktop => None,
            Self::Cursor => Some(".cursor/mcp.json"),
            Self::Vscode => Some(".vscode/mcp.json"),
            Self::Codex => Some(".codex/config.toml"),
            Self::Gemini => Some(".gemini/settings.json"),
        }
    }
}

/// The places of one client or of all, for this user and the current directory.
pub fn places(only: Option<Client>) -> anyhow::Result<Vec<Place>> {
    let home = etcetera::home_dir().context("cannot find your home directory")?;
    let here = std::env::current_dir().context("cannot find the current directory")?;
    let mut places = Vec::<Place>::new();
    for &client in Client::value_variants().iter().filter(|&&client| only.is_none_or(|only| only == client)) {
        let own = client.user_files(&home).into_iter().map(|file| (file, None));
        for (file, project) in
            own.chain(client.project_file().map(|file| (here.join(file), Some(here.clone()))))
        {
            // Through links, so that a file is edited once, and in the place where it is kept.
            let file = if file.is_symlink() { file.canonicalize().unwrap_or(file) } else { file };
            let real = file.canonicalize().ok();
            if real.is_none() || !places.iter().any(|place| place.file.canonicalize().ok() == real) {
                places.push(Place { client, file, project });
            }
        }
    }
    Ok(places)
}

fn with_profiles(user: PathBuf) -> Vec<PathBuf> {
    let profiles = std::fs::read_dir(user.join("profiles")).into_iter().flatten().flatten();
    let mut directories: Vec<_> = profiles.map(|profile| profile.path()).chain([user]).collect();
    directories.sort();
    directories
}
