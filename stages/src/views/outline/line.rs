//! One line of an outline, which can be shown at several lengths.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;

use foldout_base::ansi;
use foldout_detectors::internal::label_until;
use foldout_detectors::{Role, clip, count, one_line, size};

use super::repeats;
use super::tuning::{Lengths, TUNING};
use crate::tree::{Id, Node, Place, Span};

pub(super) const INDENT: &str = "  ";
/// About what a line takes besides its indent and text: its marks, a short id and its line end.
pub(super) const LINE_OVERHEAD: usize = 6;
/// The brackets around a line's facts, and the space before them.
const FACT_BRACKETS_BYTES: usize = 3;
const FACT_SEPARATOR: &str = ", ";
/// A summary is kept a little longer than it can be shown, so that showing it still marks the cut.
const SUMMARY_MARGIN: usize = 8;
/// A list is cut after its last whole item, if that gives up no more than this.
const MAX_ITEM_BYTES: usize = 40;
/// No line is long enough to quote more than this, even without its colour codes.
const MAX_QUOTED_BYTES: usize = 4000;
const CUT_MARK: char = '…';

pub(crate) struct Line<'d> {
    /// What it stands for. A note stands for nothing.
    pub span: Option<Span<'d>>,
    pub(super) indent: usize,
    /// How many levels of `maxDepth` it has used.
    pub(super) level: usize,
    pub(super) title: String,
    pub(super) line_numbers: Option<String>,
    pub(super) size: Option<String>,
    /// Whether it is new or changed.
    pub(super) status: Option<&'static str>,
    pub(super) summary: String,
    /// A stage wrote the summary, so it is more than the section's opening words.
    pub(super) has_stage_summary: bool,
    pub(super) lengths: Lengths,
    pub(super) requirements: Vec<Requirement>,
    pub(super) opening: Opening,
}

pub(super) struct Requirement {
    pub sentence: String,
    /// Whether it gets a line of its own when the summary lacks it. Otherwise it is only counted.
    pub is_quoted: bool,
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
    /// `→ text`.
    pub(super) fn note(text: &str, max_bytes: usize) -> Self {
        Self::new(None, String::new(), text, Lengths::fixed(max_bytes))
    }

    /// `[id] text` or `→ text`, which is never cut.
    pub(super) fn whole(span: Option<Span<'d>>, text: &str) -> Self {
        let text = one_line(text.trim());
        Self::new(span, String::new(), &text, Lengths::fixed(text.len()))
    }

    /// `[id] summary`.
    pub(super) fn untitled(span: Span<'d>, summary: &str, lengths: Lengths) -> Self {
        Self::new(Some(span), String::new(), summary, lengths)
    }

    pub(super) fn new(span: Option<Span<'d>>, title: String, summary: &str, lengths: Lengths) -> Self {
        Self {
            span,
            indent: 0,
            level: 1,
            title,
            line_numbers: None,
            size: None,
            status: None,
            has_stage_summary: false,
            summary: one_line(&clip(summary.trim(), lengths.most + SUMMARY_MARGIN)).into_owned(),
            lengths,
            requirements: Vec::new(),
            opening: Opening::Never,
        }
    }

    pub(super) fn of_section(node: &Node<'d>) -> Self {
        let label = node.label();
        let traits = node.outer_traits();
        let lengths = match label.role {
            Role::Value => TUNING.value_summary,
            _ if label.title.is_empty() => TUNING.untitled_summary,
            Role::Boilerplate => TUNING.boilerplate_summary,
            _ if traits.has_symbols => TUNING.symbol_summary,
            _ if traits.is_prose => TUNING.prose_summary,
            _ => TUNING.other_summary,
        };
        // Cut before too, so that a huge title is not escaped whole.
        let title = clip(&one_line(&clip(&label.title, TUNING.title * 2)), TUNING.title).into_owned();
        let is_repeated = label.role != Role::Value && label.summary == label.title;
        let summary = if is_repeated { "" } else { &label.summary };
        let mut line = Self::new(Some(Span::Node(node.clone())), title, summary, lengths);
        if node.is_large() {
            line.size = Some(size(node.bytes()));
            if label.role != Role::Boilerplate {
                line.opening = Opening::Closed;
            }
        }
        line
    }

    /// Replaces the summary of a large section with one that takes all of it into account.
    pub(super) fn look_inside(&mut self) {
        let Some(node) = self.node().filter(|_| self.opening == Opening::Closed).cloned() else { return };
        if let Some(summary) = summary_of_content(&node) {
            self.summary = one_line(&summary).into_owned();
            self.lengths = TUNING.digest_summary;
        }
        if node.is_string()
            && let Some(size) = &mut self.size
        {
            _ = write!(size, " of {}", node.format().kind.name());
        }
    }

