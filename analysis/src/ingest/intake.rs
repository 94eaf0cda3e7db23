//! What is done with each page, wherever it came from, and with the whole set after the last.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::hops::{HopOptions, Hops};
use super::page::{PARENT_FIELD, Page};
use crate::call::Call;
use crate::domain::Edge;
use crate::error::Result;
use crate::records::{Records, json};
use crate::report::Report;
use crate::storage::memories::{self, Scope};
use crate::storage::models::{self, ModelState};
use crate::storage::{NewRecord, mark_untrusted, save_records};
use crate::strategy::{Chosen, Input, Requirement};
use crate::vectors::record_texts;
use crate::wording::{count, list, short, thousands};

/// How many unknown fields a note names.
const FIELDS_SHOWN: usize = 10;

pub(crate) struct IntakeOptions {
    /// The only fields to keep.
    pub fields: Option<Vec<String>>,
    pub strategies: Chosen,
    pub strategy_options: Map<String, Value>,
    pub may_embed: bool,
    pub embed_fields: Option<Vec<String>>,
    pub hops: HopOptions,
}

pub(crate) struct Intake<'a> {
    pub(super) model: &'a str,
    pub(super) state: ModelState,
    options: &'a IntakeOptions,
    hops: Hops<'a>,
    pages: usize,
    records: usize,
    edges: usize,
    keys: HashSet<String>,
    /// Those of `fields` and `embed_fields` that no record has had so far.
    unseen_fields: Vec<&'a String>,
}

impl<'a> Intake<'a> {
    pub async fn start(call: &Call<'_>, model: &'a str, options: &'a IntakeOptions) -> Result<Self> {
        let mut state = models::load(call.shelves).await?.shift_remove(model).unwrap_or_default();
        state.ingested = true;
        state.embed_fields = options.embed_fields.clone().or(state.embed_fields);
        Ok(Self {
            model,
            state,
            options,
            hops: Hops::new(&options.hops),
            pages: 0,
            records: 0,
            edges: 0,
            keys: HashSet::new(),
            unseen_fields: options.fields.iter().chain(&options.embed_fields).flatten().collect(),
        })
    }

    /// Stores a page, follows its edges and summarises it.
    pub(super) async fn add(&mut self, call: &mut Call<'_>, mut page: Page) -> Result<()> {
        if self.pages == 0 {
            // Before any record, so that `analysis_clear` finds them all.
            call.shelves.register().await?;
            models::save(call.shelves, self.model, &self.state).await?;
            if page.number == 1 {
                memories::remove_pages(call.shelves, self.model).await?;
            }
        }
        let domain = &call.services.domain;
        let whole = page.records.with_id(domain.id_field(self.model));
        self.unseen_fields.retain(|name| whole.field(name).is_none());
        // From the whole record, so that `fields` cuts no link.
        let edges = domain.edges(self.model, &whole, self.options.hops.follow);
        page.records = self.pick_fields(whole).await?;

        self.save(call, &page, &edges).await?;
        self.hops.follow(call, &edges).await?;

        let of = page.total_pages.map(|total| format!(" of {total}")).unwrap_or_default();
        let progress = format!("page {}{of}: {} so far", page.number, count(self.records, "record"));
        // A lone page is covered by the summary of the whole.
        if page.total_pages != Some(1) && !page.records.is_empty() {
            self.summarize_page(call, page, edges).await?;
        }
        call.caller.progress(&progress);
        Ok(())
    }

    async fn pick_fields(&self, records: Records) -> Result<Records> {
        let Some(fields) = &self.options.fields else { return Ok(records) };
        let names: Vec<&str> =
            fields.iter().map(String::as_str).chain(records.id_field()).chain([PARENT_FIELD]).collect();
        let picked = records.all_json().map(|record| json::pick(record, |key| is_named(key, &names)));
        let picked = json::array(picked);
        Ok(Records::parse_async(picked).await?.with_id(records.id_field()))
    }

