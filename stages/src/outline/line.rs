//! One line of an outline, which can be shown at several lengths.

use std::fmt::Write;
use std::ops::Range;

use foldout_detectors::{Kind, Role, clip, count, label, one_line, size};

use crate::tree::{Id, Node, Span};

/// A section shorter than this is shown without its size.
const SMALL: usize = 1000;
const MAX_TITLE: usize = 120;

pub(super) struct Line<'d> {
    /// What it stands for. A note stands for nothing.
    pub span: Option<Span<'d>>,
    pub indent: usize,
    /// How many levels of `maxDepth` it has used.
    pub level: usize,
    pub title: String,
    /// Shown in brackets after the title.
    pub facts: Vec<String>,
    pub summary: String,
    pub lengths: Lengths,
    pub requirements: Vec<Requirement>,
    pub opening: Opening,
}

/// Bytes of the summary: as it is now, once there is some room, and at most.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub shown: usize,
    pub brief: usize,
    pub most: usize,
}

impl Lengths {
    pub const fn new(shown: usize, brief: usize, most: usize) -> Self {
        Self { shown, brief, most }
    }
}

pub(super) struct Requirement {
    pub sentence: String,
    pub is_put_back: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    /// Its children would add nothing: it is small, boilerplate, or one record of many.
    Never,
    Closed,
    Open,
    /// Open, and nearly all of its parent.
    Wrapper,
}

impl<'d> Line<'d> {
    /// `→ text`, whole.
    pub fn note(text: &str, max_bytes: usize) -> Self {
        Self::new(None, String::new(), text, Lengths::new(max_bytes, max_bytes, max_bytes))
    }

    pub fn new(span: Option<Span<'d>>, title: String, summary: &str, lengths: Lengths) -> Self {
        let summary = one_line(&clip(summary.trim(), lengths.most + 8)).into_owned();
        let (facts, requirements) = Default::default();
        Self {
            span,
            indent: 0,
            level: 1,
            title,
            facts,
            summary,
            lengths,
            requirements,
            opening: Opening::Never,
        }
    }

    pub fn of_section(node: &Node<'d>) -> Self {
        let (label, kind) = (node.label(), node.section().format.kind);
        let lengths = match label.role {
            Role::Value => Lengths::new(160, 240, 420),
            _ if label.title.is_empty() => Lengths::new(80, 120, 200),
            Role::Boilerplate => Lengths::new(0, 60, 60),
            _ if kind == Kind::Code => Lengths::new(0, 70, 140),
            _ if kind.is_prose() => Lengths::new(0, 90, 200),
            _ => Lengths::new(100, 160, 240),
        };
        let title = clip(&one_line(&clip(&label.title, MAX_TITLE * 2)), MAX_TITLE).into_owned();
        let mut line = Self::new(Some(Span::Node(node.clone())), title, &label.summary, lengths);
        let is_large = node.is_large();
        if kind == Kind::Code {
            line.facts.extend(line_numbers(node));
        }
        if node.bytes() >= SMALL && (is_large || line.facts.is_empty()) {
            line.facts.push(size(node.bytes()));
        }
        if is_large && label.role != Role::Boilerplate {
            line.opening = Opening::Closed;
        }
        line
    }

    /// Replaces the summary of a large section with one that takes all of it into account.
    pub fn look_inside(&mut self) {
        let Some(node) = self.node().filter(|_| self.opening == Opening::Closed).cloned() else { return };
        let (kind, (source, content)) = (node.kind(), node.content());
        let digested = || node.children().digest(&(0..node.children().len())).summary.clone();
        let summary = (kind != Kind::Code && !kind.is_prose()).then(digested).flatten();
        if let Some(summary) =
            summary.or_else(|| node.is_string().then(|| label(&source.text, content).summary))
        {
            self.summary = one_line(&summary).into_owned();
            self.lengths = Lengths::new(240, 400, 600);
        }
        if let Some(size) = self.facts.last_mut().filter(|_| node.is_string()) {
            _ = write!(size, " of {}", kind.name());
        }
    }

    pub fn node(&self) -> Option<&Node<'d>> {
        match &self.span {
            Some(Span::Node(node)) => Some(node),
            _ => None,
        }
    }

    /// Its parent, and which of that one's children it stands for.
    pub fn position(&self) -> Option<(&Id, Range<usize>)> {
        match self.span.as_ref()? {
            Span::Node(node) => {
                node.id().steps().last().and_then(|&index| Some((node.parent()?.id(), index..index + 1)))
            }
            Span::Run(parent, run) => Some((parent.id(), run.clone())),
            Span::Text { .. } => None,
        }
    }

    pub fn open(&mut self, opening: Opening) {
        self.opening = opening;
        // A subtree is summed up by the names in it, which now follow anyway.
        if self.node().is_some_and(|node| node.kind() == Kind::Tree) {
            self.summary.clear();
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.opening, Opening::Open | Opening::Wrapper)
    }

    pub fn shown_summary(&self) -> std::borrow::Cow<'_, str> {
        clip(&self.summary, self.lengths.shown)
    }

    pub fn bytes(&self) -> usize {
        let mut text = String::new();
        self.write(&mut text);
        text.len()
    }

    pub fn write(&self, out: &mut String) {
        let (indent, summary) = ("  ".repeat(self.indent), self.shown_summary());
        let dropped =
            || self.requirements.iter().filter(|requirement| !summary.contains(&requirement.sentence));
        let hidden = dropped().filter(|requirement| !requirement.is_put_back).count();
        let hidden = (hidden > 0).then(|| format!("+{}", count(hidden, "requirement")));
        let facts: Vec<&str> = self.facts.iter().chain(&hidden).map(String::as_str).collect();

        out.push_str(&indent);
        match &self.span {
            Some(span) => _ = write!(out, "[{}]", span.name()),
            None => out.push('→'),
        }
        if !self.title.is_empty() {
            _ = write!(out, " {}", self.title);
        }
        if !facts.is_empty() {
            _ = write!(out, " ({})", facts.join(", "));
        }
        if !summary.is_empty() {
            _ = write!(out, "{} {summary}", if self.title.is_empty() { "" } else { " —" });
        }
        out.push('\n');
        for requirement in dropped().filter(|requirement| requirement.is_put_back) {
            _ = writeln!(out, "{indent}  ! {}", requirement.sentence);
        }
    }
}

pub(super) fn bytes(lines: &[Line<'_>]) -> usize {
    lines.iter().map(Line::bytes).sum()
}

/// `L120-180`, unless the code is all one line.
fn line_numbers(node: &Node<'_>) -> Option<String> {
    let (first, last) = node.source().lines_of(&node.section().range);
    (node.source().line_count() > 2)
        .then(|| if first == last { format!("L{first}") } else { format!("L{first}-{last}") })
}
