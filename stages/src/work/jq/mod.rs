//! jq, as it runs inside a worker.

mod builtins;
mod compile;
mod input;
mod keys;
mod run;
mod syntax;
mod value;

pub use compile::check_jq;
pub(crate) use input::{Data, Input, Json, join_sentences};
pub(crate) use run::Output;
pub(super) use run::run;
