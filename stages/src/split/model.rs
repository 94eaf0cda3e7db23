//! One proxy model: its stages are asked in order, and the first answer stands.

use std::sync::Arc;

use foldout_detectors::Section;
use tracing::warn;

use super::section_split::as_plain_text;
use super::stage::{Excerpt, Part, Stage, StageError, detected};
use super::summaries::TreeConfig;
use crate::tree::{Level, Node, Span, Splitter, TreeOptions, are_in_order};
use crate::work::{ParseFailure, catch_panic};

/// Each level reads its text again, so a long section may lie only as deep as fits in this many bytes.
const REREAD_BYTES: usize = 32 << 20;
/// A section of any size may lie this deep.
const MIN_DEPTH: usize = 16;

pub(crate) struct Model {
    /// Its stages, their config and their limits, as far as they go into a handle.
    pub fingerprint: String,
    pub folds: bool,
    pub page_bytes: Option<usize>,
    pub tree: TreeConfig,
    pub(super) max_depth: usize,
    /// Each with its type, for the log.
    pub(super) stages: Vec<(String, Arc<dyn Stage>)>,
}

impl Splitter for Model {
    /// A stage that fails hands over to the next, down to no parts at all.
    fn split(&self, node: &Node<'_>) -> Level {
        let (source, content) = node.content();
        let parent = Section::new(content.range.clone(), content.format.clone());
        let known = content.known.as_ref().and_then(|known| known.children.as_ref());
        if let Some(known) = known.filter(|known| are_in_order(&source.text, &parent.range, known)) {
            let level = Level::new(source.clone(), parent, known.clone());
            // The top's blocks come from no stored level.
            return if node.depth() > 0 { level.implied() } else { level };
        }
        let affordable_depth = (REREAD_BYTES / parent.range.len().max(1)).max(MIN_DEPTH);
        let levels_left = self.max_depth.min(affordable_depth).saturating_sub(node.depth());
        let level = if levels_left > 0 { self.ask_stages(node, levels_left) } else { None };
        level.unwrap_or_else(|| Level::new(source.clone(), parent, Vec::new()))
    }
}

impl Model {
    pub fn tree_options(&self) -> TreeOptions {
        TreeOptions {
            has_sections: !self.stages.is_empty(),
            split_chars: self.tree.split_chars,
            max_depth: self.tree.max_depth,
        }
    }

    /// For each of `sections`, a summary that is better than the detector's, if a stage has one.
    pub fn summarize(&self, sections: &[Excerpt<'_>]) -> Vec<Option<String>> {
        let mut summaries = vec![None; sections.len()];
        for (name, stage) in &self.stages {
            match without_panic(|| stage.summarize(sections)) {
                Ok(given) => {
                    for (summary, given) in summaries.iter_mut().zip(given) {
                        *summary = summary.take().or(given);
                    }
                }
                Err(error) => warn!(stage = name, %error, "the next stage takes over"),
            }
        }
        summaries
    }

    fn ask_stages(&self, node: &Node<'_>, levels_left: usize) -> Option<Level> {
        let excerpt = Excerpt { span: Span::Node(node.clone()), levels_left };
        let levels = &node.document().levels;
        for (name, stage) in &self.stages {
            let error = match without_panic(|| ask(stage.as_ref(), &excerpt)) {
                Ok(None) => continue,
                Ok(Some(level)) => return Some(level),
                Err(error) => error,
            };
            if let Some(failure) = error.downcast_ref::<ParseFailure>() {
                warn!(section = %node.id(), %error, "read as plain text");
                if failure.is_transient() {
                    levels.note_fallback();
                }
                return Some(as_plain_text(node));
            }
            warn!(stage = name, section = %node.id(), %error, "the next stage takes over");
            levels.note_fallback();
        }
        None
    }
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, StageError>) -> Result<T, StageError> {
    catch_panic(work).unwrap_or_else(|| Err("it panicked".into()))
}

/// The level that `stage` makes of `excerpt`, once its parts are checked.
fn ask(stage: &dyn Stage, excerpt: &Excerpt<'_>) -> Result<Option<Level>, StageError> {
    let Some(parts) = stage.split(excerpt)? else { return Ok(None) };
    let node = excerpt.span.node();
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
    if is_own_only_part(content, &sections) {
        sections.clear();
    }
    Ok(Some(Level::new(source.clone(), Section::new(content.range.clone(), format), sections)))
}

/// Splitting such a section would go on for ever.
fn is_own_only_part(parent: &Section, parts: &[Section]) -> bool {
    matches!(parts, [only] if only.range == parent.range && only.format == parent.format && only.known.is_none())
}

fn with_gaps_filled(source: &str, parent: &Section, given: Vec<Section>) -> Vec<Section> {
    let gap = |start: usize, end: usize| {
        (!source[start..end].trim().is_empty()).then(|| detected(source, start..end))
    };
    let mut sections = Vec::new();
    let mut end = parent.range.start;
    for section in given {
        sections.extend(gap(end, section.range.start));
        end = section.range.end;
        sections.push(section);
    }
    sections.extend(gap(end, parent.range.end));
    sections
}
