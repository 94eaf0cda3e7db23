//! Documents: a tree of headings, and blocks under each. A [`Syntax`] says where those are.

mod blocks;
mod headings;
mod html;
mod html_text;
mod markdown;
mod markdown_text;
mod plain;
mod plain_headings;

use std::ops::Range;

pub(super) use html::Html;
pub(super) use markdown::{Markdown, atx_level};
pub(super) use plain::{PROSE, RST};
pub(super) use plain_headings::starts_with_underlined_heading;

use super::lines::{excerpt, head, head_lines, without_bom};
use super::sentences::{Passage, Voice, choose, describe};
use super::tiles::{Clock, LARGE, format};
use crate::detector::{Detector, first_to_last};
use crate::{Digest, Fallback, Kind, Label, Limits, Role, Section, clip};
use headings::Headings;

/// The dialects that all documents share. A syntax may have more of its own.
mod part {
    /// A heading with sub-headings.
    pub const BRANCH: &str = "branch";
    /// A heading with none.
    pub const LEAF: &str = "leaf";
    /// The heading of a branch, and all that comes before its first sub-heading.
    pub const LEAD: &str = "lead";
    /// The heading of a leaf or lead, and its first paragraph.
    pub const OPENING: &str = "opening";
    /// Blocks under no heading.
    pub const BLOCKS: &str = "blocks";
    /// A paragraph, or something else that has no parts but its lines.
    pub const BLOCK: &str = "block";
    pub const LINE: &str = "line";
    /// The line or tag that opens or closes embedded content.
    pub const DELIMITER: &str = "delimiter";

    pub fn has_heading(dialect: &str) -> bool {
        matches!(dialect, BRANCH | LEAF | LEAD | OPENING)
    }
}

const TITLE_BYTES: usize = 160;
const SUMMARY_BYTES: usize = 240;

/// How much of a section is read for its summary: more only while nothing in it tells.
const SAMPLES: [usize; 4] = [500, 5_000, 25_000, 125_000];

type Parts = Result<Vec<Section>, Fallback>;

pub(super) trait Syntax: Sync {
    fn kind(&self) -> Kind;

    fn headings(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Result<Headings, Fallback>;

    /// Cuts `range` into paragraphs, lists and the like. A heading is a block of its own.
    fn blocks(&self, source: &str, range: Range<usize>, clock: &mut Clock) -> Parts;

    /// What a reader sees of `text`, which may be cut off anywhere.
    fn passages(&self, text: &str) -> Vec<Passage>;

    /// The sections for what comes before the first heading or after the last one's text.
    fn margin(&self, _source: &str, range: Range<usize>, _clock: &mut Clock) -> Parts {
        Ok(vec![Section::new(range, format(self.kind(), part::BLOCKS))])
    }

    /// Splits a section in one of the syntax's own dialects.
    fn split_own(&self, _source: &str, _section: &Section, _clock: &mut Clock) -> Parts {
        Ok(Vec::new())
    }

    /// Labels a section in one of the syntax's own dialects, if it is not to be summarised.
    fn label_own(&self, _source: &str, _section: &Section) -> Option<Label> {
        None
    }
}

pub(super) struct Document<S>(pub S);

impl<S: Syntax> Detector for Document<S> {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Parts {
        // Prose is what all else falls back to, so it must not fail.
        let mut clock = if self.0.kind() == Kind::Prose { Clock::unlimited() } else { Clock::start(limits)? };
        split(&self.0, source, section, &mut clock)
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        label(&self.0, source, section, SUMMARY_BYTES)
    }

    fn bare_label(&self, source: &str, section: &Section) -> Label {
        label(&self.0, source, section, 0)
    }