    async fn save(&mut self, call: &Call<'_>, page: &Page, edges: &[Vec<Edge>]) -> Result<()> {
        let mut records = Vec::with_capacity(edges.len());
        for (row, edges) in edges.iter().enumerate() {
            let key = page.key(row);
            self.keys.insert(key.clone());
            self.edges += edges.len();
            records.push(NewRecord { key, json: page.records.json(row), edges });
        }
        self.pages += 1;
        self.records += records.len();

        // Before the records, so that nobody reads them unmarked.
        self.save_mark(call).await?;
        save_records(call.shelves, self.model, records).await?;
        // And after them, since the store evicts the oldest entries first.
        self.save_mark(call).await
    }

    async fn save_mark(&self, call: &Call<'_>) -> Result<()> {
        if call.is_untrusted { mark_untrusted(call.shelves, self.model).await } else { Ok(()) }
    }

    async fn summarize_page(&self, call: &mut Call<'_>, page: Page, edges: Vec<Vec<Edge>>) -> Result<()> {
        let mut input = call.input(self.model, Arc::new(page.records), &self.options.strategy_options);
        input.page = page.number;
        input.total_pages = page.total_pages;
        input.edges = edges;
        self.add_vectors(call, &mut input).await?;
        let outcomes = call.run_strategies(&self.options.strategies, input).await;
        memories::save(call.shelves, self.model, Scope::Page(page.number), &outcomes).await
    }

    async fn add_vectors(&self, call: &mut Call<'_>, input: &mut Input) -> Result<()> {
        if !self.options.may_embed {
            input.no_vectors = Some("`embed_records` is false; analysis_summarize embeds when asked".into());
        } else if self.options.strategies.require(Requirement::Embeddings) {
            call.vectors.load_into(input, self.state.embed_fields.as_deref()).await?;
        }
        Ok(())
    }

    /// Summarises all that is now stored of the model, and writes the reply.
    pub async fn finish(mut self, call: &mut Call<'_>) -> Result<String> {
        let set = call.load(self.model.to_owned(), self.state.clone()).await?;
        self.state.count = set.keys.len();
        models::save(call.shelves, self.model, &self.state).await?;

        let mut input =
            call.input_of_set(&set, &self.options.strategies, &self.options.strategy_options).await?;
        self.add_vectors(call, &mut input).await?;
        if self.options.may_embed && input.vectors.is_empty() && call.vectors.unavailable().is_none() {
            let texts = record_texts(&set.records, self.state.embed_fields.as_deref()).await?;
            call.vectors.of_texts(&texts).await?;
        }
        let outcomes = call.run_strategies(&self.options.strategies, input).await;
        memories::save(call.shelves, self.model, Scope::Whole, &outcomes).await?;

        for note in self.notes() {
            call.note(note);
        }
        let mut report = Report::default();
        report.outcomes(&outcomes);
        let opening = format!(
            "Ingested {} in {}, with {}. The model `{}` now has {}; the findings below cover them all.",
            count(self.records, "record"),
            count(self.pages, "page"),
            count(self.edges, "edge"),
            short(self.model),
            thousands(self.state.count),
        );
        Ok(report.finish(call, opening).await)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.hops.notes();
        if self.keys.len() < self.records {
            let repeats = count(self.records - self.keys.len(), "record");
            notes.push(format!("{repeats} had the id of an earlier one, and replaced it."));
        }
        if self.records > 0 && !self.unseen_fields.is_empty() {
            let names = self.unseen_fields.iter().map(|name| short(name));
            notes.push(format!("No record has these fields: {}.", list(names, FIELDS_SHOWN)));
        }
        if self.options.hops.depth > 0 && self.edges == 0 {
            notes.push(
                "There were no edges to hop along; see `hop_follow` and the model's `associations`.".into(),
            );
        }
        notes
    }
}

/// Whether one of `names` is the member `key`, or a field inside it.
fn is_named(key: &str, names: &[&str]) -> bool {
    let mut rests = names.iter().filter_map(|name| name.strip_prefix(key));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