    pub(super) fn node(&self) -> Option<&Node<'d>> {
        match &self.span {
            Some(Span::Node(node)) => Some(node),
            _ => None,
        }
    }

    /// The section that it shows whole, if it is a short value.
    pub fn whole_value(&self) -> Option<&Node<'d>> {
        let is_uncut = self.shown_summary() == self.summary && !self.summary.ends_with(CUT_MARK);
        self.node().filter(|node| is_uncut && node.label().role == Role::Value)
    }

    /// What it shows whole: a short value, or a text such as an error in a log.
    pub fn quoted_whole(&self) -> Option<Place> {
        if let Some(value) = self.whole_value() {
            return Some(value.place());
        }
        let span = self.span.as_ref().filter(|_| !self.node().is_some_and(Node::is_large))?;
        if span.range().len() > MAX_QUOTED_BYTES {
            return None;
        }
        let text = ansi::strip(span.text());
        let text = text.trim();
        (self.shown_summary().contains(text) || self.title.contains(text)).then(|| span.place())
    }

    /// Its parent, and which of that one's children it stands for.
    pub(super) fn position(&self) -> Option<(&Id, Range<usize>)> {
        match self.span.as_ref()? {
            Span::Node(node) => {
                let index = *node.id().steps().last()?;
                Some((node.parent()?.id(), index..index + 1))
            }
            Span::Run(parent, run) => Some((parent.id(), run.clone())),
            Span::Text { .. } => None,
        }
    }

    pub(super) fn open(&mut self, opening: Opening) {
        self.opening = opening;
        let Some(node) = self.node() else { return };
        // A subtree is summed up by the names in it, which now follow anyway.
        let kept =
            if node.traits().is_hierarchy { "" } else { repeats::beside_children(&self.summary, node) };
        self.summary = kept.to_owned();
    }

    /// Whether it names several sections, one after the other.
    pub fn is_packed(&self) -> bool {
        matches!(self.span, Some(Span::Run(..))) && !self.title.is_empty()
    }

    /// What is shown in brackets after the title.
    pub(super) fn facts(&self) -> impl Iterator<Item = &str> {
        [self.line_numbers.as_deref(), self.size.as_deref(), self.status].into_iter().flatten()
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.opening, Opening::Open | Opening::Wrapper)
    }

    pub(super) fn shown_summary(&self) -> Cow<'_, str> {
        let shown = clip(&self.summary, self.lengths.shown);
        let is_cut = self.summary.len() > self.lengths.shown;
        let item_end = [", ", "; "].into_iter().filter_map(|gap| Some(shown.rfind(gap)? + 1)).max();
        match item_end.filter(|end| is_cut && shown.len() - end <= MAX_ITEM_BYTES.min(shown.len() / 3)) {
            Some(end) => Cow::Owned(format!("{}{CUT_MARK}", &shown[..end])),
            None => shown,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        if let Some(span) = &self.span {
            span.node().job().check();
        }
        self.to_string().len()
    }

    /// The requirements that the summary lacks. Each of them is quoted or counted.
    pub(super) fn unsummarized_requirements(&self) -> impl Iterator<Item = &Requirement> {
        let summary = self.shown_summary();
        self.requirements.iter().filter(move |requirement| !summary.contains(&requirement.sentence))
    }

    /// The line below this one that quotes `requirement`.
    pub(super) fn quote(&self, requirement: &Requirement) -> String {
        format!("{}! {}\n", INDENT.repeat(self.indent + 1), requirement.sentence)
    }

    /// What it adds to this line to say that so many requirements are not quoted.
    pub(super) fn requirement_count_bytes(&self, counted: usize) -> usize {
        let punctuation = if self.facts().count() == 0 { FACT_BRACKETS_BYTES } else { FACT_SEPARATOR.len() };
        requirement_count(counted).map_or(0, |fact| fact.len() + punctuation)
    }
}

/// With its line end. An outline is planned to the byte, so a line must know its own written form.
impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = INDENT.repeat(self.indent);
        let summary = self.shown_summary();
        let (quoted, counted): (Vec<_>, Vec<_>) =
            self.unsummarized_requirements().partition(|each| each.is_quoted);
        let counted = requirement_count(counted.len());
        let facts: Vec<&str> = self.facts().chain(counted.as_deref()).collect();

        match &self.span {
            Some(span) => write!(f, "{indent}[{}]", span.name())?,
            None => write!(f, "{indent}→")?,
        }
        if !self.title.is_empty() {
            write!(f, " {}", self.title)?;
        }
        if !facts.is_empty() {
            write!(f, " ({})", facts.join(FACT_SEPARATOR))?;
        }
        if !summary.is_empty() {
            let dash = if self.title.is_empty() { "" } else { " —" };
            write!(f, "{dash} {summary}")?;
        }
        writeln!(f)?;
        quoted.iter().try_for_each(|requirement| f.write_str(&self.quote(requirement)))
    }
}

pub(super) fn bytes(lines: &[Line<'_>]) -> usize {
    lines.iter().map(Line::bytes).sum()
}

fn requirement_count(counted: usize) -> Option<String> {
    (counted > 0).then(|| format!("+{}", count(counted, "requirement")))
}

fn summary_of_content(node: &Node<'_>) -> Option<String> {
    let traits = node.traits();
    let is_digested = !traits.is_parsed_in_worker && !traits.is_prose;
    if is_digested && let Some(summary) = &node.digest(&node.all_children()).summary {
        return Some(summary.clone());
    }
    let (source, content) = node.content();
    node.is_string()
        .then(|| node.job().stoppable(|deadline| label_until(&source.text, content, deadline)).summary)
}
