//! A server that is a child process, in a process group of its own.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::watchdog::Watchdog;
use super::{Incoming, Stderr, TransportEnd, Variables};
use crate::budget::Throttle;
use crate::{Lines, Message, write_line};

/// How long a server has to exit after its stdin closes, and again after SIGTERM. Clients give the
/// proxy four seconds in all.
const GRACE: Duration = Duration::from_millis(1500);
/// How long what a server left behind has after SIGTERM, and may keep its stdout open.
const DRAIN_TIME: Duration = Duration::from_millis(200);
/// How long its last stderr has to reach ours.
const STDERR_TIME: Duration = Duration::from_millis(500);
#[cfg(unix)]
const SIGTERM: i32 = 15;

/// How to start a stdio server.
#[derive(Clone, Default)]
pub struct Program {
    /// A name on the `PATH`, or a path.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables to set.
    pub env: Vec<(String, String)>,
    /// Variables of this process that it must not get.
    pub hidden_env: Vec<String>,
    /// Its working directory.
    pub cwd: Option<PathBuf>,
}

impl Program {
    /// `inherited` takes the place of this process's environment.
    pub(super) fn start(
        &self,
        end: TransportEnd,
        inherited: Option<&Variables>,
    ) -> Result<Arc<Stderr>, String> {
        let mut child = self.spawn(inherited).map_err(|error| self.explain(&error))?;
        let watchdog = child.id().and_then(Watchdog::start);
        let stdin = child.stdin().take().ok_or("its stdin could not be opened")?;
        let stdout = child.stdout().take().ok_or("its stdout could not be opened")?;
        let pipe = child.stderr().take().ok_or("its stderr could not be opened")?;
        let stderr = Arc::new(Stderr::new(self, inherited));
        let copier = tokio::spawn(stderr.clone().copy(pipe));
        let TransportEnd { outgoing, incoming, stop, throttle, message_bytes } = end;
        let gone = CancellationToken::new();
        let writer = tokio::spawn(write(stdin, outgoing, stop.clone()));
        let lines = Lines::new(stdout, message_bytes);
        let reader =
            tokio::spawn(read(lines, throttle.clone(), incoming.clone(), stop.clone(), gone.clone()));
        tokio::spawn(async move {
            let status = supervise(child.as_mut(), &stop).await;
            // What the server wrote before it ended must be read within the drain time.
            let _bypass = throttle.bypass();
            writer.abort();
            clear_group(child.as_mut()).await;
            if let Some(watchdog) = watchdog {
                watchdog.dismiss();
            }
            gone.cancel();
            let _ = tokio::join!(reader, timeout(STDERR_TIME, copier));
            let reason =
                status.map_or("it could not be stopped".to_owned(), |status| format!("it ended ({status})"));
            incoming.send(Incoming::Ended(reason)).await.ok();
        });
        Ok(stderr)
    }

