//! Search hits and file listings, by directory and file.

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;

use super::lines::{
    Line, excerpt, filled_lines, first_line, head, leading_digits, lines, lines_of, without_ansi,
};
use super::tiles::{Clock, Tiles, format};
use crate::detector::{Detector, first_to_last};
use crate::{Digest, Fallback, Format, Kind, Label, Limits, Role, Section, count, thousands};

/// Every line is `path:12:text` or `path:text`, or context around such a line.
const HITS: &str = "list-hits";
/// Every line is a path.
const PATHS: &str = "list-paths";
/// A path stands above its lines, as in `rg --heading` and `ls -R`.
const HEADED: &str = "list-headed";
const LINE: &str = "list-line";

const MAX_PATH: usize = 400;
/// A directory up to this long is repeated in the title of everything in it.
const SHORT_DIRECTORY: usize = 16;
const SEPARATORS: [char; 2] = ['/', '\\'];

pub(super) fn reads(format: &Format) -> bool {
    format.dialect.starts_with("list-")
}

/// A dialect is a style and then, below the top, how much of each path the parent has named.
fn style(section: &Section) -> (&str, usize) {
    let dialect = section.format.dialect.as_str();
    dialect.split_once(' ').map_or((dialect, 0), |(style, known)| (style, known.parse().unwrap_or_default()))
}

pub(super) struct Listing;

impl Detector for Listing {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        if section.format.dialect == LINE {
            return Ok(Vec::new());
        }
        let (style, _) = style(section);
        let shared = shared_directory(entries(source, section.range.clone(), style));

        let group = Format::new(Kind::Tree, format!("{style} {}", shared.len()));
        let mut tiles = Tiles::new(section.range.clone());
        let mut current = None;
        for Entry { start, path, .. } in entries(source, section.range.clone(), style) {
            clock.tick()?;
            let step = path.get(shared.len()..).unwrap_or_default().split(SEPARATORS).next();
            if current.replace(step) != Some(step) {
                tiles.cut(start, group.clone());
            }
        }
        let parts = tiles.several();
        if !parts.is_empty() {
            return Ok(parts);
        }
        let mut tiles = Tiles::new(section.range.clone());
        for line in lines(source, section.range.clone()).filter(|line| !line.is_blank() && line.text != "--")
        {
            tiles.cut(line.start, format(Kind::Tree, LINE));
        }
        Ok(tiles.several())
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let (style, known) = style(section);
        let entries = || entries(source, section.range.clone(), style);
        let Some(first) = entries().next().filter(|_| style != LINE) else {
            return Label::new("", excerpt(section.text(source), 240));
        };
        let shared = shared_directory(entries());
        let is_one_path = entries().all(|entry| entry.path == first.path);
        let path = if is_one_path { first.path } else { shared };
        let own = path.get(known..).filter(|own| !own.is_empty());
        let title = excerpt(own.filter(|_| known > SHORT_DIRECTORY).unwrap_or(path), MAX_PATH);
        let summary = match style {
            PATHS if is_one_path => String::new(),
            _ if is_one_path => {
                let mut items = entries().filter(|entry| entry.is_item);
                let example = items.next().map(|entry| excerpt(entry.rest, 120)).unwrap_or_default();
                format!("{}: {example}", count(1 + items.count(), noun(source, section)))
            }
            _ => contents(entries(), shared, noun(source, section)),
        };
        let bare = path.trim_end_matches(SEPARATORS);
        let names = [bare, bare.trim_start_matches("./"), bare.rsplit(SEPARATORS).next().unwrap_or(bare)];
        let role = match own {
            _ if !summary.is_empty() => Role::Named,
            None => Role::Lead,
            Some(_) => Role::Content,
        };
        Label { names: names.map(str::to_owned).into(), role, ..Label::new(title.as_str(), summary) }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        let (style, _) = style(parent);
        // Only the top has no title to name its directory.
        let summary = (parent.format.dialect == style).then(|| {
            let entries = || entries(source, parent.range.clone(), style);
            let directory = shared_directory(entries());
            let place = if directory.is_empty() {
                String::new()
            } else {
                format!("under {}, ", excerpt(directory, MAX_PATH))
            };
            place + &contents(entries(), directory, noun(source, parent))
        });
        Digest {
            summary,
            uniform: children.first().is_some_and(|first| first.format.dialect == LINE),
            ..Digest::default()
        }
    }

    fn describe_runs(
        &self,
        source: &str,
        parent: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        let (style, _) = style(parent);
        let shared = shared_directory(entries(source, parent.range.clone(), style));
        let step = |section: &Section| {
            let path = entries(source, section.range.clone(), style)
                .next()
                .filter(|_| section.format.dialect != LINE)?
                .path;
            Some(excerpt(path.get(shared.len()..)?.split_inclusive(SEPARATORS).next()?, 60))
        };
        let describe = |run: &[Section]| {
            let (first, last) = (run.first()?, run.last()?);
            let items =
                entries(source, first.range.start..last.range.end, style).filter(|entry| entry.is_item);
            Some(format!(
                "{} … {}; {}",
                step(first)?,
                step(last)?,
                count(items.count(), noun(source, parent))
            ))
        };
        let runs = runs.iter().map(|run| children.get(run.clone()).unwrap_or_default());
        runs.map(|run| describe(run).unwrap_or_else(|| first_to_last(source, run))).collect()
    }
}

