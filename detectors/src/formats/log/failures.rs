//! Picks the errors and failures that an outline shows first.

use std::cmp::Reverse;

use foldout_base::ansi;
use foldout_base::lines::{head, head_lines, non_blank_lines, tail_lines};

use super::dialect::severity_of;
use super::entries::is_report_banner;
use super::line::{Severity, level, message, readable, timestamp};
use super::templates::Templates;
use crate::text::excerpt::excerpt;
use crate::text::lines::{first_line, starts_with_any};
use crate::{Highlight, Section, thousands};

const HEADLINE_BYTES: usize = 220;
/// How much of the start and of the end of an entry is searched for its cause.
const START_BYTES: usize = 16_000;
const END_BYTES: usize = 4_000;
/// A panic has its place, its message, and the two sides of a failed comparison.
const PANIC_LINES: usize = 4;

/// Entries of one template are shown one by one up to this many different ones, as failed tests should be.
const MAX_VARIANTS: usize = 12;

/// The first line of an entry and, for a trace or report, the line that gives the cause.
pub fn headline(entry: &str) -> String {
    let mut lines = non_blank_lines(head_lines(entry, START_BYTES));
    let first = lines.next().unwrap_or_default();
    let title =
        excerpt(ansi::strip(head(first, 4 * HEADLINE_BYTES)).trim_matches(['_', '=', ' ']), HEADLINE_BYTES);
    if lines.clone().next().is_none() {
        return title;
    }
    let ending = if entry.len() > START_BYTES { tail_lines(entry, END_BYTES) } else { "" };
    let texts: Vec<_> = lines.chain(non_blank_lines(ending)).map(readable).collect();
    let rest: Vec<&str> = texts.iter().map(|text| message(text, timestamp(text).as_ref()).trim()).collect();
    match cause(&readable(first), &rest) {
        Some(cause) => format!("{title} … {}", excerpt(&cause, HEADLINE_BYTES)),
        None => title,
    }
}

fn cause(first: &str, rest: &[&str]) -> Option<String> {
    let starting =
        |prefixes: &'static [&'static str]| rest.iter().filter(move |line| starts_with_any(line, prefixes));
    let is_panic = |line: &str| line.contains("panicked at");
    let panic = if is_panic(first) { Some(0) } else { rest.iter().position(|line| is_panic(line)) };
    if let Some(at) = panic {
        let told =
            rest[at..].iter().take_while(|line| !starts_with_any(line, &["note: ", "stack backtrace"]));
        let told = told
            .take(PANIC_LINES)
            .map(|line| line.split_once("panicked at ").map_or(*line, |(_, place)| place));
        return Some(told.collect::<Vec<_>>().join(" "));
    }
    if let Some(verdict) = starting(&["--- FAIL"]).next() {
        return Some(
            rest.first()
                .filter(|said| *said != verdict)
                .map_or(verdict.to_string(), |said| format!("{said} … {verdict}")),
        );
    }
    let mut errors =
        rest.iter().filter(|line| level(line) >= Some(Severity::Error) && !line.starts_with("Traceback"));
    let is_python = first.contains("Traceback (most") || starting(&["Traceback (most"]).next().is_some();
    let is_report = is_report(first);
    let line = starting(&["E  "])
        .next()
        .or_else(|| starting(&["--> "]).next())
        .or_else(|| starting(&["Caused by: "]).next_back())
        .or_else(|| if is_python { errors.next_back().or(rest.last()) } else { errors.next() })
        .or_else(|| {
            rest.iter()
                .find(|line| line.contains(char::is_alphabetic))
                .filter(|_| is_report || !first.contains(": "))
        });
    let expected = starting(&["Expected", "Received"]).take(2);
    line.map(|line| {
        [line]
            .into_iter()
            .chain(expected.filter(|other| *other != line))
            .copied()
            .collect::<Vec<_>>()
            .join(" ")
    })
}

/// Entries that differ only in their numbers.
struct Variant<'a> {
    key: String,
    first: &'a Section,
    count: usize,
}

#[derive(Default)]
struct Group<'a> {
    variants: Vec<Variant<'a>>,
    count: usize,
    is_varied: bool,
}

/// At most `limit` of `entries`: each kind once before any twice, the gravest first, with counts of the like.
pub fn highlights<'a>(
    source: &str,
    entries: impl Iterator<Item = &'a Section>,
    limit: usize,
) -> Vec<Highlight> {
    let mut templates = Templates::default();
    let mut groups: Vec<Group> = Vec::new();
    let mut last_ungrouped = None;
    for entry in entries {
        let text = headline(entry.text(source));
        let Some(index) = templates.add(&text, 0) else {
            last_ungrouped = Some((0, entry, 1));
            continue;
        };
        groups.resize_with(templates.list.len(), Group::default);
        groups[index].add(entry, &text);
    }

    let mut shown: Vec<(usize, &Section, usize)> = last_ungrouped.into_iter().collect();
    for group in &groups {
        let variants = group.variants.iter().take(if group.is_varied { 1 } else { MAX_VARIANTS }).enumerate();
        let count = |variant: &Variant| if group.is_varied { group.count } else { variant.count };
        shown.extend(variants.map(|(round, variant)| (round, variant.first, count(variant))));
    }
    // A report with its cause tells more than the line that only names the failure.
    if shown.iter().any(|(_, entry, _)| is_report(entry.text(source))) {
        shown.retain(|(_, entry, _)| {
            is_report(entry.text(source)) || !first_line(entry.text(source)).contains("FAILED")
        });
    }
    shown.sort_by_cached_key(|&(round, entry, _)| {
        (Reverse(severity_of(entry)), !is_report(entry.text(source)), round, entry.range.start)
    });
    // What ended a run is at its end.
    if shown.len() > limit
        && let Some(last) =
            (0..shown.len()).max_by_key(|&at| (severity_of(shown[at].1), shown[at].1.range.start))
    {
        shown[last.min(2)..=last].rotate_right(1);
    }
    let highlight = |(_, entry, count): (usize, &Section, usize)| {
        let more = if count > 1 { format!(" (and {} like it)", thousands(count - 1)) } else { String::new() };
        Highlight { range: entry.range.clone(), text: headline(entry.text(source)) + &more }
    };
    shown.into_iter().take(limit).map(highlight).collect()
}

fn is_report(entry: &str) -> bool {
    let first = readable(non_blank_lines(entry).next().unwrap_or_default());
    is_report_banner(message(&first, timestamp(&first).as_ref()))
}

impl<'a> Group<'a> {
    fn add(&mut self, entry: &'a Section, headline: &str) {
        self.count += 1;
        if self.is_varied {
            return;
        }
        let key = headline[timestamp(headline).map_or(0, |timestamp| timestamp.end)..]
            .replace(|c: char| c.is_ascii_digit(), "");
        let is_full = self.variants.len() == MAX_VARIANTS;
        match self.variants.iter_mut().find(|variant| variant.key == key) {
            Some(variant) => variant.count += 1,
            None if is_full => self.is_varied = true,
            None => self.variants.push(Variant { key, first: entry, count: 1 }),
        }
    }
}
