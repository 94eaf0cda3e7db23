//! Unified diffs, by file and hunk.

use std::ops::Range;

use super::lines::{
    Line, excerpt, filled_lines, first_line, head, head_lines, indent, lines, lines_of, starts_with_any,
    without_ansi,
};
use super::tiles::{Clock, LARGE, Tiles, format};
use crate::detector::{Detector, first_to_last};
use crate::{Digest, Fallback, Format, Kind, Label, Limits, Role, Section, count, thousands};

const PREAMBLE: &str = "preamble";
const FILE: &str = "file";
const HEADER: &str = "header";
const HUNK: &str = "hunk";
/// A stretch of a long hunk.
const STRETCH: &str = "stretch";

const STRETCH_BYTES: usize = 1_500;

pub(super) struct Diff;

impl Detector for Diff {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let range = section.range.clone();
        let mut parts = Vec::new();
        let dialect = section.format.dialect.as_str();
        if dialect.is_empty() {
            parts = cut_at(source, range.clone(), Mark::File, [PREAMBLE, FILE], &mut clock)?;
        }
        // A diff of one file has its hunks at the top, and one bare hunk its stretches.
        if parts.is_empty() && matches!(dialect, "" | FILE) {
            parts = cut_at(source, range.clone(), Mark::Hunk, [HEADER, HUNK], &mut clock)?;
        }
        if parts.is_empty() && matches!(dialect, "" | HUNK) && range.len() > LARGE {
            parts = stretches(source, range);
        }
        Ok(parts)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let text = section.text(source);
        match section.format.dialect.as_str() {
            PREAMBLE => Label::new("", super::commits::subject(text).unwrap_or_else(|| excerpt(text, 240))),
            HEADER => Label { role: Role::Lead, ..Label::new(file(text).0, "") },
            FILE => {
                let (path, status) = file(text);
                let changes = Changes::of(text);
                let facts = [status, changes.to_string(), places(text)];
                let facts: Vec<&str> =
                    facts.iter().map(String::as_str).filter(|fact| !fact.is_empty()).collect();
                let names = path.rsplit_once('/').map(|(_, name)| name.to_owned()).into_iter().collect();
                Label { names, role: Role::Named, ..Label::new(path, facts.join("; ")) }
            }
            HUNK => {
                let summary = format!("{}: {}", Changes::of(text), first_change(text));
                Label::new(excerpt(first_line(text), 120), summary)
            }
            STRETCH => Label::new("", excerpt(first_line(text), 120)),
            _ => Label::new("", Changes::of(text).with_files()),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        let is_whole =
            parent.format.dialect.is_empty() && children.iter().all(|child| child.format.dialect != STRETCH);
        Digest { summary: is_whole.then(|| changes_in(source, children).with_files()), ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        let describe = |run: &[Section]| match run {
            [first, .., last] if first.format.dialect == FILE => {
                let path = |section: &Section| file(section.text(source)).0;
                format!("{} … {}; {}", path(first), path(last), changes_in(source, run))
            }
            _ => first_to_last(source, run),
        };
        runs.iter().map(|run| describe(children.get(run.clone()).unwrap_or_default())).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    File,
    Hunk,
    Added,
    Removed,
    Other,
}

/// Says what each line is. It counts off each hunk, since a removed `-- x` looks like a file's header.
fn marks(source: &str, range: Range<usize>) -> impl Iterator<Item = (Mark, Line<'_>)> {
    let end = range.end;
    let (mut old, mut new, mut is_in_header, mut has_hunk) = (0_usize, 0_usize, false, false);
    lines(source, range).map(move |line| {
        let text = without_ansi(head(line.text, 200));
        let is_counted = old + new > 0;
        let next_starts = |prefix| without_ansi(head(&source[line.end..end], 20)).starts_with(prefix);
        let mark = match text.as_bytes().first() {
            Some(b'@') if text.starts_with("@@") => {
                (old, new) = hunk_lengths(&text).unwrap_or_default();
                (is_in_header, has_hunk) = (false, true);
                return (Mark::Hunk, line);
            }
            Some(b'd' | b'I' | b'O') if starts_with_any(&text, &["diff ", "Index: ", "Only in "]) => {
                (old, new, is_in_header, has_hunk) = (0, 0, true, false);
                Mark::File
            }
            Some(b'-') if !is_counted && text.starts_with("--- ") && next_starts("+++ ") => {
                has_hunk = false;
                if std::mem::replace(&mut is_in_header, true) { Mark::Other } else { Mark::File }
            }
            // Hunks that were written by hand often have the wrong lengths, or none.
            Some(b'-') if is_counted || (has_hunk && text != "-- " && text != "---") => Mark::Removed,
            Some(b'+') if has_hunk => Mark::Added,
            _ => Mark::Other,
        };
        if !text.starts_with('\\') {
            old = old.saturating_sub(usize::from(mark != Mark::Added));
            new = new.saturating_sub(usize::from(mark != Mark::Removed));
        }
        (mark, line)
    })
}

/// The old and new lengths in `@@ -1,5 +1,7 @@`.
fn hunk_lengths(line: &str) -> Option<(usize, usize)> {
    let mut spans = line.strip_prefix("@@ -")?.split(' ');
    let length = |span: &str| span.split_once(',').map_or(Some(1), |(_, length)| length.parse::<u32>().ok());
    Some((length(spans.next()?)? as usize, length(spans.next()?.strip_prefix('+')?)? as usize))
}

fn cut_at(
    source: &str,
    range: Range<usize>,
    wanted: Mark,
    [before, each]: [&'static str; 2],
    clock: &mut Clock,
) -> Result<Vec<Section>, Fallback> {
    let mut tiles = Tiles::new(range.clone());
    for (mark, line) in marks(source, range) {
        clock.tick()?;
        if mark == wanted {
            tiles.cut(line.start, format(Kind::Diff, each));
        } else if tiles.last().is_none() && !line.is_blank() {
            tiles.cut(line.start, format(Kind::Diff, before));
        }
    }
    Ok(tiles.several())
}

/// A section for each file of a patch that starts with one.
pub(super) fn files(source: &str, range: Range<usize>, clock: &mut Clock) -> Result<Vec<Section>, Fallback> {
    let files = cut_at(source, range.clone(), Mark::File, [PREAMBLE, FILE], clock)?;
    Ok(if files.is_empty() { vec![Section::new(range, format(Kind::Diff, FILE))] } else { files })
}

/// Cuts a long hunk where the text in it starts something new: after a blank line, and not far indented.
fn stretches(source: &str, range: Range<usize>) -> Vec<Section> {
    let mut tiles = Tiles::new(range.clone());
    tiles.cut(range.start, format(Kind::Diff, STRETCH));
    let (mut start, mut follows_blank) = (range.start, false);
    for line in lines(source, range) {
        let text = without_ansi(head(line.text, 200));
        let content = text.get(1..).unwrap_or_default();
        let is_blank = content.trim().is_empty();
        let allowed_indent = (line.start - start) / STRETCH_BYTES * 4;
        if !is_blank && ((follows_blank && indent(content) < allowed_indent) || line.start - start > LARGE) {
            start = line.start;
            tiles.cut(start, format(Kind::Diff, STRETCH));
        }
        follows_blank = is_blank;
    }
    tiles.several()
}

#[derive(Default)]
pub(super) struct Changes {
    files: usize,
    hunks: usize,
    added: usize,
    removed: usize,
}

impl Changes {
    pub fn of(text: &str) -> Self {
        let mut changes = Self::default();
        for (mark, _) in marks(text, 0..text.len()) {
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

fn changes_in(source: &str, run: &[Section]) -> Changes {
    let ends = run.first().zip(run.last());
    Changes::of(
        ends.and_then(|(first, last)| source.get(first.range.start..last.range.end)).unwrap_or_default(),
    )
}

/// The path of the file that `text` starts with, and what became of it if more than an edit.
fn file(text: &str) -> (String, String) {
    let start = without_ansi(head_lines(text, 2_000));
    let header: Vec<&str> = filled_lines(&start).take_while(|line| !line.starts_with("@@")).collect();
    let field = |name: &str| header.iter().find_map(|line| line.strip_prefix(name));
    let side = |name: &str, prefix: &str| {
        let path = field(name)?.split('\t').next()?.trim_matches('"');
        (path != "/dev/null").then(|| path.strip_prefix(prefix).unwrap_or(path))
    };
    let (old, new) = (side("--- ", "a/"), side("+++ ", "b/"));
    let named = || {
        field("diff ")
            .and_then(|names| names.rsplit_once(" b/").or(names.rsplit_once(' ')))
            .map(|(_, path)| path)
    };
    let first_hunk = filled_lines(&start).find(|line| line.starts_with("@@")).unwrap_or_default();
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
    (excerpt(path, 200), status)
}

/// The first few definitions that git names in the headers of the hunks.
fn places(text: &str) -> String {
    let mut places: Vec<String> = Vec::new();
    for line in lines_of(head_lines(text, 50_000)) {
        let line = without_ansi(head(line.text, 200));
        let Some((_, place)) = line.strip_prefix("@@ ").and_then(|rest| rest.split_once("@@ ")) else {
            continue;
        };
        let place = excerpt(place.split(['(', '{']).next().unwrap_or(place), 48);
        if !place.is_empty() && !places.contains(&place) && places.len() < 3 {
            places.push(place);
        }
    }
    if places.is_empty() { String::new() } else { format!("at {}", places.join(", ")) }
}

fn first_change(hunk: &str) -> String {
    let start = head_lines(hunk, 8_000);
    let first = |wanted| {
        marks(start, 0..start.len())
            .find(|(mark, line)| *mark == wanted && line.text.contains(char::is_alphabetic))
    };
    first(Mark::Added)
        .or_else(|| first(Mark::Removed))
        .map(|(_, line)| excerpt(line.text, 120))
        .unwrap_or_default()
}

pub(super) fn sniff(sample: &str) -> Option<Format> {
    let sample = without_ansi(sample);
    let is_mail =
        starts_with_any(first_line(&sample), &["From ", "From: ", "commit ", "Subject: ", "Description: "]);
    let opening = || filled_lines(&sample).take(if is_mail { 400 } else { 12 });
    let start = opening().position(|line| line.starts_with("diff --git ") || hunk_lengths(line).is_some())?;
    let is_quoted =
        opening().take(start).any(|line| starts_with_any(line, &["```", "~~~"]) || line.contains("\"\"\""));
    (is_mail || !is_quoted).then(|| Kind::Diff.into())
}
