//! What the journal hands its events to.

use async_trait::async_trait;

use super::event::Event;
use crate::app::App;

/// A part that keeps records.
#[async_trait]
pub trait Sink: Send + Sync {
    /// Records `events`, which come oldest first. A failure must cost no call, so a sink only logs it.
    async fn record(&self, app: &App, events: &[Event]);
}
