//! Unified diffs, by file and hunk.

use std::ops::Range;

use foldout_base::ansi;
use foldout_base::lines::{Line, head, head_lines, lines_of, non_blank_lines};

use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::commit;
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::lines::{first_line, indent, sample_of, starts_with_any};
use crate::text::partition::{LARGE, Partition};
use crate::text::runs::{first_to_last, text_of};
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Kind, Label, Role, Section, count, thousands};

pub const EXAMPLE: &str =
    "--- a/shelf.txt\n+++ b/shelf.txt\n@@ -1 +1 @@\n-One\n+Two\n@@ -9 +9 @@\n-Three\n+Four\n";

dialects! {
    /// What a section of a diff is.
    enum DiffNode {
        Whole = "",
        /// The text before the first file.
        Preamble = "preamble",
        File = "file",
        /// The lines of a file before its first hunk.
        Header = "header",
        Hunk = "hunk",
        /// A stretch of a long hunk.
        Stretch = "stretch",
    }
}

/// For each this many bytes of a stretch, the next may start one step of indentation further in.
const STRETCH_BYTES: usize = 1_500;
const INDENT_STEP: usize = 4;

/// The first file or hunk comes within this many lines: of a diff, and of a mail or commit.
const OPENING_LINES: usize = 12;
const MAIL_OPENING_LINES: usize = 400;

// How much is read: of a line, of the line after a `---`, of a file's header, of a file for the
// definitions that it touches, and of a hunk for its first change.
const LINE_START_BYTES: usize = 200;
const NEXT_LINE_BYTES: usize = 20;
const HEADER_BYTES: usize = 2_000;
const PLACES_WINDOW_BYTES: usize = 50_000;
const FIRST_CHANGE_WINDOW_BYTES: usize = 8_000;

// How much is shown of each thing.
const PREAMBLE_BYTES: usize = 240;
const LINE_BYTES: usize = 120;
const PATH_BYTES: usize = 200;
const PLACE_BYTES: usize = 48;
const MAX_PLACES: usize = 3;

pub struct Diff;

impl Detector for Diff {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let range = section.range.clone();
        let node = DiffNode::of(section);
        let mut parts = Vec::new();
        if node == DiffNode::Whole {
            parts = cut_at(source, range.clone(), Mark::File, [DiffNode::Preamble, DiffNode::File], budget);
        }
        // A diff of one file has its hunks at the top, and one bare hunk its stretches.
        if parts.is_empty() && matches!(node, DiffNode::Whole | DiffNode::File) {
            parts = cut_at(source, range.clone(), Mark::Hunk, [DiffNode::Header, DiffNode::Hunk], budget);
        }
        if parts.is_empty() && matches!(node, DiffNode::Whole | DiffNode::Hunk) && range.len() > LARGE {
            parts = stretches(source, range, budget);
        }
        Ok(parts)
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        let text = section.text(source);
        match DiffNode::of(section) {
            DiffNode::Preamble => {
                Label::new("", commit::subject(text).unwrap_or_else(|| excerpt(text, PREAMBLE_BYTES)))
            }
            DiffNode::Header => Label { role: Role::Lead, ..Label::new(FileHeader::read(text).path, "") },
            DiffNode::File => {
                let FileHeader { path, status } = FileHeader::read(text);
                let summary = join_facts([status, Changes::of(text, budget).to_string(), places(text)], "; ");
                let names = path.rsplit_once('/').map(|(_, name)| name.to_owned()).into_iter().collect();
                Label { names, role: Role::Named, ..Label::new(path, summary) }
            }
            DiffNode::Hunk => {
                let summary = format!("{}: {}", Changes::of(text, budget), first_change(text));
                Label::new(excerpt(first_line(text), LINE_BYTES), summary)
            }
            DiffNode::Stretch => Label::new("", excerpt(first_line(text), LINE_BYTES)),
            DiffNode::Whole | DiffNode::Other => Label::new("", Changes::of(text, budget).with_files()),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        let is_whole =
            parent.is_whole() && children.iter().all(|child| DiffNode::of(child) != DiffNode::Stretch);
        let summary = is_whole.then(|| Changes::of(text_of(source, children), budget).with_files());
        Digest { summary, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        _: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        runs.iter().map(|run| describe_run(source, run, budget)).collect()
    }
}

fn describe_run(source: &str, run: &[Section], budget: &Budget) -> String {
    match run {
        [first, .., last] if DiffNode::of(first) == DiffNode::File => {
            let first_path = FileHeader::read(first.text(source)).path;
            let last_path = FileHeader::read(last.text(source)).path;
            format!("{first_path} … {last_path}; {}", Changes::of(text_of(source, run), budget))
        }
        _ => first_to_last(source, run, budget),
    }
}

/// What a line of a diff is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    File,
    Hunk,
    Added,
    Removed,
    Other,
}

