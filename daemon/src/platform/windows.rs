//! Windows, where the user's profile is already closed to others and there is no service manager.

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::future::Future;
use std::io;
use std::net::TcpListener;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::signal::windows::{ctrl_break, ctrl_c};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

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

/// Readies a file to be moved to `place`. A program that is running there cannot be replaced, but it can be
/// renamed, and deleted by a later call.
pub fn prepare_program(_file: &File, place: &Path) -> io::Result<()> {
    const RETIRED: &str = "retired";
    for neighbour in std::fs::read_dir(place.parent().unwrap_or(place))?.flatten().map(|entry| entry.path()) {
        if neighbour.extension().is_some_and(|extension| extension == RETIRED) {
            std::fs::remove_file(neighbour).ok();
        }
    }
    if place.exists() {
        std::fs::rename(place, place.with_extension(format!("{}.{RETIRED}", std::process::id())))?;
    }
    Ok(())
}

/// `path` as a shell takes it, before it is quoted. With slashes most paths need no quotes, after which
/// PowerShell would take a command for a string.
pub fn path_for_shell(path: &str) -> String {
    path.replace('\\', "/")
}

/// What to start for the command `name`. Windows does not find `npm.cmd` under the name `npm` by itself.
pub fn executable(name: &OsStr) -> PathBuf {
    which::which(name).unwrap_or_else(|_| name.into())
}

/// A child inherits every handle that may be inherited, besides those that it is given. The daemon would hold
/// a client's pipes open for ever.
#[allow(unsafe_code)]
pub fn keep_stdio_from_children() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: this only clears a flag, and is refused for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// This process's stdin and stdout.
pub fn stdio() -> (Box<dyn AsyncRead + Send + Unpin>, Box<dyn AsyncWrite + Send + Unpin>) {
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
}

/// Starts to listen for a request to stop. The future ends when one comes.
pub fn stop_requested() -> io::Result<impl Future<Output = ()> + use<>> {
    // Ctrl+Break is the only one that a client can send to a single process group.
    let (mut interrupt, mut stop) = (ctrl_c()?, ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = stop.recv() => {}
        }
    })
}

/// There is no socket activation here.
pub fn activated_listener() -> io::Result<Option<TcpListener>> {
    Ok(None)
}

/// There is no one to tell here.
pub fn report_ready() {}

/// Lets `command` outlive this process and its console. It gets a console with no window, which its children
/// share: if it had none, each server and worker would open a window.
pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
}

/// [`detach`] does what can be done here.
pub fn leave_parent() {}

/// A process on another console cannot be asked to end.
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
