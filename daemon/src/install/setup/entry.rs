//! One server's entry, with foldout in front of it and without.

use std::path::Path;

use serde_json::{Value, json};

use super::document::Entry;
use crate::install::launch::{Launch, PATH_VARIABLES};

/// Where `wrap --url` finds headers. On its command line, any user could read them.
const HEADERS_VARIABLE: &str = "FOLDOUT_HEADERS";
const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
const HEADER_KEYS: [&str; 4] = ["headers", "http_headers", "env_http_headers", "bearer_token_env_var"];
const PROCESS_KEYS: [&str; 6] = ["command", "args", "env", "env_vars", "envFile", "cwd"];
/// Ways to sign in that only the client can carry out.
const SIGN_IN_KEYS: [&str; 6] =
    ["oauth", "auth", "authProviderType", "headersHelper", "http_headers_helper", "scopes"];

pub fn command(entry: &Entry) -> Option<&str> {
    entry.get("command")?.as_str().filter(|command| !command.is_empty())
}

pub fn url(entry: &Entry) -> Option<&str> {
    URL_KEYS.iter().find_map(|key| entry.get(*key)?.as_str()).filter(|_| command(entry).is_none())
}

pub fn args(entry: &Entry) -> &[Value] {
    entry.get("args").and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn transport(entry: &Entry) -> Option<&str> {
    entry.get("type")?.as_str()
}

/// What it runs or reaches. Its variables and headers, which hold secrets, are left out.
pub fn summary(entry: &Entry) -> String {
    let word = |value: &Value| match value.as_str() {
        Some(word) if !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c.is_control()) => {
            word.to_owned()
        }
        _ => value.to_string(),
    };
    let start = json!(command(entry).or(url(entry)));
    [&start].into_iter().chain(args(entry)).map(word).collect::<Vec<_>>().join(" ")
}

