//! The mode `semantic`: recalls findings, or records, by what they mean.

use serde_json::json;

use super::listing::{DEFAULT_RECORDS, MAX_LIMIT, listing};
use super::ranking::{Ranking, rank};
use super::selection::Selection;
use crate::call::Call;
use crate::error::{Result, unknown};
use crate::records::{OrderedMap, Tally, json};
use crate::report::Report;
use crate::storage::memories::{self, category, is_about_one_page, is_untrusted};
use crate::storage::models;
use crate::strategy::Finding;
use crate::vectors::record_texts;
use crate::wording::{count, round};

const DEFAULT_TOP_K: usize = 50;
/// How many findings on single pages are shown, unless `top_k` is given.
const DEFAULT_PAGES: usize = 5;

/// Which findings to recall.
pub(crate) struct Wanted<'a> {
    pub query: Option<&'a str>,
    pub category: Option<&'a str>,
    pub model: Option<&'a str>,
    pub top_k: Option<usize>,
}

struct Hit<'a> {
    found: &'a Finding,
    is_about_one_page: bool,
    score: Option<f64>,
}

pub(crate) async fn findings(call: &mut Call<'_>, wanted: Wanted<'_>) -> Result<String> {
    let mut memories = memories::load(call.shelves).await?;
    if memories.is_empty() && models::load(call.shelves).await?.is_empty() {
        return Err(call.shelves.missing().await);
    }
    if let Some(name) = wanted.category {
        let categories: Tally<_> = memories.iter().map(|(_, found)| category(found)).collect();
        if !categories.contains(&name) {
            // A custom strategy may have made a category out of a record.
            call.is_untrusted |= memories.iter().any(|(_, found)| is_untrusted(found));
            let cause = unknown("category", name, categories.iter().map(|(other, _)| *other));
            return Ok(Report::default().finish(call, format!("0 findings: {cause}.")).await);
        }
        memories.retain(|(_, found)| category(found) == name);
    }
    if let Some(name) = wanted.model {
        memories.retain(|(_, found)| found.metadata.get("model").is_none_or(|model| model == name));
    }
    memories.sort_by_key(|(key, _)| is_about_one_page(key));

    let wholes = memories.partition_point(|(key, _)| !is_about_one_page(key));
    let (scores, method): (Vec<_>, _) = match wanted.query {
        Some(query) => {
            let texts = memories.iter().map(|(_, found)| found.finding.clone()).collect();
            let Ranking { hits, method } = rank(&mut call.vectors, query, texts, wholes).await?;
            (hits.into_iter().map(|(at, score)| (at, Some(score))).collect(), format!(", ranked {method}"))
        }
        None => ((0..memories.len()).map(|at| (at, None)).collect(), String::new()),
    };
    let mut hits: Vec<_> = scores
        .into_iter()
        .map(|(at, score)| Hit { found: &memories[at].1, is_about_one_page: at >= wholes, score })
        .collect();
    // Pages are many and alike, and would crowd out the rest.
    hits.sort_by_key(|hit| hit.is_about_one_page);
    let usual = DEFAULT_TOP_K.min(hits.partition_point(|hit| !hit.is_about_one_page) + DEFAULT_PAGES);
    let (shown, past) = hits.split_at(hits.len().min(wanted.top_k.unwrap_or(usual)));
    call.is_untrusted |= shown.iter().any(|hit| is_untrusted(hit.found));

    let mut opening = format!("{}{method}.", count(shown.len(), "finding"));
    if shown.iter().any(|hit| hit.is_about_one_page) {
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
        for hit in hits {
            report.finding(&hit.lead_in(), hit.found);
        }
    }
    report
}

impl Hit<'_> {
    fn lead_in(&self) -> String {
        let metadata = &self.found.metadata;
        let score = self.score.map(|score| format!("score {}", round(score, 2)));
        let page = metadata.get("page").filter(|_| self.is_about_one_page).map(|page| format!("page {page}"));
        let filter = metadata.get("where").map(|filter| format!("where {filter}"));
        let marks: Vec<_> = [score, page, filter].into_iter().flatten().collect();
        if marks.is_empty() { "- ".into() } else { format!("- ({}) ", marks.join(", ")) }
    }
}

pub(crate) async fn records(
    call: &mut Call<'_>,
    selection: Selection<'_>,
    query: &str,
    top_k: Option<usize>,
) -> Result<String> {
    let (set, rows) = selection.load(call).await?;
    let set = set.only(&rows).await?;
    let texts = record_texts(&set.records, set.state.embed_fields.as_deref()).await?;
    let Ranking { hits, method } = rank(&mut call.vectors, query, texts, 0).await?;
    let shown = &hits[..hits.len().min(top_k.unwrap_or(DEFAULT_RECORDS)).min(MAX_LIMIT)];
    let head = json!({"model": set.model, "ranked": method, "matched": hits.len(), "shown": shown.len()});
    let items = shown.iter().map(|&(row, score)| {
        json::with_member(&json!({"score": round(score, 2)}).to_string(), "record", set.records.json(row))
    });
    Ok(listing(call, head, "hits", items))
}
