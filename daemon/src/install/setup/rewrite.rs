//! Rewrites one server's entry: behind `wrap`, behind `connect`, and back again.

use serde_json::{Value, json};

use super::entry::{self, Entry, HEADER_KEYS, PROCESS_KEYS, URL_KEYS};
use super::secrets;
use crate::clients::{Inherited, References, Start};
use crate::install::launch::{Launch, PATH_VARIABLES};

/// Where `wrap` finds headers. On its command line, any user could read them.
pub const HEADERS_VARIABLE: &str = "FOLDOUT_HEADERS";
/// Where `wrap --url-from-env` finds a URL, for the same reason.
pub const URL_VARIABLE: &str = "FOLDOUT_URL";
const URL_FLAG: &str = "--url";
const HIDDEN_URL_FLAG: &str = "--url-from-env";

pub const PROXY_VARIABLES: [&str; 6] =
    ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "https_proxy", "http_proxy", "all_proxy"];
/// What else it may take to reach a remote server.
const NETWORK_VARIABLES: [&str; 5] =
    ["NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "CODEX_CA_CERTIFICATE"];
/// Keys besides its URL and headers that a client takes only for a remote server.
const REMOTE_KEYS: [&str; 2] = ["oauth", "oauth_resource"];

/// `original` behind `foldout wrap`.
pub fn wrapped(original: &Entry, name: &str, launch: &Launch, start: &Start) -> Entry {
    let mut args = vec![json!("wrap"), json!(format!("--name={name}"))];
    args.extend(launch.flags.iter().map(|flag| json!(flag)));
    let Some(url) = entry::url(original) else {
        args.extend([json!("--"), json!(entry::command(original))]);
        args.extend_from_slice(entry::args(original));
        return running_foldout(original.clone(), args, launch);
    };
    args.extend([json!(URL_FLAG), json!(url)]);
    if entry::uses_sse(original) {
        args.push(json!("--sse"));
    }
    let mut wrapped = running_foldout(without_address(original), args, launch);
    pass_headers(original, &mut wrapped, start);
    mended(&wrapped, true, start)
}

fn pass_headers(original: &Entry, wrapped: &mut Entry, start: &Start) {
    let mut original = original.clone();
    // `wrap` would fill in what this client sends as it is.
    if start.references == References::None {
        let maps = original.iter_mut().filter(|(key, _)| matches!(key.as_str(), "headers" | "http_headers"));
        for value in maps.filter_map(|(_, map)| map.as_object_mut()).flat_map(|map| map.values_mut()) {
            *value = json!(value.as_str().map(|text| text.replace("${", "$${")));
        }
    }
    let lines: Vec<_> =
        entry::headers(&original).iter().map(|(name, value)| format!("{name}: {value}")).collect();
    if !lines.is_empty() {
        add_variable(wrapped, HEADERS_VARIABLE, &lines.join("\n"));
    }
    for header in entry::variable_headers(&original) {
        pass_on(wrapped, header.variable);
    }
}

/// `original` as `foldout connect`, for the server that the daemon knows as `name`.
pub fn connected(original: &Entry, name: &str, launch: &Launch, start: &Start) -> Entry {
    let mut kept = without_address(original);
    // Its values are in the daemon's config now. `connect` passes on the rest, such as its directory.
    kept.shift_remove("env");
    let mut args = vec![json!("connect"), json!(name)];
    args.extend(launch.flags.iter().map(|flag| json!(flag)));
    mended(&running_foldout(kept, args, launch), entry::url(original).is_some(), start)
}

/// `current`, which starts foldout, with all that a remote server needs and nothing that gives it away.
/// `is_remote` is for an entry that does not show that itself.
pub fn mended(current: &Entry, is_remote: bool, start: &Start) -> Entry {
    let mut mended = current.clone();
    let own_args: Vec<_> = entry::args(current).iter().take_while(|arg| *arg != "--").collect();
    let url_flag = own_args.iter().position(|arg| *arg == URL_FLAG);
    if !is_remote && url_flag.is_none() && !own_args.iter().any(|arg| *arg == HIDDEN_URL_FLAG) {
        return mended;
    }
    mended.retain(|key, _| !REMOTE_KEYS.contains(&key.as_str()));
    if let Some(flag) = url_flag {
        hide_url(&mut mended, flag);
    }
    for variable in PROXY_VARIABLES.iter().chain(&NETWORK_VARIABLES) {
        pass_network_setting(&mut mended, variable, start);
    }
    mended
}

/// Has the client give foldout a variable that it would have used itself to reach a remote server.
fn pass_network_setting(entry: &mut Entry, variable: &str, start: &Start) {
    match start.inherited {
        Inherited::OnlyAndNamed(_) => pass_on(entry, variable),
        // Such a client also holds back a URL that has a password, unless the entry asks for it.
        Inherited::AllBut(_) if std::env::var(variable).is_ok_and(|value| value.contains('@')) => {
            add_variable(entry, variable, &format!("${{{variable}}}"));
        }
        _ => {}
    }
}

/// Moves the URL after the argument at `flag` to a variable, if it may hold a secret.
fn hide_url(wrapped: &mut Entry, flag: usize) {
    let mut args = entry::args(wrapped).to_vec();
    let Some(url) = args.get(flag + 1).and_then(Value::as_str).filter(|url| !secrets::is_public(url)) else {
        return;
    };
    let Some(env) = wrapped.entry("env").or_insert(json!({})).as_object_mut() else { return };
    env.insert(URL_VARIABLE.to_owned(), json!(url));
    args.splice(flag..=flag + 1, [json!(HIDDEN_URL_FLAG)]);
    wrapped.insert("args".to_owned(), args.into());
}

/// Names `variable` among those that the client passes on to the server.
fn pass_on(entry: &mut Entry, variable: &str) {
    if let Some(names) = entry.entry("env_vars").or_insert(json!([])).as_array_mut()
        && !names.iter().any(|name| name == variable)
    {
        names.push(json!(variable));
    }
}

/// Its command and arguments, as one list.
pub fn command_line(entry: &Entry) -> Value {
    entry.get("command").into_iter().chain(entry::args(entry)).cloned().collect()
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
    URL_KEYS.contains(&key) || HEADER_KEYS.contains(&key) || REMOTE_KEYS.contains(&key)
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
