//! Says what each line of a diff is, and counts the changes.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::ansi;
use foldout_base::lines::{Line, head};

use crate::budget::Budget;
use crate::text::commit::after_graph;
use crate::text::excerpt::join_facts;
use crate::text::lines::{first_line, starts_with_any};
use crate::{count, thousands};

/// How much of a line is read.
const LINE_START_BYTES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    File,
    Hunk,
    Added,
    Removed,
    Other,
}

pub struct MarkedLine<'a> {
    pub mark: Mark,
    pub line: Line<'a>,
    /// Its start, without colours or the graph of a history.
    pub text: Cow<'a, str>,
}

pub fn marks<'a>(
    source: &'a str,
    range: Range<usize>,
    budget: &Budget,
) -> impl Iterator<Item = MarkedLine<'a>> {
    let end = range.end;
    let gutter = graph_width(source.get(range.clone()).unwrap_or_default());
    let mut position = Position::default();
    budget.lines(source, range).map(move |line| {
        let text = plain(line.text, gutter);
        let new_name_follows = || plain(&source[line.end..end], gutter).starts_with("+++ ");
        MarkedLine { mark: position.pass(&text, new_name_follows), line, text }
    })
}

/// Whether `line` starts the patch of a commit, perhaps beside a graph.
pub fn starts_patch(line: &str) -> bool {
    let rest = after_graph(line);
    // A message that quotes a patch is indented.
    starts_with_any(rest, &["diff --git ", "diff --cc ", "diff --combined "])
        && !line[..line.len() - rest.len()].ends_with("    ")
}

/// How much of each line `git log --graph` has drawn on, going by the header that `text` starts with.
fn graph_width(text: &str) -> usize {
    let first = plain(first_line(text), 0);
    let rest = after_graph(&first);
    if starts_with_any(rest, &["diff --", "@@ -", "@@@ -"]) { first.len() - rest.len() } else { 0 }
}

fn plain(line: &str, gutter: usize) -> Cow<'_, str> {
    match ansi::strip(head(line, LINE_START_BYTES)) {
        Cow::Borrowed(text) => Cow::Borrowed(text.get(gutter..).unwrap_or_default()),
        Cow::Owned(text) => Cow::Owned(text.get(gutter..).unwrap_or_default().to_owned()),
    }
}

/// How far the header of a file has got.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Header {
    Index,
    Command,
    /// It has had its `---`, or there is none.
    #[default]
    Over,
}

/// Where in a diff a line is. Each hunk is counted off, since a removed `-- x` looks like a file's header.
#[derive(Default)]
struct Position {
    /// How many lines of the old and of the new text the hunk still has.
    old_left: usize,
    new_left: usize,
    header: Header,
    /// How many signs start a line of the hunk: one for each parent of a merge. None outside a hunk.
    columns: usize,
}

impl Position {
    /// Moves past a line.
    fn pass(&mut self, text: &str, new_name_follows: impl Fn() -> bool) -> Mark {
        let is_counted = self.old_left + self.new_left > 0;
        let signs = head(text, self.columns);
        let mark = match text.as_bytes().first() {
            Some(b'@') if text.starts_with("@@") => {
                let (old_left, new_left) = hunk_lengths(text).unwrap_or_default();
                let columns = text.bytes().take_while(|byte| *byte == b'@').count() - 1;
                *self = Self { old_left, new_left, header: Header::Over, columns };
                return Mark::Hunk;
            }
            Some(b'I') if text.starts_with("Index: ") => self.enter(Header::Index),
            Some(b'd') if text.starts_with("diff ") => self.enter(Header::Command),
            Some(b'B') if text.starts_with("Binary files ") => self.enter(Header::Over),
            Some(b'O') if text.starts_with("Only in ") => {
                *self = Self::default();
                Mark::File
            }
            Some(b'-') if !is_counted && text.starts_with("--- ") && new_name_follows() => {
                self.enter(Header::Over)
            }
            Some(b'+' | b'-' | b' ') if signs.contains('+') => Mark::Added,
            // Hunks that were written by hand often have the wrong lengths, or none.
            Some(b'-' | b' ')
                if signs.contains('-') && (is_counted || !matches!(text, "-- " | "--" | "---")) =>
            {
                Mark::Removed
            }
            _ => Mark::Other,
        };
        if !text.starts_with('\\') {
            self.old_left = self.old_left.saturating_sub(usize::from(mark != Mark::Added));
            self.new_left = self.new_left.saturating_sub(usize::from(mark != Mark::Removed));
        }
        mark
    }

    /// A line of a header starts a file, unless it carries on the header that is open.
    fn enter(&mut self, header: Header) -> Mark {
        let mark = if header > self.header { Mark::Other } else { Mark::File };
        *self = Self { header, ..Self::default() };
        mark
    }
}

/// The old and new lengths in `@@ -1,5 +1,7 @@`.
pub fn hunk_lengths(line: &str) -> Option<(usize, usize)> {
    let mut spans = line.strip_prefix("@@ -")?.split(' ');
    let length = |span: &str| span.split_once(',').map_or(Some(1), |(_, length)| length.parse::<u32>().ok());
    Some((length(spans.next()?)? as usize, length(spans.next()?.strip_prefix('+')?)? as usize))
}

#[derive(Default)]
pub struct Changes {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

impl Changes {
    pub fn of(text: &str, budget: &Budget) -> Self {
        let mut changes = Self::default();
        for line in marks(text, 0..text.len(), budget) {
            match line.mark {
                Mark::File => changes.files += 1,
                Mark::Added => changes.added += 1,
                Mark::Removed => changes.removed += 1,
                Mark::Hunk | Mark::Other => {}
            }
        }
        changes
    }

    /// `+3 -4`, or nothing if no line changed.
    pub fn lines(&self) -> String {
        if self.added + self.removed == 0 {
            return String::new();
        }
        format!("+{} -{}", thousands(self.added), thousands(self.removed))
    }

    /// `2 files, +3 -4`. One file goes without saying.
    pub fn with_files(&self) -> String {
        let files = if self.files > 1 { count(self.files, "file") } else { String::new() };
        join_facts([files, self.lines()], ", ")
    }
}