/// A line, and the path that it belongs to.
struct Entry<'a> {
    start: usize,
    path: &'a str,
    /// What the line says besides the path.
    rest: &'a str,
    /// It is a hit or a file, as against context or a heading.
    is_item: bool,
}

fn entries<'a>(source: &'a str, range: Range<usize>, style: &'a str) -> impl Iterator<Item = Entry<'a>> {
    let mut heading = None;
    lines(source, range).filter_map(move |line| {
        let text = line.text;
        let (path, rest, is_item) = match style {
            _ if line.is_blank() => {
                heading = None;
                return None;
            }
            HITS => hit(text)?,
            HEADED => match heading {
                Some(path) => (path, text, !(text.starts_with("total ") || is_context(text))),
                None => (*heading.insert(text.trim_end_matches(':')), "", false),
            },
            _ => (text.trim_ascii(), "", true),
        };
        Some(Entry { start: line.start, path: head(path, MAX_PATH), rest, is_item })
    })
}

fn is_context(line: &str) -> bool {
    line[leading_digits(line)..].starts_with('-') && !line.starts_with("-r")
}

/// The path and the rest of `path:12:text`, `path:text` or `path-12-context`, and whether it is a match.
fn hit(line: &str) -> Option<(&str, &str, bool)> {
    let start = head(line, MAX_PATH);
    // Past a Windows drive letter.
    let colon = start.match_indices(':').map(|(at, _)| at).find(|&at| at > 1);
    let numbered = |at: usize, mark: char| {
        let digits = leading_digits(&start[at + 1..]);
        digits > 0 && start[at + 1 + digits..].starts_with(mark)
    };
    let is_match = colon.is_some_and(|at| numbered(at, ':') && !start[..at].contains("  "));
    let context = start[..colon.unwrap_or(start.len())].match_indices('-').map(|(at, _)| at);
    let context =
        context.filter(|&at| !is_match && numbered(at, '-')).find(|&at| extension(&start[..at]).is_some());
    let end = context.or(colon).filter(|&end| is_match || !start[..end].contains(' '))?;
    Some((&line[..end], &line[end + 1..], context.is_none()))
}

/// The longest directory, with its last separator, that holds all of `entries` or is one of them.
fn shared_directory<'a>(mut entries: impl Iterator<Item = Entry<'a>>) -> &'a str {
    let Some(Entry { path: first, .. }) = entries.next() else { return "" };
    let directory = |path: &'a str| &path[..path.rfind(SEPARATORS).map_or(0, |at| at + 1)];
    // A directory is often listed just before what is in it.
    let mut shared = match entries.find(|entry| entry.path != first) {
        Some(Entry { path, .. })
            if path.strip_prefix(first).is_some_and(|rest| rest.starts_with(SEPARATORS)) =>
        {
            &path[..=first.len()]
        }
        Some(Entry { path, .. }) => narrowed(directory(first), path),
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
    match style(section).0 {
        HITS => "hit",
        HEADED if !first_line(section.text(source)).ends_with(':') => "hit",
        _ => "entry",
    }
}

