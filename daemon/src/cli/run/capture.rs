//! What a command printed, in bounded memory.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use foldout_detectors::size;

use crate::app::App;
use crate::platform::{self, Stream};

/// The most that is folded. Of more, that is the start and the end.
const MAX_FOLDED_BYTES: usize = 64_000_000;
/// Past this, output is never short, so its streams need not be told apart.
const MAX_RUNS: usize = 1 << 16;

pub struct Capture {
    head: Vec<u8>,
    /// Where in `head` each run of one stream starts.
    runs: Vec<(usize, Stream)>,
    /// How much of `head` has been passed on already.
    printed: usize,
    /// The last of what came after `head`.
    tail: VecDeque<u8>,
    total: usize,
    /// The most for `head`, and for `tail`.
    half: usize,
    copy: FullCopy,
}

/// Every byte, for when the folded text lacks some. The file has no name, so a kill leaves nothing behind.
struct FullCopy {
    directory: PathBuf,
    max_bytes: u64,
    /// `None` until it is needed, and `Some(Err(_))` once it has been given up.
    file: Option<io::Result<File>>,
}

impl Capture {
    pub fn new(app: &App) -> Self {
        Self {
            head: Vec::new(),
            runs: Vec::new(),
            printed: 0,
            tail: VecDeque::new(),
            total: 0,
            half: MAX_FOLDED_BYTES.min(app.config.limits.message_bytes) / 2,
            copy: FullCopy {
                directory: app.paths.state.clone(),
                max_bytes: app.config.store.max_bytes,
                file: None,
            },
        }
    }

    pub fn push(&mut self, stream: Stream, bytes: &[u8]) {
        if self.total + bytes.len() > 2 * self.half {
            self.start_copy();
            self.copy.append(bytes, self.total);
        }
        self.total += bytes.len();
        if self.runs.last().is_none_or(|&(_, last)| last != stream) && self.runs.len() < MAX_RUNS {
            self.runs.push((self.head.len(), stream));
        }
        let (for_head, for_tail) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(for_head);
        let for_tail = &for_tail[for_tail.len().saturating_sub(self.half)..];
        self.tail.drain(..(self.tail.len() + for_tail.len()).saturating_sub(self.half));
        self.tail.extend(for_tail);
    }

    pub fn bytes(&self) -> usize {
        self.total
    }

    /// Whether it ends in the middle of a line that has not been passed on.
    pub fn may_end_with_prompt(&self) -> bool {
        self.tail.is_empty() && self.head[self.printed..].last().is_some_and(|&last| last != b'\n')
    }

    /// Passes on what is kept, each byte to the stream that it came from.
    pub fn print(&mut self) -> io::Result<()> {
        let ends = self.runs.iter().skip(1).map(|&(start, _)| start).chain([self.head.len()]);
        for (&(start, stream), end) in self.runs.iter().zip(ends) {
            write(stream, &self.head[start.max(self.printed).min(end)..end])?;
        }
        self.printed = self.head.len();
        write(Stream::Out, self.gap().as_bytes())?;
        write(Stream::Out, self.tail.make_contiguous())
    }

    /// The text to fold, and how it differs from what was printed, if it does.
    pub fn text(&mut self) -> (String, Option<&'static str>) {
        let gap = self.gap();
        let bytes = [&self.head, gap.as_bytes(), self.tail.make_contiguous()].concat();
        let (text, is_exact) = match String::from_utf8(bytes) {
            Ok(text) => (text, true),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), false),
        };
        if !gap.is_empty() {
            return (
                text,
                Some("The output was too long to fold, so the result is only its start and its end."),
            );
        }
        (text, (!is_exact).then_some("The output is not all UTF-8, so the result has U+FFFD for some bytes."))
    }

    /// A file with all of the output.
    pub fn into_file(mut self) -> io::Result<File> {
        self.start_copy();
        self.copy.file.unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()))
    }

    /// The line that stands for what is not kept.
    fn gap(&self) -> String {
        match self.total - self.head.len() - self.tail.len() {
            0 => String::new(),
            bytes => format!("\n[foldout left out {} here]\n", size(bytes)),
        }
    }

    fn start_copy(&mut self) {
        if self.copy.file.is_none() {
            let directory = &self.copy.directory;
            let file =
                platform::create_private_directory(directory).and_then(|()| tempfile::tempfile_in(directory));
            self.copy.file = Some(file);
            self.copy.append(&self.head, 0);
            self.copy.append(self.tail.make_contiguous(), self.head.len());
        }
    }
}

impl FullCopy {
    fn append(&mut self, bytes: &[u8], written: usize) {
        let Some(Ok(file)) = &mut self.file else { return };
        let outcome = if (written + bytes.len()) as u64 > self.max_bytes {
            Err(io::Error::other("it is larger than store.maxBytes"))
        } else {
            file.write_all(bytes)
        };
        if let Err(error) = outcome {
            self.file = Some(Err(error));
        }
    }
}

fn write(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    match stream {
        Stream::Out => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Stream::Err => io::stderr().write_all(bytes),
    }
}
