//! Proxy models: named lists of stages, asked in order.

mod command;
mod registry;
mod section_split;
mod stage;
mod summarize_tree;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use foldout_detectors::{Kind, Section};
pub(crate) use registry::Models;
pub use stage::{Excerpt, Part, Stage, StageError};
use tracing::warn;

use crate::summarize::TreeConfig;
use crate::tree::{Level, Node, Span, are_in_order};

/// Each level reads its text again, so a long section may lie only as deep as fits in this many bytes.
const REREAD_BYTES: usize = 32 << 20;
/// A section of any size may lie this deep.
const LEAST_DEPTH: usize = 16;

pub(crate) struct Model {
    pub name: String,
    /// Its stages and their config, as far as they go into a handle.
    pub fingerprint: String,
    pub folds: bool,
    pub splits: bool,
    pub page_bytes: Option<usize>,
    pub tree: TreeConfig,
    max_depth: usize,
    stages: Vec<(String, Arc<dyn Stage>)>,
}

impl Model {
    /// The children of `node`. A stage that fails hands over to the next, down to no parts at all.
    pub fn split(&self, node: &Node<'_>) -> Level {
        let (source, content) = node.content();
        let mut parent = Section::new(content.range.clone(), content.format.clone());
        let known = content.known.as_ref().and_then(|known| known.children.as_ref());
        if let Some(known) = known.filter(|known| are_in_order(&source.text, &parent.range, known)) {
            return Level::new(source.clone(), parent, known.clone(), node.depth() > 0);
        }
        let affordable_depth = (REREAD_BYTES / parent.range.len().max(1)).max(LEAST_DEPTH);
        let excerpt = Excerpt {
            span: Span::Node(node.clone()),
            levels_left: self.max_depth.min(affordable_depth).saturating_sub(node.depth()),
        };
        let stages = if excerpt.levels_left > 0 { self.stages.as_slice() } else { &[] };
        for (name, stage) in stages {
            match guarded(|| stage.split(&excerpt))
                .and_then(|parts| parts.map(|parts| checked(node, parts)).transpose())
            {
                Ok(None) => {}
                Ok(Some(level)) => return level,
                Err(error) if error.is::<section_split::Unparsed>() => {
                    warn!(section = %node.id(), %error, "read as plain text");
                    parent.format = Kind::Prose.into();
                    let sections = section_split::as_plain_text(&source.text, &parent);
                    return Level::new(source.clone(), parent, sections, false);
                }
                Err(error) => warn!(stage = name, section = %node.id(), %error, "the next stage takes over"),
            }
        }
        Level::new(source.clone(), parent, Vec::new(), false)
    }

    /// For each of `sections`, a summary that is better than the detector's, if a stage has one.
    pub fn summarize(&self, sections: &[Excerpt<'_>]) -> Vec<Option<String>> {
        let mut summaries = vec![None; sections.len()];
        for (name, stage) in &self.stages {
            match guarded(|| stage.summarize(sections)) {
                Ok(given) => summaries
                    .iter_mut()
                    .zip(given)
                    .for_each(|(summary, given)| *summary = summary.take().or(given)),
                Err(error) => warn!(stage = name, %error, "the next stage takes over"),
            }
        }
        summaries
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T, StageError>) -> Result<T, StageError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it panicked".into()))
}

fn checked(node: &Node<'_>, parts: Vec<Part>) -> Result<Level, StageError> {
    let (source, content) = node.content();
    let are_given = parts.iter().any(Part::is_given);
    let mut sections: Vec<Section> = parts.into_iter().map(|part| part.into_section(node)).collect();
    if !are_in_order(&source.text, &content.range, &sections) {
        return Err("its parts are not in order, inside the section and on character boundaries".into());
    }
    let mut format = content.format.clone();
    if are_given {
        sections = with_gaps_filled(&source.text, content, sections);
        format = Level::assembled_format(format.kind);
    }
    // A section that is its own only part would go on for ever.
    if matches!(sections.as_slice(), [only] if only.range == content.range && only.format == content.format && only.known.is_none())
    {
        sections.clear();
    }
    Ok(Level::new(source.clone(), Section::new(content.range.clone(), format), sections, false))
}

fn with_gaps_filled(source: &str, parent: &Section, given: Vec<Section>) -> Vec<Section> {
    let gap = |start: usize, end: usize| {
        (!source[start..end].trim().is_empty()).then(|| stage::detected(source, start..end))
    };
    let (mut sections, mut end) = (Vec::new(), parent.range.start);
    for section in given {
        sections.extend(gap(end, section.range.start));
        end = section.range.end;
        sections.push(section);
    }
    sections.extend(gap(end, parent.range.end));
    sections
}
