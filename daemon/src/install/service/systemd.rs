//! A systemd user unit, and the socket that starts it.

use std::net::ToSocketAddrs;
use std::path::PathBuf;

use anyhow::Context;
use etcetera::BaseStrategy;

use super::{Job, Manager, fill, output_of, show};
use crate::app::App;

const SERVICE: &str = "foldout.service";
const SOCKET: &str = "foldout.socket";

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
        let job = Job::new(app)?;
        // Only in arguments does `$` start a variable.
        let args: String =
            job.args.iter().map(|arg| format!(" {}", quoted(&arg.replace('$', "$$")))).collect();
        let variables = job
            .variables
            .iter()
            .map(|(name, value)| format!("\nEnvironment={}", quoted(&format!("{name}={value}"))));
        let start = format!("ExecStart={}{args}{}", quoted(&job.program), variables.collect::<String>());

        let listen = &app.config.listen;
        let address = listen
            .to_socket_addrs()
            .ok()
            .and_then(|mut all| all.next())
            .filter(|address| address.port() != 0);
        let address =
            address.with_context(|| format!("`listen: {listen}` must be an address with a fixed port"))?;
        Ok(vec![
            fill(
                include_str!("../../../deploy/foldout.service"),
                "ExecStart=/usr/bin/foldout serve",
                &start,
            )?,
            fill(include_str!("../../../deploy/foldout.socket"), "127.0.0.1:7411", &address.to_string())?,
        ])
    }

    fn start(&self) -> anyhow::Result<()> {
        // A socket takes a new address only while its service is stopped.
        let steps: [&[&str]; 4] = [
            &["daemon-reload"],
            &["enable", SOCKET, SERVICE],
            &["stop", SERVICE, SOCKET],
            &["start", SOCKET, SERVICE],
        ];
        steps.into_iter().try_for_each(|step| systemctl(step).map(drop))
    }

    fn stop(&self) -> anyhow::Result<()> {
        systemctl(&["disable", "--now", SOCKET, SERVICE]).map(drop)
    }

    fn forget(&self) {
        systemctl(&["daemon-reload"]).ok();
    }

    fn state(&self) -> anyhow::Result<String> {
        let values = systemctl(&["show", "--property=ActiveState,UnitFileState", "--value", SERVICE])?;
        Ok(values.split_whitespace().collect::<Vec<_>>().join(", "))
    }

    fn show_logs(&self, lines: usize, follow: bool) -> anyhow::Result<()> {
        show("journalctl", lines, follow, &["--no-pager", "--user-unit", SERVICE])
    }
}

fn systemctl(args: &[&str]) -> anyhow::Result<String> {
    output_of("systemctl", &[&["--user"], args].concat())
}

/// One word of a unit file, whatever is in it.
fn quoted(word: &str) -> String {
    let escaped = word.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{}\"", escaped.replace('%', "%%"))
}
