//! Server-sent events.

use std::pin::Pin;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio::io::AsyncRead;
use tokio_util::io::StreamReader;

use crate::budget::Throttle;
use crate::{Capped, Lines};

/// One event that has data.
pub struct Event {
    /// Empty for the usual kind, `message`.
    pub name: String,
    pub data: Capped,
}

/// Where to take a broken stream up again.
#[derive(Clone, Default, PartialEq)]
pub struct Bookmark {
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

/// The events of one response.
pub struct Events {
    lines: Lines<Pin<Box<dyn AsyncRead + Send>>>,
    cap: usize,
    throttle: Throttle,
}

impl Events {
    pub fn new(response: reqwest::Response, cap: usize, throttle: Throttle) -> Self {
        let reader = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
        Self { lines: Lines::new(Box::pin(reader), cap), cap, throttle }
    }

    /// The next event, or `None` once the stream has ended or broken.
    pub async fn next(&mut self, bookmark: &mut Bookmark) -> Option<Event> {
        let mut name = String::new();
        let mut data = Capped::new(self.cap);
        let mut id = None;
        loop {
            let mut line = self.lines.next_throttled(&self.throttle).await?;
            if line.strip_prefix(b"data: ") || line.strip_prefix(b"data:") {
                data.join(line);
                data.wait_for_room(&self.throttle).await;
                continue;
            }
            let line = String::from_utf8_lossy(line.bytes());
            match line.split_once(':').map(|(field, value)| (field, value.trim())) {
                Some(("event", "message")) => name.clear(),
                Some(("event", value)) => name = value.to_owned(),
                Some(("id", value)) => id = Some(value.to_owned()),
                Some(("retry", value)) => bookmark.retry = value.parse().ok().map(Duration::from_millis),
                None if line.is_empty() => {
                    bookmark.last_id = id.take().or(bookmark.last_id.take());
                    if !data.is_blank() {
                        return Some(Event { name, data });
                    }
                    name.clear();
                }
                _ => {}
            }
        }
    }
}
