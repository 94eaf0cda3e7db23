//! A client's entry as the daemon's config would have it.
//!
//! `connect` runs a server in its client's directory and environment, so the config names neither.

use std::path::Path;

use foldout_base::net::is_loopback;
use serde_json::{Value, json};

use super::entry::{self, Entry};
use super::rewrite::PROXY_VARIABLES;
use super::secrets::UrlParts;
use crate::clients::Start;

/// The error says why it must be wrapped instead. `project` is the directory that it applies to.
pub fn from_entry(original: &Entry, start: &Start, project: Option<&Path>) -> Result<Value, &'static str> {
    if let Some(reason) = needs_client(original) {
        return Err(reason);
    }
    if entry::is_switched_off(original) {
        return Err("it is switched off, and the daemon would serve it");
    }
    let server = match entry::url(original) {
        Some(url) => remote(original, url)?,
        None => local(original, start, project)?,
    };
    if original.contains_key("envFile") || !is_literal(&server, start) {
        return Err("it needs the client's variables");
    }
    Ok(server)
}

/// Why `original` would not be the same server at all, if the daemon ran it.
pub fn needs_client(original: &Entry) -> Option<&'static str> {
    let cwd = original.get("cwd").and_then(Value::as_str);
    if entry::is_sandboxed(original) {
        Some("the daemon would run it outside the client's sandbox")
    } else if words(original).chain(cwd).any(|word| word.starts_with('~')) {
        Some("the client may fill in its `~`")
    } else {
        None
    }
}

fn remote(original: &Entry, url: &str) -> Result<Value, &'static str> {
    let has_proxy =
        PROXY_VARIABLES.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if has_proxy && !UrlParts::of(url).is_some_and(|url| is_loopback(url.host())) {
        return Err("the daemon may be started without your proxy settings");
    }
    let mut server = json!({"url": url});
    if entry::uses_sse(original) {
        server["type"] = json!("sse");
    }
    let headers = entry::headers(original);
    if !headers.is_empty() {
        server["headers"] = Value::from_iter(headers);
    }
    Ok(server)
}

fn local(original: &Entry, start: &Start, project: Option<&Path>) -> Result<Value, &'static str> {
    let mut server = original.clone();
    server.retain(|key, _| matches!(key.as_str(), "command" | "args" | "env"));
    let cwd = original.get("cwd").and_then(Value::as_str);
    match cwd.filter(|cwd| start.follows_cwd && Path::new(cwd).is_absolute()) {
        Some(cwd) => _ = server.insert("cwd".to_owned(), json!(cwd)),
        // The daemon also starts its servers for clients that have no directory.
        None if words(original).any(|word| is_relative_file(word, project)) => {
            return Err("it needs files in the client's directory");
        }
        None => {}
    }
    Ok(server.into())
}

fn is_relative_file(word: &str, project: Option<&Path>) -> bool {
    let is_in_project = project.is_some_and(|project| project.join(word).is_file());
    Path::new(word).is_relative() && word != "." && (word.starts_with('.') || is_in_project)
}

fn words(entry: &Entry) -> impl Iterator<Item = &str> {
    entry::command(entry).into_iter().chain(entry::args(entry).iter().filter_map(Value::as_str))
}

/// Whether `value` has only strings, in which neither the client nor the daemon would fill in anything.
fn is_literal(value: &Value, start: &Start) -> bool {
    match value {
        Value::String(text) => !text.contains('$') && !start.has_reference(text),
        Value::Array(items) => items.iter().all(|item| is_literal(item, start)),
        Value::Object(members) => members.values().all(|member| is_literal(member, start)),
        _ => false,
    }
}
