//! Unified diffs, by directory, file and hunk.

mod directories;
mod functions;
mod header;
mod marks;
mod sniff;

use std::ops::Range;

use foldhash::HashSet;
use foldout_base::ansi;
use foldout_base::lines::{head, head_lines};

use super::code;
use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::lines::{first_line, indent};
use crate::text::partition::{LARGE, Partition};
use crate::text::runs::{first_to_last, range_of, text_of};
use crate::text::{base_name, commit};
use crate::{Digest, Fallback, Kind, Label, Role, Section};
use functions::Functions;
use header::FileHeader;
use marks::{Mark, MarkedLine, marks};

pub use marks::{Changes, starts_patch};
pub use sniff::{explains, sniff};

pub const EXAMPLE: &str =
    "--- a/shelf.txt\n+++ b/shelf.txt\n@@ -1 +1 @@\n-One\n+Two\n@@ -9 +9 @@\n-Three\n+Four\n";

dialects! {
    /// What a section of a diff is.
    enum DiffNode {
        Whole = "",
        /// The text before the first file.
        Preamble = "preamble",
        /// Neighbouring files in one directory.
        Directory = "directory",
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

// How much is read: of a line, and of a hunk for its first change.
const LINE_START_BYTES: usize = 200;
const FIRST_CHANGE_WINDOW_BYTES: usize = 8_000;

// How much is shown of each thing.
const PREAMBLE_BYTES: usize = 240;
const LINE_BYTES: usize = 80;

pub struct Diff;

impl Detector for Diff {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let range = section.range.clone();
        let node = DiffNode::of(section);
        let mut parts = Vec::new();
        if matches!(node, DiffNode::Whole | DiffNode::Directory) {
            parts = directories::gather(source, files(source, range.clone(), budget), budget);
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
            DiffNode::Preamble if sniff::is_stat(first_line(text)) => {
                Label { role: Role::Boilerplate, ..Label::new("diffstat", "") }
            }
            DiffNode::Preamble => {
                Label::new("", commit::subject(text).unwrap_or_else(|| excerpt(text, PREAMBLE_BYTES)))
            }
            DiffNode::Header => Label { role: Role::Lead, ..Label::new(FileHeader::read(text).path, "") },
            DiffNode::Directory => directory_label(source, section, budget),
            DiffNode::File => {
                let FileHeader { path, status } = FileHeader::read(text);
                let functions = if code::is_source_file(&path) {
                    Functions::changed_in(text)
                } else {
                    Functions::default()
                };
                let changes = join_facts([Changes::of(text, budget).lines(), functions.list()], " in ");
                let names = path.rsplit_once('/').map(|(_, name)| name.to_owned()).into_iter().collect();
                Label { names, role: Role::Named, ..Label::new(path, join_facts([status, changes], "; ")) }
            }
            DiffNode::Hunk => hunk_label(text, budget),
            DiffNode::Stretch => Label::new("", excerpt(first_line(text), LINE_BYTES)),
            DiffNode::Whole | DiffNode::Other => Label::new("", Changes::of(text, budget).with_files()),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        let is_whole =
            parent.is_whole() && children.iter().all(|child| DiffNode::of(child) != DiffNode::Stretch);
        let summary = is_whole.then(|| {
            let mut changes = Changes::of(text_of(source, children), budget);
            // A file may be there twice, as when staged changes follow unstaged ones.
            let paths = paths_in(source, range_of(children).unwrap_or_default(), budget);
            changes.files = paths.iter().filter(|path| !path.is_empty()).collect::<HashSet<_>>().len();
            changes.with_files()
        });
        let summary = summary.filter(|summary| !summary.is_empty());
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

fn directory_label(source: &str, directory: &Section, budget: &Budget) -> Label {
    let paths = paths_in(source, directory.range.clone(), budget);
    let path = directories::shared_directory(&paths);
    let bare = path.trim_end_matches('/');
    let changes = Changes::of(directory.text(source), budget).with_files();
    let label = Label::new(path, format!("{changes}: {}", directories::contents(&paths)));
    Label { names: vec![bare.to_owned(), base_name(bare).to_owned()], role: Role::Named, ..label }
}

/// Its numbers, then the functions that it changes or, failing that, a definition that git found above it.
fn hunk_label(text: &str, budget: &Budget) -> Label {
    let header = ansi::strip(first_line(text));
    let header = commit::after_graph(&header);
    let numbers = header.match_indices("@ ").nth(1).map_or(header, |(at, _)| &header[..=at]);
    let functions = Functions::changed_in(text);
    let is_under_definition = code::definition_on(header[numbers.len()..].trim()).is_some();
    let quoted = if functions.names.is_empty() && is_under_definition { header } else { numbers };
    let title = join_facts([excerpt(quoted, LINE_BYTES), functions.list()], " ");
    let label = Label::new(title, join_facts([Changes::of(text, budget).lines(), first_change(text)], ": "));
    Label { names: functions.names.into_iter().collect(), ..label }
}

fn describe_run(source: &str, run: &[Section], budget: &Budget) -> String {
    let path = |section: &Section| match DiffNode::of(section) {
        DiffNode::File => Some(FileHeader::read(section.text(source)).path),
        DiffNode::Directory => {
            Some(directories::shared_directory(&paths_in(source, section.range.clone(), budget)).to_owned())
        }
        _ => None,
    };
    let [first, .., last] = run else { return first_to_last(source, run, budget) };
    match path(first).zip(path(last)) {
        Some((first, last)) => {
            join_facts([format!("{first} … {last}"), Changes::of(text_of(source, run), budget).lines()], "; ")
        }
        None => first_to_last(source, run, budget),
    }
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
    for MarkedLine { mark, line, .. } in marks(source, range, budget) {
        if mark == wanted {
            partition.cut(line.start, each.format(Kind::Diff));
        } else if partition.last().is_none() && !line.is_blank() {
            partition.cut(line.start, before.format(Kind::Diff));
        }
    }
    partition.finish_if_several()
}

/// The files in `range`, if there are several, and any text above them.
fn files(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    cut_at(source, range, Mark::File, [DiffNode::Preamble, DiffNode::File], budget)
}

fn paths_in(source: &str, range: Range<usize>, budget: &Budget) -> Vec<String> {
    directories::paths(source, &files(source, range, budget), budget)
}

/// The files or directories of a patch that starts with a file.
pub fn parts(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let parts = directories::gather(source, files(source, range.clone(), budget), budget);
    if parts.is_empty() { vec![Section::new(range, DiffNode::File.format(Kind::Diff))] } else { parts }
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

fn first_change(hunk: &str) -> String {
    let start = head_lines(hunk, FIRST_CHANGE_WINDOW_BYTES);
    let first = |wanted| {
        marks(start, 0..start.len(), &Budget::unlimited())
            .find(|line| line.mark == wanted && line.text.contains(char::is_alphabetic))
    };
    let change = first(Mark::Added).or_else(|| first(Mark::Removed));
    change.map(|line| excerpt(&line.text, LINE_BYTES)).unwrap_or_default()
}
