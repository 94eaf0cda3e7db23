//! What the ordinary entries of a log say over and over, and the few that are like no other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::level::named;
use super::line::LogLine;
use super::requests::status;
use super::templates::{Templates, WILDCARD};
use super::wording::words;
use crate::{clip, thousands};

const MAX_NOTES: usize = 4;
const PATTERN_BYTES: usize = 140;
/// A template is common if it has more entries than this, and more than one in this many.
const FEW_ENTRIES: usize = 2;
const ENTRIES_PER_COMMON: usize = 50;
/// A template with this many words after its level can stand for the narrower ones that it covers.
const SPECIFIC_WORDS: usize = 2;
/// A few templates describe a set of lines if they have this much of it.
const COVERED_PERCENT: usize = 80;

const MAX_RARITIES: usize = 3;
/// What a program says as it starts is said once, and is no news.
const BANNER_ENTRIES: usize = 5;
/// In a shorter log, a line that is like no other is nothing special.
const MIN_ENTRIES_FOR_RARITIES: usize = 500;

#[derive(Default)]
pub struct Routine {
    templates: Templates,
    /// Some entry was of one kind too many, so no count is sure.
    has_overflowed: bool,
    /// How many requests of an access log had each status.
    statuses: BTreeMap<String, usize>,
    entries: usize,
}

impl Routine {
    /// Counts the first line of the next entry. Errors and warnings are shown elsewhere, and get no template.
    pub fn add(&mut self, line: &LogLine, is_ordinary: bool) {
        if let Some(code) = status(line.after_time()) {
            *self.statuses.entry(code.to_owned()).or_default() += 1;
        } else if is_ordinary {
            self.has_overflowed |= self.templates.add(line.after_time(), self.entries).is_none();
        }
        self.entries += 1;
    }

    /// The statuses of requests, and the commonest templates, with their counts.
    pub fn notes(&self) -> Vec<String> {
        let mut statuses: Vec<_> = self.statuses.iter().collect();
        statuses.sort_by_key(|(_, count)| Reverse(**count));
        let statuses: Vec<_> =
            statuses.iter().map(|(code, count)| format!("{}× {code}", thousands(**count))).collect();
        let statuses = (!statuses.is_empty()).then(|| format!("status: {}", statuses.join(", ")));
        let patterns = self
            .common()
            .into_iter()
            .map(|(pattern, count)| format!("{}× {}", thousands(count), clip(&pattern, PATTERN_BYTES)));
        statuses.into_iter().chain(patterns).collect()
    }

    /// A pattern is counted with all the templates that it covers, as a search for it would.
    fn common(&self) -> Vec<(String, usize)> {
        let mut all: Vec<_> =
            self.templates.list.iter().map(|template| (template.pattern(), template.count)).collect();
        all.sort_by_key(|(_, count)| Reverse(*count));
        let least = FEW_ENTRIES.max(self.entries / ENTRIES_PER_COMMON);
        let mut common: Vec<(String, usize)> = Vec::new();
        for (pattern, _) in all
            .iter()
            .filter(|(pattern, count)| *count > least && telling_words(pattern) > 0 && !self.has_overflowed)
        {
            let is_covered = all.iter().any(|(other, _)| {
                telling_words(other) >= SPECIFIC_WORDS && covers(other, pattern) && !covers(pattern, other)
            });
            if !is_covered
                && !common.iter().any(|(known, _)| covers(known, pattern) && covers(pattern, known))
            {
                let covered = all.iter().filter(|(other, _)| covers(pattern, other));
                common.push((pattern.clone(), covered.map(|(_, count)| count).sum()));
            }
        }
        common.sort_by_key(|(_, count)| Reverse(*count));
        common.truncate(MAX_NOTES);
        common
    }

    /// In a log that says the same few things over and over, the indexes of the entries that are like no other.
    pub fn rarities(&self) -> Vec<usize> {
        let rare = self
            .templates
            .list
            .iter()
            .filter(|template| template.count == 1 && template.first >= BANNER_ENTRIES);
        let rare: Vec<usize> = rare.map(|template| template.first).collect();
        if rare.len() > MAX_RARITIES || self.entries < MIN_ENTRIES_FOR_RARITIES { Vec::new() } else { rare }
    }
}

/// What comes before a level is a header, such as a host's name.
fn telling_words(pattern: &str) -> usize {
    let is_level = |token: &&str| named(token.trim_matches(['[', ']', ':'])).is_some();
    let mut tokens = pattern.split(' ');
    if pattern.split(' ').any(|token| is_level(&token)) {
        tokens.find(is_level);
    }
    tokens.filter(|token| words(token).any(|word| word.len() > 2)).count()
}

/// Whether each line of the pattern `other` fits `pattern` too.
fn covers(pattern: &str, other: &str) -> bool {
    let mut pieces = pattern.split(WILDCARD);
    let mut rest = pieces.next().and_then(|start| other.strip_prefix(start));
    let end = pattern.rsplit_once(WILDCARD).map(|(_, end)| end);
    for piece in pieces.take(pattern.matches(WILDCARD).count().saturating_sub(1)) {
        rest = rest.and_then(|rest| Some(rest.split_once(piece)?.1));
    }
    rest.is_some_and(|rest| end.map_or(rest.is_empty(), |end| rest.ends_with(end)))
}

/// The `most` commonest templates of log lines, with how many each has. Lines that differ in a word share
/// one only if too many would otherwise be left over.
pub fn line_templates<'a>(lines: impl Iterator<Item = &'a str> + Clone, most: usize) -> Vec<(String, usize)> {
    let commonest = |mut templates: Templates| {
        let mut total = 0;
        for line in lines.clone() {
            templates.add(LogLine::read(line).after_time(), total);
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
