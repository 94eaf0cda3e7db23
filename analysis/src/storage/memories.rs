//! Findings that are kept for later recall.

use foldout_cache::Keep;

use super::digest::digest;
use super::shelves::{Collection, Shelves, entry};
use crate::error::Result;
use crate::strategy::{Finding, Outcome, UNTRUSTED_KEY};

/// Which records a strategy ran over. A second run over the same ones replaces the first's memory.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    Whole,
    Page(usize),
    /// Those that these arguments picked.
    Subset(&'a str),
}

impl Scope<'_> {
    fn key(self, model: &str, strategy: &str) -> String {
        match self {
            Self::Whole => format!("whole/{}/{strategy}", digest(model)),
            Self::Page(page) => format!("{}{strategy}/{page}", pages_of(model)),
            Self::Subset(arguments) => format!("part/{}/{strategy}/{}", digest(model), digest(arguments)),
        }
    }
}

fn pages_of(model: &str) -> String {
    format!("page/{}/", digest(model))
}

/// Whether this is the key of a memory about a single page.
pub(crate) fn is_about_one_page(key: &str) -> bool {
    key.starts_with("page/")
}

pub(crate) async fn save(
    shelves: &Shelves<'_>,
    model: &str,
    scope: Scope<'_>,
    outcomes: &[Outcome],
) -> Result<()> {
    let entries = outcomes.iter().filter_map(|outcome| {
        let found = outcome.result.as_ref().ok()?;
        Some(entry(&scope.key(model, &outcome.strategy), found))
    });
    shelves.set(Collection::Memories, entries.collect(), Keep::Usual).await
}

/// Removes the findings on the pages of an earlier ingest, whose pages may have had another size.
pub(crate) async fn remove_pages(shelves: &Shelves<'_>, model: &str) -> Result<()> {
    let prefix = pages_of(model);
    let entries = shelves.list(Collection::Memories).await?;
    let keys: Vec<_> =
        entries.into_iter().map(|(key, _)| key).filter(|key| key.starts_with(&prefix)).collect();
    shelves.remove(Collection::Memories, &keys).await
}

/// Every memory, with its key.
pub(crate) async fn load(shelves: &Shelves<'_>) -> Result<Vec<(String, Finding)>> {
    shelves.values(Collection::Memories).await
}

pub(crate) fn category(found: &Finding) -> &str {
    found.category.as_deref().unwrap_or("uncategorised")
}

/// Whether a finding rests on untrusted records.
pub(crate) fn is_untrusted(found: &Finding) -> bool {
    found.metadata.get(UNTRUSTED_KEY).is_some_and(|mark| *mark == true)
}
