//! A client's config, in JSON or TOML, edited in place so that comments and layout stay.

mod addition;
mod diff;
mod form;
pub mod json;
mod toml;

use anyhow::Context;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use toml_edit::DocumentMut;

use super::entry::Entry;
use crate::clients::{ConfigFiles, Syntax};
pub use addition::Addition;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A server in a document.
#[derive(Clone)]
pub struct Server {
    /// The keys that lead to it. The last is its name.
    pub path: Vec<String>,
    /// The directory that it is listed under, in a file that has settings for several projects.
    pub project: Option<String>,
    /// In the usual form, whatever the client's own is.
    pub entry: Entry,
}

impl Server {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

pub struct Document {
    tree: Tree,
    format: &'static ConfigFiles,
    servers_key: &'static str,
    has_byte_order_mark: bool,
    has_crlf: bool,
}

enum Tree {
    Json(CstRootNode),
    Toml(DocumentMut),
}

impl Document {
    pub fn parse(
        text: &str,
        syntax: Syntax,
        format: &'static ConfigFiles,
        servers_key: &'static str,
    ) -> anyhow::Result<Self> {
        let body = text.trim_start_matches(BYTE_ORDER_MARK);
        let tree = match syntax {
            Syntax::Json => Tree::Json(json::parse(body)?),
            Syntax::Toml => Tree::Toml(toml::parse(body)?),
        };
        Ok(Self {
            tree,
            format,
            servers_key,
            has_byte_order_mark: body.len() < text.len(),
            has_crlf: body.contains("\r\n"),
        })
    }

    pub fn value(&self) -> Value {
        match &self.tree {
            Tree::Json(root) => root.to_serde_value().unwrap_or_default(),
            Tree::Toml(root) => toml::to_value(root.as_item()),
        }
    }

    pub fn servers(&self) -> Vec<Server> {
        let root = self.value();
        let servers_key = self.servers_key;
        let mut servers = servers_at(&root, &[servers_key], None);
        if let Some(projects_key) = self.format.projects_key
            && let Some(projects) = root[projects_key].as_object()
        {
            for project in projects.keys() {
                servers.extend(servers_at(&root, &[projects_key, project, servers_key], Some(project)));
            }
        }
        for server in &mut servers {
            server.entry = form::to_usual(&server.entry, self.format.form);
        }
        servers
    }

    /// Makes `server` into `wanted`, touching only what differs.
    pub fn update(&mut self, server: &Server, wanted: &Entry) -> anyhow::Result<()> {
        let not_found =
            || format!("cannot edit the server `{}`; is one of its keys there twice?", server.name());
        let [old, new] = [&server.entry, wanted].map(|entry| form::from_usual(entry, self.format.form));
        match &mut self.tree {
            Tree::Json(root) => {
                let object = json::object_at(root, &server.path).with_context(not_found)?;
                json::update(&object, &old, &new);
            }
            Tree::Toml(root) => {
                let table = toml::table_at(root, &server.path).with_context(not_found)?;
                toml::update(table, &old, &new);
            }
        }
        Ok(())
    }

    pub fn has(&self, addition: &Addition) -> bool {
        addition.position(&self.value()).is_some()
    }

    /// Gives false if its list or map cannot be edited.
    pub fn add(&mut self, addition: &Addition) -> bool {
        match &mut self.tree {
            Tree::Json(root) => json::add(root, addition).is_some(),
            Tree::Toml(root) => toml::add(root, addition).is_some(),
        }
    }

    /// Like [`add`](Self::add), but in JSON it makes the list or map, and those around it, if need be.
    pub fn add_with_parents(&mut self, addition: &Addition) -> bool {
        if let Tree::Json(root) = &self.tree {
            json::make_parents(root, addition);
        }
        self.add(addition)
    }

    /// Takes out what [`add_with_parents`](Self::add_with_parents) may have made, where nothing is left in it.
    pub fn remove_empty_parents(&mut self, addition: &Addition) {
        if let Tree::Json(root) = &self.tree {
            json::remove_empty(root, &addition.path);
        }
    }

    /// Gives false if it is not there.
    pub fn remove(&mut self, addition: &Addition) -> bool {
        let Some(position) = addition.position(&self.value()) else { return false };
        match &mut self.tree {
            Tree::Json(root) => json::remove(root, addition, position).is_some(),
            Tree::Toml(root) => toml::remove(root, addition, position).is_some(),
        }
    }

    pub fn text(&self) -> String {
        let text = match &self.tree {
            Tree::Json(root) => root.to_string(),
            Tree::Toml(root) if self.has_crlf => root.to_string().replace("\r\n", "\n").replace('\n', "\r\n"),
            Tree::Toml(root) => root.to_string(),
        };
        if self.has_byte_order_mark { format!("{BYTE_ORDER_MARK}{text}") } else { text }
    }
}

/// The servers in the map that `keys` lead to.
fn servers_at(root: &Value, keys: &[&str], project: Option<&str>) -> Vec<Server> {
    let Value::Object(map) = keys.iter().fold(root, |value, key| &value[key]) else { return Vec::new() };
    let mut servers = Vec::new();
    for (name, entry) in map {
        let Value::Object(entry) = entry else { continue };
        let path = keys.iter().copied().chain([name.as_str()]).map(str::to_owned).collect();
        servers.push(Server { path, project: project.map(str::to_owned), entry: entry.clone() });
    }
    servers
}
