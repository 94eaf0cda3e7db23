//! Windows, where the user's profile is already closed to others and there is no service manager.

use std::fs::{File, OpenOptions};
use std::future::Future;
use std::io;
use std::net::TcpListener;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::io::{AsyncRead, AsyncWrite};

/// Makes `path` and its parents.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

/// Opens `path` to append to it.
pub fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).read(true).append(true).open(path)
}

/// A user's profile is closed to others.
pub fn is_readable_by_others(_: &Path) -> bool {
    false
}

/// This process's stdin and stdout.
pub fn stdio() -> (Box<dyn AsyncRead + Send + Unpin>, Box<dyn AsyncWrite + Send + Unpin>) {
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
}

/// Starts to listen for a request to stop. The future ends when one comes.
pub fn stop_requested() -> io::Result<impl Future<Output = ()> + use<>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

/// There is no socket activation here.
pub fn activated_listener() -> io::Result<Option<TcpListener>> {
    Ok(None)
}

/// There is no one to tell here.
pub fn report_ready() {}

/// Lets `command` outlive this process and its console.
pub fn detach(command: &mut Command) {
    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
}

/// [`detach`] does what can be done here.
pub fn leave_parent() {}

/// A process without a console cannot be asked to end.
pub fn terminate(_: i32) -> io::Result<()> {
    Err(io::Error::other("end it in the Task Manager"))
}

/// The command that opens `url` in the user's browser.
pub fn browser(url: &str) -> Command {
    let mut command = Command::new("rundll32");
    command.args(["url.dll,FileProtocolHandler", url]);
    command
}

/// Where desktop applications keep their settings.
pub fn application_settings(home: &Path) -> PathBuf {
    std::env::var_os("APPDATA").map_or_else(|| home.join(r"AppData\Roaming"), PathBuf::from)
}
