//! Bytes to messages, within a cap on their size.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

use crate::budget::{Reservation, Throttle};
use crate::{Message, json};

/// How much of each end of an overlong message is kept, to find its id in.
const END_BYTES: usize = 512;
/// A longer frame is scanned on another thread.
const INLINE_BYTES: usize = 256 << 10;
/// What a pipe holds on Linux, so that one read can empty it.
const READ_BYTES: usize = 64 << 10;

/// What one line, event or HTTP body holds.
#[derive(Debug)]
pub enum Frame {
    /// One message.
    Single(Message),
    /// An array of them. `None` is an item that is no message.
    Batch(Vec<Option<Message>>),
    /// Something else.
    Invalid(String),
    /// More than the cap allows.
    TooLong {
        /// Its id as JSON, if that is near either end.
        id: Option<String>,
        /// Whether it has a method, and so is no reply.
        has_method: bool,
    },
}

impl Frame {
    /// Reads a frame. Bytes that are not UTF-8 become U+FFFD, as they do in clients.
    pub fn parse(bytes: Vec<u8>) -> Self {
        let mut text =
            String::from_utf8(bytes).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into());
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        match Message::parse(text) {
            Ok(message) => Self::Single(message),
            Err(text) => match json::items(&text) {
                Some(items) if items.iter().any(|item| item.starts_with('{')) => {
                    Self::Batch(items.into_iter().map(|item| Message::parse(item.to_owned()).ok()).collect())
                }
                _ => Self::Invalid(text),
            },
        }
    }

    /// Keeps `reservation` until all of the frame's messages are dropped.
    fn hold(&mut self, reservation: Reservation) {
        let reservation = Arc::new(reservation);
        match self {
            Self::Single(message) => message.reservation = Some(reservation),
            Self::Batch(messages) => {
                for message in messages.iter_mut().flatten() {
                    message.reservation = Some(reservation.clone());
                }
            }
            Self::Invalid(_) | Self::TooLong { .. } => {}
        }
    }

    fn too_long(ends: &[u8]) -> Self {
        let (head, tail) = ends.split_at(END_BYTES.min(ends.len()));
        let head = String::from_utf8_lossy(head);
        let tail = String::from_utf8_lossy(tail);
        // The members from some comma to the end make a whole object only if they are the message's own.
        let closings: Vec<_> =
            tail.match_indices(',').map(|(at, _)| format!("{{{}", &tail[at + 1..])).collect();
        let closing = closings.iter().find_map(|members| json::Object::parse(members)).unwrap_or_default();
        let member = |key| json::find(&head, &[key]).or(closing.get(key));
        Self::TooLong { id: member("id").map(str::to_owned), has_method: member("method").is_some() }
    }
}

/// Collects the bytes of one frame. Past its cap it keeps only the two ends.
#[derive(Debug)]
pub struct Capped {
    bytes: Vec<u8>,
    cap: usize,
    overflowed: bool,
    reservation: Option<Reservation>,
}

impl Capped {
    /// An empty frame that may grow to `cap` bytes.
    pub fn new(cap: usize) -> Self {
        Self { bytes: Vec::new(), cap, overflowed: false, reservation: None }
    }

    /// Adds the next bytes.
    pub fn push(&mut self, bytes: &[u8]) {
        // One byte more, for the line end that is added when it is passed on.
        self.bytes.reserve(bytes.len() + 1);
        self.bytes.extend_from_slice(bytes);
        self.overflowed |= self.bytes.len() > self.cap;
        if self.overflowed && self.bytes.len() > 2 * END_BYTES {
            self.bytes.drain(END_BYTES..self.bytes.len() - END_BYTES);
            self.bytes.shrink_to_fit();
            self.reservation = None;
        }
    }

    /// Waits until the process has room for more of this frame. Cancel-safe.
    pub(crate) async fn wait_for_room(&mut self, throttle: &Throttle) {
        throttle.grow(&mut self.reservation, self.bytes.len()).await;
    }

    /// Whether it holds only white space.
    pub fn is_blank(&self) -> bool {
        !self.overflowed && self.bytes.trim_ascii_start().is_empty()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Drops `prefix` from the start, and says whether it was there.
    pub(crate) fn strip_prefix(&mut self, prefix: &[u8]) -> bool {
        let is_there = self.bytes.starts_with(prefix);
        if is_there {
            self.bytes.drain(..prefix.len());
        }
        is_there
    }

    /// Adds another line.
    pub(crate) fn join(&mut self, line: Self) {
        if self.is_blank() {
            *self = line;
        } else {
            self.overflowed |= line.overflowed;
            self.push(b"\n");
            self.push(&line.bytes);
        }
    }

    /// Reads the frame.
    pub async fn into_frame(self) -> Frame {
        if self.overflowed {
            return Frame::too_long(&self.bytes);
        }
        if self.bytes.len() <= INLINE_BYTES {
            return Frame::parse(self.bytes);
        }
        let reservation = self.reservation.map(|reservation| reservation.settle(self.bytes.len()));
        let scan = tokio::task::spawn_blocking(|| Frame::parse(self.bytes));
        let mut frame = scan.await.unwrap_or_else(|error| Frame::Invalid(error.to_string()));
        if let Some(reservation) = reservation {
            frame.hold(reservation);
        }
        frame
    }
}

/// The lines of a stream.
pub struct Lines<R> {
    reader: BufReader<R>,
    line: Capped,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    /// Lines of up to `cap` bytes.
    pub fn new(reader: R, cap: usize) -> Self {
        Self { reader: BufReader::with_capacity(READ_BYTES, reader), line: Capped::new(cap) }
    }

    /// The next line without its line end, or `None` once the stream has ended or failed. Cancel-safe.
    pub async fn next(&mut self) -> Option<Capped> {
        self.read_line(None).await
    }

    /// Like [`next`](Self::next), for a server's lines: a long one is read only when there is room for it.
    pub(crate) async fn next_throttled(&mut self, throttle: &Throttle) -> Option<Capped> {
        self.read_line(Some(throttle)).await
    }

    async fn read_line(&mut self, throttle: Option<&Throttle>) -> Option<Capped> {
        loop {
            if let Some(throttle) = throttle {
                self.line.wait_for_room(throttle).await;
            }
            let buffer = self.reader.fill_buf().await.unwrap_or_default();
            let length = buffer.len();
            let end = memchr::memchr(b'\n', buffer);
            if length == 0 && self.line.is_blank() {
                return None;
            }
            self.line.push(&buffer[..end.unwrap_or(length)]);
            self.reader.consume(end.map_or(length, |end| end + 1));
            if end.is_some() || length == 0 {
                self.line.bytes.pop_if(|last| *last == b'\r');
                let next = Capped::new(self.line.cap);
                return Some(std::mem::replace(&mut self.line, next));
            }
        }
    }
}

/// Writes `line` and its line end at once.
pub async fn write_line(writer: &mut (impl AsyncWrite + Unpin), mut line: String) -> io::Result<()> {
    line.push('\n');
    writer.write_all(line.as_bytes()).await?;
    writer.flush().await
}
