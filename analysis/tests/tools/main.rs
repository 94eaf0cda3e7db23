//! Strategies and tools, through the crate's public interface.
#![allow(clippy::unwrap_used)]

mod cancellation;
mod custom;
mod desk;
mod embedding;
mod fields;
mod ingest;
mod paging;
mod query;
mod reference;
mod schemas;
mod stored;
mod untrusted;
