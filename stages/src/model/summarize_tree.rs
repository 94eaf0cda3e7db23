//! The `summarize-tree` stage: hands the prose of an outline, and nothing else, to the LLM.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use foldout_detectors::{Kind, Role, html_text};

use super::{Excerpt, Stage, StageError};
use crate::summarize::{Body, Passage, Summarizer};
use crate::tree::{Node, Span};

pub(super) struct SummarizeTree(pub Arc<Summarizer>);

impl Stage for SummarizeTree {
    fn summarize(&self, sections: &[Excerpt<'_>]) -> Result<Vec<Option<String>>, StageError> {
        let Some(first) = sections.first() else { return Ok(Vec::new()) };
        let (started, document) = (Instant::now(), first.span.node().document());
        let passages = passages(sections, self.0.reach(&document.model.tree));
        if passages.is_empty() {
            return Ok(Vec::new());
        }
        let (owner, handle, config) = (&document.owner, &document.handle, &document.model.tree);
        let summaries = self.0.summarize(owner, handle, &passages, config, started.elapsed());
        let mut summaries = tokio::runtime::Handle::try_current()?.block_on(summaries);
        Ok(sections.iter().map(|section| summaries.remove(&section.span.name())).collect())
    }
}

/// The prose of as many `sections` as `reach` bytes cover. One that lies in another is a part of it.
fn passages(sections: &[Excerpt<'_>], mut reach: usize) -> Vec<Passage> {
    let mut shown: HashSet<String> = sections.iter().map(|section| section.span.name()).collect();
    let mut passages = Vec::new();
    for Excerpt { span, levels_left } in sections {
        let Some(rest) = reach.checked_sub(span.text().len()) else { continue };
        if let Some(mut passage) = shown.contains(&span.name()).then(|| passage(span, *levels_left)).flatten()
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

/// `None` unless `span` is mostly prose.
fn passage(span: &Span<'_>, levels_left: usize) -> Option<Passage> {
    let (title, body) = match span {
        Span::Node(node) if is_prose(node) => (node.label().title.clone(), body(node, levels_left)?),
        Span::Run(parent, run) if span.format().kind.is_prose() => {
            (String::new(), prose_parts(parent, run, levels_left)?)
        }
        _ => return None,
    };
    Some(Passage { id: Some(span.name()), title, body })
}

fn body(node: &Node<'_>, levels_left: usize) -> Option<Body> {
    if node.is_large() && node.children().len() > 0 {
        let parts = prose_parts(node, &(0..node.children().len()), levels_left.saturating_sub(1))?;
        return Some(if levels_left > 0 { parts } else { Body::Text(parts.into_text()) });
    }
    Some(Body::Text(if node.kind() == Kind::Html { html_text(node.text()) } else { node.text().to_owned() }))
}

fn prose_parts(parent: &Node<'_>, run: &Range<usize>, levels_left: usize) -> Option<Body> {
    let (mut parts, mut prose_bytes) = (Vec::new(), 0);
    for child in run.clone().map(|index| parent.child(index)) {
        let bytes = child.bytes();
        if let Some(part) = passage(&Span::Node(child), levels_left) {
            parts.push(part);
            prose_bytes += bytes;
        }
    }
    (prose_bytes * 10 >= parent.children().range_of(run).len()).then_some(Body::Parts(parts))
}

/// A short string is a field of its record, not a document.
fn is_prose(node: &Node<'_>) -> bool {
    let is_field = node.label().step.is_some() && !node.is_large();
    !is_field && !matches!(node.label().role, Role::Value | Role::Boilerplate) && node.kind().is_prose()
}
