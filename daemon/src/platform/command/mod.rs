//! What it takes to stand between a command and whoever runs it: its output, its signals and its end.

#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(not(unix))]
pub use windows::*;

/// As much as a pipe holds, so that one read empties it.
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    #[cfg_attr(not(unix), expect(dead_code, reason = "there is only one pipe"))]
    Err,
}
