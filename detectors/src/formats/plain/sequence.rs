//! Picks headings from numbered lines: the best run of them whose numbers follow each other.
//!
//! List items, footnotes, table rows and running heads have numbers too, but do not fit into that run.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use foldout_base::lines::Line;

use super::looks::{APPENDIX, is_at_page_edge};
use super::numbered::{self, Numbered, Scheme, has_body, starts_with_number};
use super::runs::{Run, Runs};
use crate::budget::Budget;
use crate::document::candidates::Candidates;
use crate::document::headings::Heading;

const MIN_HEADINGS: usize = 3;
/// A text with more numbered lines is a table.
const MAX_LINES: usize = 50_000;
/// Sections are longer than this on average, and the items of a list are shorter.
const MIN_MEAN_BYTES: usize = 250;
/// The headings span at least one in this many bytes of the text.
const MIN_SPAN_SHARE: usize = 3;
/// The same words after this many numbers are a running head beside its page number.
const MIN_RUNNING_HEADS: usize = 3;
/// Headings that have no number, before the first that has and after the last.
const FRONT_MATTER: &[&str] = &["abstract", "preface", "foreword"];
const BACK_MATTER: &[&str] = &[
    "references",
    "bibliography",
    "acknowledgments",
    "acknowledgements",
    "acknowledgment",
    "appendix",
    "glossary",
    "index",
];

/// What speaks for a line as a heading, and against it.
mod weight {
    pub const NUMBERED: i32 = 4;
    pub const EXPLICIT: i32 = 2;
    pub const AFTER_BREAK: i32 = 2;
    pub const INSIDE_SENTENCE: i32 = -1;
    pub const SPLIT: i32 = -1;
    pub const RUNS_ON: i32 = -2;
    pub const LOWER_CASE: i32 = -1;
    pub const ENDS_IN_NUMBER: i32 = -2;
    pub const PAGE_EDGE: i32 = -1;
    pub const ODD_DOT: i32 = -2;
    pub const SURE: i32 = NUMBERED + EXPLICIT + AFTER_BREAK;
    /// The least that a run has for each of its headings.
    pub const MIN_MEAN: i32 = 4;
}

struct Entry<'a> {
    start: usize,
    line: Numbered<'a>,
    weight: i32,
    /// The line before it ends in a colon.
    is_introduced: bool,
}

impl Entry<'_> {
    fn rule_out(&mut self) {
        self.weight = 0;
    }
}

pub fn find(source: &str, range: Range<usize>, budget: &Budget) -> Vec<Heading> {
    let (mut entries, matter) = scan(source, range.clone(), budget);
    doubt_odd_dots(&mut entries);
    rule_out_lists(&mut entries);
    rule_out_running_heads(&mut entries);
    rule_out_contents(source, &mut entries);
    entries.retain(|entry| entry.weight > 0);
    let runs = [Scheme::Bare, Scheme::Dotted, Scheme::Roman].map(|scheme| best_run(&entries, scheme, budget));
    let (score, run) = runs.into_iter().max_by_key(|(score, _)| *score).unwrap_or_default();
    let (Some(first), Some(last)) = (run.first(), run.last()) else { return Vec::new() };
    let span = last.start - first.start;
    // `7 Results` alone may be anything with a number.
    let starts_well =
        first.line.number[0] <= 2 || run.iter().any(|entry| entry.line.scheme == Scheme::Explicit);
    // Where numbering starts again, the last section of one run would take in all the others.
    let is_one_of_several =
        entries.iter().filter(|entry| entry.weight >= weight::SURE).count() > 2 * run.len();
    if run.len() < MIN_HEADINGS
        || score < weight::MIN_MEAN * run.len() as i32
        || span < (run.len() - 1) * MIN_MEAN_BYTES
        || span * MIN_SPAN_SHARE < range.len()
        || !starts_well
        || is_one_of_several
    {
        return Vec::new();
    }

    let numbers: HashSet<&[u32]> = run.iter().map(|entry| &entry.line.number[..]).collect();
    // Where `3` was missed, `3.1` is still no part of `2`.
    let depth =
        |number: &[u32]| (1..number.len()).filter(|&length| numbers.contains(&number[..length])).count();
    let mut headings: Vec<Heading> = run
        .iter()
        .map(|entry| Heading { start: entry.start, level: depth(&entry.line.number) as u8 })
        .collect();
    if first.line.scheme == Scheme::Roman {
        headings.extend(lettered(&entries, &run));
    }
    let body_end = run.iter().rfind(|entry| entry.line.number[0] < APPENDIX).unwrap_or(last).start;
    let front = FRONT_MATTER
        .iter()
        .filter_map(|name| matter.iter().rfind(|(start, known)| known == name && *start < first.start));
    let appendices = run.iter().find(|entry| entry.start > body_end).map_or(range.end, |entry| entry.start);
    let back = BACK_MATTER.iter().filter_map(|name| {
        let is_between = |start: usize| (body_end..appendices).contains(&start) || start > last.start;
        matter.iter().find(|(start, known)| known == name && is_between(*start))
    });
    let is_free = |start: usize| {
        !run.iter().any(|entry| (entry.start..entry.start + entry.line.length).contains(&start))
    };
    headings.extend(
        front.chain(back).filter(|(start, _)| is_free(*start)).map(|&(start, _)| Heading { start, level: 0 }),
    );
    headings.sort_by_key(|heading| heading.start);
    headings
}

