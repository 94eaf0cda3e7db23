//! The records that a question is about.

use serde_json::{Map, Value};

use crate::call::Call;
use crate::error::Result;
use crate::filter::Filter;
use crate::storage::RecordSet;

#[derive(Clone, Copy)]
pub(crate) struct Selection<'a> {
    /// It may be left out while only one was ingested.
    pub model: Option<&'a str>,
    /// The argument `where`.
    pub conditions: Option<&'a Map<String, Value>>,
}

impl Selection<'_> {
    /// The model's records, and the rows among them that meet the conditions.
    pub async fn load(self, call: &mut Call<'_>) -> Result<(RecordSet, Vec<usize>)> {
        let filter = self.conditions.map(Filter::parse).transpose()?.unwrap_or_default();
        let set = call.open(self.model).await?;
        let (_, rows) = filter.apply(set.records.clone()).await?;
        Ok((set, rows))
    }
}
