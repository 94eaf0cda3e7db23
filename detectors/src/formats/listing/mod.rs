//! Search hits and file listings, by directory and file.

mod dialect;
mod hit;
mod sniff;

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashSet;
use foldout_base::ansi;
use foldout_base::lines::head;
use indexmap::IndexMap;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::text::excerpt::excerpt;
use crate::text::lines::{first_line, leading_digits};
use crate::text::partition::Partition;
use crate::text::runs::{first_to_last, range_of};
use crate::{Digest, Fallback, Label, Role, Section, count, thousands};
use dialect::{ListingNode, ListingStyle};

pub use dialect::DIALECT_PREFIX;
pub use sniff::{explains, sniff, sniff_hits};

pub const EXAMPLE: &str = "a/1.md\na/2.md\na/3.md\na/4.md\nb/5.md\nb/6.md\nb/7.md\nb/8.md\n";

const MAX_PATH: usize = 400;
const MAX_EXTENSION: usize = 8;
/// A directory up to this long is repeated in the title of everything in it.
const SHORT_DIRECTORY: usize = 16;
const MAX_GROUPS_PER_NAME: usize = 2;
const SEPARATORS: [char; 2] = ['/', '\\'];

/// An outline names this many groups itself.
const FEW_GROUPS: usize = 12;

// How much is shown of each thing.
const LINE_BYTES: usize = 240;
const FIRST_HIT_BYTES: usize = 80;
const STEP_BYTES: usize = 60;
const SHOWN_STEPS: usize = 5;

pub struct Listing;

impl Detector for Listing {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let ListingNode::Group { style, .. } = ListingNode::of(section) else { return Ok(Vec::new()) };
        let groups = split_by_path(source, section.range.clone(), style, budget);
        Ok(if groups.is_empty() { split_by_line(source, section.range.clone(), budget) } else { groups })
    }

    fn label(&self, source: &str, section: &Section, budget: &Budget) -> Label {
        group_label(source, section, budget)
            .unwrap_or_else(|| Label::new("", excerpt(section.text(source), LINE_BYTES)))
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        // Only the top has no title to name its directory.
        let summary = match ListingNode::of(parent) {
            ListingNode::Group { style, named_bytes: None } => {
                Some(top_summary(source, parent, children, style, budget))
            }
            _ => None,
        };
        let uniform = children.first().is_some_and(|first| ListingNode::of(first) == ListingNode::Line);
        Digest { summary, uniform, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        parent: &Section,
        _: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        let style = ListingNode::of(parent).style();
        let shared = shared_directory(entries(source, parent.range.clone(), style, budget));
        let noun = noun(source, parent);
        runs.iter()
            .map(|run| {
                describe_groups(source, run, style, shared, noun, budget)
                    .unwrap_or_else(|| first_to_last(source, run, budget))
            })
            .collect()
    }
}

/// A group for each file or directory under the directory that all the paths share.
fn split_by_path(source: &str, range: Range<usize>, style: ListingStyle, budget: &Budget) -> Vec<Section> {
    let shared = shared_directory(entries(source, range.clone(), style, budget));
    let group = ListingNode::Group { style, named_bytes: Some(shared.len()) }.format();
    let mut partition = Partition::new(range.clone());
    let mut current = None;
    let mut seen = HashSet::default();
    let mut groups = 0;
    for ListedLine { start, path, .. } in entries(source, range, style, budget) {
        let step = path.get(shared.len()..).unwrap_or_default().split(SEPARATORS).next();
        if current != step {
            current = step;
            partition.cut(start, group.clone());
            seen.insert(step);
            groups += 1;
        }
    }
    // Where files take turns, a group would hold a few of a file's lines and seem to hold them all.
    if groups > seen.len() * MAX_GROUPS_PER_NAME { Vec::new() } else { partition.finish_if_several() }
}

fn split_by_line(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    for line in budget.lines(source, range).filter(|line| !line.is_blank() && line.text != "--") {
        partition.cut(line.start, ListingNode::Line.format());
    }
    partition.finish_if_several()
}

