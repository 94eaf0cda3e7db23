//! Chat and embedding clients behind small traits.
//!
//! The `local-model` feature, which is on by default, runs a BERT sentence model in this process. Without
//! it, embeddings come only from an endpoint.
//!
//! Invariant: a key goes only to the host it was given for, and appears in no error or log.

mod chat;
mod embed;
mod endpoint;
mod key;

pub use chat::*;
pub use embed::*;
pub use endpoint::ConfigError;
pub use key::Secret;
