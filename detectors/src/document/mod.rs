//! Documents: a tree of headings, and blocks under each. A [`Syntax`] says where those are.

pub mod blocks;
pub mod candidates;
pub mod headings;
pub mod sentences;

use std::ops::Range;

use foldout_base::lines::{head, head_lines, without_bom};

use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::excerpt::excerpt;
use crate::text::partition::LARGE;
use crate::text::runs::{END_NAME_BYTES, first_to_last};
use crate::{Digest, Fallback, Kind, Label, Role, Section, clip, detect};
use candidates::is_contents;
use headings::Headings;
use sentences::{Passage, PassageKind, choose, describe};

pub use sentences::requirements;

dialects! {
    /// What a section of any document is. A syntax may have more dialects of its own.
    pub enum DocumentNode {
        Whole = "",
        /// A heading with sub-headings.
        Branch = "branch",
        /// A heading with none.
        Leaf = "leaf",
        /// The heading of a branch, and all that comes before its first sub-heading.
        Lead = "lead",
        /// The heading of a leaf or lead, and its first paragraph.
        Opening = "opening",
        /// Blocks under no heading.
        Blocks = "blocks",
        /// A paragraph, or something else that has no parts but its lines.
        Block = "block",
        Line = "line",
        /// The line or tag that opens or closes embedded content.
        Delimiter = "delimiter",
    }
}

impl DocumentNode {
    fn may_have_heading(self) -> bool {
        matches!(self, Self::Whole | Self::Branch | Self::Leaf | Self::Lead | Self::Opening)
    }
}

const TITLE_BYTES: usize = 160;
pub const SUMMARY_BYTES: usize = 240;
/// How much of a title is kept before `(introduction)`.
const INTRODUCTION_TITLE_BYTES: usize = 60;
/// How much is shown of a section in which no sentence tells.
const EXCERPT_BYTES: usize = 80;
/// More lines than this are described by their ranges.
const MANY_LINES: usize = 40;
/// More passages than this, all of links, are navigation.
const FEW_LINK_PASSAGES: usize = 3;
/// A shorter paragraph is a caption or a label.
const MIN_PARAGRAPH_BYTES: usize = 31;

/// How much of a section is read for its summary: more only while nothing in it tells.
const SAMPLES: [usize; 4] = [500, 5_000, 25_000, 125_000];

/// Where the headings and blocks of one markup language are.
pub trait Syntax: Sync {
    fn kind(&self) -> Kind;

    fn headings(&self, source: &str, range: Range<usize>, budget: &Budget) -> Headings;

    /// Cuts `range` into paragraphs, lists and the like. A heading is a block of its own.
    fn blocks(&self, source: &str, range: Range<usize>, budget: &Budget) -> Vec<Section>;

    /// What a reader sees of `text`, which may be cut off anywhere.
    fn passages(&self, text: &str) -> Vec<Passage>;

    /// The title of the heading that `text` is known to start with, and what follows it. `None` leaves
    /// that to [`passages`](Self::passages), which sees only the headings that need no context.
    fn title<'a>(&self, _text: &'a str) -> Option<(String, &'a str)> {
        None
    }

    /// The sections for what comes before the first heading or after the last one's text.
    fn margin(&self, _source: &str, range: Range<usize>, _budget: &Budget) -> Vec<Section> {
        vec![Section::new(range, DocumentNode::Blocks.format(self.kind()))]
    }

    /// Splits a section in one of the syntax's own dialects.
    fn split_own(&self, _source: &str, _section: &Section, _budget: &Budget) -> Vec<Section> {
        Vec::new()
    }

    /// Labels a section in one of the syntax's own dialects, if it is not to be summarised.
    fn label_own(&self, _source: &str, _section: &Section) -> Option<Label> {
        None
    }
}

/// The detector of the documents in a syntax.
pub struct Document<S>(pub S);

impl<S: Syntax> Detector for Document<S> {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        // Plain text is what takes over below the limit of depth.
        if self.0.kind() != Kind::Prose {
            budget.check_depth()?;
        }
        Ok(split(&self.0, source, section, budget))
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        label(&self.0, source, section, SUMMARY_BYTES)
    }

    fn bare_label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        label(&self.0, source, section, 0)
    }

    fn digest(&self, _: &str, _: &Section, children: &[Section], _: &Budget) -> Digest {
        let uniform = children.len() > MANY_LINES
            && children.iter().all(|child| DocumentNode::of(child) == DocumentNode::Line);
        Digest { uniform, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        _: &[Section],
        runs: &[&[Section]],
        budget: &Budget,
    ) -> Vec<String> {
        runs.iter()
            .map(|run| title_span(source, run, budget).unwrap_or_else(|| first_to_last(source, run, budget)))
            .collect()
    }

    fn extract(&self, source: &str, section: &Section, max_bytes: usize) -> Option<String> {
        Some(extract(&self.0, source, section, max_bytes))
    }
}

