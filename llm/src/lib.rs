//! Chat and embedding clients behind small traits.

mod chat;
mod embed;

pub use chat::*;
pub use embed::*;
