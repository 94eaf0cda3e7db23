//! `foldout doctor`.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use foldout_detectors::{count, one_line, size};
use futures_util::future::join_all;

use super::output::print;
use crate::app::App;
use crate::config::paths::Paths;
use crate::config::{Feature, ServerConfig};
use crate::http::address;
use crate::install::launch::Launch;
use crate::install::setup::{self, Place};
use crate::servers;

#[derive(clap::Args)]
pub struct Args {
    /// How long to wait for each server and for the LLM
    #[arg(long, value_name = "SECONDS", default_value_t = 15)]
    timeout: u64,
}

/// What was found out about one part: how it is, or its fault and the way out.
struct Finding {
    part: String,
    state: Result<String, Fault>,
}

struct Fault {
    what: String,
    fix: String,
}

impl Finding {
    fn new(part: impl Into<String>, state: anyhow::Result<String>, fix: impl Into<String>) -> Self {
        Self {
            part: part.into(),
            state: state.map_err(|error| Fault { what: format!("{error:#}"), fix: fix.into() }),
        }
    }

    fn fine(part: &str, state: impl Into<String>) -> Self {
        Self { part: part.to_owned(), state: Ok(state.into()) }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = one_line(&self.part);
        match &self.state {
            Ok(state) => write!(f, "ok    {part}: {}", one_line(state)),
            Err(Fault { what, fix }) => {
                write!(f, "FAIL  {part}: {}\n      fix: {}", one_line(what), one_line(fix))
            }
        }
    }
}

pub async fn run(paths: Paths, args: Args) -> anyhow::Result<()> {
    let timeout = Duration::from_secs(args.timeout);
    let mut findings = match App::load(paths.clone()) {
        Ok(app) => check_app(&app, timeout).await,
        Err(error) => {
            let fix =
                "correct the file, or move it away to get the defaults; the rest can be checked after that";
            vec![Finding::new("config", Err(error), fix)]
        }
    };
    let launch = Launch::current(&paths)?;
    findings.extend(setup::places(None)?.iter().filter_map(|place| client(place, &launch)));
    for finding in &findings {
        print(&finding.to_string())?;
    }
    let faults = findings.iter().filter(|finding| finding.state.is_err()).count();
    ensure!(faults == 0, "found {}", count(faults, "fault"));
    Ok(())
}

/// Checks all that the config names.
async fn check_app(app: &Arc<App>, timeout: Duration) -> Vec<Finding> {
    let servers = app.config.servers.iter().map(|(name, config)| server(app, name, config, timeout));
    let (store, llm, servers) = tokio::join!(store(app), llm(app, timeout), join_all(servers));
    let mut findings = vec![config(app), store, llm];
    findings.extend(disabled(app, Feature::Embeddings, "embeddings"));
    findings.extend(servers);
    findings.push(daemon(app));
    findings
}

fn config(app: &App) -> Finding {
    let file = &app.paths.config;
    let state = if file.exists() {
        file.display().to_string()
    } else {
        format!("the defaults, since there is no {}", file.display())
    };
    Finding::new(
        "config",
        app.config.checked_tokens().map(|_| state),
        format!("correct `tokens` in {}", file.display()),
    )
}

/// The fault of an optional feature that is off because its config cannot be used.
fn disabled(app: &App, feature: Feature, part: &str) -> Option<Finding> {
    let cause = app.config.disabled.get(&feature)?;
    let fix = format!(
        "provide that, or write its value in the config; until then foldout goes on {}",
        feature.fallback()
    );
    Some(Finding::new(part, Err(anyhow!("{cause}")), fix))
}

async fn store(app: &App) -> Finding {
    if let Some(fault) = disabled(app, Feature::StoreUrl, "store") {
        return fault;
    }
    let status = app.store.status().await;
    let held =
        format!("{}, {}", count(status.held.results as usize, "result"), size(status.held.bytes as usize));
    let state = match status.fault {
        None => Ok(format!("{} ({held})", status.location)),
        Some(fault) => Err(anyhow!("{}: {fault}", status.location)),
    };
    let fix = match app.config.store.url {
        Some(_) => "start that server, or correct `store.url`",
        None => "make room there and let this user write to it, or set FOLDOUT_HOME to another directory",
    };
    Finding::new("store", state, format!("{fix}; until then results last only as long as the process"))
}

async fn llm(app: &App, timeout: Duration) -> Finding {
    if let Some(fault) = disabled(app, Feature::Llm, "llm") {
        return fault;
    }
    let state = match &app.chat {
        None => Ok("none, so summaries of prose are extracts".to_owned()),
        Some(chat) => {
            let health = chat.health();
            let answer = within(timeout, async { Ok(chat.probe().await?) }).await;
            answer.map(|_| format!("{} at {}", health.model, health.endpoint))
        }
    };
    Finding::new(
        "llm",
        state,
        "start the endpoint, or correct `llm` in the config; until then summaries are extracts",
    )
}

async fn server(app: &Arc<App>, name: &str, config: &ServerConfig, timeout: Duration) -> Finding {
    let part = format!("server {name}");
    if !config.is_enabled() {
        return Finding::fine(&part, "disabled");
    }
    if let Err(error) = app.config.server(name) {
        return Finding::new(part, Err(error), "set that variable, or write its value in the config");
    }
    let tools = within(timeout, servers::probe(app, name)).await;
    Finding::new(part, tools.map(|tools| count(tools, "tool")), server_fix(name, config))
}

fn server_fix(name: &str, server: &ServerConfig) -> String {
    match &server.command {
        Some(command) if which::which(command).is_err() => {
            format!("install `{command}`, or give its full path as `servers.{name}.command`")
        }
        Some(command) => {
            format!("run `{command}` with its `args` and `env` by hand, and read what it prints")
        }
        None => format!(
            "check `servers.{name}.url` and its `headers`; if it uses OAuth, run `foldout login {name}`"
        ),
    }
}

fn daemon(app: &App) -> Finding {
    match address::find(app) {
        Some(address) => Finding::fine("daemon", format!("listening on {address}")),
        None => Finding::fine("daemon", "not running; `wrap` needs none, and `connect` starts it"),
    }
}

/// `None` if the file lists no servers.
fn client(place: &Place, launch: &Launch) -> Option<Finding> {
    let part = place.client.title;
    let survey = match setup::survey(place, launch) {
        Ok(survey) if survey.servers == 0 => return None,
        Ok(survey) => survey,
        Err(error) => return Some(Finding::new(part, Err(error), "correct the file")),
    };
    let file = place.file.display();
    let state = if survey.dangling.is_empty() {
        Ok(format!(
            "{} of {} behind foldout in {file}",
            survey.behind_foldout,
            count(survey.servers, "server")
        ))
    } else {
        Err(anyhow!("{file} names a foldout that is not there, for {}", survey.dangling.join(", ")))
    };
    Some(Finding::new(part, state, "run `foldout setup`, which points them at this one"))
}

async fn within<T>(timeout: Duration, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    match tokio::time::timeout(timeout, work).await {
        Ok(outcome) => outcome,
        Err(_) => Err(anyhow!("no answer in {} s; --timeout allows more", timeout.as_secs())),
    }
}
