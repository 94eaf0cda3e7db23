//! All of this crate's code that differs between operating systems.
//! `unix` and `windows` export the same names.

pub mod allocator;
mod command;
pub mod program;
pub mod runtime;
#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

pub use command::{OutputPipes, Signals, Stream, exit_like};
#[cfg(unix)]
pub use unix::*;
#[cfg(not(unix))]
pub use windows::*;
