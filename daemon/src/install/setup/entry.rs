//! Reads one server's entry. Clients spell the same things with different keys, and all are understood.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::install::launch::Launch;

/// The keys of one server.
pub type Entry = Map<String, Value>;

pub const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
pub const HEADER_KEYS: [&str; 4] = ["headers", "http_headers", "env_http_headers", "bearer_token_env_var"];
pub const PROCESS_KEYS: [&str; 6] = ["command", "args", "env", "env_vars", "envFile", "cwd"];
/// Ways to sign in that only the client can carry out.
const SIGN_IN_KEYS: [&str; 6] =
    ["oauth", "auth", "authProviderType", "headersHelper", "http_headers_helper", "scopes"];
/// The values of `type` that foldout speaks.
const TRANSPORTS: [&str; 7] =
    ["stdio", "local", "remote", "http", "streamable-http", "streamableHttp", "sse"];

/// A header whose value is `prefix` and then the value of an environment variable.
pub struct VariableHeader<'a> {
    name: &'a str,
    prefix: &'a str,
    pub variable: &'a str,
}

pub fn command(entry: &Entry) -> Option<&str> {
    entry.get("command")?.as_str().filter(|command| !command.is_empty())
}

/// Its URL, unless it has a command too.
pub fn url(entry: &Entry) -> Option<&str> {
    if command(entry).is_some() {
        return None;
    }
    URL_KEYS.iter().find_map(|key| entry.get(*key)?.as_str())
}

pub fn args(entry: &Entry) -> &[Value] {
    entry.get("args").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn transport(entry: &Entry) -> Option<&str> {
    entry.get("type")?.as_str()
}

pub fn uses_sse(entry: &Entry) -> bool {
    transport(entry) == Some("sse")
}

/// The name and value of each header, with a variable as `${NAME}`.
pub fn headers(entry: &Entry) -> Vec<(&str, String)> {
    let literal = strings(entry, "headers").chain(strings(entry, "http_headers"));
    let mut headers: Vec<_> = literal.map(|(name, value)| (name, value.to_owned())).collect();
    for VariableHeader { name, prefix, variable } in variable_headers(entry) {
        headers.push((name, format!("{prefix}${{{variable}}}")));
    }
    headers
}

pub fn variable_headers(entry: &Entry) -> Vec<VariableHeader<'_>> {
    let mut headers = Vec::new();
    if let Some(variable) = entry.get("bearer_token_env_var").and_then(Value::as_str) {
        headers.push(VariableHeader { name: "Authorization", prefix: "Bearer ", variable });
    }
    for (name, variable) in strings(entry, "env_http_headers") {
        headers.push(VariableHeader { name, prefix: "", variable });
    }
    headers
}

/// The members of the map under `key` whose values are strings.
fn strings<'a>(entry: &'a Entry, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let members = entry.get(key).and_then(Value::as_object).into_iter().flatten();
    members.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
}

/// What it runs or reaches. Its variables and headers, which hold secrets, are left out.
pub fn summary(entry: &Entry) -> String {
    let target = json!(command(entry).or(url(entry)));
    let mut words = vec![display_word(&target)];
    words.extend(args(entry).iter().map(display_word));
    words.join(" ")
}

/// A plain word as it is, and anything else as JSON.
fn display_word(value: &Value) -> String {
    match value.as_str() {
        Some(word) if !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c.is_control()) => {
            word.to_owned()
        }
        _ => value.to_string(),
    }
}

/// Whether foldout is already what it starts.
pub fn is_ours(entry: &Entry, launch: &Launch) -> bool {
    let Some(command) = command(entry) else { return false };
    command == launch.program || Path::new(command).file_stem() == Some("foldout".as_ref())
}

/// Whether it is one of ours that goes through the daemon.
pub fn is_connected(entry: &Entry, launch: &Launch) -> bool {
    is_ours(entry, launch) && args(entry).first().is_some_and(|first| first == "connect")
}

/// Whether its command names a file that is not there.
pub fn is_dangling(entry: &Entry) -> bool {
    command(entry).map(Path::new).is_some_and(|command| command.is_absolute() && !command.exists())
}

/// Why foldout cannot stand in front of it.
pub fn obstacle(entry: &Entry) -> Option<&'static str> {
    if transport(entry).is_some_and(|name| !TRANSPORTS.contains(&name)) {
        Some("foldout does not speak its transport")
    } else if command(entry).or(url(entry)).is_none() {
        Some("it has neither a command nor a URL")
    } else if entry.get("args").is_some_and(|args| !args.is_array())
        || entry.get("env").is_some_and(|env| !env.is_object())
    {
        Some("its `args` is not a list, or its `env` not a map")
    } else if url(entry).is_some() && SIGN_IN_KEYS.iter().any(|key| entry.contains_key(*key)) {
        Some("the client signs in to it in a way of its own")
    } else {
        None
    }
}

/// Whether it is remote and has no key of its own, so that the client may have signed in with OAuth.
pub fn may_need_login(entry: &Entry) -> bool {
    url(entry).is_some_and(|url| url.starts_with("https:")) && headers(entry).is_empty()
}
