//! Why a server is left alone.

use serde_json::Value;

use super::draft::Draft;
use super::entry::{self, Entry, HEADER_KEYS, URL_KEYS};
use super::secrets::UrlParts;
use super::{rewrite, wildcard};
use crate::clients::ServerLists;

/// Ways to sign in that only the client can carry out. Codex refuses several on a local server.
const SIGN_IN_KEYS: [&str; 9] = [
    "oauth",
    "oauth_resource",
    "auth",
    "authProviderType",
    "bearer_token",
    "ema_auth",
    "headersHelper",
    "http_headers_helper",
    "scopes",
];
/// The values of `type` that foldout speaks.
const TRANSPORTS: [&str; 7] =
    ["stdio", "local", "remote", "http", "streamable-http", "streamableHttp", "sse"];

/// Why foldout cannot stand in front of `entry`.
pub fn in_entry(entry: &Entry) -> Option<&'static str> {
    let has_url = URL_KEYS.iter().any(|key| entry.contains_key(*key));
    if entry::transport(entry).is_some_and(|name| !TRANSPORTS.contains(&name)) {
        Some("foldout does not speak its transport")
    } else if !entry::is_complete(entry) {
        Some("it has neither a command nor a URL")
    } else if has_url && entry::command(entry).is_some() {
        Some("it has both a command and a URL")
    } else if entry.get("args").is_some_and(|args| !args.is_array())
        || entry.get("env").is_some_and(|env| !env.is_object())
    {
        Some("its `args` is not a list, or its `env` not a map")
    } else if entry::runs_elsewhere(entry) {
        Some("the client starts it on another machine")
    } else if entry.get("dev").is_some_and(|dev| dev.get("debug").is_some()) {
        Some("the client attaches a debugger to its command")
    } else {
        in_remote(entry, entry::url(entry)?)
    }
}

fn in_remote(entry: &Entry, url: &str) -> Option<&'static str> {
    let is_http =
        |url: UrlParts| ["http", "https"].iter().any(|scheme| url.scheme.eq_ignore_ascii_case(scheme));
    // The client may fill in the whole URL.
    if !url.starts_with(['$', '{']) && !UrlParts::of(url).is_some_and(is_http) {
        Some("foldout reaches only http:// and https:// URLs")
    } else if SIGN_IN_KEYS.iter().any(|key| entry.get(*key).is_some_and(|value| value != false)) {
        Some("the client signs in to it in a way of its own")
    } else if entry::is_sandboxed(entry) {
        Some("a command in its place would be put in a sandbox")
    } else {
        None
    }
}

/// Why the client's other files keep foldout from standing in front of `original`.
pub fn in_merged(original: &Entry, namesakes: &[(&Draft, Entry)]) -> Option<String> {
    let (draft, _) = namesakes.iter().find(|(_, other)| would_mix(original, other))?;
    Some(format!("the client merges it with the entry of the same name in {}", draft.place.file.display()))
}

/// Whether merging would put a part of one entry's command or URL into the other's.
fn would_mix(one: &Entry, other: &Entry) -> bool {
    let has_own_command = |entry: &Entry| entry.contains_key("command") && entry.contains_key("args");
    let mut keys = ["command", "args", "oauth", "oauth_resource"].iter().chain(&URL_KEYS).chain(&HEADER_KEYS);
    keys.any(|key| other.contains_key(*key)) && !(has_own_command(one) && has_own_command(other))
}

/// Why the client's lists of servers keep foldout from standing in front of `original`. They would judge
/// foldout's command in place of the server's, and so block what is allowed, or admit what is not.
/// `current` is the entry as it stands.
pub fn in_lists(lists: &ServerLists, original: &Entry, current: &Entry, drafts: &[&Draft]) -> Option<String> {
    let rules = |key: &'static str| {
        drafts
            .iter()
            .flat_map(move |draft| items(&draft.settings[key]).iter().map(move |rule| (*draft, rule)))
    };
    let reason =
        |key: &str, draft: &Draft, what: &str| format!("`{key}` in {} {what}", draft.place.file.display());
    if let Some((draft, _)) = rules(lists.denied).find(|(draft, rule)| may_cover(rule, original, draft)) {
        return Some(reason(lists.denied, draft, "may deny it, and would not see it behind foldout"));
    }
    let is_admitted_as_it_is = |rule: &Value| rule["serverCommand"] == rewrite::command_line(current);
    if current != original && rules(lists.allowed).any(|(_, rule)| is_admitted_as_it_is(rule)) {
        return None;
    }
    let is_remote = entry::url(original).is_some();
    let is_by_target =
        |rule: &Value| rule.get("serverCommand").is_some() || (is_remote && rule.get("serverUrl").is_some());
    let (draft, _) = rules(lists.allowed).find(|(_, rule)| is_by_target(rule))?;
    Some(reason(lists.allowed, draft, "admits servers by their command or URL"))
}

/// Whether `rule` may be about `entry`. To be safe, only the host of a URL is compared.
fn may_cover(rule: &Value, entry: &Entry, draft: &Draft) -> bool {
    let filled =
        |text: &str| draft.place.client.start.expand(text, ".".as_ref()).unwrap_or_else(|_| text.to_owned());
    let Some(url) = entry::url(entry) else {
        let words = |list: &Value| Vec::from_iter(items(list).iter().filter_map(Value::as_str).map(filled));
        return words(&rule["serverCommand"]) == words(&rewrite::command_line(entry));
    };
    let Some(pattern) = rule["serverUrl"].as_str() else { return false };
    match (host(&filled(pattern)), host(&filled(url))) {
        (Some(pattern), Some(host)) => wildcard::matches(&pattern, &host),
        _ => true,
    }
}

/// `None` if it cannot be told.
fn host(url: &str) -> Option<String> {
    let written = UrlParts::of(url)?.host();
    let host = url::Host::parse(written).ok().filter(|_| !written.contains('$'))?;
    Some(host.to_string().trim_end_matches('.').to_owned())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
