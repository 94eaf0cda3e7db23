//! The daemon: Streamable HTTP for many clients, in front of every configured server.

pub mod access;
pub mod address;
mod daemon;
mod embedded;
mod exchange;
mod inspector;
mod listener;
mod mcp;
mod metrics;
mod response;
mod router;
mod sessions;
pub mod startup;
mod status;
mod stream;
pub mod upgrade;
mod upkeep;

pub use embedded::Embedded;
pub use listener::run;
