//! Search over every byte of a result: ranked words, or phrases and patterns in document order.
//!
//! The text is cut into the units of a `corpus`, once for each scope. Words are then ranked over its
//! `index`, and patterns are matched against its text.

mod cache;
mod clean;
mod corpus;
mod counts;
mod cutter;
mod evidence;
mod hit;
mod index;
mod lines;
mod matcher;
mod rank;
mod record;
mod row;
mod scope;
mod scorer;
mod terms;
mod tuning;

use std::sync::Arc;

pub(crate) use cache::SearchCache;
use cache::Searchable;
use corpus::Found;
pub(crate) use counts::{Counts, WordCount};
use foldout_detectors::to_json;
pub(crate) use hit::{Hit, Hits};
use matcher::Matcher;
use terms::{Query, Term};
use tuning::RANKING;

use crate::error::Error;
use crate::tree::{Span, Tree};
use crate::work::{Pattern, Workers};

/// All that a search found. [`Matches::hits`] says what to show of each.
pub(crate) struct Matches<'d> {
    pub scope: Vec<Span<'d>>,
    pub counts: Counts,
    /// In order, as far as was asked for.
    pub found: Vec<Found>,
    pub total: usize,
    /// How many of the first are about as good as the best.
    pub strong: usize,
    tree: Tree<'d>,
    searchable: Arc<Searchable>,
    matcher: Matcher,
}

pub(super) fn matches<'d>(
    cache: &SearchCache,
    workers: &Workers,
    scope: Vec<Span<'d>>,
    query: &str,
    max_hits: usize,
) -> Result<Matches<'d>, Error> {
    let tree = scope.first().ok_or_else(|| Error::BadQuery("section lists nothing.".into()))?.node().tree();
    let parsed = Query::parse(query)?;
    let searchable = cache.get(tree, &scope);
    let pattern = match parsed {
        Query::Words(terms) => return Ok(Matches::of_words(tree, scope, searchable, terms, max_hits)),
        Query::Pattern(pattern) => pattern,
    };
    let corpus = &searchable.corpus;
    let starts = workers.line_matches(tree.job, &pattern, &corpus.text, &corpus.unit_starts())?;
    let mut matches = Matches::of_pattern(tree, scope, searchable, pattern, &starts);
    let is_phrase = !query.starts_with('/');
    if is_phrase && matches.total == 0 {
        matches.counts.words = counts::missing_words(tree.job, &matches.searchable, query);
    }
    Ok(matches)
}

impl<'d> Matches<'d> {
    /// `starts` are the places in the corpus where `pattern` matches, one a line.
    fn of_pattern(
        tree: Tree<'d>,
        scope: Vec<Span<'d>>,
        searchable: Arc<Searchable>,
        pattern: Pattern,
        starts: &[usize],
    ) -> Self {
        let (found, counts) = counts::of_pattern(tree.job, &searchable.corpus, starts);
        let total = found.len();
        Self {
            scope,
            counts,
            found,
            total,
            strong: total,
            tree,
            searchable,
            matcher: Matcher::Pattern(pattern),
        }
    }

    fn of_words(
        tree: Tree<'d>,
        scope: Vec<Span<'d>>,
        searchable: Arc<Searchable>,
        terms: Vec<Term>,
        max_hits: usize,
    ) -> Self {
        let ranking = rank::rank(tree, &searchable, &terms, max_hits);
        let counts = counts::of_words(tree.job, &searchable, &terms, &ranking);
        let total = ranking.hits.len();
        let ordered = &ranking.hits[..max_hits.min(total)];
        let strong =
            ordered.iter().take_while(|hit| hit.score >= ordered[0].score * RANKING.strong_share).count();
        let found = ordered.iter().map(|hit| Found { unit: hit.unit, offset: None }).collect();
        Self { scope, counts, found, total, strong, tree, searchable, matcher: ranking.matcher }
    }

    /// Makes the hits of one page.
    pub fn hits(&self) -> Hits<'_, 'd> {
        Hits::new(self.tree, &self.searchable.corpus, &self.matcher)
    }

    /// The names of the columns, if the hits are rows of a table, which mean little without them.
    pub fn columns(&self) -> Option<Vec<String>> {
        let row = self.searchable.corpus.node_of(self.tree, self.found.first()?.unit);
        if !row.traits().rows_need_header {
            return None;
        }
        let json = to_json(&row.source().text, row.section())?;
        let cells: serde_json::Map<String, serde_json::Value> = serde_json::from_str(&json).ok()?;
        Some(cells.into_iter().map(|(column, _)| column).collect())
    }
}
