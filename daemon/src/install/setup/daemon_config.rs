//! Adds servers to `config.yaml` as text, so that the rest of the file stays as the user wrote it.

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::document::json;
use crate::config::{Config, ServerConfig};

/// The key that the servers are under, and its alias.
const KEYS: [&str; 2] = ["servers", "mcpServers"];
/// The indent of the first server in a map.
const INDENT: usize = 2;

/// Lists `server` in `config` unless it is there, and gives its name: `wanted`, or the nearest that is free.
pub fn add(config: &mut String, wanted: &str, server: &Value) -> anyhow::Result<String> {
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
