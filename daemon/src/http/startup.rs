//! Starts the daemon when it is absent, so that it owes nothing to the client that happened to come first.
//!
//! A launcher, `foldout start-daemon`, stands between the two, and exits once the daemon answers. The daemon
//! is then no descendant of the client, which may end all of those when it goes, as opencode does.

use std::net::{SocketAddr, TcpListener};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Context;

use super::address::{Found, look_up};
use crate::app::App;
use crate::config::USUAL_ADDRESS;
use crate::config::paths::Paths;
use crate::{clients, platform};

/// How long a daemon has to start, on a busy machine.
const START_TIME: Duration = Duration::from_secs(20);
/// How often a starting daemon is probed. A client is waiting.
const START_POLL: Duration = Duration::from_millis(10);
/// Where the daemon's stderr goes, unless systemd or a shell started it.
const LOG: &str = "daemon.log";
/// A longer log is set aside.
const LOG_BYTES: u64 = 10 << 20;

/// The daemon, which is started if none answers: at the `earlier` address if the client knew it by one.
/// This blocks.
pub fn find_or_start(app: &App, earlier: Option<SocketAddr>) -> anyhow::Result<Found> {
    if let Some(found) = look_up(app) {
        return Ok(found);
    }
    let state = &app.paths.state;
    platform::create_private_directory(state).with_context(|| format!("cannot make {}", state.display()))?;
    // Clients start all their servers at once: the first starts the daemon, and the rest find it.
    let lock = platform::open_private(&state.join("daemon.lock"))?;
    lock.lock()?;
    look_up(app).map_or_else(|| start(app, &place_to_listen(&app.config.listen, earlier)), Ok)
}

/// The configured address, unless that leaves the choice of a port to us.
fn place_to_listen(configured: &str, earlier: Option<SocketAddr>) -> String {
    match earlier {
        Some(earlier) if configured == USUAL_ADDRESS || configured.ends_with(":0") => earlier.to_string(),
        _ if configured == USUAL_ADDRESS && TcpListener::bind(configured).is_err() => {
            "127.0.0.1:0".to_owned()
        }
        _ => configured.to_owned(),
    }
}

fn start(app: &App, listen: &str) -> anyhow::Result<Found> {
    let log = app.paths.state.join(LOG);
    let mut launcher = foldout(&app.paths, &["start-daemon", "--listen", listen])?;
    launcher.stderr(platform::open_private(&log)?).status().context("cannot start the daemon")?;
    look_up(app).with_context(|| {
        let logged = std::fs::read_to_string(&log).unwrap_or_default();
        let last_line = logged.lines().last().unwrap_or_default();
        format!("the daemon did not start; {} ends: {last_line}", log.display())
    })
}

/// What the launcher does: it starts the daemon, and waits until that answers or has failed.
pub fn launch(app: &App, listen: &str) -> anyhow::Result<()> {
    platform::leave_parent();
    let mut command = foldout(&app.paths, &["serve", "--on-demand", "--listen", listen])?;
    let home = std::env::home_dir().filter(|home| home.is_dir());
    command.current_dir(home.as_deref().unwrap_or(&app.paths.state));
    // A relative one would now lead elsewhere.
    if std::env::var_os("FOLDOUT_HOME").is_some_and(|value| !value.is_empty()) {
        command.env("FOLDOUT_HOME", &app.paths.state);
    }
    // These name the directory or the conversation of one client, and the daemon serves many.
    for variable in clients::session_variables().chain(["PWD", "OLDPWD"]) {
        command.env_remove(variable);
    }
    platform::detach(&mut command);
    let mut daemon = command.spawn().context("the daemon cannot be run")?;
    let started = Instant::now();
    while started.elapsed() < START_TIME && daemon.try_wait()?.is_none() && look_up(app).is_none() {
        std::thread::sleep(START_POLL);
    }
    Ok(())
}

/// This program with `args` and the same config, and with neither the client's stdin nor its stdout.
fn foldout(paths: &Paths, args: &[&str]) -> anyhow::Result<Command> {
    let mut command = Command::new(platform::program::installed()?);
    command.args(args).stdin(Stdio::null()).stdout(Stdio::null());
    if paths.config_named {
        command.arg("--config").arg(&paths.config);
    }
    Ok(command)
}

/// Sets a long log aside. It is copied and emptied, since the daemon and its servers hold it open.
pub fn rotate_log(paths: &Paths) {
    let log = paths.state.join(LOG);
    if log.metadata().is_ok_and(|file| file.len() > LOG_BYTES) {
        std::fs::copy(&log, log.with_extension("log.old")).ok();
        std::fs::File::options().write(true).truncate(true).open(&log).ok();
    }
}
