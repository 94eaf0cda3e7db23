//! Rewrites one server's entry: behind `wrap`, behind `connect`, for the daemon's config, and back again.

use std::path::Path;

use serde_json::{Value, json};

use super::entry::{self, Entry, HEADER_KEYS, PROCESS_KEYS, URL_KEYS};
use crate::install::launch::{Launch, PATH_VARIABLES};

/// Where `wrap --url` finds headers. On its command line, any user could read them.
const HEADERS_VARIABLE: &str = "FOLDOUT_HEADERS";

/// `original` behind `foldout wrap`.
pub fn wrapped(original: &Entry, name: &str, launch: &Launch) -> Entry {
    let mut args = vec![json!("wrap"), json!(format!("--name={name}"))];
    args.extend(launch.flags.iter().map(|flag| json!(flag)));
    let Some(url) = entry::url(original) else {
        args.extend([json!("--"), json!(entry::command(original))]);
        args.extend_from_slice(entry::args(original));
        return running_foldout(original.clone(), args, launch);
    };
    args.extend([json!("--url"), json!(url)]);
    if entry::uses_sse(original) {
        args.push(json!("--sse"));
    }
    let mut wrapped = running_foldout(without_address(original), args, launch);
    pass_headers(original, &mut wrapped);
    wrapped
}

fn pass_headers(original: &Entry, wrapped: &mut Entry) {
    let lines: Vec<_> =
        entry::headers(original).iter().map(|(name, value)| format!("{name}: {value}")).collect();
    if !lines.is_empty() {
        add_variable(wrapped, HEADERS_VARIABLE, &lines.join("\n"));
    }
    // A client that takes headers from variables gives a server only the variables in `env_vars`.
    let variables: Vec<_> = entry::variable_headers(original).iter().map(|header| header.variable).collect();
    if !variables.is_empty() {
        wrapped.insert("env_vars".to_owned(), json!(variables));
    }
}

/// `original` as `foldout connect`, for the server that the daemon knows as `name`.
pub fn connected(original: &Entry, name: &str, launch: &Launch) -> Entry {
    let mut kept = without_address(original);
    // `command` and `args` are about to be replaced, and keep their places.
    kept.retain(|key, _| matches!(key.as_str(), "command" | "args") || !PROCESS_KEYS.contains(&key.as_str()));
    let mut args = vec![json!("connect"), json!(name)];
    args.extend(launch.flags.iter().map(|flag| json!(flag)));
    running_foldout(kept, args, launch)
}

/// `original` as the daemon's config would have it, unless it needs something that only the client has.
pub fn for_daemon(original: &Entry, project: Option<&Path>) -> Option<Value> {
    let mut server = match entry::url(original) {
        Some(url) => remote_server(original, url),
        None => local_server(original, project)?,
    };
    if needs_directory(original, &server) || needs_variables(&server) {
        return None;
    }
    // The daemon has the PATH of whichever client starts it, so the command is looked up here.
    if let Some(command) = entry::command(original)
        && !command.contains(['/', '\\'])
        && let Ok(found) = which::which(command)
    {
        server.insert("command".to_owned(), json!(found.to_str()?));
    }
    Some(server.into())
}

fn remote_server(original: &Entry, url: &str) -> Entry {
    let mut server = Entry::new();
    server.insert("url".to_owned(), json!(url));
    if entry::uses_sse(original) {
        server.insert("type".to_owned(), json!("sse"));
    }
    let headers = entry::headers(original);
    if !headers.is_empty() {
        server.insert("headers".to_owned(), Value::from_iter(headers));
    }
    server
}

/// `None` if its directory is not valid Unicode.
fn local_server(original: &Entry, project: Option<&Path>) -> Option<Entry> {
    let mut server = original.clone();
    server.retain(|key, _| PROCESS_KEYS.contains(&key.as_str()));
    if let Some(project) = project {
        let directory = match original.get("cwd").and_then(Value::as_str) {
            Some(cwd) => project.join(cwd),
            None => project.to_owned(),
        };
        server.insert("cwd".to_owned(), json!(directory.to_str()?));
    }
    Some(server)
}

fn needs_directory(original: &Entry, server: &Entry) -> bool {
    if let Some(directory) = server.get("cwd").and_then(Value::as_str) {
        return Path::new(directory).is_relative();
    }
    let words = entry::args(original).iter().chain(original.get("command"));
    words.filter_map(Value::as_str).any(|word| word.starts_with('.'))
}

fn needs_variables(server: &Entry) -> bool {
    json!(server).to_string().contains('$')
        || server.contains_key("env_vars")
        || server.contains_key("envFile")
}

/// `current` without foldout. `backup` is how a backup has it; a wrapped command can do without that.
pub fn restored(current: &Entry, backup: Option<&Entry>) -> Option<Entry> {
    match entry::args(current).splitn(2, |arg| arg == "--").nth(1) {
        Some([command, args @ ..]) => {
            Some(unwrapped(current, command, args, backup.unwrap_or(&Entry::new())))
        }
        _ => Some(from_backup(current, backup?)),
    }
}

/// `current`, running `command` itself. What wrapping adds is taken out, unless `backup` has it too.
fn unwrapped(current: &Entry, command: &Value, args: &[Value], backup: &Entry) -> Entry {
    let mut restored = current.clone();
    restored.insert("command".to_owned(), command.clone());
    restored.insert("args".to_owned(), args.into());
    if let Some(env) = restored.get_mut("env").and_then(Value::as_object_mut) {
        let old_env = backup.get("env").unwrap_or(&Value::Null);
        env.retain(|name, _| !PATH_VARIABLES.contains(&name.as_str()) || old_env.get(name).is_some());
    }
    restored.retain(|key, value| !is_left_empty(key, value) || backup.contains_key(key));
    restored
}

fn is_left_empty(key: &str, value: &Value) -> bool {
    match key {
        "args" => *value == json!([]),
        "env" => *value == json!({}),
        _ => false,
    }
}

/// `current`, with the keys that setup rewrites as `backup` has them.
fn from_backup(current: &Entry, backup: &Entry) -> Entry {
    let mut restored = current.clone();
    restored.retain(|key, _| !is_rewritten(key));
    restored.extend(backup.clone().into_iter().filter(|(key, _)| is_rewritten(key)));
    restored
}

fn is_rewritten(key: &str) -> bool {
    key == "type" || is_address(key) || PROCESS_KEYS.contains(&key)
}

fn is_address(key: &str) -> bool {
    URL_KEYS.contains(&key) || HEADER_KEYS.contains(&key)
}

fn without_address(original: &Entry) -> Entry {
    let mut entry = original.clone();
    entry.retain(|key, _| !is_address(key));
    if let Some(transport) = entry.get_mut("type") {
        *transport = json!("stdio");
    }
    entry
}

fn running_foldout(mut entry: Entry, args: Vec<Value>, launch: &Launch) -> Entry {
    entry.insert("command".to_owned(), json!(launch.program));
    entry.insert("args".to_owned(), args.into());
    for (name, value) in &launch.variables {
        add_variable(&mut entry, name, value);
    }
    entry
}

/// Sets a variable, unless the entry sets it already.
fn add_variable(entry: &mut Entry, name: &str, value: &str) {
    if let Some(env) = entry.entry("env").or_insert(json!({})).as_object_mut() {
        env.entry(name).or_insert(json!(value));
    }
}
