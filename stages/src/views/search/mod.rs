//! Search over every byte of a result: ranked words, or phrases and patterns in document order.
//!
//! The text is cut into the units of a `corpus`, once for each scope. Words are then ranked over its
//! `index`, and patterns are matched against its text, or what a `sieve` leaves of that. That gives a
//! `finding`, and `hit` chooses what to show of each place in it.

mod cache;
mod clean;
mod corpus;
mod counts;
mod cutter;
mod evidence;
mod finding;
mod hit;
mod index;
mod locator;
mod matcher;
mod names;
mod passages;
mod places;
mod rank;
mod scope;
mod scorer;
mod sections;
mod sieve;
mod strings;
mod summary;
mod terms;
mod tuning;
mod uses;

pub(crate) use cache::SearchCache;
pub(crate) use counts::{Counts, Totals, WordCount};
use finding::Searcher;
pub(crate) use finding::{Finding, Order};
use foldout_detectors::to_json;
pub(crate) use hit::{Hit, Hits, Room, Row, Seen};
use locator::Locator;
pub(crate) use places::Places;
pub(crate) use terms::in_any_case;

use crate::error::Error;
use crate::tree::{Span, Tree};
use crate::work::Workers;

/// All that the searches of one call found. [`Matches::hits`] says what to show of each.
pub(crate) struct Matches<'d> {
    pub scope: Vec<Span<'d>>,
    /// One for each search.
    pub findings: Vec<Finding>,
    /// The number of their hits.
    pub total: usize,
    tree: Tree<'d>,
}

pub(super) fn matches<'d>(
    cache: &SearchCache,
    workers: &Workers,
    scope: Vec<Span<'d>>,
    query: &str,
    max_hits: usize,
) -> Result<Matches<'d>, Error> {
    let tree = scope.first().ok_or_else(|| Error::BadQuery("section lists nothing.".into()))?.node().tree();
    let findings = Searcher { tree, workers, cache, scope: &scope, max_hits }.find_each(query)?;
    let total = findings.iter().map(|finding| finding.total).sum();
    Ok(Matches { scope, findings, total, tree })
}

/// How well a result answers a query, to compare it with other results. The greater, the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Relevance {
    /// How many of the searches have a hit with all that they ask for.
    pub exact_searches: usize,
    /// How many of the words occur. Among exact hits, that tells nothing.
    words: usize,
}

impl<'d> Matches<'d> {
    /// `None` if there is no hit.
    pub fn relevance(&self) -> Option<Relevance> {
        let inexact = self.findings.iter().filter(|finding| !finding.is_exact());
        let words = inexact.clone().flat_map(|finding| &finding.counts.words).filter(|word| word.hits > 0);
        let exact_searches = self.findings.len() - inexact.count();
        (self.total > 0).then(|| Relevance { exact_searches, words: words.count() })
    }

    /// Makes the hits of one page.
    pub fn hits<'a>(&'a self, finding: &'a Finding) -> Hits<'a, 'd> {
        Hits::new(self.tree, &finding.searchable.corpus, &finding.matcher)
    }

    /// What the strong hits are, for when they are too many to show. The most telling lines come first.
    pub fn summary(&self, finding: &Finding) -> Vec<String> {
        summary::of(self.tree, &finding.searchable.corpus, &finding.matcher, finding.alike())
    }

    /// The names of the columns, if the hits are rows of a table, which mean little without them.
    /// A table that is one part of a document shows its own header.
    pub fn columns(&self) -> Option<Vec<String>> {
        let finding = self.findings.iter().find(|finding| !finding.found.is_empty())?;
        let row = Locator::new(self.tree, &finding.searchable.corpus).node_of(finding.found[0].unit);
        if !row.traits().rows_need_header || hit::embedded_table(&row).is_some() {
            return None;
        }
        let json = to_json(&row.source().text, row.section())?;
        let cells: serde_json::Map<String, serde_json::Value> = serde_json::from_str(&json).ok()?;
        Some(cells.into_iter().map(|(column, _)| column).collect())
    }
}
