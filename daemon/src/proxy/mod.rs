//! Stands between one client and its servers: folds results, and adds foldout's own tools.
//!
//! A front end hands each message to a [`Relay`], which has a [`Session`] answer it. Start at `pipeline`
//! for the way of a tool call.

mod access;
mod admission;
mod asking;
mod call;
mod catalog;
mod content;
mod context;
mod errors;
mod fingerprint;
mod fold;
mod hints;
mod limits;
mod own;
mod parameters;
mod pipeline;
mod policy;
mod recent;
mod record;
mod references;
mod relay;
mod repeat;
mod schema;
mod session;
mod tasks;
mod tool_list;

pub use admission::Admission;
pub use context::LatestResults;
pub use errors::{invalid, too_long};
pub use fingerprint::fingerprint;
pub use relay::{Handler, Relay, Requester};
pub use session::Session;
