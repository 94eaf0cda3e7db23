//! Folds a large text into an outline, and reads it back. Knows no MCP. Start at [`Engine`].
//!
//! ```
//! # use foldout_stages::{Engine, Query, Settings};
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), foldout_stages::Error> {
//! let engine = Engine::new(foldout_cache::in_memory(), None, Settings::default())?;
//! let text = r#"{"name": "foldout", "tags": ["mcp", "proxy"]}"#;
//! let handle = engine.put("local", text.into(), Vec::new(), "tree").await?;
//! let query = Query { section: Some("/tags".into()), ..Query::default() };
//! assert_eq!(engine.read("local", &handle, &query).await?.body, r#"["mcp", "proxy"]"#);
//! # Ok(())
//! # }
//! ```
//!
//! Invariants:
//! - Text is never rewritten: a [`Stage`] gives byte ranges or summaries.
//! - A level of the tree is stored before any of its ids is shown, and the first writer wins.
//! - Only `engine` is async. A read is plain code on a blocking thread.

mod address;
mod browse;
mod engine;
mod error;
mod excerpt;
#[doc(hidden)]
pub mod internal;
mod jq;
mod manifest;
mod model;
mod outline;
mod query;
mod reply;
mod search;
mod settings;
mod summarize;
mod tree;
mod view;
mod worker;

pub use browse::Child;
pub use engine::Engine;
pub use error::Error;
pub use foldout_detectors::Hints;
pub use jq::check_jq;
pub use manifest::Block;
pub use model::{Excerpt, Part, Stage, StageError};
pub use query::Query;
pub use reply::{Reply, is_reply};
pub use settings::{Settings, StageConfig};
pub use worker::serve_worker;

/// Locks a cache. A panic cannot leave one half-updated, so poisoning is ignored.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
