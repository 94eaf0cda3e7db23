//! Logs and the output of builds and tests: entries, their templates and their errors.

mod entries;
mod line;
mod sniff;
mod templates;
mod trouble;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use super::lines::{
    excerpt, filled_lines, first_line, head_lines, leading_digits, line_count, lines, starts_with_any,
    tail_lines,
};
use super::tiles::{Clock, LARGE, Tiles, format};
use crate::detector::Detector;
use crate::{
    Digest, Fallback, Format, Highlight, Kind, Label, Limits, Role, Section, clip, count, thousands,
};
use line::{Severity, message, readable, stamp};
pub(super) use sniff::{is_log_line, is_repetitive, sniff};
use templates::Templates;
use trouble::headline;

/// The dialect of an entry is its severity, which costs no allocation and spares a second look.
const ENTRY_DIALECTS: [&str; 5] = ["entry", "warning", "suspect", "error", "fatal"];
const SEVERITIES: [Severity; 5] =
    [Severity::Normal, Severity::Warning, Severity::Suspect, Severity::Error, Severity::Fatal];

/// One step of a CI job.
const STEP: &str = "step";
const STEP_MARK: &str = "##[group]";
const LINE: &str = "line";

/// How package managers and build tools start their lines.
const PROGRESS: &[&str] = &[
    "Compiling ",
    "Checking ",
    "Downloading ",
    "Downloaded ",
    "Finished ",
    "Running ",
    "Fresh ",
    "Collecting ",
    "Installing ",
    "Building ",
    "Requirement already",
    "Using cached ",
    "Unpacking ",
    "Setting up ",
    "Preparing to ",
    "Selecting previously",
    "Get:",
    "> Task ",
    "make[",
    "npm ",
    "gcc ",
    "checking ",
    "=== RUN",
    "test ",
    "# Subtest",
];

const MAX_ERRORS: usize = 12;
const MAX_OTHER_HIGHLIGHTS: usize = 3;
const MAX_NOTES: usize = 6;
/// What a program says as it starts is said once, and is no news.
const BANNER_ENTRIES: usize = 5;

pub(super) struct Log;

impl Detector for Log {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let range = section.range.clone();
        let mut parts = match section.format.dialect.as_str() {
            "" => steps(source, range.clone()),
            STEP => Vec::new(),
            LINE => return Ok(Vec::new()),
            _ => return Ok(long_entry_lines(source, range)),
        };
        if parts.is_empty() {
            parts = entries::split(source, range.clone(), &mut clock)?;
        }
        Ok(if parts.len() > 1 { parts } else { long_entry_lines(source, range) })
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let text = section.text(source);
        let lines = line_count(text);
        match section.format.dialect.as_str() {
            "" => Label::new("", join([count(lines, "line"), time_span(text)])),
            STEP => {
                let (name, role) = match first_line(text).split_once(STEP_MARK) {
                    Some((_, name)) => (excerpt(name, 100), Role::Named),
                    None => (excerpt(first_line(text), 100), Role::Content),
                };
                let outcome = if text.contains("##[error]") { "failed" } else { "" };
                Label { role, ..Label::new(name, join([outcome.to_owned(), count(lines, "line")])) }
            }
            _ if lines > 1 => Label::new("", format!("{} ({})", headline(text), count(lines, "line"))),
            _ => Label::new("", headline(text)),
        }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section]) -> Digest {
        let entries = entries_of(source, children);
        let text = text_of(source, children);
        let has_steps = matches!(entries, Cow::Owned(_));
        let templates = templates(source, &entries);
        let at_least = |least| entries.iter().filter(move |entry| severity_of(entry) >= least);

        let mut highlights = trouble::highlights(source, at_least(Severity::Suspect), MAX_ERRORS);
        let verdict = verdict(source, &entries);
        // A runner names each failure several times, so its own count is the one to trust.
        let tally = if verdict.is_some() { String::new() } else { tally(&entries) };
        if let Some(verdict) = verdict {
            highlights.retain(|other| other.range != verdict.range);
            highlights.insert(highlights.len().min(1), verdict);
        }
        let warnings = at_least(Severity::Warning).filter(|entry| severity_of(entry) == Severity::Warning);
        highlights.extend(trouble::highlights(source, warnings, MAX_OTHER_HIGHLIGHTS));
        highlights.extend(rarities(source, &entries, &templates));
        Digest {
            summary: Some(join([count(line_count(text), "line"), tally, time_span(text)])),
            notes: notes(&templates, entries.len()),
            highlights,
            uniform: !has_steps,
            ..Digest::default()
        }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        let describe = |run: &[Section]| {
            let end = |section: Option<&Section>| {
                let Label { title, summary, .. } =
                    section.map(|section| self.label(source, section)).unwrap_or_default();
                clip(if title.is_empty() { &summary } else { &title }, 56).into_owned()
            };
            let mut span = time_span(text_of(source, run));
            if span.is_empty() || run.first().is_some_and(|first| first.format.dialect == STEP) {
                span = format!("{} … {}", end(run.first()), end(run.last()));
            }
            join([tally(run), span])
        };
        runs.iter().map(|run| describe(children.get(run.clone()).unwrap_or_default())).collect()
    }
}

