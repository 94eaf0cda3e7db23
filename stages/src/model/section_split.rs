//! The `section-split` stage: the detectors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldout_detectors::{Fallback, Kind, Limits, Section, split};

use super::stage::Origin;
use super::{Excerpt, Part, Stage, StageError};
use crate::lock;
use crate::tree::{Node, are_in_order};
use crate::worker::Workers;

/// Ten times what parsing code usually takes. Any time beyond that counts as stalled.
const AMPLE_TIME_PER_KB: Duration = Duration::from_millis(2);
/// A result may hold any number of pieces of code that stall the parser, each for just under its deadline.
/// Once they have used up this many deadlines in all, no more of them is tried.
const MAX_STALLED_DEADLINES: u32 = 3;

pub(super) struct SectionSplit {
    pub limits: Limits,
    pub workers: Arc<Workers>,
}

/// The section is not what it seemed, or is too much for its parser.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(super) struct Unparsed(#[from] Fallback);

impl Stage for SectionSplit {
    fn split(&self, excerpt: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        let (source, section) = excerpt.span.node().content();
        let limits = Limits { depth: excerpt.levels_left, ..self.limits };
        let sections = match section.format.kind {
            Kind::Code => self.split_code(excerpt.span.node(), &limits),
            _ => split_here(&source.text, section, &limits),
        };
        Ok(Some(
            sections.map_err(Unparsed)?.into_iter().map(|section| Part(Origin::Detected(section))).collect(),
        ))
    }
}

impl SectionSplit {
    /// In a worker, since only ending its process is sure to stop tree-sitter.
    fn split_code(&self, node: &Node<'_>, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let ((source, section), stalled) = (node.content(), &node.document().stalled);
        if *lock(stalled) > limits.time.saturating_mul(MAX_STALLED_DEADLINES) {
            return Err(Fallback::TimedOut);
        }
        let started = Instant::now();
        let sections = self.workers.split(&source.text, section, limits);
        let ample = AMPLE_TIME_PER_KB.mul_f64(section.range.len() as f64 / 1000.0);
        *lock(stalled) += started.elapsed().saturating_sub(ample.min(limits.time / 2));
        sections
    }
}

pub(super) fn as_plain_text(source: &str, section: &Section) -> Vec<Section> {
    let sections = split_here(source, section, &Limits::default()).unwrap_or_default();
    let is_useful = sections.len() > 1 && are_in_order(source, &section.range, &sections);
    if is_useful { sections } else { Vec::new() }
}

fn split_here(source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
    catch_unwind(AssertUnwindSafe(|| split(source, section, limits)))
        .unwrap_or_else(|_| Err(Fallback::Syntax("its parser crashed".into())))
}
