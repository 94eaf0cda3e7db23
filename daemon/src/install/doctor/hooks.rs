//! Checks the hooks that `setup --hooks` wrote. A client goes on without one that it cannot run.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::finding::{Fault, Finding};
use crate::clients::{Client, Registration};

/// A finding for each of the client's hooks that runs a foldout by its path.
pub fn check(client: &Client) -> Vec<Finding> {
    let (Some(hook), Ok(home)) = (&client.hook, etcetera::home_dir()) else { return Vec::new() };
    let (Registration::Settings(place) | Registration::Plugin(place)) = &hook.registration;
    let mut findings = Vec::new();
    for file in place.paths(&home) {
        let Ok(text) = std::fs::read_to_string(&file) else { continue };
        let programs = match hook.registration {
            Registration::Settings(_) => in_settings(&text, hook.event),
            Registration::Plugin(_) => Vec::from_iter(in_plugin(&text)),
        };
        // Any other is the user's own, and depends on the client's shell.
        let programs = programs.iter().filter(|program| Path::new(program).is_absolute());
        findings.extend(programs.map(|program| finding(client, &file, program)));
    }
    findings
}

fn finding(client: &Client, file: &Path, program: &str) -> Finding {
    let part = format!("The hook of {}", client.title);
    let runs = format!("{} runs {program}", file.display());
    if which::which(program).is_ok() {
        return Finding::sound(&part, runs);
    }
    let lack = if Path::new(program).exists() { "cannot be run" } else { "is not there" };
    let fix = format!(
        "run `foldout setup {} --hooks`, which points it at this one; if you added it yourself, correct its path",
        client.name
    );
    Finding::faulty(&part, Fault::new(format!("{runs}, which {lack}"), fix))
}

/// The programs of the commands `…/foldout hook`. A file that does not parse has a finding of its own.
fn in_settings(text: &str, event: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}');
    let settings: Value =
        jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).unwrap_or_default();
    let entries = settings["hooks"][event].as_array().into_iter().flatten();
    let hooks = entries.filter_map(|entry| entry["hooks"].as_array()).flatten();
    let commands = hooks.filter_map(|hook| shlex::split(hook["command"].as_str()?));
    let programs = commands.filter_map(|words| match words.as_slice() {
        [program, command] if command == "hook" && is_foldout(program) => Some(program.clone()),
        _ => None,
    });
    programs.collect()
}

fn is_foldout(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|name| name.to_string_lossy().starts_with("foldout"))
}

fn in_plugin(text: &str) -> Option<String> {
    let literal = text.lines().find_map(|line| line.strip_prefix("const PROGRAM = ")?.strip_suffix(';'))?;
    serde_json::from_str(literal).ok()
}
