//! The edits of the config that stop the folding of tools whose results are mostly read back.
//!
//! YAML allows a key only once. So there is one edit for each place, and it gives the whole `tools` key:
//! the rules that are there, and the new ones.

use std::collections::BTreeMap;

use serde::Serialize;

use super::counts::{Counts, Tool};
use crate::config::Config;
use crate::journal::event::{OWN_SERVER, SHELL_SERVER};

/// An agent that reads back more of a tool's results than this would be better served without folding.
const MAX_READ_BACK_PERCENT: u64 = 50;
const UNFOLDED: &str = "passthrough";

/// One edit.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Advice {
    pub tools: Vec<Flagged>,
    /// Where `line` goes.
    pub place: String,
    pub line: String,
    /// Whether it holds for tools of these names on every server.
    pub is_for_all_servers: bool,
}

#[derive(Serialize)]
pub struct Flagged {
    pub server: String,
    pub tool: String,
    /// How much was read back of what was folded.
    pub percent: u64,
}

/// An [`Advice`], for one of its tools.
#[derive(Serialize)]
pub struct ReadBack {
    percent: u64,
    place: String,
    line: String,
}

impl Advice {
    /// For the entry of `server`, or else for the top level.
    fn new(config: &Config, server: Option<&str>, tools: Vec<Flagged>) -> Self {
        let (rules, block) = match server {
            Some(name) => (&config.servers[name].tools, format!("under servers.{name} in config.yaml")),
            None => (&config.tools, "at the top level of config.yaml".to_owned()),
        };
        let place =
            if rules.is_written() { format!("in place of the whole `tools` key {block}") } else { block };
        let names = tools.iter().map(|flagged| flagged.tool.as_str());
        let line = format!("tools: {}", rules.written_with_model(names, UNFOLDED));
        Self { tools, place, line, is_for_all_servers: server.is_none() }
    }

    pub(super) fn for_tool(&self, server: &str, tool: &str) -> Option<ReadBack> {
        let flagged = self.tools.iter().find(|flagged| flagged.server == server && flagged.tool == tool)?;
        Some(ReadBack { percent: flagged.percent, place: self.place.clone(), line: self.line.clone() })
    }
}

/// The edits for these counts, which are by server and tool.
pub(super) fn for_tools(config: &Config, counts: &BTreeMap<String, BTreeMap<String, Counts>>) -> Vec<Advice> {
    let mut places = BTreeMap::<Option<&str>, Vec<Flagged>>::new();
    for (server, tools) in counts {
        // A server that the config lacks may go by a name that it gave itself, which no entry would match.
        let entry = config.servers.contains_key(server).then_some(server.as_str());
        for flagged in tools.iter().filter_map(|(tool, counts)| flag(config, server, tool, counts)) {
            places.entry(entry).or_default().push(flagged);
        }
    }
    places.into_iter().map(|(server, tools)| Advice::new(config, server, tools)).collect()
}

fn flag(config: &Config, server: &str, tool: &str, counts: &Counts) -> Option<Flagged> {
    let percent = (100 * counts.read_bytes).checked_div(counts.folded_bytes)?;
    let has_setting = ![SHELL_SERVER, OWN_SERVER, &Tool::other().server].contains(&server);
    let is_flagged =
        percent > MAX_READ_BACK_PERCENT && has_setting && config.model_for(server, tool) != UNFOLDED;
    is_flagged.then(|| Flagged { server: server.to_owned(), tool: tool.to_owned(), percent })
}