/// Says what each line is.
fn marks<'a>(
    source: &'a str,
    range: Range<usize>,
    budget: &Budget,
) -> impl Iterator<Item = (Mark, Line<'a>)> {
    let end = range.end;
    let mut position = Position::default();
    budget.lines(source, range).map(move |line| (position.pass(line.text, &source[line.end..end]), line))
}

/// Where in a diff a line is. Each hunk is counted off, since a removed `-- x` looks like a file's header.
#[derive(Default)]
struct Position {
    /// How many lines of the old and of the new text the hunk still has.
    old_left: usize,
    new_left: usize,
    is_in_header: bool,
    has_hunk: bool,
}

impl Position {
    /// Moves past `line`, which `rest` follows.
    fn pass(&mut self, line: &str, rest: &str) -> Mark {
        let text = ansi::strip(head(line, LINE_START_BYTES));
        let is_counted = self.old_left + self.new_left > 0;
        let new_name_follows = || ansi::strip(head(rest, NEXT_LINE_BYTES)).starts_with("+++ ");
        let mark = match text.as_bytes().first() {
            Some(b'@') if text.starts_with("@@") => {
                let (old_left, new_left) = hunk_lengths(&text).unwrap_or_default();
                *self = Self { old_left, new_left, is_in_header: false, has_hunk: true };
                return Mark::Hunk;
            }
            Some(b'd' | b'I' | b'O') if starts_with_any(&text, &["diff ", "Index: ", "Only in "]) => {
                *self = Self { is_in_header: true, ..Self::default() };
                Mark::File
            }
            Some(b'-') if !is_counted && text.starts_with("--- ") && new_name_follows() => {
                let mark = if self.is_in_header { Mark::Other } else { Mark::File };
                *self = Self { is_in_header: true, ..Self::default() };
                mark
            }
            // Hunks that were written by hand often have the wrong lengths, or none.
            Some(b'-') if is_counted || (self.has_hunk && text != "-- " && text != "---") => Mark::Removed,
            Some(b'+') if self.has_hunk => Mark::Added,
            _ => Mark::Other,
        };
        if !text.starts_with('\\') {
            self.old_left = self.old_left.saturating_sub(usize::from(mark != Mark::Added));
            self.new_left = self.new_left.saturating_sub(usize::from(mark != Mark::Removed));
        }
        mark
    }
}

/// The old and new lengths in `@@ -1,5 +1,7 @@`.
fn hunk_lengths(line: &str) -> Option<(usize, usize)> {
    let mut spans = line.strip_prefix("@@ -")?.split(' ');
    let length = |span: &str| span.split_once(',').map_or(Some(1), |(_, length)| length.parse::<u32>().ok());
    Some((length(spans.next()?)? as usize, length(spans.next()?.strip_prefix('+')?)? as usize))
}

/// Starts a section of `each` at every `wanted` line, and one of `before` for any text above the first.
fn cut_at(
    source: &str,
    range: Range<usize>,
    wanted: Mark,
    [before, each]: [DiffNode; 2],
    budget: &Budget,
) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    for (mark, line) in marks(source, range, budget) {
        if mark == wanted {
            partition.cut(line.start, each.format(Kind::Diff));
        } else if partition.last().is_none() && !line.is_blank() {
            partition.cut(line.start, before.format(Kind::Diff));
        }
    }
    partition.finish_if_several()
}

/// A section for each file of a patch that starts with one.
pub fn files(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let files = cut_at(source, range.clone(), Mark::File, [DiffNode::Preamble, DiffNode::File], budget);
    if files.is_empty() { vec![Section::new(range, DiffNode::File.format(Kind::Diff))] } else { files }
}

/// Cuts a long hunk where the text in it starts something new: after a blank line, and not far indented.
fn stretches(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    partition.cut(range.start, DiffNode::Stretch.format(Kind::Diff));
    let mut start = range.start;
    let mut follows_blank = false;
    for line in budget.lines(source, range) {
        let text = ansi::strip(head(line.text, LINE_START_BYTES));
        let content = text.get(1..).unwrap_or_default();
        let is_blank = content.trim().is_empty();
        let allowed_indent = (line.start - start) / STRETCH_BYTES * INDENT_STEP;
        if !is_blank && ((follows_blank && indent(content) < allowed_indent) || line.start - start > LARGE) {
            start = line.start;
            partition.cut(start, DiffNode::Stretch.format(Kind::Diff));
        }
        follows_blank = is_blank;
    }
    partition.finish_if_several()
}

#[derive(Default)]
pub struct Changes {
    files: usize,
    hunks: usize,
    added: usize,
    removed: usize,
}

impl Changes {
    pub fn of(text: &str, budget: &Budget) -> Self {
        let mut changes = Self::default();
        for (mark, _) in marks(text, 0..text.len(), budget) {
            match mark {
                Mark::File => changes.files += 1,
                Mark::Hunk => changes.hunks += 1,
                Mark::Added => changes.added += 1,
                Mark::Removed => changes.removed += 1,
                Mark::Other => {}
            }
        }
        changes
    }

    pub fn with_files(&self) -> String {
        if self.files > 1 { format!("{}, {self}", count(self.files, "file")) } else { self.to_string() }
    }
}

