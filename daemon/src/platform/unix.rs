//! Linux, macOS and the BSDs.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File, OpenOptions, Permissions};
use std::future::Future;
use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::FileType;
use rustix::process::{Pid, Resource, Rlimit, Signal};
use sd_notify::NotifyState;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};

/// Each client and each server takes a few descriptors, and macOS starts a process with 256. It allows this
/// many whatever the hard limit says.
const OPEN_FILES: u64 = 10_240;

/// Makes `path` and its parents, for their owner alone.
pub fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens `path` to append to it. A new file is for its owner alone.
pub fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}

/// Whether the mode of `file` lets anyone but its owner read it.
pub fn is_readable_by_others(file: &Path) -> bool {
    const READ_BY_GROUP: u32 = 0o040;
    const READ_BY_OTHERS: u32 = 0o004;
    file.metadata().is_ok_and(|file| file.permissions().mode() & (READ_BY_GROUP | READ_BY_OTHERS) != 0)
}

/// Readies `file` to be moved to `place` and run from there.
pub fn prepare_program(file: &File, _place: &Path) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o700))
}

/// `path` as a shell takes it, before it is quoted.
pub fn path_for_shell(path: &str) -> String {
    path.to_owned()
}

/// What to start for the command `name`.
pub fn executable(name: &OsStr) -> PathBuf {
    name.into()
}

/// A child gets only the stdio that it is given, so there is nothing to do.
pub fn keep_stdio_from_children() {}

/// This process's stdin and stdout. Pipes and sockets are polled in place; tokio's own handles would
/// pass every message through another thread.
pub fn stdio() -> (Box<dyn AsyncRead + Send + Unpin>, Box<dyn AsyncWrite + Send + Unpin>) {
    let input = pollable(io::stdin()).and_then(|fd| pipe::Receiver::from_owned_fd_unchecked(fd).ok());
    let output = pollable(io::stdout()).and_then(|fd| pipe::Sender::from_owned_fd_unchecked(fd).ok());
    (
        input.map_or_else(|| Box::new(tokio::io::stdin()) as _, |pipe| Box::new(pipe) as _),
        output.map_or_else(|| Box::new(tokio::io::stdout()) as _, |pipe| Box::new(pipe) as _),
    )
}

fn pollable(stream: impl AsFd) -> Option<OwnedFd> {
    let status = rustix::fs::fstat(&stream).ok()?;
    // After `2>&1` the servers' stderr would stop blocking too, which they do not expect.
    if is_stderr(&stream)
        || !matches!(FileType::from_raw_mode(status.st_mode), FileType::Fifo | FileType::Socket)
    {
        return None;
    }
    let fd = stream.as_fd().try_clone_to_owned().ok()?;
    rustix::io::ioctl_fionbio(&fd, true).ok()?;
    Some(fd)
}

/// Whether `stream` goes to the same file, pipe or terminal as stderr.
pub(super) fn is_stderr(stream: impl AsFd) -> bool {
    let identity = |status: rustix::fs::Stat| (status.st_dev, status.st_ino);
    let own = rustix::fs::fstat(stream).map(identity);
    own.is_ok() && own == rustix::fs::fstat(io::stderr()).map(identity)
}

/// Starts to listen for a request to stop. The future ends when one comes.
pub fn stop_requested() -> io::Result<impl Future<Output = ()> + use<>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    // A handler would undo `nohup`.
    let hangup = (!is_ignored(libc::SIGHUP)).then(|| signal(SignalKind::hangup())).transpose()?;
    // With a handler, passing `ulimit -f` is an error that the store deals with, and not the process's end.
    drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            Some(()) = async { hangup?.recv().await } => {}
        }
    })
}

#[allow(unsafe_code)]
pub(super) fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// The listening socket that systemd passed to this process, if it did. Call it once.
pub fn activated_listener() -> io::Result<Option<TcpListener>> {
    #[allow(unsafe_code)]
    // SAFETY: `listen_fds` gives only descriptors that were passed to this very process, and nothing
    // else in it takes them.
    let adopt = |fd| unsafe { TcpListener::from_raw_fd(fd) };
    Ok(sd_notify::listen_fds()?.next().map(adopt))
}

/// Tells the service manager, if there is one, that the daemon is listening.
pub fn report_ready() {
    if let Err(error) = sd_notify::notify(&[NotifyState::Ready]) {
        tracing::warn!("cannot tell systemd that the daemon is ready: {error}");
    }
}

/// Lets `command` outlive this process and the signals sent to its group, though not to its descendants.
pub fn detach(command: &mut Command) {
    command.process_group(0);
}

/// Keeps the terminal, process group, open files and limit on them that this process was started with from
/// the processes that it starts.
pub fn leave_parent() {
    rustix::process::setsid().ok();
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<RawFd>().ok());
    for descriptor in open.filter(|descriptor| *descriptor > libc::STDERR_FILENO) {
        #[allow(unsafe_code)]
        // SAFETY: this only sets a flag, and is refused for a descriptor that is not open.
        unsafe {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
    }
    let Rlimit { current, maximum } = rustix::process::getrlimit(Resource::Nofile);
    let raised = current.map(|current| current.max(OPEN_FILES).min(maximum.unwrap_or(u64::MAX)));
    rustix::process::setrlimit(Resource::Nofile, Rlimit { current: raised, maximum }).ok();
}

/// Asks a process to end.
pub fn terminate(pid: i32) -> io::Result<()> {
    let pid = Pid::from_raw(pid).ok_or_else(|| io::Error::other("that is no process id"))?;
    Ok(rustix::process::kill_process(pid, Signal::TERM)?)
}

/// The command that opens `url` in the user's browser.
pub fn browser(url: &str) -> Command {
    let usual = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let mut command = Command::new(std::env::var_os("BROWSER").unwrap_or_else(|| usual.into()));
    command.arg(url);
    command
}

/// Where desktop applications keep their settings.
pub fn application_settings(home: &Path) -> PathBuf {
    if cfg!(target_os = "macos") {
        return home.join("Library/Application Support");
    }
    let moved = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    moved.unwrap_or_else(|| home.join(".config"))
}
