//! MCP on raw JSON: framing, transports, ids and revisions. It knows nothing of folding.
//!
//! A [`Message`] is the text that was sent, with the places of its id and body. An [`Upstream`] is a
//! server: it starts on demand, restarts, and takes requests from a [`Caller`] of either protocol era.
//!
//! Invariants:
//! - What is not edited is passed on as the same text. Nothing is parsed into numbers or maps.
//! - A request that may have reached a server is never sent again.
//! - Every queue has a cap, and servers are made to wait while too many bytes of large messages are in hand.

mod budget;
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
// Internal: these may change in any release.
#[doc(hidden)]
pub use upstream::{Condition, ServerState, Trouble};
pub use upstream::{Failure, Health, Server, Sharing, Upstream};
