//! A client's config, in JSON or TOML, edited in place so that comments and layout stay.

use anyhow::{Context, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use super::clients::Client;

/// The keys of one server.
pub type Entry = Map<String, Value>;

/// A server in a document.
pub struct Server {
    /// The keys that lead to it. The last is its name.
    pub path: Vec<String>,
    pub entry: Entry,
}

impl Server {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// The directory under which Claude Code's own file lists it.
    pub fn project(&self) -> Option<&str> {
        if let [_, project, _, _] = &self.path[..] { Some(project) } else { None }
    }
}

pub struct Document {
    tree: Tree,
    has_mark: bool,
    has_crlf: bool,
}

enum Tree {
    Json(CstRootNode),
    Toml(DocumentMut),
}

impl Document {
    pub fn parse(text: &str, client: Client) -> anyhow::Result<Self> {
        let body = text.trim_start_matches('\u{feff}');
        let tree = if client == Client::Codex {
            // The error's own text quotes the line, which may hold a secret.
            let line = |error: &toml_edit::TomlError| {
                body.bytes()
                    .take(error.span().map_or(0, |span| span.start))
                    .filter(|&byte| byte == b'\n')
                    .count()
                    + 1
            };
            Tree::Toml(
                body.parse().map_err(|error| anyhow!("it is not valid TOML at line {}", line(&error)))?,
            )
        } else {
            Tree::Json(CstRootNode::parse(body, &ParseOptions::default()).context("it is not valid JSON")?)
        };
        Ok(Self { tree, has_mark: body.len() < text.len(), has_crlf: body.contains("\r\n") })
    }

    pub fn servers(&self, client: Client) -> Vec<Server> {
        let root = match &self.tree {
            Tree::Json(root) => root.to_serde_value().unwrap_or_default(),
            Tree::Toml(root) => from_toml(root.as_item()),
        };
        let key = client.servers_key();
        let projects =
            root["projects"].as_object().filter(|_| client == Client::ClaudeCode).into_iter().flatten();
        let lists = projects.map(|(project, settings)| (vec!["projects", project, key], &settings[key]));
        let mut servers = Vec::new();
        for (path, list) in [(vec![key], &root[key])].into_iter().chain(lists) {
            for (name, entry) in list.as_object().into_iter().flatten() {
                let path = path.iter().map(|&step| step.to_owned()).chain([name.clone()]).collect();
                servers.extend(entry.as_object().map(|entry| Server { path, entry: entry.clone() }));
            }
        }
        servers
    }

    /// Makes `server` into `wanted`, touching only what differs.
    pub fn update(&mut self, server: &Server, wanted: &Entry) -> anyhow::Result<()> {
        let mut path = server.path.iter();
        let done = match &mut self.tree {
            Tree::Json(root) => {
                let object =
                    root.object_value().and_then(|root| path.try_fold(root, |at, key| at.object_value(key)));
                object.map(|object| update_json(&object, &server.entry, wanted))
            }
            Tree::Toml(root) => {
                let item = path.try_fold(root.as_item_mut(), |at, key| at.get_mut(key));
                item.and_then(Item::as_table_like_mut).map(|table| update_toml(table, &server.entry, wanted))
            }
        };
        done.with_context(|| {
            format!("cannot edit the server `{}`; is one of its keys there twice?", server.name())
        })
    }

    pub fn text(&self) -> String {
        let text = match &self.tree {
            Tree::Json(root) => root.to_string(),
            Tree::Toml(root) if self.has_crlf => root.to_string().replace("\r\n", "\n").replace('\n', "\r\n"),
            Tree::Toml(root) => root.to_string(),
        };
        if self.has_mark { format!("\u{feff}{text}") } else { text }
    }
}

/// The number of items to take off the front of `old`, and those to put there, to make it `new`.
fn change_of_front<'a>(old: &[Value], new: &'a [Value]) -> (usize, &'a [Value]) {
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    (old.len() - shared, &new[..new.len() - shared])
}

fn update_json(object: &CstObject, old: &Entry, new: &Entry) {
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        let Some(property) = object.get(key) else {
            object.append(key, to_json(value));
            continue;
        };
        match (old.get(key), value, property.array_value(), property.object_value()) {
            (Some(Value::Array(old)), Value::Array(new), Some(array), _) => {
                let (removed, added) = change_of_front(old, new);
                array.elements().into_iter().take(removed).for_each(|element| element.remove());
                for (at, item) in added.iter().enumerate() {
                    array.insert(at, to_json(item));
                }
            }
            (Some(Value::Object(old)), Value::Object(new), _, Some(inner)) => update_json(&inner, old, new),
            _ => property.set_value(to_json(value)),
        }
    }
    old.keys()
        .filter(|key| !new.contains_key(*key))
        .filter_map(|key| object.get(key))
        .for_each(|gone| gone.remove());
}

pub fn to_json(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_json).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), to_json(value))).collect())
        }
    }
}

fn update_toml(table: &mut dyn TableLike, old: &Entry, new: &Entry) {
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        let Some(item) = table.get_mut(key) else {
            table.insert(key, Item::Value(to_toml(value)));
            continue;
        };
        if let (Some(Value::Array(old)), Value::Array(new), Some(array)) =
            (old.get(key), value, item.as_array_mut())
        {
            let (removed, added) = change_of_front(old, new);
            (0..removed).for_each(|_| _ = array.remove(0));
            for (at, item) in added.iter().enumerate() {
                array.insert(at, to_toml(item));
            }
            respace(array);
        } else if let (Some(Value::Object(old)), Value::Object(new), Some(inner)) =
            (old.get(key), value, item.as_table_like_mut())
        {
            update_toml(inner, old, new);
        } else {
            let mut replacement = to_toml(value);
            *replacement.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = Item::Value(replacement);
        }
    }
    old.keys().filter(|key| !new.contains_key(*key)).for_each(|key| _ = table.remove(key));
}

/// Puts one space after each comma, unless the array has lines or comments to keep.
fn respace(array: &mut toml_edit::Array) {
    if !array.to_string().contains('\n') {
        array.fmt();
    }
}

/// Only strings, and lists and maps of them, are ever written.
fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        // JSON's escapes are TOML's too, and keep the value on one line.
        Value::String(text) if text.contains('\n') => {
            value.to_string().parse().unwrap_or_else(|_| text.into())
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.as_str(), to_toml(value))).collect(),
        other => other.to_string().into(),
    }
}

fn from_toml(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, from_toml(item))).collect();
    }
    match item.as_value() {
        Some(toml_edit::Value::String(text)) => text.value().as_str().into(),
        Some(toml_edit::Value::Array(items)) => {
            items.iter().map(|value| from_toml(&Item::Value(value.clone()))).collect()
        }
        _ => Value::Null,
    }
}
