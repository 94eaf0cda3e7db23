//! Walks a whole tree as the engine would, asserting the Lossless promise at every level.

use std::fmt::Write;
use std::time::Duration;

use foldout_detectors::{
    Hints, Kind, Limits, Role, Section, decode, describe_run, detect, digest, label, one_line, split, to_json,
};

/// No test may depend on the speed of the machine.
pub const LIMITS: Limits = Limits { depth: 128, time: Duration::from_secs(600) };
const MAX_DEPTH: usize = 24;
/// A printed tree shows this many children of a section, and the rest as ranges.
const SHOWN_CHILDREN: usize = 30;
/// The content of a shorter string is not opened.
const DOCUMENT_BYTES: usize = 200;

/// The whole of `text`, with its type detected. An empty `file_name` gives no hint.
pub fn root(text: &str, file_name: &str) -> Section {
    let hints = Hints { mime: None, file_name: (!file_name.is_empty()).then(|| file_name.into()) };
    Section::new(0..text.len(), detect(text, 0..text.len(), &hints))
}

/// The children of `section`, checked. What does not parse is split as prose.
pub fn children(source: &str, section: &Section) -> Vec<Section> {
    parts(source, section).1
}

/// Checks the whole tree of `text`, and prints it for a snapshot.
pub fn tree(text: &str, file_name: &str) -> String {
    tree_to_depth(text, file_name, MAX_DEPTH)
}

/// Checks the whole tree of `text`, and prints its first `depth` levels.
pub fn tree_to_depth(text: &str, file_name: &str, depth: usize) -> String {
    let root = root(text, file_name);
    let mut printer = Printer { text: format!("type={}\n", root.format.kind.name()), depth };
    printer.section(text, &root, "", 0, true);
    printer.text
}

/// Checks the whole tree of `text`.
pub fn assert_lossless(text: &str, file_name: &str) {
    tree_to_depth(text, file_name, 0);
}

/// The section as it was split, and its children.
fn parts(source: &str, section: &Section) -> (Section, Vec<Section>) {
    let known = section.known.as_ref().and_then(|known| known.children.clone());
    let (section, children) = match known.map_or_else(|| split(source, section, &LIMITS), Ok) {
        Ok(children) => (section.clone(), children),
        Err(_) => {
            let prose = Section::new(section.range.clone(), Kind::Prose);
            let children = split(source, &prose, &LIMITS).expect("prose always splits");
            (prose, children)
        }
    };
    assert_covered(source, &section, &children);
    (section, children)
}

fn assert_covered(source: &str, parent: &Section, children: &[Section]) {
    let mut at = parent.range.start;
    for child in children {
        assert!(child.lead <= child.range.start && at <= child.outer_start(), "out of order: {child:?}");
        assert!(
            child.range.start <= child.range.end && child.range.end <= parent.range.end,
            "{child:?} outside"
        );
        assert!(source.is_char_boundary(child.range.start), "{child:?} starts inside a character");
        assert_only_syntax(&source[at..child.outer_start()], parent.format.kind);
        at = child.range.end;
    }
    if !children.is_empty() {
        assert_only_syntax(&source[at..parent.range.end], parent.format.kind);
    }
}

fn assert_only_syntax(gap: &str, kind: Kind) {
    let gap = gap.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let is_syntax = match kind {
        Kind::Xml | Kind::Html => {
            gap.is_empty() || gap.starts_with('<') && gap.ends_with(['>', '[']) || gap.starts_with("]]>")
        }
        _ if kind.is_data() => gap.chars().all(|c| c.is_whitespace() || "[]{}(),\u{feff}".contains(c)),
        _ => gap.is_empty(),
    };
    assert!(is_syntax, "the children of a {} section leave out {gap:?}", kind.name());
}

struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn line(&mut self, level: usize, line: &str) {
        writeln!(self.text, "{}{}", "  ".repeat(level), one_line(line).trim_end())
            .expect("a string takes any text");
    }

    /// Everything is worked out, lest it panic, but printed only if `is_shown`.
    fn section(&mut self, source: &str, section: &Section, id: &str, level: usize, is_shown: bool) {
        let is_shown = is_shown && level < self.depth;
        if level >= MAX_DEPTH {
            return;
        }
        to_json(source, section);
        if let Some(inner) = decode(source, section).filter(|inner| inner.len() >= DOCUMENT_BYTES) {
            let root = root(&inner, "");
            if is_shown {
                self.line(level, &format!("decoded type={}", root.format.kind.name()));
            }
            return self.section(&inner, &root, id, level, is_shown);
        }
        let (section, children) = parts(source, section);
        if children.is_empty() {
            return;
        }
        let digest = digest(source, &section, &children);
        let shown = if digest.uniform { 2 } else { SHOWN_CHILDREN }.min(children.len());
        let middle = shown.midpoint(children.len());
        let runs: Vec<_> =
            [shown..middle, middle..children.len()].into_iter().filter(|run| !run.is_empty()).collect();
        let spans = describe_run(source, &section, &children, &runs);
        let mut facts: Vec<_> = digest.summary.iter().map(|summary| format!("= {summary}")).collect();
        facts.extend(digest.sample.iter().map(|sample| format!("like {sample}")));
        facts.extend(digest.notes.iter().map(|note| format!("* {note}")));
        for highlight in &digest.highlights {
            let range = &highlight.range;
            assert!(
                section.range.start <= range.start && range.end <= section.range.end,
                "{highlight:?} outside"
            );
            facts.push(format!("! {}", highlight.text));
        }
        facts.iter().filter(|_| is_shown).for_each(|fact| self.line(level, fact));
        for (at, child) in children.iter().enumerate() {
            let (id, label) = (format!("{id}{}", at + 1), label(source, child));
            let is_shown = is_shown && at < shown;
            if is_shown {
                let dash = if label.title.is_empty() || label.summary.is_empty() { "" } else { " — " };
                let tags = tags(&section, child, label.role);
                self.line(level, &format!("[{id}]{tags} {}{dash}{}", label.title, label.summary));
            }
            self.section(source, child, &format!("{id}."), level + 1, is_shown && label.role != Role::Value);
        }
        for (run, span) in runs.iter().zip(spans).filter(|_| is_shown) {
            self.line(level, &format!("[{id}{}-{}] {span}", run.start + 1, run.end));
        }
    }
}

fn tags(parent: &Section, child: &Section, role: Role) -> String {
    let mut tags = String::new();
    if child.format.kind != parent.format.kind {
        tags += &format!(" <{}>", child.format.kind.name());
    }
    if matches!(role, Role::Lead | Role::Boilerplate) {
        tags += &format!(" <{role:?}>").to_lowercase();
    }
    if child.known.as_ref().is_some_and(|known| known.untrusted) {
        tags += " <untrusted>";
    }
    tags
}
