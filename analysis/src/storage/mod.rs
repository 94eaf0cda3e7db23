//! How an analysis is kept in the store.

mod digest;
pub(crate) mod memories;
pub(crate) mod models;
mod record_set;
mod shelves;

pub(crate) use digest::digest;
pub(crate) use record_set::{NewRecord, RecordSet, mark_untrusted, save_records};
pub(crate) use shelves::{Collection, Shelves, entry};