impl std::fmt::Display for Changes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.hunks > 0 {
            write!(out, "+{} -{}", thousands(self.added), thousands(self.removed))?;
        }
        if self.hunks > 1 {
            write!(out, " in {}", count(self.hunks, "hunk"))?;
        }
        Ok(())
    }
}

struct FileHeader {
    path: String,
    /// What became of the file, if more than an edit.
    status: String,
}

impl FileHeader {
    /// The header that `text` starts with.
    fn read(text: &str) -> Self {
        let start = ansi::strip(head_lines(text, HEADER_BYTES));
        let header: Vec<&str> = non_blank_lines(&start).take_while(|line| !line.starts_with("@@")).collect();
        let field = |name: &str| header.iter().find_map(|line| line.strip_prefix(name));
        let side = |name: &str, prefix: &str| {
            let path = field(name)?.split('\t').next()?.trim_matches('"');
            (path != "/dev/null").then(|| path.strip_prefix(prefix).unwrap_or(path))
        };
        let old = side("--- ", "a/");
        let new = side("+++ ", "b/");
        let named = || {
            field("diff ")
                .and_then(|names| names.rsplit_once(" b/").or(names.rsplit_once(' ')))
                .map(|(_, path)| path)
        };
        let first_hunk = non_blank_lines(&start).find(|line| line.starts_with("@@")).unwrap_or_default();
        let is_deleted = field("deleted file").is_some() || first_hunk.contains(" +0,0 @@");
        let path = field("rename to ")
            .or(new.filter(|_| !is_deleted))
            .or(old)
            .or_else(named)
            .or(header.first().copied())
            .unwrap_or_default();

        let status = match field("rename from ") {
            Some(from) => format!("renamed from {from}"),
            None if field("new file").is_some() || first_hunk.starts_with("@@ -0,0 ") => "new".to_owned(),
            None if is_deleted => "deleted".to_owned(),
            None if field("Binary files").or(field("GIT binary")).is_some() => "binary".to_owned(),
            None => field("new mode ").map(|mode| format!("mode {mode}")).unwrap_or_default(),
        };
        Self { path: excerpt(path, PATH_BYTES), status }
    }
}

/// The first few definitions that git names in the headers of the hunks.
fn places(text: &str) -> String {
    let mut places: Vec<String> = Vec::new();
    for line in lines_of(head_lines(text, PLACES_WINDOW_BYTES)) {
        let line = ansi::strip(head(line.text, LINE_START_BYTES));
        let Some((_, place)) = line.strip_prefix("@@ ").and_then(|rest| rest.split_once("@@ ")) else {
            continue;
        };
        let place = excerpt(place.split(['(', '{']).next().unwrap_or(place), PLACE_BYTES);
        if !place.is_empty() && !places.contains(&place) && places.len() < MAX_PLACES {
            places.push(place);
        }
    }
    if places.is_empty() { String::new() } else { format!("at {}", places.join(", ")) }
}

fn first_change(hunk: &str) -> String {
    let start = head_lines(hunk, FIRST_CHANGE_WINDOW_BYTES);
    let first = |wanted| {
        marks(start, 0..start.len(), &Budget::unlimited())
            .find(|(mark, line)| *mark == wanted && line.text.contains(char::is_alphabetic))
    };
    first(Mark::Added)
        .or_else(|| first(Mark::Removed))
        .map(|(_, line)| excerpt(line.text, LINE_BYTES))
        .unwrap_or_default()
}

pub fn explains(sample: &Sample) -> Share {
    #[rustfmt::skip]
    const HEADERS: &[&str] = &[
        "diff ", "index ", "Index: ", "====", "new ", "old ", "deleted ", "similarity ", "rename ", "copy ",
        "Binary files ", "Only in ", "commit ", "Author", "Date: ", "From", "Subject: ",
    ];
    // The message of a mail, and the data of a binary patch, can be longer than the hunks.
    let is_mail = sample
        .lines()
        .next()
        .is_some_and(|line| starts_with_any(line, &["From ", "From: ", "Description: "]));
    sample.share(|line| {
        is_mail
            || line.starts_with(['+', '-', ' ', '@', '\\', '<', '>', '!', '*'])
            || starts_with_any(line, HEADERS)
            || !line.contains(' ')
    })
}

pub fn sniff(text: &str) -> Option<Format> {
    let sample = ansi::strip(sample_of(text));
    let is_mail =
        starts_with_any(first_line(&sample), &["From ", "From: ", "commit ", "Subject: ", "Description: "]);
    let opening = || non_blank_lines(&sample).take(if is_mail { MAIL_OPENING_LINES } else { OPENING_LINES });
    let start = opening().position(|line| line.starts_with("diff --git ") || hunk_lengths(line).is_some())?;
    let is_quoted =
        opening().take(start).any(|line| starts_with_any(line, &["```", "~~~"]) || line.contains("\"\"\""));
    (is_mail || !is_quoted).then(|| Kind::Diff.into())
}
