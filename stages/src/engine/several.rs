//! Reads of several results at once.

use std::cmp::Reverse;
use std::sync::Arc;

use foldout_detectors::{count, size};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::Engine;
use crate::error::Error;
use crate::render::several::{self, Selected, Selection, Survey};
use crate::render::{Budget, Reader, Rendered, Shown};
use crate::views::search::Relevance;
use crate::views::{self, Request, View};
use crate::work::Workload;

/// The most that one search or jq program covers. The first result is covered whatever its size.
const MAX_RESULTS: usize = 500;
const MAX_BYTES: usize = 200_000_000;
/// Enough to keep the cores busy while results are loaded, and few enough to bound memory.
const SEARCHED_AT_ONCE: usize = 3;

impl Engine {
    /// Internal. The list of `selection`, its hits, or the answer of a jq program over an array of its values.
    #[doc(hidden)]
    pub async fn show_several(
        &self,
        reader: &Reader,
        selection: &Selection,
        request: &Request,
    ) -> Result<Shown, Error> {
        let request = &request.without_blanks();
        request.check()?;
        let budget = Budget::new(&self.settings, reader, request)?;
        let shown = if request.search.is_some() {
            self.search_several(reader, selection, request, budget).await
        } else if request.jq.is_some() {
            let render = |request| self.jq_over_several(reader, selection, request, budget);
            let inputs = selection.results.iter().map(|result| (result.handle.clone(), Vec::new()));
            let answer = self.answer(render, reader, request, budget).await;
            answer.map(|shown| Shown { ranges_by_result: inputs.collect(), ..shown })
        } else if request.section.is_some() {
            Err(Error::BadQuery(
                "Several results take search or jq. To read a section, give one handle.".into(),
            ))
        } else {
            several::list(selection, request, budget)
        };
        shown.map_err(|error| error.bounded(budget.reply))
    }

    async fn jq_over_several(
        &self,
        reader: &Reader,
        selection: &Selection,
        request: Request,
        budget: Budget,
    ) -> Result<Rendered, Error> {
        if selection.results.is_empty() {
            return Err(Error::BadQuery("No result was stored here in the last day. Give handles.".into()));
        }
        if covered(selection).len() < selection.results.len() {
            return Err(Error::BadQuery(format!("jq takes {}. Give fewer handles.", limits())));
        }
        let opening = selection.results.iter().map(|result| self.results.open(&reader.owner, &result.handle));
        let results = Arc::new(try_join_all(opening).await?);
        let _reweigh = self.results.reweigh_on_drop(results.iter());
        let (workers, selection, open) = (self.workers.clone(), selection.clone(), results.clone());
        self.scheduler
            .run(&reader.owner, Workload::Jq, move |job| {
                let trees: Vec<_> = open.iter().map(|result| result.tree(job)).collect();
                let program = request.jq.as_deref().unwrap_or_default();
                let answer = views::jq::of_several(&workers, &trees, request.section.as_deref(), program)?;
                several::values(&selection, answer, &request, budget)
            })
            .await?
    }

    /// Every result is searched for whether it has hits, and the best few again for what to show of them.
    async fn search_several(
        &self,
        reader: &Reader,
        selection: &Selection,
        request: &Request,
        budget: Budget,
    ) -> Result<Shown, Error> {
        if request.page.is_some_and(|page| page > 1) {
            return Err(Error::BadQuery("For more hits, search one result: give its handle alone.".into()));
        }
        let covered = covered(selection);
        let searches: Vec<_> = covered.iter().map(|result| self.relevance(reader, result, request)).collect();
        let found: Vec<_> = stream::iter(searches).buffered(SEARCHED_AT_ONCE).try_collect().await?;
        let mut found: Vec<_> =
            covered.iter().zip(found).filter_map(|(result, it)| Some((result, it?))).collect();
        found.sort_by_key(|&(_, relevance)| Reverse(relevance));
        let is_partial = found.iter().all(|(_, relevance)| relevance.exact_searches == 0);
        found.retain(|(_, relevance)| is_partial || relevance.exact_searches > 0);

        let rest = selection.results.len() - covered.len();
        let which = if selection.is_recent { "oldest" } else { "last" };
        let left_out =
            format!("Left out the {which} {}, since a search covers {}.", count(rest, "result"), limits());
        let survey = Survey {
            selection,
            searched: covered.len(),
            matching: found.into_iter().map(|(result, _)| result).collect(),
            is_partial,
            left_out: (rest > 0).then_some(left_out),
        };
        let (shown, share) = survey.shares(request, budget);
        let mut hits = Vec::new();
        for result in &survey.matching[..shown] {
            let result = self.results.open(&reader.owner, &result.handle).await?;
            hits.push(self.render(&result, reader, request.clone(), share).await?.into_shown()?);
        }
        Ok(survey.reply(&hits, budget))
    }

    async fn relevance(
        &self,
        reader: &Reader,
        result: &Selected,
        request: &Request,
    ) -> Result<Option<Relevance>, Error> {
        let has_section = request.section.is_some();
        let request = request.clone();
        let search = self.inspect(&reader.owner, &result.handle, Workload::Search, move |context| {
            Ok(if let View::Matches(found) = views::view(context, &request, 1)? {
                found.relevance()
            } else {
                None
            })
        });
        // Without a section, what is wrong with a query is wrong for every result.
        search.await.map_err(|error| if has_section { error.within(&result.handle) } else { error })
    }
}

/// As many of the first results as are within the limits.
fn covered(selection: &Selection) -> &[Selected] {
    let mut bytes = 0;
    let fits = |(at, result): &(usize, &Selected)| {
        bytes += result.bytes;
        *at == 0 || bytes <= MAX_BYTES
    };
    &selection.results[..selection.results.iter().take(MAX_RESULTS).enumerate().take_while(fits).count()]
}

fn limits() -> String {
    format!("at most {} and {}", count(MAX_RESULTS, "result"), size(MAX_BYTES))
}
