//! Logs and the output of builds and tests: entries, their templates and their errors.

mod dialect;
mod entries;
mod failures;
mod line;
mod sniff;
mod templates;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use foldout_base::lines::{head_lines, non_blank_lines, tail_lines};
use memchr::memmem;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::text::excerpt::{excerpt, join_facts};
use crate::text::lines::{first_line, leading_digits, line_count, starts_with_any};
use crate::text::partition::{LARGE, Partition};
use crate::text::runs::text_of;
use crate::{Digest, Fallback, Highlight, Label, Role, Section, clip, count, thousands};
use dialect::{LogNode, severity_of};
use failures::headline;
use line::{Severity, message, readable, timestamp};
use templates::Templates;

pub use sniff::{explains, guess, is_log_line, sniff};

pub const EXAMPLE: &str = "10:00:01 INFO started\n10:00:02 WARN slow disk\n10:00:03 ERROR disk full\n";

/// What GitHub Actions starts a step with.
const STEP_MARK: &str = "##[group]";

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
/// In a shorter log, a line that is like no other is nothing special.
const MIN_ENTRIES_FOR_RARITIES: usize = 500;
/// A template is common if it has more entries than this, and more than one in this many.
const FEW_ENTRIES: usize = 2;
const ENTRIES_PER_COMMON: usize = 500;
/// A few templates describe a set of lines if they have this much of it.
const COVERED_PERCENT: usize = 80;
/// A run's verdict is among this many last entries.
const VERDICT_ENTRIES: usize = 8;
/// A longer entry is split into its lines.
const LONG_ENTRY_BYTES: usize = 4 * LARGE;
/// How much of each end of a log is searched for a time.
const TIME_WINDOW_BYTES: usize = 4_000;

// How much is shown of each thing.
const STEP_NAME_BYTES: usize = 100;
const RUN_END_BYTES: usize = 56;
const PATTERN_BYTES: usize = 140;

pub struct Log;

impl Detector for Log {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let range = section.range.clone();
        let mut parts = match LogNode::of(section) {
            LogNode::Whole => steps(source, range.clone(), budget),
            LogNode::Step => Vec::new(),
            LogNode::Entry(_) => return Ok(long_entry_lines(source, range, budget)),
            LogNode::Line => return Ok(Vec::new()),
        };
        if parts.is_empty() {
            parts = entries::split(source, range.clone(), budget);
        }
        Ok(if parts.len() > 1 { parts } else { long_entry_lines(source, range, budget) })
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let text = section.text(source);
        let lines = line_count(text);
        match LogNode::of(section) {
            LogNode::Whole => Label::new("", join_facts([count(lines, "line"), time_span(text)], "; ")),
            LogNode::Step => {
                let (name, role) = match first_line(text).split_once(STEP_MARK) {
                    Some((_, name)) => (excerpt(name, STEP_NAME_BYTES), Role::Named),
                    None => (excerpt(first_line(text), STEP_NAME_BYTES), Role::Content),
                };
                let outcome = if text.contains("##[error]") { "failed" } else { "" };
                Label {
                    role,
                    ..Label::new(name, join_facts([outcome.to_owned(), count(lines, "line")], "; "))
                }
            }
            _ if lines > 1 => Label::new("", format!("{} ({})", headline(text), count(lines, "line"))),
            _ => Label::new("", headline(text)),
        }
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section], budget: &Budget) -> Digest {
        let entries = entries_of(source, children, budget);
        let text = text_of(source, children);
        let has_steps = are_steps(children);
        let templates = templates(source, &entries, budget);
        let errors = budget.sections(&*entries).filter(|entry| severity_of(entry) >= Severity::Suspect);

        let mut highlights = failures::highlights(source, errors, MAX_ERRORS);
        let verdict = verdict(source, &entries);
        // A runner names each failure several times, so its own count is the one to trust.
        let tally = if verdict.is_some() { String::new() } else { tally(&entries) };
        if let Some(verdict) = verdict {
            highlights.retain(|other| other.range != verdict.range);
            highlights.insert(highlights.len().min(1), verdict);
        }
        let warnings = budget.sections(&*entries).filter(|entry| severity_of(entry) == Severity::Warning);
        highlights.extend(failures::highlights(source, warnings, MAX_OTHER_HIGHLIGHTS));
        highlights.extend(rarities(source, &entries, &templates));
        Digest {
            summary: Some(join_facts([count(line_count(text), "line"), tally, time_span(text)], "; ")),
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
        _: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        runs.iter().map(|run| join_facts([tally(run), span(source, run, budget)], "; ")).collect()
    }
}

