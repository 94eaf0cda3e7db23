//! The story of past calls. A [`Recorder`] keeps the calls that pass through the proxy, and a
//! [`Narrator`] has an LLM tell them, together with the records of an atrib mirror.
//!
//! Invariants:
//! - Nothing is sent to an LLM that the user did not name.
//! - Secrets are masked before a call is stored.

mod call_log;
mod calls;
mod citations;
mod content;
mod endpoint;
mod environment;
mod mask;
mod mirror;
mod narrator;
mod prompt;
mod record;
mod reply;
mod request;
mod selection;
mod story;
mod tokens;

pub use calls::{Call, Recorder};
pub use environment::Environment;
pub use mask::Mask;
pub use narrator::{Caller, Narrator};
pub use reply::Narrative;
pub use request::{BadRequest, Request};
