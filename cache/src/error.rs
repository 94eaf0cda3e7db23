//! The error that callers of the store get.

/// Why the store could not do something.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub(crate) String);
