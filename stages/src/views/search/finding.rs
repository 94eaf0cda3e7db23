//! Runs one search.

use std::sync::Arc;

use super::cache::{SearchCache, Searchable};
use super::corpus::{Found, Subject, UnitKind};
use super::counts::{self, Counts, Totals};
use super::cutter;
use super::matcher::Matcher;
use super::rank::{self, Scored};
use super::sieve::Sieve;
use super::terms::{self, Query, Term};
use super::uses::{self, Uses};
use crate::error::Error;
use crate::tree::{Span, Tree};
use crate::work::{Pattern, Workers};

/// What one search found.
pub(crate) struct Finding {
    pub query: String,
    pub counts: Counts,
    /// In order, as far as was asked for.
    pub found: Vec<Found>,
    pub total: usize,
    /// How many of the first are about as good as the best.
    pub strong: usize,
    pub order: Order,
    /// It is a phrase that is nowhere, and these are the hits of its words.
    pub is_fallback: bool,
    pub(super) matcher: Matcher,
    /// What its hits are units of.
    pub(super) searchable: Arc<Searchable>,
    /// Of ranked hits, those with every word, in document order.
    complete: Vec<Found>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// As in the document.
    Document,
    /// So many definitions of a name, and then its uses as in the document.
    DefinitionsFirst(usize),
    /// The best first. The strong hits are those that have every word.
    Complete,
    /// The best first, and each is a less likely answer than the one before.
    Likeliest,
}

pub(super) struct Searcher<'a, 'd> {
    pub tree: Tree<'d>,
    pub workers: &'a Workers,
    pub cache: &'a SearchCache,
    pub scope: &'a [Span<'d>],
    pub max_hits: usize,
}

impl Searcher<'_, '_> {
    /// `query` has one search a line. None is run unless all are right.
    pub fn find_each(&self, query: &str) -> Result<Vec<Finding>, Error> {
        let parse = |text| Ok((text, Query::parse(text)?));
        let queries = terms::searches(query)?.into_iter().map(parse).collect::<Result<Vec<_>, Error>>()?;
        queries.into_iter().map(|(text, query)| self.find(text, query)).collect()
    }

    fn find(&self, text: &str, query: Query) -> Result<Finding, Error> {
        let (pattern, words) = match query {
            Query::Words(terms) => return Ok(self.words(text, &terms)),
            Query::Regex(pattern) => (pattern, Vec::new()),
            Query::Phrase(pattern, words) => (pattern, words),
        };
        let finding = self.pattern(text, pattern)?;
        if finding.total > 0 || words.is_empty() {
            return Ok(finding);
        }
        Ok(Finding { is_fallback: true, ..self.words(text, &words) })
    }

    fn pattern(&self, query: &str, pattern: Pattern) -> Result<Finding, Error> {
        let searchable = self.sifted(&pattern).unwrap_or_else(|| self.cache.get(self.tree, self.scope));
        let corpus = &searchable.corpus;
        let starts =
            self.workers.line_matches(self.tree.job, &pattern, &corpus.text, &corpus.unit_starts())?;
        let (found, counts) = counts::of_pattern(self.tree.job, corpus, &starts);
        Ok(Finding::of_all(query, counts, found, Matcher::Pattern(pattern), searchable))
    }

    /// Only the parts of a large scope in which `pattern` may match.
    fn sifted(&self, pattern: &Pattern) -> Option<Arc<Searchable>> {
        let [span] = self.scope else { return None };
        let sieve = Sieve::new(self.tree.job, span.source(), span.range(), pattern)?;
        Some(Searchable::new(cutter::cut(self.tree.job, self.scope, Some(&sieve))))
    }

    fn words(&self, query: &str, terms: &[Term]) -> Finding {
        let searchable = self.cache.get(self.tree, self.scope);
        let ranking = rank::rank(self.tree, &searchable, terms, self.max_hits);
        if let Some(uses) = uses::of(self.tree.job, &searchable.corpus, terms, &ranking) {
            return Finding::of_name(query, uses, ranking.matcher, searchable);
        }
        let counts = counts::of_words(self.tree.job, &searchable, terms, &ranking);
        let found = ranking.hits.iter().take(self.max_hits).map(Scored::found).collect();
        let mut complete: Vec<Found> =
            ranking.hits.iter().filter(|hit| hit.has_all_words).map(Scored::found).collect();
        complete.sort_unstable_by_key(|hit| hit.unit);
        let are_complete = ranking.strong == complete.len()
            && ranking.hits.iter().take(ranking.strong.min(self.max_hits)).all(|hit| hit.has_all_words);
        Finding {
            total: ranking.hits.len(),
            strong: ranking.strong,
            order: if are_complete { Order::Complete } else { Order::Likeliest },
            complete,
            ..Finding::of_all(query, counts, found, ranking.matcher, searchable)
        }
    }
}

impl Finding {
    fn of_name(query: &str, uses: Uses, matcher: Matcher, searchable: Arc<Searchable>) -> Self {
        let Uses { definitions, uses, lesser } = uses;
        let first = definitions[0];
        let definition_noun = match (first.subject, searchable.corpus.units[first.unit].kind) {
            (Subject::Section { .. }, _) => "entry",
            (_, UnitKind::Passage) => "heading",
            _ => "definition",
        };
        let order = Order::DefinitionsFirst(definitions.len());
        let strong = definitions.len() + uses.len();
        let totals = Totals::Uses {
            definitions: definitions.len(),
            definition_noun,
            uses: uses.len(),
            lesser: lesser.len(),
        };
        let found = [definitions, uses, lesser].concat();
        Self { strong, order, ..Self::of_all(query, Counts::new("hit", totals), found, matcher, searchable) }
    }

    /// Of hits that are all as good as each other.
    fn of_all(
        query: &str,
        counts: Counts,
        found: Vec<Found>,
        matcher: Matcher,
        searchable: Arc<Searchable>,
    ) -> Self {
        let total = found.len();
        Self {
            query: query.into(),
            counts,
            found,
            total,
            strong: total,
            order: Order::Document,
            is_fallback: false,
            matcher,
            searchable,
            complete: Vec::new(),
        }
    }

    /// Whether any hit has all that was asked for, and not only some of its words or parts.
    pub(super) fn is_exact(&self) -> bool {
        let is_in_pieces = self.is_fallback || matches!(self.counts.totals, Totals::Parts);
        self.total > 0 && !is_in_pieces && (self.order != Order::Likeliest || !self.complete.is_empty())
    }

    /// The hits that are of one sort, and so can be summed up, in document order.
    pub(super) fn alike(&self) -> &[Found] {
        match self.order {
            Order::Document => &self.found,
            Order::DefinitionsFirst(definitions) => &self.found[definitions..self.strong],
            Order::Complete => &self.complete,
            Order::Likeliest => &[],
        }
    }
}
