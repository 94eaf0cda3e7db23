//! Ends a server's process group if this process dies without having done so, as it does on SIGKILL.
//!
//! A shell waits on a pipe that only this process holds open. Linux's parent-death signal would reach the
//! server alone, not what `npx` or `sh -c` start, and would also fire when the spawning thread ends.

use std::process::Stdio;

use tokio::process::{Child, Command};

/// The server's stdin closes with this process, so it has a second to end by itself, and one after SIGTERM.
/// Some clients send SIGTERM to all of a proxy's descendants, and the shell must outlast that.
const SCRIPT: &str =
    r#"trap '' TERM HUP; read -r _; sleep 1; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1""#;

/// Dropping it has the same effect as this process's death.
pub struct Watchdog(Child);

impl Watchdog {
    /// Watches over the group that the process `leader` leads. On Windows, its job object does that.
    pub fn start(leader: u32) -> Option<Self> {
        if !cfg!(unix) {
            return None;
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "foldout-watchdog", &leader.to_string()]).current_dir("/");
        shell.env_clear();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let directories = std::env::split_paths(&path).chain(["/bin".into()]);
        shell.envs(std::env::join_paths(directories).map(|path| ("PATH", path)));
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // A signal to this process's group must not reach it.
        #[cfg(unix)]
        shell.process_group(0);
        let warn = |error: &_| tracing::warn!("a server may outlive a kill of foldout: /bin/sh: {error}");
        shell.spawn().inspect_err(warn).ok().map(Self)
    }

    /// The group is gone, and its number may soon be another's.
    pub fn dismiss(mut self) {
        self.0.start_kill().ok();
    }
}
