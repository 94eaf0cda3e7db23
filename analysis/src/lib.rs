//! Findings over record sets, and the narrative of past calls. Knows no MCP.
//!
//! Start at [`Analyses`], which answers the five analysis tools, and at [`Strategy`], a lens on [`Records`].
//!
//! Invariant: an analysis lives wholly in the store, under its owner, so any process on that store
//! can carry it on.

mod analyses;
mod blocking;
mod call;
mod caller;
mod domain;
mod error;
mod filter;
mod ingest;
#[doc(hidden)]
pub mod internal;
pub mod narrative;
mod query;
mod records;
mod report;
mod schema;
mod storage;
mod strategy;
mod tools;
mod vectors;
mod wording;

pub use analyses::{Analyses, Settings};
pub use caller::Caller;
pub use domain::{Domain, Edge};
pub use error::Error;
pub use records::Records;
pub use strategy::{Finding, Input, NoFinding, Outcome, Requirement, Strategies, Strategy};
pub use tools::Tool;
