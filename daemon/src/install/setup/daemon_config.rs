//! Adds servers to `config.yaml` as text, so that the rest of the file stays as the user wrote it.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::document::json;
use super::edit::{self, Change, Edit};
use super::ledger::Ledger;
use crate::config::paths::Paths;
use crate::config::{Config, ServerConfig};
use crate::platform;

/// The key that the servers are under, and its alias.
const KEYS: [&str; 2] = ["servers", "mcpServers"];
/// The indent of the first server in a map.
const INDENT: usize = 2;

/// The daemon's config, while its change is being planned.
pub struct DaemonConfig {
    file: PathBuf,
    before: Option<String>,
    /// `before` with the servers that have moved to the daemon so far.
    after: String,
    /// The names of those servers.
    moved: Vec<String>,
}

impl DaemonConfig {
    pub fn load(paths: &Paths) -> anyhow::Result<Self> {
        let before = edit::read(&paths.config)?;
        Ok(Self {
            file: paths.config.clone(),
            after: before.clone().unwrap_or_default(),
            before,
            moved: Vec::new(),
        })
    }

    /// Lists a server, and gives its name here.
    pub fn add(&mut self, wanted: &str, server: &Value) -> anyhow::Result<String> {
        let old_length = self.after.len();
        let name = add(&mut self.after, wanted, server)
            .with_context(|| format!("cannot add `{wanted}` to {}", self.file.display()))?;
        if self.after.len() > old_length {
            self.moved.push(name.clone());
        }
        Ok(name)
    }

    /// The change that adds the servers, if there are any.
    pub fn extended(&self, ledger: &Ledger) -> Option<Change> {
        if self.moved.is_empty() {
            return self.closed(ledger);
        }
        let what = format!(
            "gains the servers {}; since they may have keys, only you can read it",
            self.moved.join(", ")
        );
        let edit = Edit {
            was_untouched: !ledger.knows(&self.file),
            is_private: true,
            ..self.edit(Some(self.after.clone()))
        };
        Some(self.change(&what, Some(edit)))
    }

    /// The change that closes the file to others, if setup has put servers in it and they can read it.
    fn closed(&self, ledger: &Ledger) -> Option<Change> {
        let edit = Edit { is_private: true, ..self.edit(self.before.clone()) };
        let is_needed = ledger.knows(&self.file) && platform::is_readable_by_others(&self.file);
        is_needed.then(|| {
            self.change("may have your servers' keys, so only you can read it from now on", Some(edit))
        })
    }

    /// The change that takes back what setup added, if it added anything.
    pub fn restored(&self, ledger: &Ledger) -> Option<Change> {
        let text = self.before.as_deref().filter(|_| ledger.knows(&self.file))?;
        Some(match ledger.original(&self.file, text) {
            Some(original) => self.change("goes back to what it was", Some(self.edit(original))),
            None => self.change("keeps its servers, since it has been edited", None),
        })
    }

    fn change(&self, what: &str, edit: Option<Edit>) -> Change {
        Change { report: format!("foldout: {}\n  {what}\n", self.file.display()), edit }
    }

    fn edit(&self, after: Option<String>) -> Edit {
        Edit { file: self.file.clone(), before: self.before.clone(), after, ..Edit::default() }
    }
}

/// Lists `server` in `config` unless it is there, and gives its name: `wanted`, or the nearest that is free.
fn add(config: &mut String, wanted: &str, server: &Value) -> anyhow::Result<String> {
    let listed = Config::parse(config)?.servers;
    let parsed: ServerConfig = serde_json::from_value(server.clone())?;
    let stem = valid_name(wanted);
    let mut name = stem.clone();
    for number in 2.. {
        match listed.get(&name) {
            Some(other) if is_same_server(other, &parsed) => return Ok(name),
            Some(_) => name = format!("{stem}-{number}"),
            None => break,
        }
    }
    let edited = add_to_json(config, &name, server).unwrap_or_else(|| add_to_yaml(config, &name, server));
    // The parser's own error would point into text that the user has never seen.
    let servers = Config::parse(&edited)
        .ok()
        .context("its `servers` cannot be added to; write it as a plain map")?
        .servers;
    ensure!(
        servers.get(&name) == Some(&parsed) && servers.len() == listed.len() + 1,
        "`{name}` cannot be added to its `servers`"
    );
    *config = edited;
    Ok(name)
}

fn valid_name(wanted: &str) -> String {
    let name = wanted.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'), "-");
    match name.trim_matches('-') {
        "" => "server".to_owned(),
        name => name.to_owned(),
    }
}

fn is_same_server(a: &ServerConfig, b: &ServerConfig) -> bool {
    a.command == b.command
        && a.args == b.args
        && a.env == b.env
        && a.cwd == b.cwd
        && a.url == b.url
        && a.headers == b.headers
}

/// `None` if `config` is not JSON.
fn add_to_json(config: &str, name: &str, server: &Value) -> Option<String> {
    if !config.trim_start().starts_with('{') {
        return None;
    }
    let root = json::parse(config).ok()?;
    let top = root.object_value()?;
    let servers =
        KEYS.iter().find_map(|key| top.object_value(key)).or_else(|| top.object_value_or_create(KEYS[0]))?;
    servers.append(name, json::from_value(server));
    Some(root.to_string())
}

/// JSON is YAML too, so a server goes in as one line of it.
fn add_to_yaml(config: &str, name: &str, server: &Value) -> String {
    let entry = format!("{}: {server}", json!(name));
    let newline = if config.contains("\r\n") { "\r\n" } else { "\n" };
    let mut end = 0;
    for line in config.split_inclusive('\n') {
        end += line.len();
        let Some((key, value)) = line.split_once(':') else { continue };
        if !KEYS.contains(&key.trim_matches(['"', '\'', '\u{feff}']).trim_end()) {
            continue;
        }
        if let Some(inside) = value.trim_start().strip_prefix('{') {
            let (before, after) = config.split_at(end - inside.len());
            return format!("{before}{entry}, {after}");
        }
        let (before, after) = config.split_at(end);
        let indent = " ".repeat(indent_of(after));
        return format!("{}{indent}{entry}{newline}{after}", terminated(before, newline));
    }
    format!("{}servers:{newline}{}{entry}{newline}", terminated(config, newline), " ".repeat(INDENT))
}

/// The indent of the map that starts `text`, or the usual one if the map is empty.
fn indent_of(text: &str) -> usize {
    let first = text.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    first.map(|line| line.len() - line.trim_start().len()).filter(|&indent| indent > 0).unwrap_or(INDENT)
}

/// `text`, with its last line ended.
fn terminated(text: &str, newline: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}{newline}") }
}
