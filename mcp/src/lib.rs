//! MCP on raw JSON: framing, transports, ids and revisions. It knows nothing of folding.
//!
//! A [`Message`] is the text that was sent, with the places of its id and body. An [`Upstream`] is a
//! server: it starts on demand, restarts, and takes requests from a [`Caller`] of either protocol era.
//!
//! Invariants:
//! - What is not edited is passed on as the same text. Nothing is parsed into numbers or maps.
//! - A request that may have reached a server is never sent again.
//! - Every queue has a cap.

mod client;
mod frame;
pub mod headers;
pub mod json;
mod message;
pub mod revision;
mod transport;
mod upstream;

pub use client::{Caller, Client};
pub use frame::{Capped, Frame, Lines, write_line};
pub use message::{Kind, Message, code};
pub use transport::{Endpoint, Login, LoginOptions, Program, Remote};
pub use upstream::{Failure, Health, Server, Sharing, Upstream};

/// Locks `mutex`. No lock of this crate is held across code that could leave its data half-changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
