//! The tool list: what foldout changes in it, and what it must remember of each tool.

use std::collections::HashMap;
use std::time::Duration;

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Caller, Kind, Message, code};
use futures_util::future::join_all;

use super::{Backend, Generation, Session, lock};
use crate::app::App;
use crate::journal::{Event, ToolsListed};

pub const SECTION: &str = "section";
/// Our name for the parameter where a tool has a `section` of its own. Accepted on every tool.
pub const SPARE_SECTION: &str = "_section";
const PARAMETER: &str = r#"{"type":"string","description":"Outline id to read, without running again"}"#;
/// With one of these at its root, a schema may refuse a property that we add.
const CLOSING_KEYWORDS: [&str; 10] = [
    "$ref",
    "$dynamicRef",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "maxProperties",
    "propertyNames",
    "patternProperties",
];

/// Whose the argument `section` is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SectionOwner {
    /// We list it.
    Foldout,
    /// The tool has one of its own.
    Tool,
    /// No one lists it, so it is ours only where it can mean nothing else.
    #[default]
    Unlisted,
}

/// What a tool's definition says about how to treat its calls.
#[derive(Clone, Default)]
pub struct Facts {
    pub section: SectionOwner,
    pub has_spare_section: bool,
    pub is_read_only: bool,
    /// Its results feed a user interface.
    pub has_ui: bool,
    /// It is one of our own tools, listed by another foldout behind this one.
    pub is_ours: bool,
}

/// The tools that a session has seen, by the names that its client uses.
#[derive(Default)]
pub struct Catalog {
    pub tools: HashMap<String, Facts>,
    /// Whether the last page has been seen.
    pub is_complete: bool,
}

impl Session {
    /// Answers `tools/list`.
    pub(super) async fn list_tools(
        &self,
        generation: &Generation,
        request: Message,
        caller: &Caller,
    ) -> Option<Message> {
        let (app, is_first_page) =
            (&generation.app, request.find_text(&["cursor"]).is_none_or(|cursor| cursor.is_empty()));
        let mut page = self.backend.reply_to(app, request.clone(), caller).await?;
        if page.error_code() == Some(code::METHOD_NOT_FOUND) && self.adds_tools(generation) {
            page = request.answer(r#"{"tools":[]}"#);
        }
        let Some(listed) =
            page.find(&["tools"]).and_then(json::items).filter(|_| page.kind() == Kind::Result)
        else {
            return Some(page);
        };
        let adapted = join_all(listed.into_iter().map(|tool| self.adapt(generation, tool, &request))).await;
        let mut tools: Vec<_> = adapted.into_iter().flatten().collect();
        lock(&self.catalog).is_complete |= page.find_text(&["nextCursor"]).is_none();
        // On the first page, since some clients read no other.
        if is_first_page {
            tools.extend(self.own_tools(generation).map(|tool| tool.definition(self.is_taken(&tool.name))));
        }
        let adapted = page.with(&["tools"], &json::array(tools));
        let listed = ToolsListed {
            owner: self.owner.clone(),
            server: self
                .backend
                .only_server()
                .map(|server| self.server_label(app, &server))
                .unwrap_or_default(),
            added_bytes: adapted.body().len().saturating_sub(page.body().len()),
        };
        self.hub.journal.push(app, Event::Tools(listed));
        Some(adapted)
    }

    /// The facts of the tool that the client calls `name`. If it is not yet known, the server is asked.
    pub(super) async fn facts(
        &self,
        generation: &Generation,
        name: &str,
        request: &Message,
    ) -> Option<Facts> {
        let known = || lock(&self.catalog).tools.get(name).cloned();
        if known().is_none() {
            Box::pin(self.load_catalog(generation, request)).await;
        }
        known()
    }

    pub(super) async fn load_catalog(&self, generation: &Generation, request: &Message) {
        let patience = Duration::from_millis(generation.app.config.limits.list_ms);
        if let Ok(Ok(tools)) =
            tokio::time::timeout(patience, self.backend.tools(&generation.app, request)).await
        {
            join_all(tools.iter().map(|tool| self.adapt(generation, tool, request))).await;
            lock(&self.catalog).is_complete = true;
        }
    }

    /// Whether a server has a tool of this name that is not one of ours.
    pub(super) fn is_taken(&self, name: &str) -> bool {
        lock(&self.catalog).tools.get(name).is_some_and(|facts| !facts.is_ours)
    }

    /// Takes note of a tool, and gives the definition that the client is to see, if any.
    async fn adapt(&self, generation: &Generation, definition: &str, request: &Message) -> Option<String> {
        let (app, name) = (&generation.app, json::find_text(definition, &["name"]));
        let (Some(name), Some(mut tool)) = (name, Object::parse(definition)) else {
            return Some(definition.to_owned());
        };
        let schema = json::find(definition, &["inputSchema"]).unwrap_or("{}");
        let description = tool.text("description").unwrap_or_default();
        let mut facts = Facts {
            section: if mentions(schema, SECTION) { SectionOwner::Tool } else { SectionOwner::Unlisted },
            has_spare_section: mentions(schema, SPARE_SECTION),
            is_read_only: json::find(definition, &["annotations", "readOnlyHint"]) == Some("true"),
            has_ui: ["ui", "ui/resourceUri"]
                .iter()
                .any(|key| json::find(definition, &["_meta", key]).is_some()),
            is_ours: self.own_tools(generation).any(|own| own.name == name && own.description == description),
        };
        let folds = !facts.has_ui && self.may_fold(app, &name, request).await;
        if folds {
            tool.remove("outputSchema");
        }
        let parameter = if facts.section == SectionOwner::Tool { SPARE_SECTION } else { SECTION };
        if folds && app.config.inject_section && !mentions(schema, parameter) && can_extend(schema) {
            tool.set("inputSchema", json::with(schema, &["properties", parameter], PARAMETER));
            if parameter == SECTION {
                facts.section = SectionOwner::Foldout;
            }
        }
        let definition = (!facts.is_ours).then(|| if folds { tool.to_json() } else { definition.to_owned() });
        lock(&self.catalog).tools.insert(name.into_owned(), facts);
        definition
    }

    async fn may_fold(&self, app: &App, name: &str, request: &Message) -> bool {
        let target = self.backend.tool(app, name, request).await;
        target.is_ok_and(|target| super::call::folding_model(app, &target).is_some())
    }

    /// Whether the client needs our tools even from a server that has none.
    pub(super) fn adds_tools(&self, generation: &Generation) -> bool {
        let config = &generation.app.config;
        config.fold_resources || config.fold_prompts || matches!(self.backend, Backend::Merged(_))
    }
}

/// Whether `name` is, or may be, one of the arguments in `schema`.
fn mentions(schema: &str, name: &str) -> bool {
    let quoted = json::quote(name);
    json::find(schema, &["properties", name]).is_some()
        || json::find(schema, &["required"]).is_some_and(|required| required.contains(&quoted))
        || (!is_plain(schema) && schema.contains(&quoted))
}

fn is_plain(schema: &str) -> bool {
    Object::parse(schema).is_some_and(|root| {
        CLOSING_KEYWORDS.iter().all(|keyword| root.get(keyword).is_none())
            && root.get("properties").is_none_or(|properties| properties.starts_with('{'))
    })
}

/// A schema that another foldout has extended needs nothing more: its parameter passes through.
fn can_extend(schema: &str) -> bool {
    let description = json::find(PARAMETER, &["description"]);
    is_plain(schema)
        && schema != "{}"
        && json::find(schema, &["properties", SECTION, "description"]) != description
}
