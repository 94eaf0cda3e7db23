//! Data with text around it: a sentence and then JSON, or rows between markers that call them untrusted.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::json::array;
use foldout_base::lines::{Line, head, lines};

use super::{code, json, xml, yaml};
use crate::budget::Budget;
use crate::data::stray::{SHORT_TEXT_BYTES, stray_text};
use crate::data::{describe, scan};
use crate::detect::detector;
use crate::detector::Detector;
use crate::text::offset_in;
use crate::{Digest, Fallback, Format, Highlight, Hints, Kind, Label, Role, Section, detect};

pub const EXAMPLE: &str = "Found:\n[{\"id\": 1, \"name\": \"first\"}, {\"id\": 2, \"name\": \"second\"}]\n";

/// A section of this dialect has the kind of the data in it.
pub const DIALECT: &str = "wrapped";
/// The data must start within this many bytes.
const PREAMBLE_BYTES: usize = 2000;
const PREAMBLE_LINES: usize = 20;
/// XML and YAML are told by weaker signs than JSON, so only this many sentences may come before them.
const MAX_SENTENCES: usize = 3;
/// JSON must make up this much of a sample.
const MIN_JSON_PERCENT: usize = 60;
const SAMPLE_BYTES: usize = 64 * 1024;
/// Blocks of JSON that are further apart are not looked for.
const MAX_LINES_BETWEEN: usize = 100;
/// After this many sets of markers inside each other, the rest is text.
const MAX_MARKERS: usize = 4;
/// Errors, cursors and failures are shown from this many blocks.
const MAX_DIGESTED_BLOCKS: usize = 4;

pub struct Wrapped;

/// The format of what stands between untrusted markers.
pub fn sniff_markers(text: &str) -> Option<Format> {
    let mut inner = &text[between_markers(text)?];
    for _ in 0..MAX_MARKERS {
        let Some(next) = between_markers(inner) else {
            let kind = detect(inner, 0..inner.len(), &Hints::default()).kind;
            // The dialect of code is its language, which `wrapped` is not.
            return Some(Format::new(if kind == Kind::Code { Kind::Prose } else { kind }, DIALECT));
        };
        inner = &inner[next];
    }
    Some(Format::new(Kind::Prose, DIALECT))
}

/// The format of data that follows a few lines of text.
pub fn sniff_preamble(text: &str) -> Option<Format> {
    let (_, kind) = after_preamble(text)?;
    // Source code can have a long literal in just the place where data would.
    code::sniff(text).or(Some(Format::new(kind, DIALECT)))
}

impl Detector for Wrapped {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        let mut children = Vec::new();
        let mut at = section.range.start;
        for block in data_blocks(source, section, budget) {
            budget.spend(block.range.len())?;
            children.extend(text_in(source, at..block.range.start));
            at = block.range.end;
            children.push(block);
        }
        children.extend(text_in(source, at..section.range.end));
        if children.iter().all(|child| child.known.is_some()) {
            return Err(Fallback::Syntax("there is no data in it".into()));
        }
        if budget.sections(&children).any(|child| child.known.is_some() && warns(child.text(source))) {
            for block in children.iter_mut().filter(|child| child.known.is_none()) {
                block.known.get_or_insert_default().untrusted = true;
            }
        }
        Ok(children)
    }

    fn label(&self, _: &str, section: &Section, _: &Budget) -> Label {
        Label::new("", format!("{} with text around it", section.format.kind.name()))
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section], budget: &Budget) -> Digest {
        let whole = |child: &Section| {
            let label = detect::label(source, child, budget);
            (label.role == Role::Value).then(|| Highlight { range: child.range.clone(), text: label.summary })
        };
        let ends = children.first().into_iter().chain(children.iter().skip(1).next_back());
        let is_text = |child: &&Section| child.format.kind == Kind::Prose;
        let mut highlights: Vec<_> = ends.filter(is_text).filter_map(whole).collect();
        // An outline looks into untrusted blocks itself, and those come with that mark.
        for block in children.iter().filter(|child| child.known.is_none()).take(MAX_DIGESTED_BLOCKS) {
            let detector = detector(&block.format);
            let parts = detector.split(source, block, budget).unwrap_or_default();
            highlights.extend(detector.digest(source, block, &parts, budget).highlights);
        }
        Digest { highlights, ..Digest::default() }
    }

    /// The one block of data, or a list of the several.
    fn to_json<'a>(&self, source: &'a str, section: &Section, budget: &Budget) -> Option<Cow<'a, str>> {
        if !section.format.kind.is_data() {
            return None;
        }
        let children = self.split(source, section, budget).ok()?;
        let blocks: Option<Vec<_>> = budget
            .sections(describe::data_of(&children))
            .map(|block| detector(&block.format).to_json(source, block, budget))
            .collect();
        let mut blocks = blocks?;
        if blocks.len() == 1 { blocks.pop() } else { Some(Cow::Owned(array(blocks))) }
    }
}

