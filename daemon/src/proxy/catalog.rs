//! What a session has learnt of its servers' tools.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldout_mcp::json;
use parking_lot::Mutex;

use super::schema::{self, Claim, FIND, SECTION, Standing};
use crate::config::Config;
use crate::tools::Tool;

/// Goes before the name of a tool of ours where a server has taken that name.
pub const PREFIX: &str = "foldout_";

/// What a tool's definition says about how to treat its calls.
#[derive(Clone, Copy)]
pub struct ToolFacts {
    pub find: Standing,
    pub section: Standing,
    pub is_read_only: bool,
    /// Its results feed a user interface.
    pub has_ui: bool,
    /// It is one of our own tools, listed by another foldout behind this one.
    pub is_ours: bool,
}

impl ToolFacts {
    fn of(name: &str, definition: &str, config: &Config, own_tools: &[Arc<dyn Tool>]) -> Self {
        let schema = schema::of_tool(definition);
        let description = json::find_text(definition, &["description"]).unwrap_or_default();
        Self {
            find: FIND.standing(schema, config),
            section: SECTION.standing(schema, config),
            is_read_only: json::find(definition, &["annotations", "readOnlyHint"]) == Some("true"),
            has_ui: ["ui", "ui/resourceUri"]
                .iter()
                .any(|key| json::find(definition, &["_meta", key]).is_some()),
            is_ours: own_tools.iter().any(|own| own.name() == name && own.description() == description),
        }
    }

    /// The name of our `section` on this tool, if the usual one is the tool's.
    pub fn renamed_section(self) -> Option<&'static str> {
        (self.section.claim == Claim::Tool).then_some(SECTION.spare_name)
    }
}

/// The tools that a session has seen, by the names that its client uses.
#[derive(Default)]
pub struct Catalog {
    tools: Mutex<HashMap<String, ToolFacts>>,
    is_complete: AtomicBool,
    /// The server has given the empty string as the cursor of a later page.
    has_empty_cursor: AtomicBool,
}

impl Catalog {
    /// Takes note of the tools with these definitions.
    pub fn learn(&self, definitions: &[impl AsRef<str>], config: &Config, own_tools: &[Arc<dyn Tool>]) {
        for definition in definitions.iter().map(AsRef::as_ref) {
            let Some(name) = json::find_text(definition, &["name"]) else { continue };
            let facts = ToolFacts::of(&name, definition, config, own_tools);
            self.tools.lock().insert(name.into_owned(), facts);
        }
    }

    pub fn get(&self, name: &str) -> Option<ToolFacts> {
        self.tools.lock().get(name).copied()
    }

    /// Whether the last page of the list has been seen.
    pub fn is_complete(&self) -> bool {
        self.is_complete.load(Ordering::Relaxed)
    }

    pub fn mark_complete(&self) {
        self.is_complete.store(true, Ordering::Relaxed);
    }

    /// Takes note of the cursor that a page ends with.
    pub fn note_next_cursor(&self, cursor: Option<&str>) {
        match cursor {
            None => self.mark_complete(),
            Some("") => self.has_empty_cursor.store(true, Ordering::Relaxed),
            Some(_) => {}
        }
    }

    /// Whether `cursor` asks for the first page. Some clients send an empty one for that.
    pub fn is_first_page(&self, cursor: Option<&str>) -> bool {
        cursor.is_none_or(|cursor| cursor.is_empty() && !self.has_empty_cursor.load(Ordering::Relaxed))
    }

    /// Whether a server has a tool of this name that is not one of ours.
    pub fn is_taken(&self, name: &str) -> bool {
        self.get(name).is_some_and(|facts| !facts.is_ours)
    }

    /// Whether another foldout behind this one lists the tool of this name as its own.
    pub fn is_ours_behind(&self, name: &str) -> bool {
        self.get(name).is_some_and(|facts| facts.is_ours)
    }

    /// The name under which our tool `name` is listed.
    pub fn listed_name(&self, name: &str) -> String {
        if self.is_taken(name) { format!("{PREFIX}{name}") } else { name.to_owned() }
    }
}
