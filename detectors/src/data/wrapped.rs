//! Data with text around it: a sentence and then JSON, or rows between markers that call them untrusted.

use std::borrow::Cow;
use std::ops::Range;

use super::json::{self, scan};
use super::lines::{Line, lines};
use super::{Clock, SHORT_TEXT_BYTES, UNHURRIED, aside, describe, head, offset_in, xml, yaml};
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Highlight, Hints, Kind, Label, Limits, Role, Section, detect};

/// A section of this dialect has the kind of the data in it.
pub const DIALECT: &str = "wrapped";
/// The data must start within this many bytes.
const PREAMBLE_BYTES: usize = 2000;
const SAMPLE_BYTES: usize = 64 * 1024;
/// Blocks of JSON that are further apart are not looked for.
const MAX_LINES_BETWEEN: usize = 100;
/// After this many sets of markers inside each other, the rest is text.
const MAX_MARKERS: usize = 4;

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
    after_preamble(text).map(|(_, kind)| Format::new(kind, DIALECT))
}

impl Detector for Wrapped {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        let (text, base) = (section.text(source), section.range.start);
        let place = |range: Range<usize>| base + range.start..base + range.end;
        let mut data = Vec::new();
        if let Some(inner) = between_markers(text).map(place) {
            data.push(Section::new(inner.clone(), detect(source, inner, &Hints::default())));
        } else if let Some((start, kind)) = after_preamble(text) {
            if kind == Kind::Json {
                for block in json_blocks(text, start) {
                    clock.tick()?;
                    data.push(Section::new(place(block), kind));
                }
            } else {
                let end = if kind == Kind::Xml { xml_end(text) } else { text.len() };
                data.push(Section::new(place(start..end.max(start)), kind));
            }
        }
        let mut children = Vec::new();
        let mut at = base;
        for block in data.into_iter().map(Some).chain([None]) {
            let between =
                source[at..block.as_ref().map_or(section.range.end, |block| block.range.start)].trim();
            let start = offset_in(source, between);
            children.extend((!between.is_empty()).then(|| aside(source, start..start + between.len())));
            at = block.as_ref().map_or(at, |block| block.range.end);
            children.extend(block);
        }
        if children.iter().all(|child| child.known.is_some()) {
            return Err(Fallback::Syntax("there is no data in it".into()));
        }
        if children.iter().any(|child| child.known.is_some() && warns(child.text(source))) {
            for block in children.iter_mut().filter(|child| child.known.is_none()) {
                block.known.get_or_insert_default().untrusted = true;
            }
        }
        Ok(children)
    }

    fn label(&self, _: &str, section: &Section) -> Label {
        Label::new("", format!("{} with text around it", section.format.kind.name()))
    }

    fn digest(&self, source: &str, _: &Section, children: &[Section]) -> Digest {
        let whole = |child: &Section| {
            let label = crate::label(source, child);
            (label.role == Role::Value).then(|| Highlight { range: child.range.clone(), text: label.summary })
        };
        let ends = children.first().into_iter().chain(children.iter().skip(1).next_back());
        let is_text = |child: &&Section| child.format.kind == Kind::Prose;
        Digest { highlights: ends.filter(is_text).filter_map(whole).collect(), ..Digest::default() }
    }

    /// The one block of data, or a list of the several.
    fn to_json<'a>(&self, source: &'a str, section: &Section) -> Option<Cow<'a, str>> {
        if !section.format.kind.is_data() {
            return None;
        }
        let children = self.split(source, section, &UNHURRIED).ok()?;
        let blocks: Option<Vec<_>> =
            describe::data_of(&children).into_iter().map(|block| crate::to_json(source, block)).collect();
        let mut blocks = blocks?;
        if blocks.len() == 1 { blocks.pop() } else { Some(Cow::Owned(format!("[{}]", blocks.join(",")))) }
    }
}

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
        let from =
            if line.text.ends_with('>') && !line.text.starts_with('<') { line.text.rfind('<')? } else { 0 };
        let rest = &line.text[from..];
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
    for (number, line) in preamble.filter(|line| !line.text.is_empty()).take(20).enumerate() {
        // A fenced block is Markdown's to find.
        if line.text.starts_with("```") || line.text.starts_with("~~~") {
            return None;
        }
        let rest = &text[line.start..];
        let opens_line = number > 0 && line.indent == 0;
        if opens_line && json::sniff_records(rest) == Some(Kind::Jsonl) {
            return Some((line.start, Kind::Jsonl));
        }
        let start = json_in_line(&line, opens_line).map(|json| offset_in(text, json));
        if let Some(start) = start.filter(|&start| is_mostly_json(sample, start)) {
            return Some((start, Kind::Json));
        }
        // These two are told by weaker signs, so only a sentence or three may come first.
        if opens_line && is_sentences && number <= 3 {
            if xml::sniff(&rest[..xml_end(rest)]) {
                return Some((line.start, Kind::Xml));
            } else if yaml::sniff(rest) && !yaml::sniff(text) {
                return Some((line.start, Kind::Yaml));
            }
        }
        is_sentences &= is_sentence(line.text);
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
        let words = line.text[..at].trim_end();
        if at == 0 { may_open_line } else { words.ends_with([':', '.']) && !words.contains(['{', '=']) }
    };
    let mut brackets = head(line.text, SHORT_TEXT_BYTES).match_indices(['{', '[']).map(|(at, _)| at);
    brackets.find(follows_words).filter(|_| line.indent == 0).map(|at| &line.text[at..])
}

fn is_mostly_json(sample: &str, start: usize) -> bool {
    json::opens_container(&sample[start..])
        && json_blocks(sample, start).map(|block| block.len()).sum::<usize>() * 10 >= sample.len() * 6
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
fn json_blocks(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let mut at = start;
    std::iter::from_fn(move || {
        let start = lines(text, at..text.len())
            .take(MAX_LINES_BETWEEN)
            .filter(|line| line.start == start || text[..line.start].ends_with('\n'))
            .find(|line| line.indent == 0 && json::opens_container(&text[line.start..]))?
            .start;
        at = scan::value_end(text.as_bytes(), start).unwrap_or(text.trim_end().len());
        Some(start..at)
    })
}
