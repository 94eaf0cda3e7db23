//! jq, as it runs inside a worker.

mod compile;
mod input;
mod keys;
mod run;

pub use compile::check_jq;
pub(crate) use input::{Data, Input};
pub(crate) use run::Output;
pub(super) use run::run;