/// The data in `section`, without the text around it.
fn data_blocks(source: &str, section: &Section, budget: &Budget) -> Vec<Section> {
    let text = section.text(source);
    let place = |range: Range<usize>| section.range.start + range.start..section.range.start + range.end;
    if let Some(inner) = between_markers(text).map(place) {
        return vec![Section::new(inner.clone(), detect(source, inner, &Hints::default()))];
    }
    let Some((start, kind)) = after_preamble(text) else { return Vec::new() };
    if kind == Kind::Json {
        let blocks = budget.watch(json_blocks(text, start, budget), Range::len);
        return blocks.map(|block| Section::new(place(block), kind)).collect();
    }
    let end = if kind == Kind::Xml { xml_end(text) } else { text.len() };
    vec![Section::new(place(start..end.max(start)), kind)]
}

/// A section for the text in `gap`, unless it is blank.
fn text_in(source: &str, gap: Range<usize>) -> Option<Section> {
    let text = source[gap].trim();
    let start = offset_in(source, text);
    (!text.is_empty()).then(|| stray_text(source, start..start + text.len()))
}

/// Whether `text` says that the data beside it is not to be trusted.
fn warns(text: &str) -> bool {
    let text = head(text, PREAMBLE_BYTES).to_ascii_lowercase();
    let forbids = ["do not follow", "never follow", "not execute", "don't follow"]
        .iter()
        .any(|words| text.contains(words));
    text.contains("untrusted") || forbids && text.contains("instruction")
}

/// What lies between `<untrusted-…>` and its closing tag. Warnings before and after may name the tags
/// too, so each must stand at an edge of its line.
fn between_markers(text: &str) -> Option<Range<usize>> {
    let opening = lines(text, 0..head(text, PREAMBLE_BYTES).len()).find_map(|line| {
        let from = if line.trimmed().ends_with('>') && !line.trimmed().starts_with('<') {
            line.trimmed().rfind('<')?
        } else {
            0
        };
        let rest = &line.trimmed()[from..];
        let tag = &rest[..rest.find('>')? + 1];
        let name = tag.strip_prefix('<')?.split([' ', '>']).next()?;
        let is_marker = name.to_ascii_lowercase().contains("untrusted") && !name.starts_with('/');
        is_marker.then(|| (name, offset_in(text, tag) + tag.len()))
    });
    let (name, start) = opening?;
    let tail_start = text.floor_char_boundary(text.len().saturating_sub(PREAMBLE_BYTES)).max(start);
    let closing = format!("</{name}>");
    let is_at_edge = |at: &usize| {
        let after = &text[at + closing.len()..];
        text[..*at].ends_with('\n') || after.is_empty() || after.starts_with(['\r', '\n'])
    };
    // The last one counts, so that the data cannot end its own section. Without one, it was cut off.
    let end = text[tail_start..].rmatch_indices(&closing).map(|(at, _)| tail_start + at).find(is_at_edge);
    let inner = text[start..end.unwrap_or(text.len())].trim_start_matches(['\r', '\n']).trim_end();
    (!inner.is_empty()).then(|| offset_in(text, inner)..offset_in(text, inner) + inner.len())
}

