//! What a service manager does, and what it is given to run.

use std::path::PathBuf;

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

/// What the manager is to run.
pub struct Job {
    pub program: String,
    pub args: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl Job {
    pub fn new(paths: &Paths) -> anyhow::Result<Self> {
        let Launch { program, flags, mut variables, .. } = Launch::current(paths)?;
        let mut args = vec!["serve".to_owned()];
        args.extend(flags);
        // A manager's own PATH would not find npx or uvx.
        if let Ok(path) = std::env::var("PATH") {
            variables.push(("PATH", without_npx(path)));
        }
        Ok(Self { program, args, variables })
    }
}

/// npx adds its cache to `path`, and `node_modules/.bin` in each directory from the current one up, whoever owns it.
fn without_npx(path: String) -> String {
    if std::env::var_os("npm_command").is_none_or(|command| command != "exec") {
        return path;
    }
    let kept = std::env::split_paths(&path).filter(|directory| !directory.ends_with("node_modules/.bin"));
    std::env::join_paths(kept).ok().and_then(|kept| kept.into_string().ok()).unwrap_or(path)
}
