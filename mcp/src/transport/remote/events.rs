//! Server-sent events.

use std::pin::Pin;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio::io::AsyncRead;
use tokio_util::io::StreamReader;

use crate::budget::Throttle;
use crate::{Capped, Lines};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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
    is_at_start: bool,
}

impl Events {
    pub fn new(response: reqwest::Response, cap: usize, throttle: Throttle) -> Self {
        let mut line_ends = LineEnds::default();
        let chunks = response.bytes_stream().map_ok(move |chunk| line_ends.unify(chunk));
        let reader = StreamReader::new(chunks.map_err(std::io::Error::other));
        Self { lines: Lines::new(Box::pin(reader), cap), cap, throttle, is_at_start: true }
    }

    /// The next event, or `None` once the stream has ended or broken.
    pub async fn next(&mut self, bookmark: &mut Bookmark) -> Option<Event> {
        let mut name = String::new();
        let mut data = Capped::new(self.cap);
        let mut id = None;
        loop {
            let mut line = self.lines.next_throttled(&self.throttle).await?;
            if std::mem::take(&mut self.is_at_start) {
                line.strip_prefix(BYTE_ORDER_MARK);
            }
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

/// Turns CR and CRLF into LF. A CR ends its line at once, since no more may come for a long time.
#[derive(Default)]
struct LineEnds {
    is_after_cr: bool,
}

impl LineEnds {
    fn unify<Chunk: AsRef<[u8]> + From<Vec<u8>>>(&mut self, chunk: Chunk) -> Chunk {
        let bytes = chunk.as_ref();
        let Some(&last) = bytes.last() else { return chunk };
        let is_after_cr = std::mem::replace(&mut self.is_after_cr, last == b'\r');
        if !is_after_cr && memchr::memchr(b'\r', bytes).is_none() {
            return chunk;
        }
        let mut unified = Vec::with_capacity(bytes.len());
        let mut done = usize::from(is_after_cr && bytes.starts_with(b"\n"));
        for cr in memchr::memchr_iter(b'\r', bytes) {
            unified.extend_from_slice(&bytes[done..cr]);
            unified.push(b'\n');
            done = cr + if bytes[cr..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        unified.extend_from_slice(&bytes[done..]);
        unified.into()
    }
}
