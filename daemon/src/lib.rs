//! The inside of the `foldout` command. This library is internal: it has no stable interface.
//!
//! The modules form layers, and each uses only those before it: `config` and `platform`, `app`, `clients`,
//! `journal`, `folder`, `servers`, `tools`, `proxy`, the front ends (`http`, `stdio`, `connect`), and last
//! `install` and `cli`.

mod app;
mod cli;
mod clients;
mod config;
mod connect;
mod folder;
mod http;
mod install;
mod journal;
mod platform;
mod proxy;
mod servers;
mod stdio;
mod tools;

/// What the binary calls. Internal: it may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::Cli;
}
