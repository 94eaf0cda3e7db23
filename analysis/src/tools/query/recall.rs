//! The mode `semantic`: recalls findings, or records, by what they mean.

use serde::Deserialize;
use serde_json::json;

use super::ranking::{Ranking, rank};
use super::{Arguments, DEFAULT_RECORDS, MAX_LIMIT, listing};
use crate::error::{Result, error, unknown};
use crate::records::{OrderedMap, Tally, json};
use crate::strategy::Finding;
use crate::tools::Call;
use crate::tools::memories::is_of_a_page;
use crate::tools::report::Report;
use crate::tools::shelves::Part;
use crate::tools::vectors::record_texts;
use crate::words::{count, round};

const DEFAULT_TOP_K: usize = 50;
/// How many findings on single pages are shown, unless `top_k` is given.
const DEFAULT_PAGES: usize = 5;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Within {
    #[default]
    Findings,
    Records,
}

struct Hit<'a> {
    found: &'a Finding,
    is_of_a_page: bool,
    score: Option<f64>,
}

pub(super) async fn run(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    match (arguments.within, &arguments.query, &arguments.category) {
        (Within::Records, Some(query), _) => records(call, arguments, query).await,
        (Within::Records, None, _) => Err(error!("a search within records needs `query`")),
        (Within::Findings, None, None) => {
            Err(error!("the mode `semantic` needs `query`, `category` or both"))
        }
        (Within::Findings, ..) => findings(call, arguments).await,
    }
}

pub(super) fn category(found: &Finding) -> &str {
    found.category.as_deref().unwrap_or("uncategorised")
}

async fn findings(call: &mut Call<'_>, arguments: &Arguments) -> Result<String> {
    let mut memories: Vec<(String, Finding)> = call.shelves.values(Part::Memories).await?;
    if memories.is_empty() && call.shelves.models().await?.is_empty() {
        return Err(call.shelves.missing().await);
    }
    if let Some(wanted) = &arguments.category {
        let categories: Tally<_> = memories.iter().map(|(_, found)| category(found)).collect();
        if !categories.contains(&wanted.as_str()) {
            return Ok(format!(
                "0 findings: {}.",
                unknown("category", wanted, categories.iter().map(|(name, _)| *name))
            ));
        }
        memories.retain(|(_, found)| category(found) == wanted);
    }
    if let Some(wanted) = &arguments.model {
        memories.retain(|(_, found)| found.metadata.get("model").is_none_or(|model| model == wanted));
    }
    memories.sort_by_key(|(key, _)| is_of_a_page(key));

    let wholes = memories.partition_point(|(key, _)| !is_of_a_page(key));
    let hit = |at: usize, score| Hit { found: &memories[at].1, is_of_a_page: at >= wholes, score };
    let (mut hits, method): (Vec<_>, _) = match &arguments.query {
        Some(query) => {
            let texts: Vec<_> = memories.iter().map(|(_, found)| found.finding.clone()).collect();
            let Ranking { hits, method } = rank(&mut call.vectors, query, &texts, wholes).await?;
            (hits.into_iter().map(|(at, score)| hit(at, Some(score))).collect(), format!(", ranked {method}"))
        }
        None => ((0..memories.len()).map(|at| hit(at, None)).collect(), String::new()),
    };
    // Pages are many and alike, and would crowd out the rest.
    hits.sort_by_key(|hit| hit.is_of_a_page);
    let usual = DEFAULT_TOP_K.min(hits.partition_point(|hit| !hit.is_of_a_page) + DEFAULT_PAGES);
    let (shown, past) = hits.split_at(hits.len().min(arguments.top_k.unwrap_or(usual)));

    let mut opening = format!("{}{method}.", count(shown.len(), "finding"));
    if shown.iter().any(|hit| hit.is_of_a_page) {
        opening += " Those about single pages come last.";
    }
    if !past.is_empty() {
        opening += &format!(" A higher `top_k` gives {} more.", past.len());
    }
    Ok(by_category(shown).finish(call, opening).await)
}

fn by_category(hits: &[Hit<'_>]) -> Report {
    let mut groups = OrderedMap::<&str, Vec<_>>::default();
    for hit in hits {
        groups.entry(category(hit.found)).or_default().push(hit);
    }
    let mut report = Report::default();
    for (category, hits) in groups {
        report.heading(category);
        hits.iter().for_each(|hit| report.finding(&hit.lead_in(), hit.found));
    }
    report
}

impl Hit<'_> {
    fn lead_in(&self) -> String {
        let metadata = &self.found.metadata;
        let score = self.score.map(|score| format!("score {}", round(score, 2)));
        let page = metadata.get("page").filter(|_| self.is_of_a_page).map(|page| format!("page {page}"));
        let filter = metadata.get("where").map(|filter| format!("where {filter}"));
        let marks: Vec<_> = [score, page, filter].into_iter().flatten().collect();
        if marks.is_empty() { "- ".into() } else { format!("- ({}) ", marks.join(", ")) }
    }
}

async fn records(call: &mut Call<'_>, arguments: &Arguments, query: &str) -> Result<String> {
    let (set, rows) = arguments.select(call).await?;
    let set = set.only(&rows);
    let texts = record_texts(&set.records, set.state.embed_fields.as_deref());
    let Ranking { hits, method } = rank(&mut call.vectors, query, &texts, 0).await?;
    let shown = &hits[..hits.len().min(arguments.top_k.unwrap_or(DEFAULT_RECORDS)).min(MAX_LIMIT)];
    let head = json!({"model": set.model, "ranked": method, "matched": hits.len(), "shown": shown.len()});
    let hit = |(row, score): &(usize, f64)| {
        json::with_member(&json!({"score": round(*score, 2)}).to_string(), "record", set.records.json(*row))
    };
    Ok(listing(call, head, "hits", shown.iter().map(hit)))
}
