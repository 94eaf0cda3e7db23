//! The `summarize-tree` stage: hands the prose of an outline, and nothing else, to the LLM.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use foldout_detectors::Role;

use super::stage::{Excerpt, Stage, StageError};
use super::summaries::{Body, Passage, Summarizer, TreeConfig};
use crate::tree::{Node, Span};

/// A section is summarised if at least one in this many of its bytes is prose.
const MIN_PROSE_SHARE: usize = 10;

pub(super) struct SummarizeTree {
    pub summarizer: Arc<Summarizer>,
    pub config: TreeConfig,
}

impl Stage for SummarizeTree {
    fn summarize(&self, sections: &[Excerpt<'_>]) -> Result<Vec<Option<String>>, StageError> {
        let Some(first) = sections.first() else { return Ok(Vec::new()) };
        let started = Instant::now();
        let passages = passages(sections, self.summarizer.reach(&self.config));
        if passages.is_empty() {
            return Ok(Vec::new());
        }
        let job = first.span.node().job();
        let handle = &first.span.node().document().handle;
        let pending =
            self.summarizer.summarize(job.owner(), handle, &passages, &self.config, started.elapsed());
        let mut summaries = job.wait(pending);
        Ok(sections.iter().map(|section| summaries.remove(&section.span.name())).collect())
    }
}

/// The prose of as many `sections` as `reach` bytes cover. One that lies in another is a part of it.
fn passages(sections: &[Excerpt<'_>], mut reach: usize) -> Vec<Passage> {
    let mut shown: HashSet<String> = sections.iter().map(|section| section.span.name()).collect();
    let mut passages = Vec::new();
    for Excerpt { span, levels_left } in sections {
        let Some(rest) = reach.checked_sub(span.text().len()) else { continue };
        if shown.contains(&span.name())
            && let Some(mut passage) = passage(span, *levels_left)
        {
            claim(&mut passage, &mut shown);
            passages.push(passage);
            reach = rest;
        }
    }
    passages
}

/// Leaves an id only on the parts that have a line, and takes those from `shown`.
fn claim(passage: &mut Passage, shown: &mut HashSet<String>) {
    passage.id.take_if(|id| !shown.remove(id));
    if let Body::Parts(parts) = &mut passage.body {
        parts.iter_mut().for_each(|part| claim(part, shown));
    }
}

/// `None` unless `span` is prose.
fn passage(span: &Span<'_>, levels_left: usize) -> Option<Passage> {
    let (title, body) = match span {
        Span::Node(node) if is_prose(node) => (node.label().title.clone(), body(node, levels_left)?),
        Span::Run(parent, run) if span.traits().is_prose => {
            (String::new(), prose_parts(parent, run, levels_left)?)
        }
        _ => return None,
    };
    Some(Passage { id: Some(span.name()), title, body })
}

fn body(node: &Node<'_>, levels_left: usize) -> Option<Body> {
    if node.is_large() && node.children().len() > 0 {
        let parts = prose_parts(node, &node.all_children(), levels_left.saturating_sub(1))?;
        return Some(if levels_left > 0 { parts } else { Body::Text(parts.into_text()) });
    }
    Some(Body::Text((node.traits().readable_text)(node.text()).into_owned()))
}

fn prose_parts(parent: &Node<'_>, run: &Range<usize>, levels_left: usize) -> Option<Body> {
    let mut parts = Vec::new();
    let mut prose_bytes = 0;
    for child in run.clone().map(|index| parent.child(index)) {
        let bytes = child.bytes();
        if let Some(part) = passage(&Span::Node(child), levels_left) {
            parts.push(part);
            prose_bytes += bytes;
        }
    }
    (prose_bytes * MIN_PROSE_SHARE >= parent.children().range_of(run).len()).then_some(Body::Parts(parts))
}

/// A short string is a field of its record, not a document.
fn is_prose(node: &Node<'_>) -> bool {
    let is_field = node.label().step.is_some() && !node.is_large();
    !is_field && !matches!(node.label().role, Role::Value | Role::Boilerplate) && node.traits().is_prose
}
