//! Caps the messages that a front end has in hand at once.

use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::{Message, code};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// Gives a permit for each message. Its clones share the cap.
#[derive(Clone)]
pub struct Admission {
    permits: Arc<Semaphore>,
    capacity: usize,
}

impl Admission {
    pub fn new(capacity: usize) -> Self {
        Self { permits: Arc::new(Semaphore::new(capacity)), capacity }
    }

    /// One permit for `count` messages, if they fit at once.
    pub fn try_admit(&self, count: usize) -> Option<OwnedSemaphorePermit> {
        self.permits.clone().try_acquire_many_owned(count.try_into().ok()?).ok()
    }

    /// A permit for one message, if there is one within `wait`.
    pub async fn admit(&self, wait: Duration) -> Option<OwnedSemaphorePermit> {
        // Nearly always there is one, and then no timer is needed.
        if let Some(permit) = self.try_admit(1) {
            return Some(permit);
        }
        timeout(wait, self.permits.clone().acquire_owned()).await.ok()?.ok()
    }

    /// Admits nothing more.
    pub fn close(&self) {
        self.permits.close();
    }

    /// The error reply to the request with this id, which was not admitted.
    pub fn refusal(&self, id: &str) -> Message {
        let text = format!("foldout: no room for another request; {} may be in flight", self.capacity);
        Message::error(id, code::INTERNAL_ERROR, &text)
    }
}