/// How much is under `directory`, and where most of it is.
fn contents<'a>(entries: impl Iterator<Item = Entry<'a>>, directory: &str, noun: &str) -> String {
    const MAX_STEPS: usize = 2_000;
    let (mut items, mut files, mut last) = (0, 0, "");
    let mut steps = IndexMap::<&str, (&str, usize), foldhash::fast::RandomState>::default();
    for Entry { path, .. } in entries
        .filter(|entry| entry.is_item && (entry.path.len() > directory.len() || !entry.rest.is_empty()))
    {
        items += 1;
        files += usize::from(std::mem::replace(&mut last, path) != path);
        let step = path.get(directory.len()..).and_then(|rest| rest.split_inclusive(SEPARATORS).next());
        let Some(step) = step else { continue };
        // A directory may be listed both by itself and in the paths under it.
        let name = step.trim_end_matches(SEPARATORS);
        if steps.len() < MAX_STEPS || steps.contains_key(name) {
            let (shown, items) = steps.entry(name).or_default();
            (*shown, *items) = (step.max(shown), *items + 1);
        }
    }
    steps.sort_by_cached_key(|_, (_, items)| Reverse(*items));
    let busiest = steps.values().take(5).map(|&(step, items)| {
        if items > 1 { format!("{} {}", excerpt(step, 60), thousands(items)) } else { excerpt(step, 60) }
    });
    let mut busiest: Vec<String> = busiest.collect();
    busiest.extend((steps.len() > busiest.len()).then(|| "…".to_owned()));
    let place = if noun == "hit" { format!(" in {}", count(files, "file")) } else { String::new() };
    format!("{}{place}: {}", count(items, noun), busiest.join(", "))
}

fn extension(path: &str) -> Option<&str> {
    let (_, extension) = path.rsplit_once('.')?;
    let is_extension =
        (1..=8).contains(&extension.len()) && extension.chars().all(|c| c.is_ascii_alphanumeric());
    (is_extension && extension.starts_with(char::is_alphabetic)).then_some(extension)
}

fn is_path(text: &str) -> bool {
    let text = without_ansi(text);
    (text.contains(SEPARATORS) || extension(&text).is_some())
        && text.len() < MAX_PATH
        && text.matches(' ').count() <= 2
        && !text.starts_with([' ', '#', '-', '*'])
        && !text.starts_with("//")
        && !text.contains(['\t', '"', '<', '|', ';', ',', '{', '='])
}

pub(super) fn sniff(sample: &str) -> Option<Format> {
    let lines = || filled_lines(sample).filter(|line| *line != "--").take(200);
    let all = lines().count();
    let is_most = |some: usize| all >= 8 && some * 10 >= all * 8;
    let is_hit = |line: &&str| {
        hit(line).is_some_and(|(path, rest, _)| {
            is_path(path)
                && (leading_digits(&without_ansi(rest)) > 0 || path.contains(SEPARATORS))
                && !rest.starts_with(':')
        })
    };
    // A compiler's messages have the same shape, but are a log.
    let messages = lines().filter(|line| line.contains(": error") || line.contains(": warning")).count();
    let style = if is_most(lines().filter(is_hit).count()) && messages * 2 < all {
        HITS
    } else if is_most(lines().filter(|line| is_path(line) && !line.contains(": ")).count())
        && lines().filter(|line| line.contains(SEPARATORS)).count() * 4 >= all
        && !is_headed(sample)
    {
        PATHS
    } else {
        is_headed(sample).then_some(HEADED)?
    };
    Some(format(Kind::Tree, style))
}

/// Whether every paragraph is a directory over its files, or a file over its numbered hits.
fn is_headed(sample: &str) -> bool {
    let lines: Vec<_> = lines_of(sample).take(400).collect();
    let groups = || lines.split(|line| line.is_blank()).filter(|group| !group.is_empty());
    let is_group = |group: &[Line]| match group[0].text.strip_suffix(':') {
        Some(directory) => directory == "." || (is_path(directory) && directory.contains(SEPARATORS)),
        None => {
            is_path(group[0].text)
                && group.get(1).is_some_and(|hit| leading_digits(&without_ansi(hit.text)) > 0)
        }
    };
    let matching = groups().filter(|group| is_group(group)).count();
    matching >= 2 && matching + 1 >= groups().count()
}
