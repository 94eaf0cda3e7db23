//! The ledger, added up. This is the JSON of `foldout stats --json` and of the inspector.

use std::collections::BTreeMap;

use foldout_cache::StoreError;
use jiff::Timestamp;
use serde::Serialize;

use super::counts::{Counts, Tool};
use super::ledger::{self, HOUR};
use crate::app::App;
use crate::journal::event::{OWN_SERVER, SHELL_SERVER};

/// Tokenizers differ and foldout cannot know the agent's, so tokens are estimated from bytes.
pub const BYTES_PER_TOKEN: u64 = 4;
/// An agent that reads back more of a tool's results than this would be better served without folding.
const MAX_READ_BACK_PERCENT: u64 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    version: u32,
    /// The start of the first hour that is counted, in RFC 3339.
    since: String,
    bytes_per_token: u64,
    pub total: Figures,
    /// The largest first.
    pub servers: Vec<ServerRow>,
    /// Those in which anything happened, oldest first.
    hours: Vec<HourRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    #[serde(flatten)]
    pub counts: Counts,
    pub estimated_tokens: Tokens,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tokens {
    /// From servers.
    #[serde(rename = "in")]
    pub from_servers: u64,
    /// To the agent, its reads and foldout's tool descriptions included.
    #[serde(rename = "out")]
    pub to_agent: u64,
    pub reads: u64,
    pub tool_lists: u64,
    /// Below zero if folding cost more than it saved.
    pub saved: i64,
}

#[derive(Serialize)]
pub struct ServerRow {
    /// Empty for the merged endpoint, which adds only its tool list.
    pub server: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub tools: Vec<ToolRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRow {
    pub tool: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// Set if the agent read back most of what was folded.
    pub read_back: Option<ReadBack>,
}

#[derive(Serialize)]
pub struct ReadBack {
    pub percent: u64,
    /// Where `line` goes.
    pub place: String,
    /// What stops the folding.
    pub line: String,
}

#[derive(Serialize)]
struct HourRow {
    start: String,
    #[serde(flatten)]
    figures: Figures,
}

impl From<Counts> for Figures {
    fn from(counts: Counts) -> Self {
        let from_servers = tokens(counts.result_bytes);
        let to_agent = tokens(counts.delivered_bytes());
        let estimated_tokens = Tokens {
            from_servers,
            to_agent,
            reads: tokens(counts.read_bytes),
            tool_lists: tokens(counts.tool_list_bytes),
            saved: from_servers as i64 - to_agent as i64,
        };
        Self { counts, estimated_tokens }
    }
}

impl Report {
    /// The owner's figures for the last `days` times 24 hours, the current hour being the last.
    pub async fn new(app: &App, owner: &str, days: u32) -> Result<Self, StoreError> {
        let since = (Timestamp::now().as_second() / HOUR + 1 - 24 * i64::from(days)) * HOUR;
        let mut total = Counts::default();
        let mut hours = BTreeMap::<i64, Counts>::new();
        let mut servers = BTreeMap::<String, BTreeMap<String, Counts>>::new();
        for hour in ledger::hours(&*app.store, owner, since).await? {
            for (Tool { server, name }, counts) in hour.tools {
                total += counts;
                *hours.entry(hour.start).or_default() += counts;
                *servers.entry(server).or_default().entry(name).or_default() += counts;
            }
        }
        let mut servers: Vec<_> =
            servers.into_iter().map(|(name, tools)| server_row(app, name, tools)).collect();
        servers.sort_by_key(|row| std::cmp::Reverse(row.figures.counts.result_bytes));
        let hours = hours
            .into_iter()
            .map(|(start, counts)| HourRow { start: rfc3339(start), figures: counts.into() });
        Ok(Self {
            version: 1,
            since: rfc3339(since),
            bytes_per_token: BYTES_PER_TOKEN,
            total: total.into(),
            servers,
            hours: hours.collect(),
        })
    }
}

fn tokens(bytes: u64) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

fn rfc3339(second: i64) -> String {
    Timestamp::from_second(second).unwrap_or_default().to_string()
}

fn server_row(app: &App, server: String, counts_by_tool: BTreeMap<String, Counts>) -> ServerRow {
    let mut total = Counts::default();
    let mut tools = Vec::new();
    for (tool, counts) in counts_by_tool {
        total += counts;
        if !tool.is_empty() {
            let read_back = read_back(app, &server, &tool, &counts);
            tools.push(ToolRow { tool, figures: counts.into(), read_back });
        }
    }
    tools.sort_by_key(|row| std::cmp::Reverse(row.figures.counts.result_bytes));
    ServerRow { server, figures: total.into(), tools }
}

fn read_back(app: &App, server: &str, tool: &str, counts: &Counts) -> Option<ReadBack> {
    let percent = (100 * counts.read_bytes).checked_div(counts.folded_bytes)?;
    let has_no_setting = [SHELL_SERVER, OWN_SERVER].contains(&server);
    if percent <= MAX_READ_BACK_PERCENT
        || has_no_setting
        || app.config.model_for(server, tool) == "passthrough"
    {
        return None;
    }
    // A JSON string is a YAML string too, whatever the name holds.
    let pattern = serde_json::Value::from(globset::escape(tool));
    let place = match app.config.servers.get(server) {
        Some(_) => format!("under servers.{server} in config.yaml"),
        None => "at the top level of config.yaml".to_owned(),
    };
    Some(ReadBack { percent, place, line: format!("tools: {{{pattern}: {{model: passthrough}}}}") })
}
