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
mod entry;
mod idle_daemon;
mod ledger;
mod listing;
mod lock;
mod obstacle;
mod places;
mod plan;
mod rewrite;
mod secrets;
mod survey;
mod wildcard;

pub use decide::Goal;
pub use edit::Edit;
pub use entry::Entry;
pub use idle_daemon::IdleDaemon;
pub use ledger::Ledger;
pub use listing::{Listing, listings};
pub use lock::Lock;
pub use places::{Place, places};
pub use plan::Plan;
pub use rewrite::{HEADERS_VARIABLE, URL_VARIABLE};
pub use survey::survey;
