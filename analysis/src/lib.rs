//! Findings over record sets, and the narrative of past calls. Knows no MCP.
//!
//! Start at [`Analyses`], which answers the five analysis tools, and at [`Strategy`], a lens on [`Records`].
//!
//! Invariant: an analysis lives wholly in the store, under its owner, so any process on that store
//! can carry it on.

mod domain;
mod error;
mod filter;
pub mod narrative;
mod records;
mod strategy;
mod tools;
mod words;

pub use domain::{Domain, Edge};
pub use error::Error;
pub use records::Records;
pub use strategy::{Finding, Input, NoFinding, Outcome, Requirement, Strategies, Strategy};
pub use tools::{Analyses, Caller, Settings, Tool};
