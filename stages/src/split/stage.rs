//! The seam for teaching foldout a format, or another way to summarise.

use std::ops::Range;

use foldout_detectors::{Hints, Label, Role, Section, detect};

use crate::tree::{Node, Span};

/// Why a stage gave up. It is logged, and the next stage is asked.
pub type StageError = Box<dyn std::error::Error + Send + Sync>;

/// One step of a proxy model. Stages are asked in order, and the first answer stands.
///
/// Both methods run on a thread that may block, and default to leaving the matter to the next stage.
pub trait Stage: Send + Sync {
    /// The parts of `section`, in order. None at all means that it is read in pages.
    /// Text that they leave out becomes parts of its own, so nothing is lost.
    fn split(&self, _section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        Ok(None)
    }

    /// A summary for each of the `sections` that an outline is about to show, in the same order.
    fn summarize(&self, _sections: &[Excerpt<'_>]) -> Result<Vec<Option<String>>, StageError> {
        Ok(Vec::new())
    }
}

/// A section as a [`Stage`] sees it.
pub struct Excerpt<'a> {
    pub(crate) span: Span<'a>,
    /// How many more levels may be built below it.
    pub(crate) levels_left: usize,
}

impl Excerpt<'_> {
    /// Its exact text; for a JSON string, the content.
    pub fn text(&self) -> &str {
        self.span.text()
    }

    /// The `type` of the reply header, such as `json` or `log`.
    pub fn content_type(&self) -> &'static str {
        self.span.format().kind.name()
    }

    /// 0 for a whole result or a whole block of one, 1 for its sections, and so on.
    pub fn depth(&self) -> usize {
        let node = self.span.node();
        node.depth().saturating_sub(usize::from(node.document().manifest.blocks.len() > 1))
    }

    /// The file name or URI that the text came under, if one is known.
    pub fn file_name(&self) -> Option<&str> {
        let node = self.span.node();
        let blocks = &node.document().manifest.blocks;
        let block = node.id().steps().first().filter(|_| blocks.len() > 1).copied().unwrap_or(0);
        blocks.get(block)?.hints.file_name.as_deref()
    }
}

/// A part of a section, from [`Stage::split`].
pub struct Part(pub(super) Origin);

pub(super) enum Origin {
    /// A section as a detector made it.
    Detected(Section),
    /// A user's, relative to the start of its parent. Smaller than a section, so that a long list of
    /// sections becomes parts, and sections again, in place.
    Given { range: Range<usize>, title: Box<str>, summary: Box<str> },
}

impl Part {
    /// `range` is in bytes of [`Excerpt::text`].
    pub fn new(range: Range<usize>, title: impl Into<String>, summary: impl Into<String>) -> Self {
        Self(Origin::Given { range, title: title.into().into(), summary: summary.into().into() })
    }

    pub(super) fn is_given(&self) -> bool {
        matches!(self.0, Origin::Given { .. })
    }

    pub(super) fn into_section(self, parent: &Node<'_>) -> Section {
        match self.0 {
            Origin::Detected(section) => section,
            Origin::Given { range, title, summary } => {
                let (source, whole) = parent.content();
                let offset = whole.range.start;
                let range = offset.saturating_add(range.start)..offset.saturating_add(range.end);
                let label = Label { role: Role::Named, ..Label::new(title, summary) };
                detected(&source.text, range).with_label(label)
            }
        }
    }
}

pub(super) fn detected(source: &str, range: Range<usize>) -> Section {
    Section::new(range.clone(), detect(source, range, &Hints::default()))
}
