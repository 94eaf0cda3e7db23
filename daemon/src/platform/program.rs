//! How this program starts itself again, though an upgrade may have replaced its file or npx deleted it.

use std::io;
use std::path::PathBuf;

/// On Linux this leads to the running program, whatever has become of its file.
const RUNNING: Option<&str> = if cfg!(target_os = "linux") { Some("/proc/self/exe") } else { None };

/// This very version, as a worker must be.
pub fn running() -> io::Result<PathBuf> {
    RUNNING.map_or_else(std::env::current_exe, |path| Ok(path.into()))
}

/// The version that is now where this one was started from, or this one if there is none.
pub fn installed() -> io::Result<PathBuf> {
    let file = std::env::current_exe()?;
    // Linux adds this to the path of a file that has been replaced.
    let file =
        file.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or(file.clone(), PathBuf::from);
    if file.exists() { Ok(file) } else { running() }
}

/// A process that was started as [`running`] would otherwise be listed as `exe`.
pub fn restore_name() {
    if RUNNING.is_some() {
        std::fs::write("/proc/self/comm", "foldout").ok();
    }
}
