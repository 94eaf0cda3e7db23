//! Reads one server's entry. Clients spell the same things with different keys, and all are understood.

use std::path::Path;

use serde_json::{Map, Value};

use crate::install::launch::Launch;

/// The keys of one server.
pub type Entry = Map<String, Value>;

/// In the order in which they outrank each other.
pub const URL_KEYS: [&str; 3] = ["httpUrl", "url", "serverUrl"];
pub const HEADER_KEYS: [&str; 4] = ["headers", "http_headers", "env_http_headers", "bearer_token_env_var"];
pub const PROCESS_KEYS: [&str; 6] = ["command", "args", "env", "env_vars", "envFile", "cwd"];
/// The keys that name the machine on which the client starts a server.
const MACHINE_KEYS: [&str; 2] = ["environment_id", "experimental_environment"];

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

pub fn transport(entry: &Entry) -> Option<&str> {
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
pub fn strings<'a>(entry: &'a Entry, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let members = entry.get(key).and_then(Value::as_object).into_iter().flatten();
    members.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
}

/// Whether foldout is already what it starts.
pub fn is_ours(entry: &Entry, launch: &Launch) -> bool {
    let Some(command) = command(entry) else { return false };
    command == launch.program || Path::new(command).file_stem() == Some("foldout".as_ref())
}

/// Whether it has another program start foldout, as in `npx foldout@1 wrap` or `uvx foldout connect`.
pub fn starts_foldout_indirectly(entry: &Entry) -> bool {
    let is_package = |word: &str| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
        name.split(['@', '=', '-', '.']).next() == Some("foldout")
    };
    args(entry)
        .windows(2)
        .any(|pair| pair[0].as_str().is_some_and(is_package) && (pair[1] == "wrap" || pair[1] == "connect"))
}

/// Whether it is one of ours that goes through the daemon.
pub fn is_connected(entry: &Entry, launch: &Launch) -> bool {
    is_ours(entry, launch) && args(entry).first().is_some_and(|first| first == "connect")
}

/// Whether its command names a file that is not there.
pub fn is_dangling(entry: &Entry) -> bool {
    command(entry).map(Path::new).is_some_and(|command| command.is_absolute() && !command.exists())
}

/// Whether it says how to reach a server, and does not only add to an entry in another file.
pub fn is_complete(entry: &Entry) -> bool {
    command(entry).or(url(entry)).is_some()
}

pub fn is_switched_off(entry: &Entry) -> bool {
    entry.get("enabled").is_some_and(|on| on == false) || entry.get("disabled").is_some_and(|off| off == true)
}

/// Whether the client starts it on another machine.
pub fn runs_elsewhere(entry: &Entry) -> bool {
    MACHINE_KEYS.iter().any(|key| entry.get(*key).is_some_and(|machine| machine != "local"))
}

pub fn is_sandboxed(entry: &Entry) -> bool {
    entry.get("sandboxEnabled").is_some_and(|on| on == true)
}

/// Whether it is remote and has no key of its own, so that the client may have signed in with OAuth.
pub fn may_need_login(entry: &Entry) -> bool {
    url(entry).is_some_and(|url| url.starts_with("https:")) && headers(entry).is_empty()
}
