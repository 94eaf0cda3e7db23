//! What the other foldout crates use beyond the released interface. It may change in any release.

use crate::error::StoreError;

/// The entries of a shelf that could be reached.
#[derive(Debug)]
pub struct Listing {
    /// Keys and values, in the order in which they were first set.
    pub entries: Vec<(String, Vec<u8>)>,
    /// Why the store could not be read. Then a key that is not listed may still be stored.
    pub unreadable: Option<StoreError>,
}
