//! Where a search matches in the text itself, for a page that highlights that.

use std::ops::Range;

use super::cache::SearchCache;
use super::corpus::Corpus;
use super::finding::{Finding, Searcher};
use super::terms::in_any_case;
use crate::tree::{Alignment, Place, Span};
use crate::work::Workers;

/// The matches of further hits are left out.
const MAX_HITS: usize = 2_000;

#[derive(Default)]
pub(crate) struct Places {
    /// The match that the best hit is about.
    pub best: Option<Place>,
    pub all: Vec<Place>,
}

impl Places {
    /// `None` if `query` is wrong or matches nowhere in `span`. As for `find`, a miss is tried in any case.
    pub fn of(cache: &SearchCache, workers: &Workers, span: &Span<'_>, query: &str) -> Option<Self> {
        let scope = std::slice::from_ref(span);
        let searcher = Searcher { tree: span.node().tree(), workers, cache, scope, max_hits: MAX_HITS };
        let search = |query: &str| {
            let mut findings = searcher.find_each(query).ok()?;
            findings.retain(|finding| !finding.found.is_empty());
            (!findings.is_empty()).then_some(findings)
        };
        let findings = search(query).or_else(|| search(&in_any_case(query)?))?;
        Some(Self { best: best_place(&findings[0]), all: findings.iter().flat_map(every_place).collect() })
    }
}

fn best_place(finding: &Finding) -> Option<Place> {
    let (corpus, best) = (&finding.searchable.corpus, finding.found.first()?);
    let text = corpus.text_of(best.unit);
    let range = match best.offset {
        Some(offset) => finding.matcher.match_at(text, offset.checked_sub(corpus.range_of(best.unit).start)?),
        None => finding.matcher.telling_places(text).into_iter().next()?,
    };
    Some(place_of(corpus, best.unit, &range))
}

fn every_place(finding: &Finding) -> Vec<Place> {
    let corpus = &finding.searchable.corpus;
    let mut units: Vec<usize> = finding.found.iter().take(MAX_HITS).map(|found| found.unit).collect();
    units.dedup();
    let in_unit = |unit| {
        let matches = finding.matcher.matches(corpus.text_of(unit));
        matches.into_iter().map(move |found| place_of(corpus, unit, &found.range))
    };
    units.into_iter().flat_map(in_unit).collect()
}

/// `range` is one of the unit's text in the corpus.
fn place_of(corpus: &Corpus, unit: usize, range: &Range<usize>) -> Place {
    let whole = corpus.place_of(unit);
    let mut alignment = Alignment::of_escaped(whole.source.slice(&whole.range), corpus.text_of(unit));
    let mut offset = |at: usize| match corpus.units[unit].kind.is_json() {
        true => whole.range.start + alignment.written_offset(at),
        false => corpus.offset_in_source(unit, corpus.range_of(unit).start + at),
    };
    Place::new(&whole.source, offset(range.start)..offset(range.end))
}
