//! Runs one search.

use super::cache::Searchable;
use super::corpus::{Found, Subject, UnitKind};
use super::counts::{self, Counts, Totals};
use super::matcher::Matcher;
use super::rank::{self, Scored};
use super::terms::{Query, Term};
use super::uses::{self, Uses};
use crate::error::Error;
use crate::tree::Tree;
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
    pub searchable: &'a Searchable,
    pub max_hits: usize,
}

impl Searcher<'_, '_> {
    pub fn find(&self, text: &str, query: Query) -> Result<Finding, Error> {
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
        let corpus = &self.searchable.corpus;
        let starts =
            self.workers.line_matches(self.tree.job, &pattern, &corpus.text, &corpus.unit_starts())?;
        let (found, counts) = counts::of_pattern(self.tree.job, corpus, &starts);
        Ok(Finding::of_all(query, counts, found, Matcher::Pattern(pattern)))
    }

    fn words(&self, query: &str, terms: &[Term]) -> Finding {
        let ranking = rank::rank(self.tree, self.searchable, terms, self.max_hits);
        if let Some(uses) = uses::of(self.tree.job, &self.searchable.corpus, terms, &ranking) {
            return self.name(query, uses, ranking.matcher);
        }
        let counts = counts::of_words(self.tree.job, self.searchable, terms, &ranking);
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
            ..Finding::of_all(query, counts, found, ranking.matcher)
        }
    }

    fn name(&self, query: &str, Uses { definitions, uses, lesser }: Uses, matcher: Matcher) -> Finding {
        let first = definitions[0];
        let definition_noun = match (first.subject, self.searchable.corpus.units[first.unit].kind) {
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
        Finding { strong, order, ..Finding::of_all(query, Counts::new("hit", totals), found, matcher) }
    }
}

impl Finding {
    /// Of hits that are all as good as each other.
    fn of_all(query: &str, counts: Counts, found: Vec<Found>, matcher: Matcher) -> Self {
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
            complete: Vec::new(),
        }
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
