//! Chat completions.

/// A language model.
pub trait Chat: Send + Sync {}