    fn spawn(&self, inherited: Option<&Variables>) -> std::io::Result<Box<dyn ChildWrapper>> {
        let mut command = CommandWrap::with_new(self.executable(inherited), |command| {
            command.args(&self.args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            if let Some(inherited) = inherited {
                command.env_clear().envs(inherited.iter().cloned());
            }
            for name in &self.hidden_env {
                command.env_remove(name);
            }
            command.envs(self.env.iter().map(|(name, value)| (name, value)));
            if let Some(directory) = &self.cwd {
                command.current_dir(directory);
            }
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        command.wrap(KillOnDrop).spawn()
    }

    /// Windows does not find `npx.cmd` under the name `npx` by itself. Elsewhere the system looks the command up,
    /// in the server's own `PATH` and directory.
    fn executable(&self, inherited: Option<&Variables>) -> PathBuf {
        let found = if cfg!(windows) { self.look_up(inherited) } else { None };
        found.unwrap_or_else(|| self.command.clone().into())
    }

    /// The command's file, by the `PATH` and the directory that the server will have.
    fn look_up(&self, inherited: Option<&Variables>) -> Option<PathBuf> {
        let own = self.env.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        let path = match (own, inherited) {
            (Some((_, path)), _) => Some(path.into()),
            (None, Some(inherited)) => inherited
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case("PATH"))
                .map(|(_, path)| path.clone()),
            (None, None) => std::env::var_os("PATH"),
        };
        let directory = std::path::absolute(self.cwd.as_deref().unwrap_or(Path::new("."))).ok()?;
        which::which_in(&self.command, path, directory).ok()
    }

    fn explain(&self, error: &std::io::Error) -> String {
        let command = &self.command;
        match &self.cwd {
            Some(directory) if !directory.is_dir() => {
                format!("there is no directory {}", directory.display())
            }
            _ if error.kind() == ErrorKind::NotFound => {
                format!("`{command}` was not found; give its full path, or add its directory to PATH")
            }
            _ => format!("`{command}` cannot be run: {error}"),
        }
    }
}

async fn write(mut stdin: ChildStdin, mut outgoing: Receiver<Message>, stop: CancellationToken) {
    loop {
        let message = tokio::select! {
            biased;
            Some(message) = outgoing.recv() => message,
            () = stop.cancelled() => return,
        };
        if write_line(&mut stdin, message.into_line()).await.is_err() {
            return stop.cancel();
        }
    }
}

async fn read(
    mut lines: Lines<ChildStdout>,
    throttle: Throttle,
    incoming: Sender<Incoming>,
    stop: CancellationToken,
    gone: CancellationToken,
) {
    loop {
        // A process that left the group may hold the pipe open for ever.
        let silence = async {
            gone.cancelled().await;
            sleep(DRAIN_TIME).await;
        };
        let line = tokio::select! {
            biased;
            line = lines.next_throttled(&throttle) => line,
            () = silence => None,
        };
        let Some(line) = line else { break };
        if !line.is_blank() && incoming.send(Incoming::Frame(line.into_frame().await, None)).await.is_err() {
            break;
        }
    }
    stop.cancel();
}

/// Waits for the server to end, and ends it once `stop` has closed its stdin.
async fn supervise(child: &mut dyn ChildWrapper, stop: &CancellationToken) -> Option<ExitStatus> {
    if let Some(status) = stop.run_until_cancelled(child.inner_mut().wait()).await {
        return status.ok();
    }
    for escalate in [terminate, kill] {
        if let Ok(status) = timeout(GRACE, child.inner_mut().wait()).await {
            return status.ok();
        }
        escalate(child);
    }
    timeout(GRACE, child.inner_mut().wait()).await.ok()?.ok()
}

async fn clear_group(child: &mut dyn ChildWrapper) {
    if terminate(child) {
        sleep(DRAIN_TIME).await;
        kill(child);
    }
}

/// Asks the whole group to end, and says whether anyone was in it.
fn terminate(child: &mut dyn ChildWrapper) -> bool {
    #[cfg(unix)]
    return child.signal(SIGTERM).is_ok();
    #[cfg(not(unix))]
    return kill(child);
}

fn kill(child: &mut dyn ChildWrapper) -> bool {
    child.start_kill().is_ok()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_command_is_looked_up_where_the_server_will_run() {
        let root = tempfile::tempdir().unwrap();
        let [own, clients] = ["own", "clients"].map(|name| {
            let file = root.path().join(name).join("sh");
            std::fs::create_dir(root.path().join(name)).unwrap();
            std::fs::write(&file, "").unwrap();
            std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o700)).unwrap();
            root.path().join(name)
        });
        let inherited: Variables = [("Path".into(), clients.clone().into())].into();
        let mut program = Program { command: "sh".to_owned(), ..Program::default() };
        assert_eq!(program.look_up(Some(&inherited)), Some(clients.join("sh")));

        program.env.push(("PATH".to_owned(), own.display().to_string()));
        assert_eq!(program.look_up(Some(&inherited)), Some(own.join("sh")));
        assert_eq!(program.look_up(None), Some(own.join("sh")));

        let relative = Program { command: "./sh".to_owned(), cwd: Some(clients.clone()), ..program };
        assert_eq!(relative.look_up(None), Some(clients.join("sh")));
    }
}
