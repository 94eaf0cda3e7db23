//! Adds servers to `config.yaml` as text, so that the rest of the file stays as the user wrote it.

use anyhow::{Context, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use super::document::to_json;
use crate::config::{Config, ServerConfig};

const KEYS: [&str; 2] = ["servers", "mcpServers"];

/// Lists `server` in `config` unless it is there, and gives its name: `wanted`, or the nearest that is free.
pub fn add(config: &mut String, wanted: &str, server: &Value) -> anyhow::Result<String> {
    let listed = Config::parse(config)?.servers;
    let parsed: ServerConfig = serde_json::from_value(server.clone())?;
    let stem = wanted.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'), "-");
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("server");
    let mut name = stem.to_owned();
    for number in 2.. {
        match listed.get(&name) {
            Some(other) if is_same_server(other, &parsed) => return Ok(name),
            Some(_) => name = format!("{stem}-{number}"),
            None => break,
        }
    }
    let edited = in_json(config, &name, server).unwrap_or_else(|| in_yaml(config, &name, server));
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

fn is_same_server(a: &ServerConfig, b: &ServerConfig) -> bool {
    (&a.command, &a.args, &a.env, &a.cwd, &a.url, &a.headers)
        == (&b.command, &b.args, &b.env, &b.cwd, &b.url, &b.headers)
}

fn in_json(config: &str, name: &str, server: &Value) -> Option<String> {
    let root = CstRootNode::parse(config, &ParseOptions::default())
        .ok()
        .filter(|_| config.trim_start().starts_with('{'))?;
    let top = root.object_value()?;
    let servers =
        KEYS.iter().find_map(|key| top.object_value(key)).or_else(|| top.object_value_or_create(KEYS[0]))?;
    servers.append(name, to_json(server));
    Some(root.to_string())
}

/// JSON is YAML too, so a server goes in as one line of it.
fn in_yaml(config: &str, name: &str, server: &Value) -> String {
    let entry = format!("{}: {server}", json!(name));
    let newline = if config.contains("\r\n") { "\r\n" } else { "\n" };
    let ended = |text: &str| {
        if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}{newline}") }
    };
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
        let first = after.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let indent =
            first.map(|line| line.len() - line.trim_start().len()).filter(|&indent| indent > 0).unwrap_or(2);
        return format!("{}{:indent$}{entry}{newline}{after}", ended(before), "");
    }
    format!("{}servers:{newline}  {entry}{newline}", ended(config))
}
