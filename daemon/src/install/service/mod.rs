//! The daemon as a service of the user's own, from the files in `deploy/`.

mod commands;
mod launchd;
mod manager;
mod systemd;
mod template;

use anyhow::bail;
use clap::ValueEnum;

use crate::config::paths::Paths;
pub use manager::Manager;

#[derive(Clone, Copy, ValueEnum)]
pub enum ManagerName {
    Systemd,
    Launchd,
}

impl ManagerName {
    pub fn native() -> anyhow::Result<Self> {
        match std::env::consts::OS {
            "linux" => Ok(Self::Systemd),
            "macos" => Ok(Self::Launchd),
            _ => bail!(
                "there is no service for this system; `foldout connect` starts the daemon when it is needed"
            ),
        }
    }

    pub fn manager(self, paths: &Paths) -> anyhow::Result<Box<dyn Manager>> {
        Ok(match self {
            Self::Systemd => Box::new(systemd::Systemd::new()?),
            Self::Launchd => Box::new(launchd::Launchd::new(paths)?),
        })
    }
}
