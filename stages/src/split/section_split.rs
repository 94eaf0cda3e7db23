//! The `section-split` stage: the detectors.

use std::sync::Arc;
use std::time::Duration;

use foldout_base::deadline::Deadline;
use foldout_detectors::internal::{plain, split_until};
use foldout_detectors::{Fallback, Limits, Section};

use super::stage::{Excerpt, Origin, Part, Stage, StageError};
use crate::tree::{Level, Node, are_in_order};
use crate::work::{Job, ParseFailure, Workers, catch_panic};

/// Ten times what parsing code usually takes. Any time beyond that is an overrun.
const USUAL_TIME_PER_KB: Duration = Duration::from_millis(2);
/// A result may hold any number of pieces of code that stall the parser, each for just under its deadline.
/// Once their overruns add up to this many deadlines, no more of them is tried.
const MAX_OVERRUN_DEADLINES: u32 = 3;

pub(super) struct SectionSplit {
    pub time: Duration,
    pub workers: Arc<Workers>,
}

impl Stage for SectionSplit {
    /// Its only error is a [`ParseFailure`].
    fn split(&self, excerpt: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        let node = excerpt.span.node();
        let (source, section) = node.content();
        let sections = if node.traits().is_parsed_in_worker {
            self.split_in_worker(node, excerpt.levels_left)?
        } else {
            split_here(node.job(), &source.text, section, excerpt.levels_left, self.time)?
        };
        Ok(Some(sections.into_iter().map(|section| Part(Origin::Detected(section))).collect()))
    }
}

impl SectionSplit {
    fn split_in_worker(&self, node: &Node<'_>, depth: usize) -> Result<Vec<Section>, ParseFailure> {
        let (source, section) = node.content();
        let overrun = &node.document().parse_overrun;
        if *overrun.lock() > self.time.saturating_mul(MAX_OVERRUN_DEADLINES) {
            return Err(Fallback::TimedOut.into());
        }
        let parse = self.workers.split(node.job(), &source.text, section, depth, self.time);
        let usual_time = USUAL_TIME_PER_KB.mul_f64(section.range.len() as f64 / 1000.0).min(self.time / 2);
        *overrun.lock() += parse.cpu_time.saturating_sub(usual_time);
        parse.sections
    }
}

/// The level of a section that its own parser gave up on.
pub(super) fn as_plain_text(node: &Node<'_>) -> Level {
    let (source, content) = node.content();
    let parent = Section::new(content.range.clone(), plain());
    // This takes linear time, and there is nothing left to fall back to.
    let sections = split_here(node.job(), &source.text, &parent, Limits::default().depth, Duration::MAX);
    let is_useful =
        |sections: &Vec<Section>| sections.len() > 1 && are_in_order(&source.text, &parent.range, sections);
    let sections = sections.ok().filter(is_useful).unwrap_or_default();
    Level::new(source.clone(), parent, sections)
}

fn split_here(
    job: &Job,
    source: &str,
    section: &Section,
    depth: usize,
    time: Duration,
) -> Result<Vec<Section>, ParseFailure> {
    let deadline = Deadline::after(time, job.cancellation());
    let sections = catch_panic(|| split_until(source, section, depth, &deadline));
    // A parse that was cancelled says that it timed out, which must not be believed.
    job.check();
    Ok(sections.ok_or(ParseFailure::Crashed)??)
}
