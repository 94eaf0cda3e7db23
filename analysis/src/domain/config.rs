//! Models, concepts and rules as the config has them, and the checks on them.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Result, error};

/// Models, concepts and rules, read from the config.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Domain {
    pub(crate) models: BTreeMap<String, Model>,
    pub(crate) concepts: Vec<Concept>,
    pub(crate) rules: Vec<Rule>,
}

/// A kind of record, and the tools that give it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Model {
    pub server: Option<String>,
    /// The field that holds a record's id.
    pub id: Option<String>,
    pub list: Option<ListTool>,
    pub get: Option<GetTool>,
    pub associations: Associations,
    /// Records that can be listed only under one of this model.
    pub children: BTreeMap<String, ListTool>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct ListTool {
    pub tool: String,
    /// Sent with every call. An agent cannot replace them.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    pub records: Option<Pointer>,
    pub total: Option<Pointer>,
    pub paging: Option<Paging>,
    /// The argument that holds `filters`, if they are not arguments themselves.
    pub filters_argument: Option<String>,
    pub user_argument: Option<String>,
    pub parent_argument: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Paging {
    #[serde(rename = "type")]
    pub kind: PagingKind,
    /// The argument that says which page is wanted.
    pub argument: Option<String>,
    pub size_argument: Option<String>,
    /// The number or offset of the first page.
    pub first: Option<usize>,
    pub next: Option<Pointer>,
    pub has_more: Option<Pointer>,
    pub max_pages: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PagingKind {
    Number,
    Offset,
    Cursor,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct GetTool {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// The argument that takes the id.
    pub argument: Option<String>,
    pub record: Option<Pointer>,
    pub user_argument: Option<String>,
}

/// A JSON Pointer into a tool's result. The leading slash may be left out.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pointer(pub String);

impl From<String> for Pointer {
    fn from(text: String) -> Self {
        Self(if text.is_empty() || text.starts_with('/') { text } else { format!("/{text}") })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Associations {
    pub belongs_to: IndexMap<String, Association>,
    pub has_many: IndexMap<String, Association>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Association {
    /// The model that it leads to.
    pub model: Option<String>,
    /// The field that holds the target's id.
    pub field: Option<String>,
}

/// Models that belong together.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Concept {
    pub name: String,
    pub models: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Concept {
    /// Its models other than `model`.
    pub fn targets(&self, model: &str) -> Vec<&str> {
        self.models.iter().map(String::as_str).filter(|other| *other != model).collect()
    }
}

/// Something that should be true of every record of some models.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub name: String,
    pub scope: Vec<String>,
    /// A jq predicate over one record.
    pub check: String,
    /// What a failure means, unless `check` says.
    pub message: Option<String>,
    #[serde(default)]
    pub severity: Severity,
    pub description: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    #[default]
    Error,
    Warning,
    Info,
}

impl Domain {
    /// Finds the faults that reading the config cannot.
    pub(crate) fn check(&self) -> Result<()> {
        for (name, model) in &self.models {
            if let Some(list) = &model.list {
                list.check(&format!("domain.models.{name}.list"))?;
            }
            for (resource, list) in &model.children {
                let key = format!("domain.models.{name}.children.{resource}");
                list.check(&key)?;
                if list.parent_argument.is_none() {
                    return Err(error!(
                        "`{key}` needs `parentArgument`, the argument that takes the parent's id"
                    ));
                }
            }
        }
        no_repeats("domain.concepts", self.concepts.iter().map(|concept| &concept.name))?;
        no_repeats("domain.rules", self.rules.iter().map(|rule| &rule.name))?;
        self.rules.iter().try_for_each(|rule| {
            foldout_stages::check_jq(&rule.check)
                .map_err(|cause| error!("the check of rule `{}` in `domain.rules`: {cause}", rule.name))
        })
    }

    pub(crate) fn id_field(&self, model: &str) -> Option<&str> {
        self.models.get(model)?.id.as_deref()
    }

    pub(crate) fn concepts_of(&self, model: &str) -> impl Iterator<Item = &Concept> {
        self.concepts.iter().filter(move |concept| concept.models.iter().any(|other| other == model))
    }

    pub(crate) fn rules_of(&self, model: &str) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.scope.iter().any(|other| other == model))
    }
}

impl ListTool {
    fn check(&self, key: &str) -> Result<()> {
        match &self.paging {
            Some(Paging { kind: PagingKind::Cursor, next: None, .. }) => {
                Err(error!("`{key}.paging` needs `next`, the place of the next cursor in a result"))
            }
            _ => Ok(()),
        }
    }
}

fn no_repeats<'a>(key: &str, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    names
        .find(|name| !seen.insert(*name))
        .map_or(Ok(()), |name| Err(error!("`{key}` has two named `{name}`")))
}
