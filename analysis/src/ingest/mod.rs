//! Brings records into an analysis, a page at a time. A source gives the pages to an [`Intake`].

mod hops;
mod intake;
mod page;
mod pager;
pub(crate) mod sources;
mod upstream;

pub(crate) use hops::HopOptions;
pub(crate) use intake::{Intake, IntakeOptions};
