//! Sifts what looks like a heading: an entry in a table of contents is none, nor is the title of a note's box.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldout_base::lines::head;

use super::headings::Heading;

const CALLOUTS: &[&str] =
    &["note", "tip", "hint", "warning", "caution", "important", "danger", "attention", "notice"];
/// With the callouts, these are the headings of a page on log levels or kinds of boxes.
const SEVERITIES: &[&str] = &["error", "info", "debug", "critical", "fatal", "success"];
const CONTENTS: &[&str] = &["contents", "tableofcontents", "toc", "onthispage", "inthisarticle"];
/// A lone "Warning" at this level or above is a section of its own.
pub const MAJOR_LEVEL: u8 = 2;
/// So many headings in a row make a table of contents, or a series of severities.
const MIN_RUN: usize = 3;
/// No more of a title is compared.
const KEY_BYTES: usize = 120;
const LEADERS: &[&str] = &["....", ". . .", "……", "···"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Topic {
    Callout,
    Severity,
    Contents,
    /// It has dot leaders and a page number.
    Entry,
    Other,
}

#[derive(Clone, Copy)]
struct Candidate {
    heading: Heading,
    /// The same for a heading and its entry in a table of contents.
    key: u64,
    topic: Topic,
    is_guessed: bool,
    has_text: bool,
}

/// Where a title first stands, and how often it does.
struct Uses {
    first: usize,
    count: usize,
}

#[derive(Default)]
pub struct Candidates {
    list: Vec<Candidate>,
    /// Where the last one ends, if it was added as a range.
    end: usize,
}

impl Candidates {
    /// Adds a heading that markup makes. `follows_text` says whether the one before it has any.
    pub fn add(&mut self, heading: Heading, title: &str, follows_text: bool) {
        if let Some(last) = self.list.last_mut() {
            last.has_text = follows_text;
        }
        let words = key_words(title);
        let mut hasher = DefaultHasher::new();
        words.hash(&mut hasher);
        let topic = match words.as_str() {
            _ if has_leaders(title) => Topic::Entry,
            word if CALLOUTS.contains(&word) => Topic::Callout,
            word if SEVERITIES.contains(&word) => Topic::Severity,
            word if CONTENTS.contains(&word) => Topic::Contents,
            _ => Topic::Other,
        };
        self.list.push(Candidate { heading, key: hasher.finish(), topic, is_guessed: false, has_text: true });
    }

    /// As [`add`](Self::add), for a heading at `source[range]`.
    pub fn add_range(&mut self, source: &str, range: Range<usize>, level: u8, title: &str) {
        let between = source.get(self.end..range.start).unwrap_or_default();
        self.add(Heading { start: range.start, level }, title, between.contains(char::is_alphabetic));
        self.end = range.end;
    }

    /// Adds a line that only its looks make a heading.
    pub fn add_guess(&mut self, heading: Heading, title: &str, follows_text: bool) {
        self.add(heading, title, follows_text);
        if let Some(last) = self.list.last_mut() {
            last.is_guessed = true;
        }
    }

    pub fn sift(self) -> Vec<Heading> {
        let list = self.list;
        let mut uses: HashMap<u64, Uses> = HashMap::default();
        for (first, candidate) in list.iter().enumerate() {
            uses.entry(candidate.key).or_insert(Uses { first, count: 0 }).count += 1;
        }
        let mut is_kept: Vec<bool> = list.iter().map(|candidate| candidate.topic != Topic::Entry).collect();
        let mut start = 0;
        for run in list.split_inclusive(|candidate| candidate.has_text) {
            for entry in entries(run, start, &uses) {
                is_kept[start + entry] = false;
            }
            start += run.len();
        }
        start = 0;
        let is_severity = |candidate: &Candidate| matches!(candidate.topic, Topic::Callout | Topic::Severity);
        for run in
            list.chunk_by(|a, b| is_severity(a) && is_severity(b) && a.heading.level == b.heading.level)
        {
            let is_once = |candidate: &Candidate| uses[&candidate.key].count == 1;
            let is_series = run.len() >= MIN_RUN && run.iter().all(is_once);
            for (index, candidate) in run.iter().enumerate() {
                let is_major = candidate.heading.level <= MAJOR_LEVEL && !candidate.is_guessed;
                let is_section = is_series || (is_major && is_once(candidate));
                is_kept[start + index] &= candidate.topic != Topic::Callout || is_section;
            }
            start += run.len();
        }
        let kept = list.iter().zip(is_kept).filter_map(|(candidate, is_kept)| is_kept.then_some(candidate));
        beside_contents(&kept.collect::<Vec<_>>())
    }
}

/// Which of `run` are entries in a table of contents. Only its last has text, and `start` is its first's index.
fn entries(run: &[Candidate], start: usize, uses: &HashMap<u64, Uses>) -> Vec<usize> {
    if run.len() < MIN_RUN {
        return Vec::new();
    }
    let contents = run.iter().position(|candidate| candidate.topic == Topic::Contents);
    // A chapter may open with its first section, so the headings that lead down to the text may be real.
    let descent =
        run.windows(2).rev().take_while(|pair| pair[0].heading.level < pair[1].heading.level).count();
    let empty = contents.map_or(0, |index| index + 1)..run.len() - 1 - descent;
    let is_listed =
        |index: usize| empty.len() + 1 >= MIN_RUN && (contents.is_some() || run[index].is_guessed);
    // A title that comes often is that of a form's empty field, as in a changelog.
    let comes_again = |index: usize| {
        let uses = &uses[&run[index].key];
        uses.first == start + index && (uses.count == 2 || (uses.count > 2 && is_listed(index)))
    };
    let is_entry = |&index: &usize| comes_again(index) || (empty.contains(&index) && is_listed(index));
    let entries: Vec<usize> = (empty.start..run.len()).filter(is_entry).collect();
    let is_table = !empty.is_empty() && (entries.len() >= MIN_RUN || is_listed(empty.start));
    if is_table { entries } else { Vec::new() }
}

/// The headings, with a table of contents lowered to the level of what follows, which is no part of it.
fn beside_contents(list: &[&Candidate]) -> Vec<Heading> {
    let mut headings: Vec<Heading> = list.iter().map(|candidate| candidate.heading).collect();
    for (index, pair) in list.windows(2).enumerate() {
        let (own, next) = (pair[0].heading.level, pair[1].heading.level);
        let opens_level = index == 0 || headings[index - 1].level < own;
        if pair[0].topic == Topic::Contents && opens_level {
            headings[index].level = own.max(next);
        }
    }
    headings
}

/// A quick test of markup that [`is_callout`] may be true of.
pub fn has_callout_word(markup: &str) -> bool {
    let mut words = markup.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| CALLOUTS.iter().any(|callout| callout.eq_ignore_ascii_case(word)))
}

pub fn is_callout(title: &str) -> bool {
    CALLOUTS.contains(&key_words(title).as_str())
}

pub fn is_contents(title: &str) -> bool {
    CONTENTS.contains(&key_words(title).as_str())
}

/// Whether dots lead from the words of `line` to a page number.
pub fn has_leaders(line: &str) -> bool {
    let line = line.trim_end();
    let dots = line.trim_end_matches(|c: char| c.is_ascii_digit() || "ivxl".contains(c));
    dots.len() < line.len() && LEADERS.iter().any(|leader| dots.trim_end().ends_with(leader))
}

/// The letters and digits of `title` in lower case, without a link's target or a page number.
fn key_words(title: &str) -> String {
    let title = head(title, KEY_BYTES).lines().next().unwrap_or_default();
    let title = title.split("](").next().unwrap_or(title).trim();
    let words = title.trim_end_matches(|c: char| c.is_ascii_digit());
    // The 3 of `Chapter 3` is no page number.
    let has_page =
        words.strip_suffix([' ', '\t']).is_some_and(|words| words.trim_matches(['#', ' ']).contains(' '));
    let title = if has_page { words } else { title };
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
