//! The daemon as a service of the user's own, from the files in `deploy/`.

mod launchd;
mod systemd;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;

use crate::app::App;
use crate::config::paths::Paths;
use crate::install::launch::Launch;

pub trait Manager {
    /// Where the service's files go.
    fn files(&self) -> Vec<PathBuf>;
    /// The text of each of those files.
    fn render(&self, app: &App) -> anyhow::Result<Vec<String>>;
    /// Starts or restarts the service, and has it start at login.
    fn start(&self) -> anyhow::Result<()>;
    fn stop(&self) -> anyhow::Result<()>;
    /// Tells the manager that the files are gone.
    fn forget(&self) {}
    /// How the manager sees the service, in a few words.
    fn state(&self) -> anyhow::Result<String>;
    fn show_logs(&self, lines: usize, follow: bool) -> anyhow::Result<()>;

    fn is_installed(&self) -> bool {
        self.files().iter().any(|file| file.exists())
    }
}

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

/// What the manager is to run.
struct Job {
    program: String,
    args: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

impl Job {
    fn new(app: &App) -> anyhow::Result<Self> {
        let Launch { program, flags, mut variables } = Launch::current(&app.paths)?;
        // A manager's own PATH would not find npx or uvx.
        variables.extend(std::env::var("PATH").ok().map(|path| ("PATH", path)));
        Ok(Self { program, args: ["serve".to_owned()].into_iter().chain(flags).collect(), variables })
    }
}

/// `template` with `placeholder` replaced, which must be in it.
fn fill(template: &str, placeholder: &str, value: &str) -> anyhow::Result<String> {
    ensure!(template.contains(placeholder), "the service's template lacks `{placeholder}`");
    Ok(template.replacen(placeholder, value, 1))
}

/// The stdout of a program that must succeed.
fn output_of(program: &str, args: &[&str]) -> anyhow::Result<String> {
    let output =
        Command::new(program).args(args).output().with_context(|| format!("cannot run `{program}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program} {}` failed: {}", args.join(" "), complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a program that prints a log, and takes `-n` and `-f` as `tail` does.
fn show(program: &str, lines: usize, follow: bool, args: &[&str]) -> anyhow::Result<()> {
    let mut command = Command::new(program);
    command.args(["-n", &lines.to_string()]).args(follow.then_some("-f")).args(args);
    let status = command.status().with_context(|| format!("cannot run `{program}`"))?;
    ensure!(status.success(), "`{program}` could not show the log");
    Ok(())
}
