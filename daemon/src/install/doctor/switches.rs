//! Tells whether a client would start an entry at all.

use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::clients::Switch;
use crate::install::setup::{Entry, Listing, Settings, command_line, entry};

/// Whether the user has switched it off, for the client that works in `directory`.
pub fn is_disabled(server: &Listing, directory: &Path) -> bool {
    let is_off_in_namesake = |settings: &Rc<Settings>| {
        let namesake = settings.value[server.client.files.servers_key][&server.name].as_object();
        server.client.files.merges_entries && namesake.is_some_and(entry::is_switched_off)
    };
    let switches = server.client.access.switches;
    let mut scopes = server.settings.iter().flat_map(|settings| scopes(settings, server, directory));
    entry::is_switched_off(&server.entry)
        || server.settings.iter().any(is_off_in_namesake)
        || scopes.any(|scope| switches.iter().any(|switch| is_off(switch, scope, &server.name)))
}

/// A file's own settings, and those that it keeps for the project that `directory` is in.
fn scopes<'a>(settings: &'a Settings, server: &Listing, directory: &Path) -> impl Iterator<Item = &'a Value> {
    let projects = server.client.files.projects_key.map(|key| &settings.value[key]);
    let project = directory.ancestors().find_map(|project| projects?.get(project.to_str()?));
    [&settings.value].into_iter().chain(project)
}

fn is_off(switch: &Switch, scope: &Value, name: &str) -> bool {
    let at = |keys: &str| keys.split_terminator('.').fold(scope, |value, key| &value[key]);
    let is_it = |other: &str| other.trim().eq_ignore_ascii_case(name);
    let has_it = |names: &Vec<Value>| names.iter().filter_map(Value::as_str).any(is_it);
    match switch {
        Switch::Excluded(list) => at(list).as_array().is_some_and(has_it),
        Switch::Only(list) => at(list).as_array().is_some_and(|names| !names.is_empty() && !has_it(names)),
        Switch::Flags(map) => {
            let mut flags = at(map).as_object().into_iter().flatten();
            flags.any(|(other, flags)| is_it(other) && flags["enabled"] == false)
        }
    }
}

/// The list that keeps the client from starting `entry` as `server`, such as "`key` in FILE".
pub fn blocking_list(server: &Listing, entry: &Entry, directory: &Path) -> Option<String> {
    let lists = server.client.access.servers.as_ref()?;
    let words = |list: &Value| -> Vec<_> {
        let words = list.as_array().into_iter().flatten().filter_map(Value::as_str);
        words.map(|word| server.client.start.expand(word, directory)).collect()
    };
    entry::command(entry)?;
    let its_words = words(&command_line(entry));
    let has_its_name = |rule: &Value| rule["serverName"] == json!(server.name);
    let has_its_command = |rule: &Value| words(&rule["serverCommand"]) == its_words;
    let with = |key: &'static str| {
        server.settings.iter().filter_map(move |settings| Some((settings, settings.value[key].as_array()?)))
    };
    let named = |key: &str, settings: &Settings| format!("`{key}` in {}", settings.file.display());

    let denies = |rule: &Value| has_its_name(rule) || has_its_command(rule);
    if let Some((settings, _)) = with(lists.denied).find(|(_, rules)| rules.iter().any(denies)) {
        return Some(named(lists.denied, settings));
    }
    let (settings, _) = with(lists.allowed).next()?;
    let allowed: Vec<_> = with(lists.allowed).flat_map(|(_, rules)| rules).collect();
    // Once any rule goes by the command, a name no longer admits a local server.
    let is_by_command = allowed.iter().any(|rule| rule.get("serverCommand").is_some());
    let admits = |rule: &&Value| if is_by_command { has_its_command(rule) } else { has_its_name(rule) };
    (!allowed.iter().any(admits)).then(|| named(lists.allowed, settings))
}
