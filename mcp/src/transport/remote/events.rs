//! Server-sent events.

use std::pin::Pin;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio::io::AsyncRead;
use tokio_util::io::StreamReader;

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
}

impl Events {
    pub fn new(response: reqwest::Response, cap: usize) -> Self {
        let reader = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
        Self { lines: Lines::new(Box::pin(reader), cap), cap }
    }

    /// The next event, or `None` once the stream has ended or broken.
    pub async fn next(&mut self, bookmark: &mut Bookmark) -> Option<Event> {
        let (mut name, mut data, mut id) = (String::new(), Capped::new(self.cap), None);
        loop {
            let mut line = self.lines.next().await?;
            if line.strip_prefix(b"data: ") || line.strip_prefix(b"data:") {
                data.join(line);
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
