//! Checks one entry of a client's file: starts it as that client would, and then the server alone.

use std::path::Path;

use super::finding::{Fault, Finding};
use super::invocation::Invocation;
use super::redaction::Redaction;
use super::target::Target;
use super::trial::{Listed, Trials};
use super::{arguments, comparison, defects, switches};
use crate::config::Config;
use crate::install::setup::{Listing, entry};
use crate::tools::read_section::NAME as READER;

pub struct Examiner<'a> {
    /// `None` if it cannot be used, and so no foldout would start.
    pub config: Option<&'a Config>,
    pub trials: &'a Trials,
    /// Where a client starts the servers that are for all projects.
    pub here: &'a Path,
}

/// How an entry stands, apart from its faults.
enum Standing {
    Disabled,
    /// With the reason.
    NotStarted(String),
    /// With what to say of its tools.
    Started(String),
    Faulty,
}

impl Examiner<'_> {
    pub async fn check(&self, server: &Listing) -> Vec<Finding> {
        let mut part = format!("{} server {}", server.client.title, server.name);
        if let Some(project) = &server.project {
            part += &format!(" in {}", project.display());
        }
        let mut faults = Vec::from_iter(defects::refused_keys(server));
        match self.standing(server, &mut faults).await {
            Standing::Disabled if faults.is_empty() => vec![Finding::sound(&part, "disabled")],
            Standing::NotStarted(reason) if faults.is_empty() => vec![Finding::skipped(&part, reason)],
            Standing::Started(tools) if faults.is_empty() => vec![Finding::sound(&part, tools)],
            _ => faults.into_iter().map(|fault| Finding::faulty(&part, fault)).collect(),
        }
    }

    async fn standing(&self, server: &Listing, faults: &mut Vec<Fault>) -> Standing {
        let directory = server.project.as_deref().unwrap_or(self.here);
        if switches::is_disabled(server, directory) {
            return Standing::Disabled;
        }
        if server.is_ours {
            faults.extend(defects::exposed_url(server));
            if let Some(fault) = defects::barrier(server, directory) {
                faults.push(fault);
                return Standing::Faulty;
            }
        }
        let invocation = Invocation { start: &server.client.start, directory };
        let trial = match self.startable(server, &invocation) {
            Ok(trial) => trial,
            Err(reason) => {
                faults.extend(defects::reader_out_of_reach(server));
                return Standing::NotStarted(reason);
            }
        };
        if server.is_ours {
            faults.extend(defects::lost_proxy(server, &trial.current));
        }
        let outcome = trial.run(self.trials).await;
        // Where foldout is set to list no reader, no rule needs to allow one.
        if outcome.as_ref().map_or(true, |(listed, _)| listed.tools.contains_key(READER)) {
            faults.extend(defects::reader_out_of_reach(server));
        }
        match outcome {
            Ok((listed, note)) => Standing::Started(listed.summary() + &note + &listed.note_on_speed()),
            Err(fault) => {
                faults.push(fault);
                Standing::Faulty
            }
        }
    }

    /// The error says why it is not to be started.
    fn startable<'a>(&'a self, server: &'a Listing, invocation: &Invocation) -> Result<Trial<'a>, String> {
        // A project's file may come from anyone, so only what the user has set up there is run.
        if server.is_in_project_file && !(server.is_ours && server.is_backed_up) {
            return Err("it is in a project's file, and setup did not change it".to_owned());
        }
        if !invocation.directory.is_dir() {
            return Err("that directory is gone".to_owned());
        }
        if let Some(list) = switches::blocking_list(server, &server.entry, invocation.directory) {
            return Err(format!("{list} blocks it"));
        }
        if entry::url(&server.entry).is_some() {
            return Err("the client reaches it without foldout, and may have signed in to it".to_owned());
        }
        if entry::runs_elsewhere(&server.entry) {
            return Err("the client starts it on another machine".to_owned());
        }
        let config = self.config.ok_or("foldout's config cannot be used")?;
        let current = invocation.target(&server.entry)?;
        let original = server.original.as_ref().and_then(|entry| invocation.target(entry).ok());
        Ok(Trial { server, config, current, original })
    }
}

/// An entry that is ready to be started.
struct Trial<'a> {
    server: &'a Listing,
    config: &'a Config,
    current: Target,
    /// The server without foldout, if foldout is there and that is known.
    original: Option<Target>,
}

impl Trial<'_> {
    /// The entry's tools, and a note on how they compare.
    async fn run(&self, trials: &Trials) -> Result<(Listed, String), Fault> {
        let client = self.server.client;
        let client_name = client.mcp_names.first().unwrap_or(&client.name);
        let secrets = Redaction::new(self.config, [&self.current].into_iter().chain(&self.original));
        let _turn = trials.turn_of(self.original.as_ref().unwrap_or(&self.current)).await;
        let current = trials.run(&self.current, client_name, &secrets).await;
        let Some(original) = &self.original else {
            let listed = current.map_err(|reason| Fault::new(reason, self.fix(&self.current)))?;
            return Ok((listed, self.note_without_original()));
        };
        match (current, trials.run(original, client_name, &secrets).await) {
            (Ok(listed), Ok(own)) => self.compare(listed, &own),
            (Ok(listed), Err(_)) if listed.tools.keys().any(|name| name != READER) => {
                Ok((listed, "; not compared, since it no longer starts as it did before setup".to_owned()))
            }
            (Err(reason), Ok(_)) => {
                let what = format!("it works without foldout, but not behind it: {reason}");
                Err(Fault::new(what, format!("remove that cause, or {}", self.undoing())))
            }
            (_, Err(reason)) => Err(Fault::new(reason, self.fix(original))),
        }
    }

    fn compare(&self, listed: Listed, own: &Listed) -> Result<(Listed, String), Fault> {
        let name = arguments::name_in_config(&self.server.entry).unwrap_or(&self.server.name);
        match comparison::losses(&own.tools, &listed.tools, |tool| self.config.is_hidden(name, tool)) {
            None => Ok((listed, format!("; the server alone has {}", own.tools.len()))),
            Some(lost) => Err(Fault::new(
                format!("behind foldout it lacks {lost}"),
                format!("see whether `servers.{name}` in the config differs from it, or {}", self.undoing()),
            )),
        }
    }

    fn note_without_original(&self) -> String {
        let is_behind = self.server.is_ours || entry::starts_foldout_indirectly(&self.server.entry);
        let note = if is_behind { "not compared, since no backup has it" } else { "not behind foldout" };
        format!("; {note}")
    }

    fn fix(&self, target: &Target) -> String {
        target.fix(&format!("its entry in {}", self.server.file.display()))
    }

    fn undoing(&self) -> String {
        format!("run `foldout setup {} --undo`, and then setup again", self.server.client.name)
    }
}