fn split(syntax: &dyn Syntax, source: &str, section: &Section, budget: &Budget) -> Vec<Section> {
    let range = section.range.clone();
    match DocumentNode::of(section) {
        DocumentNode::Whole | DocumentNode::Branch => headings::split(syntax, source, range, budget),
        DocumentNode::Leaf | DocumentNode::Lead => blocks::split(syntax, source, range, true, budget),
        DocumentNode::Blocks => blocks::split(syntax, source, range, false, budget),
        DocumentNode::Block | DocumentNode::Opening => blocks::split_lines(source, section, budget),
        DocumentNode::Line | DocumentNode::Delimiter => Vec::new(),
        DocumentNode::Other => syntax.split_own(source, section, budget),
    }
}

fn label(syntax: &dyn Syntax, source: &str, section: &Section, summary_bytes: usize) -> Label {
    let text = section.text(source);
    let node = DocumentNode::of(section);
    match node {
        DocumentNode::Line => return Label::new("", excerpt(text, SUMMARY_BYTES)),
        DocumentNode::Delimiter => {
            return Label { role: Role::Lead, ..Label::new("", excerpt(text, EXCERPT_BYTES)) };
        }
        _ => {}
    }
    if let Some(label) = syntax.label_own(source, section) {
        return label;
    }
    let mut label = read(syntax, section, text, summary_bytes);
    match node {
        DocumentNode::Branch | DocumentNode::Leaf => {
            label.names = headings::other_names(&label.title);
            label.role = Role::Named;
        }
        DocumentNode::Lead if text.len() > LARGE => {
            label.names = vec![label.title.clone()];
            label.title = format!("{} (introduction)", clip(&label.title, INTRODUCTION_TITLE_BYTES));
        }
        DocumentNode::Lead | DocumentNode::Opening => label.role = Role::Lead,
        _ if label.summary.is_empty() => label.summary = excerpt(text, EXCERPT_BYTES),
        _ => {}
    }
    label
}

/// The sentences that tell most about `section`, in at most `max_bytes`.
pub fn extract(syntax: &dyn Syntax, source: &str, section: &Section, max_bytes: usize) -> String {
    read(syntax, section, section.text(source), max_bytes).summary
}

/// The titles at the two ends of `run`, if both have one.
fn title_span(source: &str, run: &[Section], budget: &Budget) -> Option<String> {
    let [first, .., last] = run else { return None };
    Some(format!("{} … {}", short_title(source, first, budget)?, short_title(source, last, budget)?))
}

fn short_title(source: &str, section: &Section, budget: &Budget) -> Option<String> {
    let title = detect::label(source, section, budget).title;
    (!title.is_empty()).then(|| clip(&title, END_NAME_BYTES).into_owned())
}

/// The title and the extractive summary of a section.
fn read(syntax: &dyn Syntax, section: &Section, text: &str, max_bytes: usize) -> Label {
    let mut text = without_bom(text);
    let node = DocumentNode::of(section);
    let mut is_titled = node.may_have_heading();
    let mut label = Label::default();
    if is_titled
        && node != DocumentNode::Whole
        && let Some((title, rest)) = syntax.title(text)
    {
        label.title = clip(&title, TITLE_BYTES).into_owned();
        text = rest;
        is_titled = false;
    }
    if max_bytes == 0 && !is_titled {
        return label;
    }
    for size in SAMPLES {
        let most = size + max_bytes.min(LARGE) * 2;
        let sample =
            Some(head_lines(text, most)).filter(|lines| lines.len() > most / 2).unwrap_or(head(text, most));
        let is_whole = sample.len() == text.len();
        let mut passages = syntax.passages(sample);
        if let Some(last) = passages.last_mut().filter(|_| !is_whole) {
            last.text.push('…');
        }
        let heading = passages
            .iter()
            .position(|passage| !passage.text.is_empty())
            .filter(|&first| passages[first].kind == PassageKind::Heading && is_titled);
        if let Some(heading) = heading {
            label.title = clip(&passages.remove(heading).text, TITLE_BYTES).into_owned();
        }
        if max_bytes == 0 && !passages.is_empty() {
            break;
        }
        if is_contents(&label.title) {
            // Its entries would only repeat the outline.
            passages.retain(|passage| passage.kind == PassageKind::Paragraph && passage.text.ends_with('.'));
        }
        let is_navigation = passages.len() > FEW_LINK_PASSAGES && passages.iter().all(Passage::is_links);
        label.role = if is_navigation { Role::Boilerplate } else { Role::Content };
        let chosen = choose(&label.title, &passages, max_bytes);
        let has_paragraph = passages.iter().any(|passage| {
            passage.kind == PassageKind::Paragraph
                && passage.text.len() >= MIN_PARAGRAPH_BYTES
                && !passage.text.ends_with(':')
        });
        let is_enough = chosen.is_some() && (has_paragraph || size > SAMPLES[0]);
        label.summary = chosen.unwrap_or_else(|| describe(&label.title, &passages, max_bytes));
        let is_data = passages
            .last()
            .is_some_and(|last| last.kind == PassageKind::Verbatim && last.text.len() > LARGE / 2);
        if is_enough || is_whole || is_data {
            break;
        }
    }
    label
}
