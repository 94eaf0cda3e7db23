//! What a strategy is given.

use std::sync::Arc;

use foldout_base::deadline::Cancellation;
use serde_json::{Map, Value};

use super::jq::JqClient;
use crate::domain::{Domain, Edge};
use crate::records::{Field, Records};
use crate::wording::{count, short};

/// How many records a finding names as examples.
const EXAMPLE_IDS: usize = 10;

/// One page of records, or a whole set as page 1 of 1.
#[non_exhaustive]
pub struct Input {
    /// The analysis that they belong to; empty for a file.
    pub analysis_id: String,
    /// What kind of record they are.
    pub model: String,
    /// From 1.
    pub page: usize,
    /// `None` if the source does not say.
    pub total_pages: Option<usize>,
    /// The records.
    pub records: Arc<Records>,
    /// The caller's settings, such as `k`.
    pub options: Map<String, Value>,
    /// The edges that leave each record, by row.
    pub edges: Vec<Vec<Edge>>,
    /// Each record's unit vector, by row, if it has one.
    pub vectors: Vec<Option<Vec<f32>>>,
    /// Why there are no vectors at all.
    pub(crate) no_vectors: Option<String>,
    pub(crate) domain: Arc<Domain>,
    /// Its findings are marked as untrusted.
    pub(crate) is_untrusted: bool,
    /// Raised when nobody waits for the findings any more.
    pub(super) cancellation: Cancellation,
    pub(super) jq: JqClient,
}

impl Input {
    pub(crate) fn new(model: &str, records: Arc<Records>, domain: Arc<Domain>) -> Self {
        Self {
            analysis_id: String::new(),
            model: model.to_owned(),
            page: 1,
            total_pages: Some(1),
            records,
            options: Map::new(),
            edges: Vec::new(),
            vectors: Vec::new(),
            no_vectors: None,
            domain,
            is_untrusted: false,
            cancellation: Cancellation::default(),
            jq: JqClient::default(),
        }
    }

    /// Every field. It ends early on cancellation, since the finding is then thrown away.
    pub(super) fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        self.records.fields().take_while(|_| !self.cancellation.is_cancelled())
    }

    /// Like [`Self::fields`], without the id.
    pub(super) fn data_fields(&self) -> impl Iterator<Item = Field<'_>> {
        self.records.data_fields().take_while(|_| !self.cancellation.is_cancelled())
    }

    /// How many records of which model, to open a finding with.
    pub(super) fn subject(&self) -> String {
        count(self.records.len(), &format!("`{}` record", short(&self.model)))
    }

    /// The ids of the first few rows, as examples.
    pub(super) fn first_ids(&self, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
        rows.into_iter().take(EXAMPLE_IDS).map(|row| self.records.id(row).into_owned()).collect()
    }

    /// A record's id, and its title if it has one.
    pub(super) fn mention(&self, row: usize) -> String {
        let mut id = short(&self.records.id(row));
        if id.starts_with(|c: char| c.is_ascii_digit()) {
            id.insert_str(0, "id ");
        }
        self.records.hint(row).map_or(id.clone(), |hint| format!("{id} ({})", short(&hint)))
    }
}
