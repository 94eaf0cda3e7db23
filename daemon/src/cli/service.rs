//! `foldout service`.

use std::process::ExitCode;

use anyhow::Context;
use clap::Subcommand;

use super::output::print;
use crate::app::App;
use crate::config::paths::{Paths, write_private};
use crate::http::address;
use crate::install::launch::Launch;
use crate::install::service::{Manager, ManagerName};

/// The exit code of `status` for a daemon that is not running, as the LSB has it for init scripts.
const NOT_RUNNING: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The service manager [default: this system's]
    #[arg(long, global = true)]
    manager: Option<ManagerName>,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Start the daemon now and at every login, with this shell's PATH
    Install {
        /// Only write the files
        #[arg(long)]
        no_start: bool,
    },
    /// Stop the daemon and remove the service; the config and the store stay
    Uninstall,
    /// Say whether the service is installed and the daemon answers; exits with 3 if it does not
    Status,
    /// Print the end of the daemon's log
    Logs {
        /// How many lines
        #[arg(long, short = 'n', default_value_t = 100)]
        lines: usize,
        /// Go on printing new lines
        #[arg(long, short)]
        follow: bool,
    },
}

pub fn run(paths: Paths, args: &Args) -> anyhow::Result<ExitCode> {
    let manager = args.manager.map_or_else(ManagerName::native, Ok)?.manager(&paths)?;
    match args.action {
        Action::Install { no_start } => install(&*manager, &*App::load(paths)?, no_start)?,
        Action::Uninstall => uninstall(&*manager)?,
        Action::Status => return status(&*manager, &*App::load(paths)?),
        Action::Logs { lines, follow } => manager.show_logs(lines, follow)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn install(manager: &dyn Manager, app: &App, no_start: bool) -> anyhow::Result<()> {
    let texts = manager.render(app)?;
    if let Some(copy) = Launch::current(&app.paths)?.pending_copy()? {
        print(&copy.report())?;
        copy.make()?;
    }
    for (file, text) in manager.files().iter().zip(texts) {
        write_private(file, text.as_bytes())?;
        print(&format!("Wrote {}", file.display()))?;
    }
    if !no_start {
        manager.start().with_context(|| match address::find(app) {
            Some(address) => {
                format!("the service did not start; stop the daemon that is already on {address}")
            }
            None => "the service did not start; `foldout connect` starts the daemon without one".to_owned(),
        })?;
        print(&format!("Started. The daemon listens on {}.", app.config.listen))?;
    }
    Ok(())
}

fn uninstall(manager: &dyn Manager) -> anyhow::Result<()> {
    if !manager.is_installed() {
        return Ok(print("The service is not installed.")?);
    }
    if let Err(error) = manager.stop() {
        tracing::warn!("the service may still be running: {error:#}");
    }
    for file in manager.files().iter().filter(|file| file.exists()) {
        std::fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))?;
        print(&format!("Removed {}", file.display()))?;
    }
    manager.forget();
    Ok(())
}

fn status(manager: &dyn Manager, app: &App) -> anyhow::Result<ExitCode> {
    let service = if manager.is_installed() {
        manager.state().unwrap_or_else(|error| format!("installed, but {error:#}"))
    } else {
        "not installed; `foldout service install` installs it".to_owned()
    };
    print(&format!("service: {service}"))?;
    let Some(address) = address::find(app) else {
        print("daemon: not running")?;
        return Ok(ExitCode::from(NOT_RUNNING));
    };
    print(&format!("daemon: listening on {address}"))?;
    Ok(ExitCode::SUCCESS)
}