/// The times that a run spans or, for steps and entries without times, its two ends.
fn span(source: &str, run: &[Section], budget: &Budget) -> String {
    let times = time_span(text_of(source, run));
    if !times.is_empty() && !are_steps(run) {
        return times;
    }
    let [first, last] = [run.first(), run.last()].map(|end| {
        let Label { title, summary, .. } = end.map(|end| Log.label(source, end, budget)).unwrap_or_default();
        clip(if title.is_empty() { &summary } else { &title }, RUN_END_BYTES).into_owned()
    });
    format!("{first} … {last}")
}

fn are_steps(sections: &[Section]) -> bool {
    sections.first().is_some_and(|first| LogNode::of(first) == LogNode::Step)
}

/// The steps of a GitHub Actions job, or none if it is not one.
fn steps(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let text = source.get(range.clone()).unwrap_or_default();
    let mut partition = Partition::new(range.clone());
    partition.cut(range.start, LogNode::Step.format());
    let mut done = 0;
    for mark in budget.watch(memmem::find_iter(text.as_bytes(), STEP_MARK), |_| STEP_MARK.len()) {
        if let Some(line_end) = memchr::memrchr(b'\n', &text.as_bytes()[done..mark]) {
            partition.cut(range.start + done + line_end + 1, LogNode::Step.format());
        }
        done = mark;
    }
    partition.finish_if_several()
}

fn long_entry_lines(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section> {
    let mut partition = Partition::new(range.clone());
    if range.len() > LONG_ENTRY_BYTES {
        for line in budget.lines(source, range).filter(|line| !line.is_blank()) {
            partition.cut(line.start, LogNode::Line.format());
        }
    }
    partition.finish_if_several()
}

/// `children` themselves or, if they are steps, the entries in them.
fn entries_of<'a>(source: &str, children: &'a [Section], budget: &Budget) -> Cow<'a, [Section]> {
    if !are_steps(children) {
        return Cow::Borrowed(children);
    }
    budget.sections(children).flat_map(|step| entries::split(source, step.range.clone(), budget)).collect()
}

/// `2 errors, 14 warnings`.
fn tally(entries: &[Section]) -> String {
    let mut errors = 0;
    let mut suspects = 0;
    let mut warnings = 0;
    for entry in entries {
        match severity_of(entry) {
            Severity::Error | Severity::Fatal => errors += 1,
            Severity::Suspect => suspects += 1,
            Severity::Warning => warnings += 1,
            Severity::Normal => {}
        }
    }
    let facts = [(errors, "error"), (suspects, "possible error"), (warnings, "warning")];
    let facts = facts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
    join_facts(facts, ", ")
}

/// The first and last times in `text`. The second leaves out a date that is the same.
fn time_span(text: &str) -> String {
    let time = |line: &str| {
        let line = readable(line);
        let time = &line[timestamp(&line)?];
        // Fractions of a second help no one choose.
        let fraction = time
            .rfind(['.', ','])
            .filter(|&at| at >= ":ss".len() && time.as_bytes()[at - ":ss".len()] == b':');
        Some(time[..fraction.unwrap_or(time.len())].to_owned())
    };
    let first = head_lines(text, TIME_WINDOW_BYTES).lines().find_map(time);
    let last = tail_lines(text, TIME_WINDOW_BYTES).lines().rev().find_map(time);
    match first.zip(last) {
        Some((first, last)) if first == last => first,
        Some((first, last)) => {
            let date = last
                .find(['T', ' '])
                .filter(|&at| at >= "26-01-31".len() && first.get(..=at) == last.get(..=at));
            format!("{first}…{}", &last[date.map_or(0, |at| at + 1)..])
        }
        None => String::new(),
    }
}