/// Whether foldout is already what it starts.
pub fn is_ours(entry: &Entry, launch: &Launch) -> bool {
    let is_foldout = |command: &str| {
        command == launch.program || Path::new(command).file_stem() == Some("foldout".as_ref())
    };
    command(entry).is_some_and(is_foldout)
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
    let is_spoken =
        |name| matches!(name, "stdio" | "local" | "http" | "streamable-http" | "streamableHttp" | "sse");
    if !transport(entry).is_none_or(is_spoken) {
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

/// `entry` behind `foldout wrap`.
pub fn wrapped(entry: &Entry, name: &str, launch: &Launch) -> Entry {
    let mut line = vec![json!("wrap"), json!(format!("--name={name}"))];
    line.extend(launch.flags.iter().map(|flag| json!(flag)));
    let Some(url) = url(entry) else {
        line.extend([json!("--"), json!(command(entry))].into_iter().chain(args(entry).iter().cloned()));
        return launching(entry.clone(), line, launch);
    };
    line.extend([json!("--url"), json!(url)]);
    line.extend((transport(entry) == Some("sse")).then(|| json!("--sse")));
    let mut wrapped = launching(without_address(entry), line, launch);
    let headers: Vec<_> = headers(entry).iter().map(|(name, value)| format!("{name}: {value}")).collect();
    if !headers.is_empty() {
        set_variable(&mut wrapped, HEADERS_VARIABLE, &headers.join("\n"));
    }
    // Codex hands a server only the variables that it names.
    let forwarded: Vec<_> = header_variables(entry).map(|(_, _, variable)| variable).collect();
    if !forwarded.is_empty() {
        wrapped.insert("env_vars".to_owned(), json!(forwarded));
    }
    wrapped
}

/// `entry` as `foldout connect`, for the server that the daemon knows as `name`.
pub fn connected(entry: &Entry, name: &str, launch: &Launch) -> Entry {
    let mut kept = without_address(entry);
    kept.retain(|key, _| matches!(key.as_str(), "command" | "args") || !PROCESS_KEYS.contains(&key.as_str()));
    let line = ["connect", name].into_iter().chain(launch.flags.iter().map(String::as_str));
    launching(kept, line.map(Value::from).collect(), launch)
}

/// `entry` as the daemon's config would have it, unless it needs something that only the client has.
pub fn for_daemon(entry: &Entry, project: Option<&Path>) -> Option<Value> {
    let mut server: Entry =
        entry.clone().into_iter().filter(|(key, _)| PROCESS_KEYS.contains(&key.as_str())).collect();
    if let Some(url) = url(entry) {
        server = Entry::from_iter([("url".to_owned(), json!(url))]);
        server.extend((transport(entry) == Some("sse")).then(|| ("type".to_owned(), json!("sse"))));
        let headers: Entry = headers(entry).into_iter().map(|(name, value)| (name, json!(value))).collect();
        server.extend((!headers.is_empty()).then(|| ("headers".to_owned(), headers.into())));
    } else if let Some(project) = project {
        let directory =
            entry.get("cwd").and_then(Value::as_str).map_or(project.into(), |cwd| project.join(cwd));
        server.insert("cwd".to_owned(), json!(directory.to_str()?));
    }
    let is_relative = |value: &Value| value.as_str().is_some_and(|path| path.starts_with('.'));
    let needs_directory = match server.get("cwd").and_then(Value::as_str) {
        Some(directory) => Path::new(directory).is_relative(),
        None => args(entry).iter().chain(entry.get("command")).any(is_relative),
    };
    let needs_variables = json!(server).to_string().contains('$')
        || server.contains_key("env_vars")
        || server.contains_key("envFile");
    if needs_directory || needs_variables {
        return None;
    }
    // Whichever client starts the daemon gives it its PATH.
    if let Some(found) =
        command(entry).filter(|name| !name.contains(['/', '\\'])).and_then(|name| which::which(name).ok())
    {
        server.insert("command".to_owned(), json!(found.to_str()?));
    }
    Some(server.into())
}

/// `entry` without foldout. `earlier` is how a backup has it; a wrapped command can do without that.
pub fn restored(entry: &Entry, earlier: Option<&Entry>) -> Option<Entry> {
    let mut restored = entry.clone();
    if let Some([command, args @ ..]) = args(entry).splitn(2, |arg| arg == "--").nth(1) {
        restored.insert("command".to_owned(), command.clone());
        restored.insert("args".to_owned(), args.into());
        let had = |key: &str| earlier.and_then(|earlier| earlier.get(key));
        if let Some(env) = restored.get_mut("env").and_then(Value::as_object_mut) {
            let was_set = |name: &str| had("env").is_some_and(|env| env.get(name).is_some());
            env.retain(|name, _| !PATH_VARIABLES.contains(&name.as_str()) || was_set(name));
        }
        let is_left_over = |key: &str, value: &Value| {
            (key == "args" && *value == json!([])) || (key == "env" && *value == json!({}))
        };
        restored.retain(|key, value| !is_left_over(key, value) || had(key).is_some());
        return Some(restored);
    }
    let is_rewritten =
        |key: &str| [&URL_KEYS[..], &HEADER_KEYS, &PROCESS_KEYS, &["type"]].concat().contains(&key);
    restored.retain(|key, _| !is_rewritten(key));
    restored.extend(earlier?.clone().into_iter().filter(|(key, _)| is_rewritten(key)));
    Some(restored)
}

fn launching(mut entry: Entry, args: Vec<Value>, launch: &Launch) -> Entry {
    entry.insert("command".to_owned(), json!(launch.program));
    entry.insert("args".to_owned(), args.into());
    for (name, value) in &launch.variables {
        set_variable(&mut entry, name, value);
    }
    entry
}

fn set_variable(entry: &mut Entry, name: &str, value: &str) {
    if let Some(env) = entry.entry("env").or_insert(json!({})).as_object_mut() {
        env.entry(name).or_insert(json!(value));
    }
}

fn without_address(entry: &Entry) -> Entry {
    let mut entry = entry.clone();
    entry.retain(|key, _| !URL_KEYS.contains(&key.as_str()) && !HEADER_KEYS.contains(&key.as_str()));
    if let Some(transport) = entry.get_mut("type") {
        *transport = json!("stdio");
    }
    entry
}

fn headers(entry: &Entry) -> Vec<(String, String)> {
    let literal = strings(entry, "headers").chain(strings(entry, "http_headers"));
    let by_variable = header_variables(entry)
        .map(|(name, prefix, variable)| (name.to_owned(), format!("{prefix}${{{variable}}}")));
    literal.map(|(name, value)| (name.to_owned(), value.to_owned())).chain(by_variable).collect()
}

/// Codex's headers whose values are in variables: the name, the start of the value, and the variable.
fn header_variables(entry: &Entry) -> impl Iterator<Item = (&str, &str, &str)> {
    let bearer = entry.get("bearer_token_env_var").and_then(Value::as_str);
    let others = strings(entry, "env_http_headers").map(|(name, variable)| (name, "", variable));
    bearer.map(|variable| ("Authorization", "Bearer ", variable)).into_iter().chain(others)
}

fn strings<'a>(entry: &'a Entry, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let map = entry.get(key).and_then(Value::as_object).into_iter().flatten();
    map.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
}
