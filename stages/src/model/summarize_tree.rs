//! The `summarize-tree` stage: hands the prose of an outline, and nothing else, to the LLM.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::Role;

use super::{Excerpt, Stage, StageError};
use crate::summarize::{Passage, Summarizer};
use crate::tree::{Node, Span};

pub(super) struct SummarizeTree(pub Arc<Summarizer>);

impl Stage for SummarizeTree {
    fn summarize(&self, sections: &[Excerpt<'_>]) -> Result<Vec<Option<String>>, StageError> {
        let mut passages: Vec<Passage> = Vec::new();
        for Excerpt { span, levels_left } in sections {
            // Sections come in outline order, so one that is a part of another follows it.
            if !passages.last().is_some_and(|last| holds(last, &span.name())) {
                passages.extend(passage(span, *levels_left));
            }
        }
        let Some(first) = sections.first().filter(|_| !passages.is_empty()) else { return Ok(Vec::new()) };
        let document = first.span.node().document();
        let summaries = self.0.summarize(&document.owner, &document.handle, passages, &document.model.tree);
        let mut summaries = tokio::runtime::Handle::try_current()?.block_on(summaries);
        Ok(sections.iter().map(|section| summaries.remove(&section.span.name())).collect())
    }
}

fn holds(passage: &Passage, id: &str) -> bool {
    passage.id == id || passage.parts.iter().any(|part| holds(part, id))
}

/// `None` unless `span` is mostly prose.
fn passage(span: &Span<'_>, levels_left: usize) -> Option<Passage> {
    let (title, parts) = match span {
        Span::Node(node) if !is_prose(node) => return None,
        Span::Node(node) if node.is_large() && node.children().len() > 0 => {
            let children = 0..node.children().len();
            let parts = prose_parts(node, &children, levels_left.saturating_sub(1))?;
            (node.label().title.clone(), if levels_left > 0 { parts } else { Vec::new() })
        }
        Span::Node(node) => (node.label().title.clone(), Vec::new()),
        Span::Run(parent, run) if span.format().kind.is_prose() => {
            (String::new(), prose_parts(parent, run, levels_left)?)
        }
        _ => return None,
    };
    let (source, range) = span.place();
    Some(Passage { id: span.name(), title, source: source.text.clone(), range, parts })
}

fn prose_parts(parent: &Node<'_>, run: &Range<usize>, levels_left: usize) -> Option<Vec<Passage>> {
    let parts: Vec<Passage> =
        run.clone().filter_map(|index| passage(&Span::Node(parent.child(index)), levels_left)).collect();
    let prose_bytes: usize = parts.iter().map(|part| part.range.len()).sum();
    (prose_bytes * 10 >= parent.children().range_of(run).len()).then_some(parts)
}

/// A short string is a field of its record, not a document.
fn is_prose(node: &Node<'_>) -> bool {
    let is_field = node.label().step.is_some() && !node.is_large();
    !is_field && !matches!(node.label().role, Role::Value | Role::Boilerplate) && node.kind().is_prose()
}
