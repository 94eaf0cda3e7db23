//! Puts foldout in front of the servers in clients' config files, and takes it out again.
//!
//! A [`Planner`] only reads, and gives [`Change`]s; the [`Ledger`] carries them out.

mod daemon_config;
mod document;
mod edit;
mod entry;
mod ledger;
mod listing;
mod places;
mod plan;
mod rewrite;
mod survey;

pub use edit::Edit;
pub use entry::Entry;
pub use ledger::Ledger;
pub use listing::{Listing, listings};
pub use places::{Place, places};
pub use plan::{Change, Goal, Planner};
pub use survey::survey;