/// The name of the front or back matter that `line` is the heading of.
pub fn matter_name(line: &str) -> Option<&'static str> {
    let mut names = FRONT_MATTER.iter().chain(BACK_MATTER).copied();
    names.find(|name| name.eq_ignore_ascii_case(line)).filter(|_| line.starts_with(char::is_uppercase))
}

/// The numbered lines, and where the headings of front and back matter are.
fn scan<'a>(
    source: &'a str,
    range: Range<usize>,
    budget: &Budget,
) -> (Vec<Entry<'a>>, Vec<(usize, &'static str)>) {
    let mut entries: Vec<Entry> = Vec::new();
    let mut matter = Vec::new();
    let mut previous: Option<Line> = None;
    for line in budget.lines(source, range.clone()).filter(|line| !line.is_blank()) {
        let before = previous.replace(line);
        let last_end = entries.last().map_or(0, |last| last.start + last.line.length);
        if !matches!(line.trimmed().as_bytes(), [b'0'..=b'9' | b'A'..=b'Z', ..]) {
            continue;
        }
        matter.extend(matter_name(line.trimmed()).map(|name| (line.start, name)));
        if line.start < last_end || !starts_with_number(line.trimmed()) {
            continue;
        }
        let Some(found) = numbered::at(&source[line.start..range.end]) else { continue };
        let follows_break = before.is_none_or(|before| {
            before.end < line.start
                || before.end == last_end
                || line.text.starts_with('\x0c')
                || before.text.starts_with('\x0c')
                || before.trimmed().ends_with(['.', '?', '!', '”', ')'])
        });
        let signs = [
            (true, weight::NUMBERED),
            (found.scheme == Scheme::Explicit, weight::EXPLICIT),
            (true, if follows_break { weight::AFTER_BREAK } else { weight::INSIDE_SENTENCE }),
            (found.is_split, weight::SPLIT),
            (found.runs_on, weight::RUNS_ON),
            (found.words.starts_with(char::is_lowercase), weight::LOWER_CASE),
            (found.words.ends_with(|c: char| c.is_ascii_digit()), weight::ENDS_IN_NUMBER),
            (is_at_page_edge(source, line.start..line.start + found.length), weight::PAGE_EDGE),
        ];
        let weight = signs.iter().filter(|(applies, _)| *applies).map(|(_, weight)| weight).sum();
        let is_introduced = before.is_some_and(|before| before.trimmed().ends_with(':'));
        entries.push(Entry { start: line.start, line: found, weight, is_introduced });
        if entries.len() > MAX_LINES {
            return Default::default();
        }
    }
    (entries, matter)
}

