//! The `section-split` stage: the detectors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use foldout_detectors::{Fallback, Kind, Limits, Section, split};

use super::stage::Origin;
use super::{Excerpt, Part, Stage, StageError};
use crate::tree::are_in_order;
use crate::worker::Workers;

/// A result may hold any number of pieces of code that stall the parser. After this many, none is tried.
const MAX_OVERRUNS: usize = 3;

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
        let overruns = &excerpt.span.node().document().overruns;
        let sections = match section.format.kind {
            Kind::Code if overruns.load(Ordering::Relaxed) >= MAX_OVERRUNS => Err(Fallback::TimedOut),
            // Only ending its process is sure to stop tree-sitter.
            Kind::Code => self.workers.split(&source.text, section, &limits).inspect_err(|fallback| {
                overruns.fetch_add(usize::from(*fallback == Fallback::TimedOut), Ordering::Relaxed);
            }),
            _ => split_here(&source.text, section, &limits),
        };
        Ok(Some(
            sections.map_err(Unparsed)?.into_iter().map(|section| Part(Origin::Detected(section))).collect(),
        ))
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
