//! A daemon that was started on demand, and that no client needs after an undo.

use std::net::SocketAddr;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use foldout_base::net::is_loopback;
use serde::Deserialize;
use serde_json::Value;

use super::entry::{self, Entry};
use super::ledger::Ledger;
use super::places::places;
use super::plan::Plan;
use super::secrets::UrlParts;
use crate::config::paths::Paths;
use crate::install::launch::Launch;
use crate::platform;

/// How long it has to finish its calls and end.
const STOP_TIME: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(20);

/// What a running daemon says of itself in the state directory.
#[derive(Deserialize)]
pub struct IdleDaemon {
    address: SocketAddr,
    pid: i32,
}

impl IdleDaemon {
    /// `None` if no daemon runs, if the user or a service started it, or if it is needed after `plan`.
    pub fn find(paths: &Paths, ledger: &Ledger, plan: &Plan) -> anyhow::Result<Option<Self>> {
        let notice = std::fs::read(paths.state.join("daemon.json")).unwrap_or_default();
        let Ok(daemon) = serde_json::from_slice::<Self>(&notice) else { return Ok(None) };
        if !daemon.is_on_demand(paths) || plan.leaves_daemon_users(ledger) {
            return Ok(None);
        }
        // The user may have pointed entries at it by hand, in any client.
        let launch = Launch::current(paths)?;
        for place in places(None)? {
            let document = match plan.edits().find(|edit| edit.file == place.file) {
                Some(edit) => edit.after.as_deref().and_then(|text| place.parse(text).ok()),
                None => place.open().ok().flatten().map(|(_, document)| document),
            };
            let mut servers = document.iter().flat_map(|document| document.servers());
            if servers.any(|server| {
                entry::is_connected(&server.entry, &launch) || daemon.is_named_by(&server.entry)
            }) {
                return Ok(None);
            }
        }
        Ok(Some(daemon))
    }

    /// Asks it to end, and waits until it has.
    pub fn stop(self) -> anyhow::Result<()> {
        let pid = self.pid;
        if !self.is_running() {
            return Ok(());
        }
        platform::terminate(pid)
            .with_context(|| format!("cannot stop the daemon, which is process {pid}"))?;
        let started = Instant::now();
        while self.is_running() {
            ensure!(started.elapsed() < STOP_TIME, "the daemon, which is process {pid}, has not ended yet");
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    fn is_named_by(&self, entry: &Entry) -> bool {
        let port = format!(":{}", self.address.port());
        let words = entry::args(entry).iter().filter_map(Value::as_str).chain(entry::url(entry));
        let mut urls =
            words.chain(entry::strings(entry, "env").map(|(_, value)| value)).filter_map(UrlParts::of);
        urls.any(|url| {
            url.authority.ends_with(&port) && (is_loopback(url.host()) || !self.address.ip().is_loopback())
        })
    }

    fn is_running(&self) -> bool {
        self.has_argument("serve")
    }

    fn is_on_demand(&self, paths: &Paths) -> bool {
        // The first release had no flag for it, but sent the stderr of no other daemon to this file.
        let log = paths.state.join("daemon.log").canonicalize().ok();
        let has_log = log.is_some() && std::fs::read_link(format!("/proc/{}/fd/2", self.pid)).ok() == log;
        self.is_running() && (self.has_argument("--on-demand") || has_log)
    }

    fn has_argument(&self, wanted: &str) -> bool {
        let pid = self.pid.to_string();
        let command_line = std::fs::read(format!("/proc/{pid}/cmdline")).or_else(|_| {
            Command::new("ps").args(["-ww", "-o", "args=", "-p", &pid]).output().map(|ps| ps.stdout)
        });
        let command_line = String::from_utf8_lossy(&command_line.unwrap_or_default()).into_owned();
        command_line.split(['\0', ' ', '\n']).any(|argument| argument == wanted)
    }
}