    fn digest(&self, _: &str, _: &Section, children: &[Section]) -> Digest {
        let uniform = children.len() > 40 && children.iter().all(|child| child.format.dialect == part::LINE);
        Digest { uniform, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        let title = |section: &Section| {
            let title = crate::label(source, section).title;
            (!title.is_empty()).then(|| clip(&title, 48).into_owned())
        };
        let describe = |run: &[Section]| match run {
            [first, .., last] => Some(format!("{} … {}", title(first)?, title(last)?)),
            _ => None,
        };
        let runs = runs.iter().map(|run| children.get(run.clone()).unwrap_or_default());
        runs.map(|run| describe(run).unwrap_or_else(|| first_to_last(source, run))).collect()
    }
}

fn split(syntax: &dyn Syntax, source: &str, section: &Section, clock: &mut Clock) -> Parts {
    let range = section.range.clone();
    match section.format.dialect.as_str() {
        "" | part::BRANCH => headings::split(syntax, source, range, clock),
        part::LEAF | part::LEAD => blocks::split(syntax, source, range, true, clock),
        part::BLOCKS => blocks::split(syntax, source, range, false, clock),
        part::BLOCK | part::OPENING => Ok(blocks::split_lines(source, section)),
        _ => syntax.split_own(source, section, clock),
    }
}

fn label(syntax: &dyn Syntax, source: &str, section: &Section, summary_bytes: usize) -> Label {
    let text = section.text(source);
    let dialect = section.format.dialect.as_str();
    match dialect {
        part::LINE => return Label::new("", excerpt(text, SUMMARY_BYTES)),
        part::DELIMITER => return Label { role: Role::Lead, ..Label::new("", excerpt(text, 80)) },
        _ => {}
    }
    if let Some(label) = syntax.label_own(source, section) {
        return label;
    }
    let mut label = read(syntax, section, text, summary_bytes);
    match dialect {
        part::BRANCH | part::LEAF => {
            label.names = headings::other_names(&label.title);
            label.role = Role::Named;
        }
        part::LEAD if text.len() > LARGE => {
            label.names = vec![label.title.clone()];
            label.title = format!("{} (introduction)", clip(&label.title, 60));
        }
        part::LEAD | part::OPENING => label.role = Role::Lead,
        _ if label.summary.is_empty() => label.summary = excerpt(text, 80),
        _ => {}
    }
    label
}

/// The sentences that tell most about a prose section, word for word, in at most `max_bytes`.
///
/// Markup is left out, and `…` stands for sentences that were passed over. Only the start of a long
/// section is read.
pub fn extract(source: &str, section: &Section, max_bytes: usize) -> String {
    let syntax: &dyn Syntax = match section.format.kind {
        Kind::Markdown => &Markdown,
        Kind::Html => &Html,
        Kind::Rst => &RST,
        _ => &PROSE,
    };
    read(syntax, section, section.text(source), max_bytes).summary
}

/// What a reader sees of `html`, a block to a line, without its lists of links.
pub fn html_text(html: &str) -> String {
    let passages = Html.passages(html).into_iter().filter(|passage| !passage.is_links());
    passages.map(|passage| passage.text).collect::<Vec<_>>().join("\n")
}

/// The title and the extractive summary of a section.
fn read(syntax: &dyn Syntax, section: &Section, text: &str, max_bytes: usize) -> Label {
    let text = without_bom(text);
    let dialect = section.format.dialect.as_str();
    let (mut label, is_titled) = (Label::default(), dialect.is_empty() || part::has_heading(dialect));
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
            .filter(|&first| passages[first].voice == Voice::Heading && is_titled);
        if let Some(heading) = heading {
            label.title = clip(&passages.remove(heading).text, TITLE_BYTES).into_owned();
        }
        if max_bytes == 0 && !passages.is_empty() {
            break;
        }
        let is_navigation = passages.len() > 3 && passages.iter().all(Passage::is_links);
        label.role = if is_navigation { Role::Boilerplate } else { Role::Content };
        let chosen = choose(&label.title, &passages, max_bytes);
        let has_paragraph = passages.iter().any(|passage| {
            passage.voice == Voice::Paragraph && passage.text.len() > 30 && !passage.text.ends_with(':')
        });
        let is_enough = chosen.is_some() && (has_paragraph || size > SAMPLES[0]);
        label.summary = chosen.unwrap_or_else(|| describe(&passages, max_bytes));
        let is_data =
            passages.last().is_some_and(|last| last.voice == Voice::Verbatim && last.text.len() > LARGE / 2);
        if is_enough || is_whole || is_data {
            break;
        }
    }
    label
}