/// The templates of the entries that are not shown as errors or warnings.
fn templates(source: &str, entries: &[Section], budget: &Budget) -> Templates {
    let mut templates = Templates::default();
    for (number, entry) in
        budget.sections(entries).enumerate().filter(|(_, entry)| severity_of(entry) == Severity::Normal)
    {
        let line = readable(non_blank_lines(entry.text(source)).next().unwrap_or_default());
        templates.add(after_time(&line), number);
    }
    templates
}

/// The `most` commonest templates of log lines, with how many each has. Lines that differ in a word share
/// one only if too many would otherwise be left over.
pub fn line_templates<'a>(lines: impl Iterator<Item = &'a str> + Clone, most: usize) -> Vec<(String, usize)> {
    let commonest = |mut templates: Templates| {
        let mut total = 0;
        for line in lines.clone() {
            templates.add(after_time(&readable(line)), total);
            total += 1;
        }
        templates.list.sort_by_key(|template| Reverse(template.count));
        templates.list.truncate(most);
        let covered: usize = templates.list.iter().map(|template| template.count).sum();
        (templates.list, covered * 100 >= total * COVERED_PERCENT)
    };
    let (strict, are_enough) = commonest(Templates::strict());
    let templates = if are_enough { strict } else { commonest(Templates::default()).0 };
    templates.iter().map(|template| (template.pattern(), template.count)).collect()
}

fn after_time(line: &str) -> &str {
    let leading = timestamp(line).filter(|timestamp| timestamp.start <= 1);
    line.get(leading.map_or(0, |timestamp| timestamp.end + timestamp.start)..).unwrap_or(line)
}

/// The commonest templates, with their counts.
fn notes(templates: &Templates, entries: usize) -> Vec<String> {
    let mut common: Vec<_> = templates
        .list
        .iter()
        .filter(|template| template.count > FEW_ENTRIES.max(entries / ENTRIES_PER_COMMON))
        .collect();
    common.sort_by_key(|template| Reverse(template.count));
    let patterns = common.iter().map(|template| (template.count, template.pattern()));
    let telling =
        patterns.filter(|(_, pattern)| pattern.contains(char::is_alphabetic) && pattern.contains(' '));
    telling
        .take(MAX_NOTES)
        .map(|(count, pattern)| format!("{}× {}", thousands(count), clip(&pattern, PATTERN_BYTES)))
        .collect()
}

/// In a log that says the same few things over and over, the lines that are like no other.
fn rarities(source: &str, entries: &[Section], templates: &Templates) -> Vec<Highlight> {
    let rare: Vec<_> = templates
        .list
        .iter()
        .filter(|template| template.count == 1 && template.first >= BANNER_ENTRIES)
        .collect();
    if rare.len() > MAX_OTHER_HIGHLIGHTS || entries.len() < MIN_ENTRIES_FOR_RARITIES {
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
        let text = message(&line, timestamp(&line).as_ref()).trim_start_matches(['=', ' ']);
        let text = text.strip_prefix("[INFO] ").unwrap_or(text);
        let is_count = leading_digits(text) > 0
            && text[leading_digits(text)..].starts_with(' ')
            && [" passed", " failed", " passing", " failing", " error"]
                .iter()
                .any(|word| text.contains(word));
        is_count || starts_with_any(text, OPENINGS)
    };
    entries.iter().rev().take(VERDICT_ENTRIES).find(is_verdict).map(|entry| highlight(source, entry))
}

fn highlight(source: &str, entry: &Section) -> Highlight {
    Highlight { range: entry.range.clone(), text: headline(entry.text(source)) }
}
