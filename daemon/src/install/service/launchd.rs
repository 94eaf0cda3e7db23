//! A launchd agent.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::{Job, Manager, fill, output_of, show};
use crate::app::App;
use crate::config::paths::Paths;
use crate::platform;

const LABEL: &str = "foldout";
/// How many seconds launchd may take to end a job: a little over the agent's `ExitTimeOut`.
const EXIT_SECONDS: usize = 45;

pub struct Launchd {
    plist: PathBuf,
    state: PathBuf,
}

impl Launchd {
    pub fn new(paths: &Paths) -> anyhow::Result<Self> {
        let home = etcetera::home_dir().context("cannot find your home directory")?;
        Ok(Self {
            plist: home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
            state: paths.state.clone(),
        })
    }

    fn log(&self) -> PathBuf {
        self.state.join("daemon.log")
    }
}

impl Manager for Launchd {
    fn files(&self) -> Vec<PathBuf> {
        vec![self.plist.clone()]
    }

    fn render(&self, app: &App) -> anyhow::Result<Vec<String>> {
        let job = Job::new(app)?;
        let line: Vec<_> = [&job.program].into_iter().chain(&job.args).map(|word| string(word)).collect();
        let variables: Vec<_> =
            job.variables.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))).collect();
        let values = [
            ("<string>/usr/local/bin/foldout</string><string>serve</string>", line.concat()),
            (
                "<key>PATH</key><string>/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin</string>",
                variables.join("\n    "),
            ),
            ("<string>/dev/null</string>", string(&self.log().to_string_lossy())),
        ];
        let template = include_str!("../../../deploy/foldout.plist").to_owned();
        Ok(vec![
            values.iter().try_fold(template, |text, (placeholder, value)| fill(&text, placeholder, value))?,
        ])
    }

    fn start(&self) -> anyhow::Result<()> {
        // launchd makes the log, but not its directory.
        platform::create_private_directory(&self.state)?;
        // It will not load a job that it has, and `bootout` returns before the job is gone.
        if self.stop().is_ok() {
            for _ in (0..EXIT_SECONDS).take_while(|_| self.state().is_ok()) {
                std::thread::sleep(Duration::from_secs(1));
            }
        }
        output_of("launchctl", &["bootstrap", &domain()?, &self.plist.to_string_lossy()]).map(drop)
    }

    fn stop(&self) -> anyhow::Result<()> {
        about_job("bootout").map(drop)
    }

    fn state(&self) -> anyhow::Result<String> {
        let report = about_job("print")?;
        Ok(report
            .lines()
            .find_map(|line| line.trim().strip_prefix("state = "))
            .unwrap_or("loaded")
            .to_owned())
    }

    fn show_logs(&self, lines: usize, follow: bool) -> anyhow::Result<()> {
        ensure!(self.log().exists(), "there is no log yet at {}", self.log().display());
        show("tail", lines, follow, &[&self.log().to_string_lossy()])
    }
}

fn domain() -> anyhow::Result<String> {
    Ok(format!("gui/{}", output_of("id", &["-u"])?.trim()))
}

fn about_job(verb: &str) -> anyhow::Result<String> {
    output_of("launchctl", &[verb, &format!("{}/{LABEL}", domain()?)])
}

fn string(text: &str) -> String {
    format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}
