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
//! - A read is a job: plain code on a blocking thread, which ends when nobody waits for it.
//!
//! Each layer uses only those before it: `work`, `tree`, `split`, `address`, `views`, `render`, `engine`.

mod address;
mod engine;
mod error;
#[doc(hidden)]
pub mod internal;
mod released;
mod render;
mod settings;
mod split;
mod tree;
mod views;
mod work;

pub use engine::Engine;
pub use error::Error;
pub use foldout_detectors::Hints;
pub use released::Query;
pub use render::{Reply, is_reply};
pub use settings::{Settings, StageConfig};
pub use split::{Excerpt, Part, Stage, StageError};
pub use tree::Block;
pub use views::browse::Child;
pub use work::jq::check_jq;
pub use work::serve_worker;