fn rule_out_contents(source: &str, entries: &mut [Entry]) {
    let mut candidates = Candidates::default();
    let mut end = entries.first().map_or(0, |first| first.start);
    for Entry { start, line, .. } in entries.iter() {
        let level = line.number.len() + usize::from(line.scheme == Scheme::Letter);
        let title = line.text.replace('\n', " ");
        candidates.add_guess(
            Heading { start: *start, level: level as u8 },
            &title,
            has_body(&source[end..*start]),
        );
        end = start + line.length;
    }
    let kept: HashSet<usize> = candidates.sift().iter().map(|heading| heading.start).collect();
    entries.iter_mut().filter(|entry| !kept.contains(&entry.start)).for_each(Entry::rule_out);
}

fn rule_out_lists(entries: &mut [Entry]) {
    let is_next_item = |a: &Entry, b: &Entry| {
        a.line.scheme != Scheme::Explicit
            && (a.line.scheme, a.line.number[0] + 1) == (b.line.scheme, b.line.number[0])
            && b.start - a.start < MIN_MEAN_BYTES
    };
    for items in entries.chunk_by_mut(is_next_item) {
        let opens_list =
            items[0].line.number == [1] && items[0].is_introduced && items[0].line.scheme == Scheme::Dotted;
        if items.len() >= MIN_HEADINGS || (opens_list && items.len() > 1) {
            items.iter_mut().for_each(Entry::rule_out);
        }
    }
}

fn rule_out_running_heads(entries: &mut [Entry]) {
    let is_bare = |entry: &&mut Entry| entry.line.scheme == Scheme::Bare;
    let mut numbers: HashMap<&str, HashSet<u32>> = HashMap::default();
    for entry in entries.iter_mut().filter(is_bare) {
        numbers.entry(entry.line.words).or_default().insert(entry.line.number[0]);
    }
    let bare = entries.iter_mut().filter(is_bare);
    bare.filter(|entry| numbers[entry.line.words].len() >= MIN_RUNNING_HEADS).for_each(Entry::rule_out);
}

/// Where most sub-sections are written `3.2`, a list is more likely than a chapter to be written `3.`.
fn doubt_odd_dots(entries: &mut [Entry]) {
    let sub_sections = || entries.iter().filter(|entry| entry.line.number.len() > 1);
    let has_dot =
        |entry: &&Entry| entry.line.text.split_whitespace().next().is_some_and(|label| label.ends_with('.'));
    if sub_sections().filter(has_dot).count() * 2 < sub_sections().count() {
        let dotted = entries.iter_mut().filter(|entry| entry.line.scheme == Scheme::Dotted);
        dotted.for_each(|entry| entry.weight += weight::ODD_DOT);
    }
}

/// The score and the entries of the best run in `scheme`. Of two that are as good, the earlier wins.
fn best_run<'e, 'a>(entries: &'e [Entry<'a>], scheme: Scheme, budget: &Budget) -> (i32, Vec<&'e Entry<'a>>) {
    let mut runs = Runs::default();
    let mut before = vec![None; entries.len()];
    for (index, entry) in budget.watch(entries.iter().enumerate(), |_| 0) {
        if entry.line.scheme == scheme || (entry.line.scheme == Scheme::Explicit && scheme != Scheme::Roman) {
            let earlier = runs.leading_to(&entry.line.number).filter(|run| run.score > 0);
            before[index] = earlier.map(|run| run.last);
            runs.add(
                &entry.line.number,
                Run { score: earlier.map_or(0, |run| run.score) + entry.weight, last: index },
            );
        }
    }
    let Some(best) = runs.best() else { return (0, Vec::new()) };
    let mut run: Vec<_> =
        std::iter::successors(Some(best.last), |&index| before[index]).map(|index| &entries[index]).collect();
    run.reverse();
    (best.score, run)
}

/// `A.`, `B.` and so on, from each Roman numeral of `run`.
fn lettered(entries: &[Entry], run: &[&Entry]) -> Vec<Heading> {
    let numerals: HashSet<usize> = run.iter().map(|entry| entry.start).collect();
    let mut headings = Vec::new();
    let mut expected = None;
    for entry in entries {
        if numerals.contains(&entry.start) {
            expected = Some(APPENDIX);
        } else if entry.line.scheme == Scheme::Letter && Some(entry.line.number[0]) == expected {
            expected = Some(entry.line.number[0] + 1);
            headings.push(Heading { start: entry.start, level: 1 });
        }
    }
    headings
}
