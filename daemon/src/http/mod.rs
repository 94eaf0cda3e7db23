//! The daemon: Streamable HTTP for many clients, in front of every configured server.

pub mod access;
pub mod address;
mod daemon;
mod exchange;
mod inspector;
mod listener;
mod mcp;
mod metrics;
mod response;
mod router;
mod sessions;
mod status;
mod upkeep;

pub use listener::run;