fn group_label(source: &str, section: &Section, budget: &Budget) -> Option<Label> {
    let ListingNode::Group { style, named_bytes } = ListingNode::of(section) else { return None };
    let named_bytes = named_bytes.unwrap_or(0);
    let entries = || entries(source, section.range.clone(), style, budget);
    let first = entries().next()?;
    let shared = shared_directory(entries());
    let is_one_path = entries().all(|entry| entry.path == first.path);
    let path = if is_one_path { first.path } else { shared };
    let own = path.get(named_bytes..).filter(|own| !own.is_empty());
    let title = excerpt(own.filter(|_| named_bytes > SHORT_DIRECTORY).unwrap_or(path), MAX_PATH);
    let summary = if !is_one_path {
        let (size, busiest) = contents(entries(), shared, noun(source, section));
        format!("{size}: {busiest}")
    } else if style == ListingStyle::Paths {
        String::new()
    } else {
        let mut items = entries().filter(|entry| entry.is_item);
        let example = items.next().map(|entry| excerpt(entry.rest, FIRST_HIT_BYTES));
        match (example, items.count()) {
            (Some(example), more @ 1..) => format!("{}: {example}", count(1 + more, noun(source, section))),
            (only, _) => only.unwrap_or_default(),
        }
    };
    let path = ansi::strip(path);
    let bare = path.trim_end_matches(SEPARATORS);
    let names = [bare, bare.trim_start_matches("./"), bare.rsplit(SEPARATORS).next().unwrap_or(bare)];
    let role = match own {
        _ if !summary.is_empty() => Role::Named,
        None => Role::Lead,
        Some(_) => Role::Content,
    };
    Some(Label { names: names.map(str::to_owned).into(), role, ..Label::new(title, summary) })
}

fn top_summary(
    source: &str,
    top: &Section,
    children: &[Section],
    style: ListingStyle,
    budget: &Budget,
) -> String {
    let entries = || entries(source, top.range.clone(), style, budget);
    let directory = shared_directory(entries());
    let (mut summary, busiest) = contents(entries(), directory, noun(source, top));
    if !matches!(directory, "" | "./") {
        summary += &format!(" under {}", excerpt(directory, MAX_PATH));
    }
    let are_named = children.len() <= FEW_GROUPS
        && children.iter().all(|child| ListingNode::of(child) != ListingNode::Line);
    if are_named || busiest.is_empty() { summary } else { format!("{summary}: {busiest}") }
}

/// The first and last names under `shared` in `run`, and its size. `None` for a run of lines.
fn describe_groups(
    source: &str,
    run: &[Section],
    style: ListingStyle,
    shared: &str,
    noun: &str,
    budget: &Budget,
) -> Option<String> {
    let [first, last] = [run.first()?, run.last()?].map(|end| {
        let entry = entries(source, end.range.clone(), style, budget).next();
        let path = entry.filter(|_| ListingNode::of(end) != ListingNode::Line)?.path;
        Some(excerpt(path.get(shared.len()..)?.split_inclusive(SEPARATORS).next()?, STEP_BYTES))
    });
    let items = entries(source, range_of(run)?, style, budget).filter(|entry| entry.is_item);
    Some(format!("{} … {}; {}", first?, last?, count(items.count(), noun)))
}

/// A line, and the path that it belongs to.
struct ListedLine<'a> {
    start: usize,
    path: &'a str,
    /// What the line says besides the path.
    rest: &'a str,
    /// It is a hit or a file, as against context or a heading.
    is_item: bool,
}

fn entries<'a>(
    source: &'a str,
    range: Range<usize>,
    style: ListingStyle,
    budget: &Budget,
) -> impl Iterator<Item = ListedLine<'a>> {
    let mut heading = None;
    let mut is_of_directories = false;
    budget.lines(source, range).filter_map(move |line| {
        let text = line.text;
        let (path, rest, is_item) = match style {
            _ if line.is_blank() => {
                heading = None;
                return None;
            }
            ListingStyle::Hits => hit::unnumbered(text).map(|hit| (hit.path, hit.rest, hit.is_match))?,
            ListingStyle::NumberedHits => {
                hit::numbered(text).map(|hit| (hit.path, hit.rest, hit.is_match))?
            }
            ListingStyle::Headed => match heading {
                Some(path) if is_of_directories => (path, text, !text.starts_with("total ")),
                Some(path) => (path, text, !is_context(text)),
                None => {
                    is_of_directories = text.ends_with(':');
                    (*heading.insert(text.trim_end_matches(':')), "", false)
                }
            },
            ListingStyle::Paths => (text.trim_ascii(), "", true),
        };
        Some(ListedLine { start: line.start, path: head(path, MAX_PATH), rest, is_item })
    })
}

