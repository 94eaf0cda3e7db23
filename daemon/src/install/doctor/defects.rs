//! The faults of an entry that show without starting it. Trying it out would not find them, since they
//! are in what its client does.

use std::path::Path;

use super::arguments;
use super::finding::Fault;
use super::switches::blocking_list;
use super::target::Target;
use crate::install::setup::{self, Listing, PROXY_VARIABLES, entry};
use crate::tools::read_section::NAME as READER;

/// Keys for which the client refuses its whole file, even in an entry that is switched off.
pub fn refused_keys(server: &Listing) -> Option<Fault> {
    let start = &server.client.start;
    let (kind, refused) = match entry::command(&server.entry) {
        Some(_) => ("a command", start.refused_with_command),
        None => ("a URL", start.refused_with_url),
    };
    let present = refused.iter().filter(|key| server.entry.contains_key(**key));
    let keys = present.map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
    let what = format!("{} will not start, since it refuses {keys} beside {kind}", server.client.title);
    (!keys.is_empty()).then(|| Fault::new(what, format!("take that out of {}", server.file.display())))
}

/// Why an entry that is ours must not or cannot be started.
pub fn barrier(server: &Listing, directory: &Path) -> Option<Fault> {
    if entry::is_dangling(&server.entry) {
        let what = format!("{} names a foldout that is not there", server.file.display());
        return Some(Fault::new(what, "run `foldout setup`, which points it at this one"));
    }
    let was_blocked = server.original.as_ref().and_then(|entry| blocking_list(server, entry, directory));
    if let Some(list) = blocking_list(server, &server.entry, directory).filter(|_| was_blocked.is_none()) {
        let fix = format!("add its new command there as a `serverCommand`, or {}", putting_back(server));
        return Some(Fault::new(format!("{list} blocks it behind foldout"), fix));
    }
    if let Some(obstacle) = &server.obstacle {
        let what = format!("it should not be behind foldout, since {obstacle}");
        return Some(Fault::new(what, putting_back(server)));
    }
    let original = server.original.as_ref().unwrap_or(&server.entry);
    let reason = setup::needs_client(original).filter(|_| server.is_connected)?;
    let what = format!("it should not go through the daemon, since {reason}");
    Some(Fault::new(what, format!("run `foldout setup {}`, which wraps it instead", server.client.name)))
}

fn putting_back(server: &Listing) -> String {
    if server.is_backed_up {
        format!("run `foldout setup {}`, which puts the server back as it was", server.client.name)
    } else {
        format!("take foldout out of its entry in {}", server.file.display())
    }
}

pub fn exposed_url(server: &Listing) -> Option<Fault> {
    let url = arguments::url(&server.entry)?;
    let what = "its URL, which may hold a secret, is on a command line that other users can see";
    let fix = format!("run `foldout setup {}`, which moves it to a variable", server.client.name);
    (!setup::is_public(url)).then(|| Fault::new(what, fix))
}

/// The client would reach a remote server through a proxy, and `wrapped` would not.
pub fn lost_proxy(server: &Listing, wrapped: &Target) -> Option<Fault> {
    let Target::Program(program) = wrapped else { return None };
    let was_remote = server.original.as_ref().and_then(entry::url).is_some();
    let is_remote = was_remote || arguments::is_remote(&server.entry);
    let is_lost = |name: &&str| {
        let is_withheld = program.hidden_env.iter().any(|hidden| hidden == name);
        let is_in_entry = program.env.iter().any(|(set, _)| set.eq_ignore_ascii_case(name));
        is_withheld && !is_in_entry && std::env::var_os(name).is_some_and(|value| !value.is_empty())
    };
    let lost = PROXY_VARIABLES.into_iter().find(is_lost).filter(|_| is_remote)?;
    let what =
        format!("{} does not pass {lost} on to foldout, so it bypasses your proxy", server.client.title);
    let fix = if server.client.start.passes_on(lost, &[lost]) {
        format!("run `foldout setup {}`, which names it in `env_vars`", server.client.name)
    } else {
        format!("set {lost} in its `env` in {}", server.file.display())
    };
    Some(Fault::new(what, fix))
}

/// The rules that keep the agent from unfolding what it is sent.
pub fn reader_out_of_reach(server: &Listing) -> Vec<Fault> {
    let denial = server.reader.denied_in.iter().map(|file| {
        let what = format!(
            "{} denies {READER}, so the agent cannot read a folded result by its handle",
            file.display()
        );
        Fault::new(what, "take that rule out, or give the server the model `passthrough`")
    });
    let omissions = server.reader.missing.iter().map(|(file, rule)| {
        let what = format!("{} allows or enables single tools, and not {READER}", file.display());
        Fault::new(what, format!("run `foldout setup {}`, or add {rule}", server.client.name))
    });
    denial.chain(omissions).collect()
}
