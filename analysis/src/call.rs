//! One call of a tool: what it works with, and what its reply must mention.

use std::sync::Arc;
use std::time::Duration;

use foldout_llm::Embedder;
use foldout_stages::Engine;
use serde_json::{Map, Value};

use crate::caller::Caller;
use crate::domain::Domain;
use crate::error::{Error, Result, error, unknown};
use crate::records::Records;
use crate::storage::models::{self, ModelState};
use crate::storage::{RecordSet, Shelves};
use crate::strategy::{Chosen, Input, Outcome, Requirement, Strategies};
use crate::vectors::Vectors;
use crate::wording::{count, list, thousands};

/// How many models a message names.
pub(crate) const MODELS_SHOWN: usize = 20;
/// The mark for a reply in prose. It starts as the one in the header of `read_section` does.
pub(crate) const UNTRUSTED_WARNING: &str =
    "untrusted=true: this quotes records that their server marked as untrusted.";

/// What every call shares.
pub(crate) struct Services {
    pub engine: Engine,
    pub embedder: Arc<dyn Embedder>,
    pub domain: Arc<Domain>,
    pub strategies: Strategies,
}

pub(crate) struct Call<'a> {
    pub services: &'a Services,
    pub caller: &'a dyn Caller,
    pub shelves: &'a Shelves<'a>,
    pub vectors: Vectors<'a>,
    /// It has read untrusted records, or findings on them, so its reply must carry the mark.
    pub is_untrusted: bool,
    notes: Vec<String>,
}

impl<'a> Call<'a> {
    pub fn new(
        services: &'a Services,
        caller: &'a dyn Caller,
        shelves: &'a Shelves<'a>,
        embed_time: Duration,
    ) -> Self {
        let vectors = Vectors::new(&*services.embedder, shelves, caller, embed_time);
        Self { services, caller, shelves, vectors, is_untrusted: false, notes: Vec::new() }
    }

    /// Adds a sentence to the reply, once.
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Takes the notes, with one if the store failed and one if embedding fell short.
    pub fn take_notes(&mut self) -> Vec<String> {
        let outage = self.outage_warning();
        self.notes.drain(..).chain(outage).chain(self.vectors.shortfall()).collect()
    }

    /// `error` with the warnings that it lacks. It may quote field names, or rest on a partial read.
    pub fn with_warnings(&self, mut error: Error) -> Error {
        let untrusted = self.is_untrusted.then(|| UNTRUSTED_WARNING.to_owned());
        for warning in self.outage_warning().into_iter().chain(untrusted) {
            if !error.0.contains(&warning) {
                error = error!("{error}\n{warning}");
            }
        }
        error
    }

    fn outage_warning(&self) -> Option<String> {
        let cause = self.shelves.outage()?;
        Some(format!("This covers only what was added since the store failed ({cause})."))
    }

    /// The records of `model`, which may be left out while only one was ingested.
    pub async fn open(&mut self, model: Option<&str>) -> Result<RecordSet> {
        let mut models = models::load(self.shelves).await?;
        if models.is_empty() {
            return Err(self.shelves.missing().await);
        }
        let ingested: Vec<_> =
            models.iter().filter(|(_, state)| state.ingested).map(|(name, _)| name).collect();
        let model = match (model, ingested.as_slice()) {
            (Some(model), _) => model.to_owned(),
            (None, [only]) => (*only).clone(),
            (None, _) => {
                let known = list(models.keys(), MODELS_SHOWN);
                return Err(error!("`model` is needed; this analysis has {known}"));
            }
        };
        match models.shift_remove(&model) {
            Some(state) => self.load(model, state).await,
            None => Err(unknown("ingested model", &model, models.keys().map(String::as_str))),
        }
    }

    /// The records of a model whose state is known.
    pub async fn load(&mut self, model: String, state: ModelState) -> Result<RecordSet> {
        let id_field = self.services.domain.id_field(&model);
        let set = RecordSet::load(self.shelves, model, state, id_field).await?;
        self.is_untrusted |= set.is_untrusted;
        if set.keys.len() < set.state.count && self.shelves.outage().is_none() {
            let lost = thousands(set.state.count - set.keys.len());
            let all = count(set.state.count, "record");
            let model = &set.model;
            self.note(format!(
                "{lost} of the {all} of `{model}` have expired from the store; ingest them again."
            ));
        }
        Ok(set)
    }

    /// Runs strategies, whose jq programs count as work of the caller's owner.
    pub async fn run_strategies(&self, chosen: &Chosen, input: Input) -> Vec<Outcome> {
        chosen.run(input, &self.services.engine, self.caller.owner()).await
    }

    /// `records` as page 1 of 1, with no edges or vectors yet.
    pub fn input(&self, model: &str, records: Arc<Records>, options: &Map<String, Value>) -> Input {
        let mut input = Input::new(model, records, self.services.domain.clone());
        input.analysis_id = self.shelves.id.to_owned();
        input.options = options.clone();
        input.is_untrusted = self.is_untrusted;
        input
    }

    /// A stored set as page 1 of 1, with its edges if they are required.
    pub async fn input_of_set(
        &self,
        set: &RecordSet,
        chosen: &Chosen,
        options: &Map<String, Value>,
    ) -> Result<Input> {
        let mut input = self.input(&set.model, set.records.clone(), options);
        if chosen.require(Requirement::Edges) {
            input.edges = set.edges(self.shelves).await?;
        }
        Ok(input)
    }
}
