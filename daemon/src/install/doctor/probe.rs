//! Asks one server for its tools. `foldout doctor --probe` does this for another foldout process.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use foldout_mcp::revision::WITH_SESSIONS;
use foldout_mcp::{Message, Server, Sharing, Upstream, json};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::parts::within;
use super::target::Target;
use crate::config::paths::Paths;
use crate::servers::TOOLS;

/// Keeps the prober's own log out of the server's stderr.
pub const QUIET: (&str, &str) = ("FOLDOUT_LOG", "off");

/// The names of each tool's parameters, by the tool's name.
pub type Tools = BTreeMap<String, BTreeSet<String>>;

/// The tools, or why there are none.
pub type Answer = Result<Tools, String>;

#[derive(Serialize, Deserialize)]
pub struct Probe<T> {
    pub target: T,
    /// What to give as the client's name.
    pub client_name: String,
    pub timeout: Duration,
    pub message_bytes: usize,
}

/// Carries out the [`Probe`] in `request`, and gives its [`Answer`]. Both are JSON.
pub async fn answer_probe(paths: &Paths, request: &str) -> anyhow::Result<String> {
    let probe: Probe<Target> = serde_json::from_str(request)?;
    let answer: Answer = list_tools(probe, paths).await.map_err(|error| format!("{error:#}"));
    Ok(serde_json::to_string(&answer)?)
}

async fn list_tools(mut probe: Probe<Target>, paths: &Paths) -> anyhow::Result<Tools> {
    if let Target::Program(program) = &mut probe.target {
        program.hidden_env.push(QUIET.0.to_owned());
    }
    let server = Server::new("probed", Ok(probe.target.into_endpoint(paths)?), probe.message_bytes);
    let upstream = Upstream::new(server, Sharing::Dedicated);
    upstream.remember(greeting(&probe.client_name));
    let listing = TOOLS.fetch_all(&upstream, Message::request(TOOLS.method, "{}"));
    let definitions = within(probe.timeout, listing).await;
    upstream.stop().await;
    Ok(definitions?.iter().filter_map(|definition| name_and_parameters(definition)).collect())
}

fn greeting(client_name: &str) -> Message {
    let client = json!({"name": client_name, "version": "0"});
    let params = json!({"protocolVersion": WITH_SESSIONS[0], "capabilities": {}, "clientInfo": client});
    Message::request("initialize", &params.to_string())
}

fn name_and_parameters(definition: &str) -> Option<(String, BTreeSet<String>)> {
    let name = json::find_text(definition, &["name"])?;
    let properties = json::find(definition, &["inputSchema", "properties"]).unwrap_or("{}");
    let properties: BTreeMap<String, IgnoredAny> = serde_json::from_str(properties).unwrap_or_default();
    Some((name.into_owned(), properties.into_keys().collect()))
}
