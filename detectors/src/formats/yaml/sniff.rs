//! Tells YAML from the many texts that have colons and dashes in them.

use foldout_base::lines::{first_lines, head};

use super::block::{after_dash, has_content, is_marker, split_key, without_properties};
use crate::text::sample::{Sample, Share};
use crate::{Format, Kind};

const SAMPLE_BYTES: usize = 32 * 1024;
const SAMPLE_LINES: usize = 400;
/// A browser's accessibility tree has these marks, and is YAML only by accident.
const ELEMENT_REFERENCE: &str = "[ref=";
/// How far such a mark is looked for in a text that is named as YAML.
const NAMED_SAMPLE_BYTES: usize = 64 * 1024;
/// A flat map needs this many keys or items.
const MIN_ENTRIES: usize = 4;
/// Each line that is not YAML must be outweighed by this many that are.
const ENTRIES_PER_FOREIGN_LINE: usize = 20;
/// At the margin, such a line counts this many times.
const MARGIN_WEIGHT: usize = 5;
const MAX_KEY_WORDS: usize = 3;
const MAX_KEY_BYTES: usize = 200;

/// Whatever is indented may be part of a scalar, so only a line at the margin can speak against YAML.
pub fn explains(sample: &Sample) -> Share {
    let fits = |line: &str| {
        line.starts_with([' ', '\t', '-', '#', '.', '%', '?', ':', '[', ']', '{', '}'])
            || !line.trim_end().contains(' ')
            || split_key(line).is_some_and(|(key, _)| is_likely_key(key))
    };
    if sample.is_web_page() { Share::NONE } else { sample.share(fits) }
}

/// The format of a text that is named as YAML.
pub fn confirm(text: &str) -> Option<Format> {
    (!head(text, NAMED_SAMPLE_BYTES).contains(ELEMENT_REFERENCE)).then(|| Kind::Yaml.into())
}

pub fn sniff(text: &str) -> Option<Format> {
    is_yaml(text).then(|| Kind::Yaml.into())
}

pub fn is_yaml(text: &str) -> bool {
    let mut keys = 0;
    let mut nested_keys = 0;
    let mut items = 0;
    let mut foreign = 0;
    let mut top_keys = Vec::new();
    // Lines indented further than this continue a scalar, and may hold anything.
    let mut scalar_indent = None;
    let mut has_names = false;
    let mut is_in_node_list = false;
    let mut last_key = None;
    for line in
        first_lines(text, 0..text.len(), SAMPLE_BYTES).filter(|line| !line.is_blank()).take(SAMPLE_LINES)
    {
        if scalar_indent.is_some_and(|indent| line.indent() > indent) {
            continue;
        }
        if is_marker(&line) {
            top_keys.clear();
            last_key = None;
        }
        if !has_content(&line) {
            continue;
        }

        if line.trimmed().contains(ELEMENT_REFERENCE) {
            return false;
        }
        let mut rest = line.trimmed();
        while let Some(item) = after_dash(rest) {
            rest = item;
        }
        let is_item = rest.len() < line.trimmed().len();
        let column = line.indent() + line.trimmed().len() - rest.len();
        let opens_scalar = |value: &str| !without_properties(value).is_empty() && !value.starts_with('#');
        scalar_indent = None;
        match split_key(rest).filter(|(key, _)| is_likely_key(key)) {
            // A listing has the number of each line before it.
            Some((key, value)) if !has_names && !value.is_empty() && key.parse::<u64>().is_ok() => {
                return false;
            }
            // The lines of a log or a report repeat their labels.
            Some((key, value)) if column == 0 && !value.is_empty() && top_keys.contains(&key) => {
                return false;
            }
            // So do those of `git status`, under a heading.
            Some((key, _)) if last_key.replace((column, key)) == Some((column, key)) && !is_item => {
                foreign += 1
            }
            Some((key, value)) => {
                top_keys.extend((column == 0).then_some(key));
                keys += 1;
                has_names |= key.parse::<u64>().is_err();
                nested_keys += usize::from(line.indent() > 0);
                scalar_indent = opens_scalar(value).then_some(column);
                is_in_node_list = column == 0 && value.is_empty();
            }
            None if is_item => {
                items += 1;
                scalar_indent = opens_scalar(rest).then_some(line.indent());
            }
            // Design tools end a YAML document with lines such as `[FRAME] "name"`.
            None if is_in_node_list && rest.starts_with('[') => {}
            None if keys + items == 0 => return false,
            None if line.indent() > 0 && rest.starts_with(['"', '\'', '[', '{']) => {
                scalar_indent = Some(line.indent() - 1)
            }
            None => {
                foreign +=
                    if line.indent() == 0 && !rest.starts_with([']', '}', '{']) { MARGIN_WEIGHT } else { 1 }
            }
        }
    }
    let is_map =
        !top_keys.is_empty() && (keys >= MIN_ENTRIES || items >= MIN_ENTRIES && !top_keys[0].contains(' '));
    (is_map || nested_keys >= 2 && keys * MIN_ENTRIES >= items)
        && foreign * ENTRIES_PER_FOREIGN_LINE <= keys + items
}

fn is_likely_key(key: &str) -> bool {
    let is_time = key.starts_with(|c: char| c.is_ascii_digit()) && key.contains([':', ' ']);
    let is_place = key.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let is_phrase = key.split(' ').count() > MAX_KEY_WORDS || key.starts_with("**");
    let is_code =
        key.contains(['(', '=', '`', ';', '\t']) || key.starts_with("class ") || key.contains("> <");
    key.starts_with(['"', '\''])
        || !(key.is_empty() || key.len() > MAX_KEY_BYTES || is_time || is_place || is_phrase || is_code)
}
