//! Where work runs, whose it is, and how it is stopped.
//!
//! A read is a [`Job`]: plain code on a blocking thread, which the [`Scheduler`] starts. What may never
//! end is sent from there to one of the [`Workers`], which are processes that can be killed.

mod job;
pub(crate) mod jq;
mod memory;
mod pattern;
mod process;
mod protocol;
mod scheduler;
mod serve;
mod slots;
mod task;
mod windows;
mod workers;

pub(crate) use job::{Job, POLL_INTERVAL, catch_panic};
pub(crate) use pattern::Pattern;
pub(crate) use scheduler::{Scheduler, Workload};
pub use serve::serve_worker;
pub(crate) use workers::{ParseFailure, Workers};