fn entry_format(severity: Severity) -> Format {
    format(Kind::Log, ENTRY_DIALECTS[severity as usize])
}

fn severity_of(entry: &Section) -> Severity {
    let dialect = entry.format.dialect.as_str();
    ENTRY_DIALECTS.iter().position(|known| *known == dialect).map_or(Severity::Normal, |at| SEVERITIES[at])
}

/// The steps of a GitHub Actions job, or none if it is not one.
fn steps(source: &str, range: Range<usize>) -> Vec<Section> {
    let text = source.get(range.clone()).unwrap_or_default();
    let mut tiles = Tiles::new(range.clone());
    tiles.cut(range.start, format(Kind::Log, STEP));
    let mut done = 0;
    for mark in memmem::find_iter(text.as_bytes(), STEP_MARK) {
        if let Some(line_end) = memchr::memrchr(b'\n', &text.as_bytes()[done..mark]) {
            tiles.cut(range.start + done + line_end + 1, format(Kind::Log, STEP));
        }
        done = mark;
    }
    tiles.several()
}

fn long_entry_lines(source: &str, range: Range<usize>) -> Vec<Section> {
    let mut tiles = Tiles::new(range.clone());
    if range.len() > 4 * LARGE {
        for line in lines(source, range).filter(|line| !line.is_blank()) {
            tiles.cut(line.start, format(Kind::Log, LINE));
        }
    }
    tiles.several()
}

/// `children` themselves or, if they are steps, the entries in them.
fn entries_of<'a>(source: &str, children: &'a [Section]) -> Cow<'a, [Section]> {
    if children.first().is_none_or(|first| first.format.dialect != STEP) {
        return Cow::Borrowed(children);
    }
    let split = |step: &Section| entries::split(source, step.range.clone(), &mut Clock::unlimited());
    Cow::Owned(children.iter().flat_map(split).flatten().collect())
}

fn text_of<'a>(source: &'a str, run: &[Section]) -> &'a str {
    let ends = run.first().zip(run.last());
    ends.and_then(|(first, last)| source.get(first.range.start..last.range.end)).unwrap_or_default()
}

fn join<const N: usize>(facts: [String; N]) -> String {
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join("; ")
}

/// `2 errors, 14 warnings`.
fn tally(entries: &[Section]) -> String {
    let mut counts = [0; SEVERITIES.len()];
    for entry in entries {
        counts[severity_of(entry) as usize] += 1;
    }
    let [_, warnings, suspects, errors, fatal] = counts;
    let facts = [(errors + fatal, "error"), (suspects, "possible error"), (warnings, "warning")];
    let facts = facts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
    facts.collect::<Vec<_>>().join(", ")
}