fn is_context(line: &str) -> bool {
    let line = ansi::strip(head(line, MAX_PATH));
    let digits = leading_digits(&line);
    line == "--" || (digits > 0 && line[digits..].starts_with('-'))
}

/// The longest directory, with its last separator, that holds all of `entries` or is one of them.
fn shared_directory<'a>(mut entries: impl Iterator<Item = ListedLine<'a>>) -> &'a str {
    let Some(ListedLine { path: first, .. }) = entries.next() else { return "" };
    let directory = |path: &'a str| &path[..path.rfind(SEPARATORS).map_or(0, |at| at + 1)];
    // A directory is often listed just before what is in it.
    let mut shared = match entries.find(|entry| entry.path != first) {
        Some(ListedLine { path, .. })
            if path.strip_prefix(first).is_some_and(|rest| rest.starts_with(SEPARATORS)) =>
        {
            &path[..=first.len()]
        }
        Some(ListedLine { path, .. }) => narrowed(directory(first), path),
        None => directory(first),
    };
    for entry in entries {
        shared = narrowed(shared, entry.path);
    }
    shared
}

fn narrowed<'a>(mut directory: &'a str, path: &str) -> &'a str {
    while !path.starts_with(directory) && path != &directory[..directory.len() - 1] {
        directory = &directory[..directory[..directory.len() - 1].rfind(SEPARATORS).map_or(0, |at| at + 1)];
    }
    directory
}

fn noun(source: &str, section: &Section) -> &'static str {
    match ListingNode::of(section).style() {
        ListingStyle::Hits | ListingStyle::NumberedHits => "hit",
        ListingStyle::Headed if !first_line(section.text(source)).ends_with(':') => "hit",
        ListingStyle::Headed | ListingStyle::Paths => "entry",
    }
}

/// How much is under `directory`, and where most of it is.
fn contents<'a>(
    entries: impl Iterator<Item = ListedLine<'a>>,
    directory: &str,
    noun: &str,
) -> (String, String) {
    const MAX_STEPS: usize = 2_000;
    let mut items = 0;
    let mut files = HashSet::default();
    let mut last = "";
    let mut steps = IndexMap::<&str, (&str, usize), foldhash::fast::RandomState>::default();
    for ListedLine { path, .. } in entries
        .filter(|entry| entry.is_item && (entry.path.len() > directory.len() || !entry.rest.is_empty()))
    {
        items += 1;
        if last != path && noun == "hit" {
            files.insert(path);
        }
        last = path;
        let step = path.get(directory.len()..).and_then(|rest| rest.split_inclusive(SEPARATORS).next());
        let Some(step) = step else { continue };
        // A directory may be listed both by itself and in the paths under it.
        let name = step.trim_end_matches(SEPARATORS);
        if steps.len() < MAX_STEPS || steps.contains_key(name) {
            let (shown, items) = steps.entry(name).or_default();
            *shown = step.max(shown);
            *items += 1;
        }
    }
    steps.sort_by_cached_key(|_, (_, items)| Reverse(*items));
    let busiest = steps.values().take(SHOWN_STEPS).map(|&(step, items)| {
        if items > 1 {
            format!("{} {}", excerpt(step, STEP_BYTES), thousands(items))
        } else {
            excerpt(step, STEP_BYTES)
        }
    });
    let mut busiest: Vec<String> = busiest.collect();
    busiest.extend((steps.len() > busiest.len()).then(|| "…".to_owned()));
    let place = if noun == "hit" { format!(" in {}", count(files.len(), "file")) } else { String::new() };
    (format!("{}{place}", count(items, noun)), busiest.join(", "))
}

fn has_extension(path: &str) -> bool {
    // Colour codes may follow it.
    let extension = path.rsplit_once('.').and_then(|(_, rest)| rest.split('\x1b').next()).unwrap_or_default();
    extension.len() <= MAX_EXTENSION
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.chars().all(|c| c.is_ascii_alphanumeric())
}
