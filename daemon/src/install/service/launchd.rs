//! A launchd agent.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::commands::{run, show_log};
use super::manager::{Job, Manager};
use super::template::fill;
use crate::app::App;
use crate::config::paths::Paths;
use crate::platform;

const LABEL: &str = "foldout";
const TEMPLATE: &str = include_str!("../../../deploy/foldout.plist");
const COMMAND_PLACEHOLDER: &str = "<string>/usr/local/bin/foldout</string><string>serve</string>";
const VARIABLES_PLACEHOLDER: &str =
    "<key>PATH</key><string>/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin</string>";
const DIRECTORY_PLACEHOLDER: &str = "<string>/</string>";
const LOG_PLACEHOLDER: &str = "<string>/dev/null</string>";
/// How many seconds launchd may take to end a job: a little over the agent's `ExitTimeOut`.
const EXIT_SECONDS: usize = 45;

pub struct Launchd {
    plist: PathBuf,
    home: PathBuf,
    state: PathBuf,
}

impl Launchd {
    pub fn new(paths: &Paths) -> anyhow::Result<Self> {
        let home = etcetera::home_dir().context("cannot find your home directory")?;
        Ok(Self {
            plist: home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
            home,
            state: paths.state.clone(),
        })
    }

    fn log(&self) -> PathBuf {
        self.state.join("daemon.log")
    }

    fn wait_until_unloaded(&self) {
        for _ in 0..EXIT_SECONDS {
            if self.state().is_err() {
                return;
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }
}

impl Manager for Launchd {
    fn files(&self) -> Vec<PathBuf> {
        vec![self.plist.clone()]
    }

    fn render(&self, app: &App) -> anyhow::Result<Vec<String>> {
        let job = Job::new(&app.paths)?;
        let mut command = xml_string(&job.program);
        command.extend(job.args.iter().map(|arg| xml_string(arg)));
        let variables: Vec<_> = job
            .variables
            .iter()
            .map(|(name, value)| format!("<key>{name}</key>{}", xml_string(value)))
            .collect();
        let values = [
            (DIRECTORY_PLACEHOLDER, xml_string(&self.home.to_string_lossy())),
            (COMMAND_PLACEHOLDER, command),
            (VARIABLES_PLACEHOLDER, variables.join("\n    ")),
            (LOG_PLACEHOLDER, xml_string(&self.log().to_string_lossy())),
        ];
        Ok(vec![fill(TEMPLATE, &values)?])
    }

    fn start(&self) -> anyhow::Result<()> {
        // launchd makes the log, but not its directory.
        platform::create_private_directory(&self.state)?;
        // It will not load a job that it has, and `bootout` returns before the job is gone.
        if self.stop().is_ok() {
            self.wait_until_unloaded();
        }
        run("launchctl", &["bootstrap", &domain()?, &self.plist.to_string_lossy()])?;
        Ok(())
    }

    fn stop(&self) -> anyhow::Result<()> {
        run("launchctl", &["bootout", &service_target()?])?;
        Ok(())
    }

    fn state(&self) -> anyhow::Result<String> {
        let report = run("launchctl", &["print", &service_target()?])?;
        let state = report.lines().find_map(|line| line.trim().strip_prefix("state = "));
        Ok(state.unwrap_or("loaded").to_owned())
    }

    fn show_logs(&self, lines: usize, follow: bool) -> anyhow::Result<()> {
        ensure!(self.log().exists(), "there is no log yet at {}", self.log().display());
        show_log("tail", lines, follow, &[&self.log().to_string_lossy()])
    }
}

fn domain() -> anyhow::Result<String> {
    Ok(format!("gui/{}", run("id", &["-u"])?.trim()))
}

fn service_target() -> anyhow::Result<String> {
    Ok(format!("{}/{LABEL}", domain()?))
}

fn xml_string(text: &str) -> String {
    format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}
