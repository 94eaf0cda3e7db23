//! Puts foldout in front of the servers in clients' config files, and takes it out again.
//!
//! Making a [`Plan`] only reads, and gives [`Edit`]s; the [`Ledger`] carries them out.

mod access;
mod daemon_config;
mod daemon_server;
mod decide;
mod document;
mod draft;
mod edit;
pub(super) mod entry;
mod hooks;
mod idle_daemon;
mod ledger;
mod listing;
mod lock;
mod obstacle;
mod places;
mod plan;
mod rewrite;
mod secrets;
mod wildcard;

pub use daemon_server::needs_client;
pub use decide::Goal;
pub use edit::Edit;
pub use entry::Entry;
pub use idle_daemon::IdleDaemon;
pub use ledger::Ledger;
pub use listing::{ClientListing, FileListing, Listing, Settings, listings};
pub use lock::Lock;
pub use plan::{Plan, Scope};
pub use rewrite::{HEADERS_VARIABLE, PROXY_VARIABLES, URL_VARIABLE, command_line};
pub use secrets::{is_public, summary};
