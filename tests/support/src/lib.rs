//! Sandboxes, clients and mock servers for the end-to-end tests. Start at [`sandbox!`].
//!
//! Everything here panics on failure, with what the process wrote to stderr.

mod client;
mod daemon;
mod http;
mod llm;
pub mod official;
mod remote;
mod reply;
pub mod samples;
mod sandbox;
mod valkey;

use std::time::{Duration, Instant};

pub use client::{Client, hello};
pub use daemon::{Daemon, HttpSession};
pub use http::{HttpResponse, HttpStream, http};
pub use llm::{LlmRequest, LlmResponse, MockLlm};
pub use remote::RemoteServer;
pub use reply::Reply;
pub use sandbox::{Output, Sandbox, repository};
pub use valkey::Valkey;

/// How long anything may take. Generous, since tests share a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A new [`Sandbox`] for the `foldout` binary that cargo built for this test.
#[macro_export]
macro_rules! sandbox {
    () => {
        $crate::Sandbox::new(env!("CARGO_BIN_EXE_foldout"))
    };
}

/// Polls until `probe` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Sends the signal of this name, such as `TERM`, to one process.
pub fn signal(pid: u32, name: &str) {
    let mut kill = std::process::Command::new("sh");
    kill.args(["-c", r#"kill -s "$0" "$1""#, name, &pid.to_string()]);
    kill.stderr(std::process::Stdio::null()).status().expect("sh runs");
}

/// Whether the process runs. One that has ended and waits to be reaped does not.
pub fn is_running(pid: u32) -> bool {
    if let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        return !stat.contains(") Z ");
    }
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output();
    state.is_ok_and(|state| state.status.success() && !state.stdout.trim_ascii().starts_with(b"Z"))
}