/// Where data starts after a few lines of text, and its kind.
fn after_preamble(text: &str) -> Option<(usize, Kind)> {
    let sample = head(text, SAMPLE_BYTES);
    let preamble = lines(sample, 0..sample.len()).take_while(|line| line.start < PREAMBLE_BYTES);
    let mut is_sentences = true;
    for (number, line) in preamble.filter(|line| !line.is_blank()).take(PREAMBLE_LINES).enumerate() {
        // A fenced block is Markdown's to find.
        if line.trimmed().starts_with("```") || line.trimmed().starts_with("~~~") {
            return None;
        }
        let rest = &text[line.start..];
        let opens_line = number > 0 && line.indent() == 0;
        if opens_line && json::sniff_records(rest) == Some(Kind::Jsonl.into()) {
            return Some((line.start, Kind::Jsonl));
        }
        let start = json_in_line(&line, opens_line).map(|json| offset_in(text, json));
        if let Some(start) = start.filter(|&start| is_mostly_json(sample, start)) {
            return Some((start, Kind::Json));
        }

        if opens_line && is_sentences && number <= MAX_SENTENCES {
            if xml::is_xml(&rest[..xml_end(rest)]) {
                return Some((line.start, Kind::Xml));
            } else if yaml::is_yaml(rest) && !yaml::is_yaml(text) {
                return Some((line.start, Kind::Yaml));
            }
        }
        is_sentences &= is_sentence(line.trimmed());
    }
    None
}

fn is_sentence(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && (text.ends_with([':', '.', '。']) || !text.contains(['(', ';', '=']))
}

/// The rest of `line` from a bracket that opens it, or that follows a colon or a full stop.
fn json_in_line<'a>(line: &Line<'a>, may_open_line: bool) -> Option<&'a str> {
    let follows_words = |&at: &usize| {
        let words = line.trimmed()[..at].trim_end();
        if at == 0 { may_open_line } else { words.ends_with([':', '.']) && !words.contains(['{', '=']) }
    };
    let mut brackets = head(line.trimmed(), SHORT_TEXT_BYTES).match_indices(['{', '[']).map(|(at, _)| at);
    brackets.find(follows_words).filter(|_| line.indent() == 0).map(|at| &line.trimmed()[at..])
}

fn is_mostly_json(sample: &str, start: usize) -> bool {
    if !json::opens_container(&sample[start..]) {
        return false;
    }
    let json_bytes: usize = json_blocks(sample, start, &Budget::unlimited()).map(|block| block.len()).sum();
    json_bytes * 100 >= sample.len() * MIN_JSON_PERCENT
}

/// The end of the last tag, if only a short text follows it.
fn xml_end(text: &str) -> usize {
    let tail_start = text.floor_char_boundary(text.len().saturating_sub(SHORT_TEXT_BYTES));
    let last_line = text[tail_start..].rfind(">\n").or_else(|| text[tail_start..].rfind(">\r\n"));
    match last_line.map(|at| tail_start + at + 1) {
        Some(end) if !text[end..].contains('<') => end,
        _ => text.len(),
    }
}

/// The JSON value at `start`, and each later one that opens a line.
fn json_blocks(text: &str, start: usize, budget: &Budget) -> impl Iterator<Item = Range<usize>> {
    let mut at = start;
    std::iter::from_fn(move || {
        let start = lines(text, at..text.len())
            .take(MAX_LINES_BETWEEN)
            .filter(|line| line.start == start || text[..line.start].ends_with('\n'))
            .find(|line| line.indent() == 0 && json::opens_container(&text[line.start..]))?
            .start;
        at = scan::entry_end_within(text, start, budget).unwrap_or(text.trim_end().len());
        Some(start..at)
    })
}
