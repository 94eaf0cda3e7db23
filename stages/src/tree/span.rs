//! What a `section` argument stands for.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::{Format, Kind, language};

use super::{Document, Node, Source};
use crate::reply::{Header, percent_encode};

/// A longer pointer would crowd out the body of a small reply.
const MAX_POINTER: usize = 160;

#[derive(Clone)]
pub(crate) enum Span<'d> {
    /// One section.
    Node(Node<'d>),
    /// Two or more neighbouring children of a section.
    Run(Node<'d>, Range<usize>),
    /// Bytes asked for without regard to the tree: `raw`, or lines.
    Text { within: Node<'d>, source: Arc<Source>, range: Range<usize>, name: String },
}

impl<'d> Span<'d> {
    pub fn run(parent: &Node<'d>, run: Range<usize>) -> Self {
        if run.len() == 1 { Self::Node(parent.child(run.start)) } else { Self::Run(parent.clone(), run) }
    }

    pub fn raw(document: &'d Document) -> Self {
        let (source, range) = (document.original.clone(), 0..document.bytes());
        Self::Text { within: document.root(), source, range, name: "raw".into() }
    }

    /// The section that it is, or lies in.
    pub fn node(&self) -> &Node<'d> {
        let (Self::Node(node) | Self::Run(node, _) | Self::Text { within: node, .. }) = self;
        node
    }

    pub fn place(&self) -> (&Arc<Source>, Range<usize>) {
        match self {
            Self::Node(node) => (node.content().0, node.content().1.range.clone()),
            Self::Run(parent, run) => (&parent.children().source, parent.children().range_of(run)),
            Self::Text { source, range, .. } => (source, range.clone()),
        }
    }

    pub fn text(&self) -> &str {
        let (source, range) = self.place();
        source.slice(&range)
    }

    pub fn format(&self) -> &Format {
        match self {
            Self::Run(parent, _) => &parent.children().parent.format,
            Self::Text { within, source, .. } if !source.is_decoded => &within.section().format,
            _ => &self.node().content().1.format,
        }
    }

    /// The children that it consists of, if it has any.
    pub fn parts(&self) -> Option<(Node<'d>, Range<usize>)> {
        match self {
            Self::Node(node) => {
                Some((node.clone(), 0..node.children().len())).filter(|(_, run)| !run.is_empty())
            }
            Self::Run(parent, run) => Some((parent.clone(), run.clone())),
            Self::Text { .. } => None,
        }
    }

    /// What `section` reads it by. Empty for the top.
    pub fn name(&self) -> String {
        match self {
            Self::Node(node) => node.id().to_string(),
            Self::Run(parent, run) => parent.id().of_run(run),
            Self::Text { name, .. } => name.clone(),
        }
    }

    /// Its name for a reply, which from now on means these bytes for good.
    pub fn cite(&self) -> String {
        match self {
            Self::Run(parent, run) => parent.child(run.start).cite(),
            _ => self.node().cite(),
        };
        self.name()
    }

    /// Whether any of it is marked as untrusted.
    pub fn is_untrusted(&self) -> bool {
        let (source, range) = self.place();
        let overlaps = |region: &Node<'_>| {
            let outer = region.lineage().find(|node| Arc::ptr_eq(node.source(), source));
            outer.is_some_and(|node| {
                node.section().range.start < range.end && range.start < node.section().range.end
            })
        };
        let node = self.node();
        node.is_untrusted() || node.document().untrusted_regions().iter().any(overlaps)
    }

    /// The header of a view that is about the span, without showing it: hits, jq values.
    pub fn short_header(&self, view: &str) -> Header {
        let mut header = Header::new(&self.node().document().handle, view);
        let name = self.cite();
        if !name.is_empty() {
            header.set("section", name);
        }
        header
    }

    pub fn header(&self, view: &str, format: &Format) -> Header {
        let (source, range) = self.place();
        let mut header = self.short_header(view);
        header.set("type", format.kind.name());
        if let Some(language) = self.language(format) {
            header.set("lang", language);
        }
        header.set("bytes", range.len());
        set_lines(&mut header, source, &range);
        if let Self::Node(node) = self
            && let Some(pointer) =
                node.pointer().filter(|pointer| percent_encode(pointer).len() <= MAX_POINTER)
        {
            header.set("pointer", pointer);
        }
        header.flag("decoded", source.is_decoded);
        header.flag("untrusted", self.is_untrusted());
        header
    }

    fn language(&self, format: &Format) -> Option<String> {
        let node = self.node();
        if format.kind == Kind::Code && *format == super::Level::assembled_format(Kind::Code) {
            let level = node.children();
            return language(&level.sections[level.largest(&(0..level.len()))?].format).map(str::to_owned);
        }
        language(format).map(str::to_owned)
    }
}

/// Line numbers say nothing of a text that is one line.
pub(crate) fn set_lines(header: &mut Header, source: &Source, range: &Range<usize>) {
    let ((first, last), total) = (source.lines_of(range), source.line_count());
    if total > 1 {
        header.set("lines", format_args!("{first}-{last}/{total}"));
    }
}
