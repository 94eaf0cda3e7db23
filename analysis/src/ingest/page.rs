//! Records as a source gives them.

use crate::records::Records;
use crate::storage::digest;

/// The field that a child gains, with its parent's id.
pub(super) const PARENT_FIELD: &str = "_parent_id";

pub(super) struct Page {
    pub records: Records,
    pub number: usize,
    pub total_pages: Option<usize>,
    /// Each record's source and place there. One with no id is stored under that, so that reading
    /// the source again replaces it.
    pub places: Vec<String>,
}

/// [`Page::places`] for these rows of a source.
pub(super) fn places(source: &str, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
    let source = digest(source);
    rows.into_iter().map(|row| format!("{source}/{row}")).collect()
}

impl Page {
    /// A record's key in the store.
    pub fn key(&self, row: usize) -> String {
        match self.records.own_id(row) {
            Some(id) => id.label().into_owned(),
            None => format!("#{}", self.places[row]),
        }
    }
}
