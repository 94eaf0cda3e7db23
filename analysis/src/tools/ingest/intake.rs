//! What is done with each page, wherever it came from, and with the whole set after the last.

use std::collections::HashSet;
use std::sync::Arc;

use super::Arguments;
use super::hops::Hops;
use crate::error::Result;
use crate::records::{Records, json};
use crate::strategy::{Chosen, Input, Requirement};
use crate::tools::memories::{Scope, forget_pages, remember};
use crate::tools::report::Report;
use crate::tools::shelves::ModelState;
use crate::tools::summarize::input_for;
use crate::tools::vectors::record_texts;
use crate::tools::{Call, digest};
use crate::words::{count, list, short, thousands};

pub(super) const PARENT_FIELD: &str = "_parent_id";

pub(super) struct Page {
    pub records: Records,
    pub number: usize,
    pub total_pages: Option<usize>,
    /// Each record's source and place there. One with no id is stored under that, so that reading
    /// the source again replaces it.
    pub places: Vec<String>,
}

/// [`Page::places`] for these rows of a source.
pub(super) fn places(source: &str, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
    let source = digest(source);
    rows.into_iter().map(|row| format!("{source}/{row}")).collect()
}

impl Page {
    fn key(&self, row: usize) -> String {
        match self.records.own_id(row) {
            Some(id) => id.label().into_owned(),
            None => format!("#{}", self.places[row]),
        }
    }
}

pub(super) struct Intake<'a> {
    pub arguments: &'a Arguments,
    pub model: &'a str,
    pub state: ModelState,
    chosen: Chosen,
    hops: Hops,
    pages: usize,
    records: usize,
    edges: usize,
    keys: HashSet<String>,
    /// Those of `fields` and `embed_fields` that no record has had so far.
    unseen_fields: Vec<&'a String>,
}

impl<'a> Intake<'a> {
    pub async fn start(
        call: &Call<'_>,
        arguments: &'a Arguments,
        model: &'a str,
        chosen: Chosen,
    ) -> Result<Self> {
        let mut state = call.shelves.models().await?.shift_remove(model).unwrap_or_default();
        state.ingested = true;
        state.embed_fields = arguments.embed_fields.clone().or(state.embed_fields);
        let unseen_fields = arguments.fields.iter().chain(&arguments.embed_fields).flatten().collect();
        let (hops, keys) = (Hops::default(), HashSet::new());
        Ok(Self {
            arguments,
            model,
            state,
            chosen,
            hops,
            pages: 0,
            records: 0,
            edges: 0,
            keys,
            unseen_fields,
        })
    }

    pub async fn add(&mut self, call: &mut Call<'_>, mut page: Page) -> Result<()> {
        let (domain, model) = (&call.analyses.domain, self.model);
        if self.pages == 0 {
            // Before any record, so that `analysis_clear` finds them all.
            call.shelves.announce().await?;
            call.shelves.save_model(model, &self.state).await?;
            if page.number == 1 {
                forget_pages(call.shelves, model).await?;
            }
        }
        let whole = page.records.with_id(domain.id_field(model));
        self.unseen_fields.retain(|name| whole.field(name).is_none());
        // From the whole record, so that `fields` cuts no link.
        let edges = domain.edges(model, &whole, self.arguments.hop_follow);
        page.records = self.pick_fields(whole)?;

        let rows =
            edges.iter().enumerate().map(|(row, edges)| (page.key(row), page.records.json(row), &**edges));
        let rows: Vec<_> = rows.collect();
        self.keys.extend(rows.iter().map(|(key, ..)| key.clone()));
        call.shelves.save_records(model, rows).await?;
        self.pages += 1;
        self.records += page.records.len();
        self.edges += edges.iter().map(Vec::len).sum::<usize>();
        self.hops.follow(call, self.arguments, &edges).await?;

        let Page { records, number, total_pages, .. } = page;
        // A lone page is covered by the summary of the whole.
        if total_pages != Some(1) && !records.is_empty() {
            let mut input = call.analyses.input(model, Arc::new(records), &self.arguments.options);
            (input.analysis_id, input.page, input.total_pages) =
                (call.shelves.id.to_owned(), number, total_pages);
            input.edges = edges;
            self.add_vectors(call, &mut input).await?;
            remember(call.shelves, model, Scope::Page(number), &self.chosen.run(input).await).await?;
        }
        let of = total_pages.map(|total| format!(" of {total}")).unwrap_or_default();
        call.caller.progress(&format!("page {number}{of}: {} so far", count(self.records, "record")));
        Ok(())
    }

    /// A dotted name keeps all of the member that it starts in.
    fn pick_fields(&self, records: Records) -> Result<Records> {
        let Some(fields) = &self.arguments.fields else { return Ok(records) };
        let names = || fields.iter().map(String::as_str).chain(records.id_field()).chain([PARENT_FIELD]);
        let is_kept = |key: &str| {
            names()
                .filter_map(|name| name.strip_prefix(key))
                .any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let picked =
            Records::parse(json::array(records.all_json().map(|record| json::pick(record, is_kept))))?;
        Ok(picked.with_id(records.id_field()))
    }

    fn may_embed(&self) -> bool {
        self.arguments.embed_records != Some(false)
    }

    async fn add_vectors(&self, call: &mut Call<'_>, input: &mut Input) -> Result<()> {
        if !self.may_embed() {
            input.no_vectors = Some("`embed_records` is false; analysis_summarize embeds when asked".into());
        } else if self.chosen.require(Requirement::Embeddings) {
            call.vectors.load_into(input, self.state.embed_fields.as_deref()).await?;
        }
        Ok(())
    }

    /// Summarises all that is now stored of the model, and writes the reply.
    pub async fn finish(mut self, call: &mut Call<'_>) -> Result<String> {
        let set = call.load(self.model.to_owned(), self.state.clone()).await?;
        self.state.count = set.keys.len();
        call.shelves.save_model(self.model, &self.state).await?;

        let mut input = input_for(call, &set, &self.chosen, &self.arguments.options).await?;
        self.add_vectors(call, &mut input).await?;
        if self.may_embed() && input.vectors.is_empty() && call.vectors.unavailable().is_none() {
            call.vectors.of_texts(&record_texts(&set.records, self.state.embed_fields.as_deref())).await?;
        }
        let outcomes = self.chosen.run(input).await;
        remember(call.shelves, self.model, Scope::Whole, &outcomes).await?;

        call.notes.extend(self.notes());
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
            notes.push(format!("No record has these fields: {}.", list(names, 10)));
        }
        if self.arguments.hop_depth > 0 && self.edges == 0 {
            notes.push(
                "There were no edges to hop along; see `hop_follow` and the model's `associations`.".into(),
            );
        }
        notes
    }
}
