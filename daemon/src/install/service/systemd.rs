//! A systemd user unit, and the socket that starts it.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::Context;
use etcetera::BaseStrategy;

use super::commands::{run, show_log};
use super::manager::{Job, Manager};
use super::template::fill;
use crate::app::App;

const SERVICE: &str = "foldout.service";
const SERVICE_TEMPLATE: &str = include_str!("../../../deploy/foldout.service");
const COMMAND_PLACEHOLDER: &str = "ExecStart=/usr/bin/foldout serve";

const SOCKET: &str = "foldout.socket";
const SOCKET_TEMPLATE: &str = include_str!("../../../deploy/foldout.socket");
const ADDRESS_PLACEHOLDER: &str = "127.0.0.1:7411";

pub struct Systemd {
    units: PathBuf,
}

impl Systemd {
    pub fn new() -> anyhow::Result<Self> {
        let base = etcetera::choose_base_strategy().context("cannot find your home directory")?;
        Ok(Self { units: base.config_dir().join("systemd/user") })
    }
}

impl Manager for Systemd {
    fn files(&self) -> Vec<PathBuf> {
        vec![self.units.join(SERVICE), self.units.join(SOCKET)]
    }

    fn render(&self, app: &App) -> anyhow::Result<Vec<String>> {
        let job = Job::new(&app.paths)?;
        let listen = &app.config.listen;
        let address = fixed_address(listen)
            .with_context(|| format!("`listen: {listen}` must be an address with a fixed port"))?;
        let service = fill(SERVICE_TEMPLATE, &[(COMMAND_PLACEHOLDER, directives(&job))])?;
        let socket = fill(SOCKET_TEMPLATE, &[(ADDRESS_PLACEHOLDER, address.to_string())])?;
        Ok(vec![service, socket])
    }

    fn start(&self) -> anyhow::Result<()> {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", SOCKET, SERVICE])?;
        // A socket takes a new address only while its service is stopped.
        systemctl(&["stop", SERVICE, SOCKET])?;
        systemctl(&["start", SOCKET, SERVICE])?;
        Ok(())
    }

    fn stop(&self) -> anyhow::Result<()> {
        systemctl(&["disable", "--now", SOCKET, SERVICE])?;
        Ok(())
    }

    fn forget(&self) {
        systemctl(&["daemon-reload"]).ok();
    }

    fn state(&self) -> anyhow::Result<String> {
        let values = systemctl(&["show", "--property=ActiveState,UnitFileState", "--value", SERVICE])?;
        Ok(values.split_whitespace().collect::<Vec<_>>().join(", "))
    }

    fn show_logs(&self, lines: usize, follow: bool) -> anyhow::Result<()> {
        show_log("journalctl", lines, follow, &["--no-pager", "--user-unit", SERVICE])
    }
}

fn systemctl(args: &[&str]) -> anyhow::Result<String> {
    run("systemctl", &[&["--user"], args].concat())
}

fn fixed_address(listen: &str) -> Option<SocketAddr> {
    listen.to_socket_addrs().ok()?.next().filter(|address| address.port() != 0)
}

/// The lines of a unit that run `job`.
fn directives(job: &Job) -> String {
    let mut lines = format!("ExecStart={}", quoted(&job.program));
    for arg in &job.args {
        // Only in arguments does `$` start a variable.
        lines += &format!(" {}", quoted(&arg.replace('$', "$$")));
    }
    for (name, value) in &job.variables {
        lines += &format!("\nEnvironment={}", quoted(&format!("{name}={value}")));
    }
    lines
}

/// One word of a unit file, whatever is in it.
fn quoted(word: &str) -> String {
    let escaped = word.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{}\"", escaped.replace('%', "%%"))
}