/// The first and last times in `text`. The second leaves out a date that is the same.
fn time_span(text: &str) -> String {
    let time = |line: &str| {
        let line = readable(line);
        let time = &line[stamp(&line)?];
        // Fractions of a second help no one choose.
        let fraction = time.rfind(['.', ',']).filter(|&at| at >= 3 && time.as_bytes()[at - 3] == b':');
        Some(time[..fraction.unwrap_or(time.len())].to_owned())
    };
    let first = head_lines(text, 4_000).lines().find_map(time);
    let last = tail_lines(text, 4_000).lines().rev().find_map(time);
    match first.zip(last) {
        Some((first, last)) if first == last => first,
        Some((first, last)) => {
            let date = last.find(['T', ' ']).filter(|&at| at >= 8 && first.get(..=at) == last.get(..=at));
            format!("{first}…{}", &last[date.map_or(0, |at| at + 1)..])
        }
        None => String::new(),
    }
}

/// The templates of the entries that are not shown as trouble.
fn templates(source: &str, entries: &[Section]) -> Templates {
    let mut templates = Templates::default();
    for (number, entry) in
        entries.iter().enumerate().filter(|(_, entry)| severity_of(entry) == Severity::Normal)
    {
        let line = readable(filled_lines(entry.text(source)).next().unwrap_or_default());
        let start = stamp(&line).filter(|stamp| stamp.start <= 1).map_or(0, |stamp| stamp.end + stamp.start);
        templates.add(line.get(start..).unwrap_or(&line), number);
    }
    templates
}

/// The commonest templates, with their counts.
fn notes(templates: &Templates, entries: usize) -> Vec<String> {
    let mut common: Vec<_> =
        templates.list.iter().filter(|template| template.count > 2.max(entries / 500)).collect();
    common.sort_by_key(|template| Reverse(template.count));
    let patterns = common.iter().map(|template| (template.count, template.pattern()));
    let telling =
        patterns.filter(|(_, pattern)| pattern.contains(char::is_alphabetic) && pattern.contains(' '));
    telling
        .take(MAX_NOTES)
        .map(|(count, pattern)| format!("{}× {}", thousands(count), clip(&pattern, 140)))
        .collect()
}

/// In a log that says the same few things over and over, the lines that are like no other.
fn rarities(source: &str, entries: &[Section], templates: &Templates) -> Vec<Highlight> {
    let rare: Vec<_> = templates
        .list
        .iter()
        .filter(|template| template.count == 1 && template.first >= BANNER_ENTRIES)
        .collect();
    if rare.len() > MAX_OTHER_HIGHLIGHTS || entries.len() < 500 {
        return Vec::new();
    }
    rare.iter().map(|template| highlight(source, &entries[template.first])).collect()
}

/// The line near the end in which a build or test run sums itself up.
fn verdict(source: &str, entries: &[Section]) -> Option<Highlight> {
    const OPENINGS: &[&str] = &[
        "test result:",
        "Tests:",
        "Tests run:",
        "BUILD ",
        "Finished ",
        "Successfully ",
        "Found ",
        "added ",
        "error: could not compile",
        "error: test failed",
        "FAILED (",
    ];
    let is_verdict = |entry: &&Section| {
        let line = readable(first_line(entry.text(source)));
        let text = message(&line, stamp(&line).as_ref()).trim_start_matches(['=', ' ']);
        let text = text.strip_prefix("[INFO] ").unwrap_or(text);
        let is_count = leading_digits(text) > 0
            && text[leading_digits(text)..].starts_with(' ')
            && [" passed", " failed", " passing", " failing", " error"]
                .iter()
                .any(|word| text.contains(word));
        is_count || starts_with_any(text, OPENINGS)
    };
    entries.iter().rev().take(8).find(is_verdict).map(|entry| highlight(source, entry))
}

fn highlight(source: &str, entry: &Section) -> Highlight {
    Highlight { range: entry.range.clone(), text: headline(entry.text(source)) }
}
