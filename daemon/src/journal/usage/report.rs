//! The ledger, added up. This is the JSON of `foldout stats --json` and of the inspector.

use std::collections::BTreeMap;

use foldout_cache::StoreError;
use jiff::Timestamp;
use serde::Serialize;

use super::advice::{self, Advice, ReadBack};
use super::counts::{Counts, Tool};
use super::ledger::{self, HOUR};
use crate::app::App;
use crate::clients::Cut;

/// Tokenizers differ and foldout cannot know the agent's, so tokens are estimated from bytes.
pub const BYTES_PER_TOKEN: u64 = 4;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    version: u32,
    /// The start of the first hour that is counted, in RFC 3339.
    since: String,
    bytes_per_token: u64,
    /// How much of a result a client is taken to show if its limit is not known.
    pub assumed_limit_bytes: usize,
    pub total: Figures,
    /// The largest first.
    pub servers: Vec<ServerRow>,
    /// Those in which anything happened, oldest first.
    hours: Vec<HourRow>,
    /// The edits that stop the folding of all tools that are read back. Each is to be made once.
    pub advice: Vec<Advice>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    #[serde(flatten)]
    pub counts: Counts,
    pub estimated_tokens: Tokens,
    /// `None` if only older versions recorded any of this.
    pub against_client: Option<Comparison>,
    /// Reads for each folded result. `None` if there is none.
    pub follow_ups_per_fold: Option<f64>,
}

/// Tokens that reached the model, against those that its client would have shown anyway.
#[derive(Serialize)]
pub struct Comparison {
    pub without: u64,
    pub with: u64,
    /// Below zero if the client alone would have shown less.
    pub saved: i64,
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
        let (without, with) = (tokens(counts.without_bytes), tokens(counts.with_bytes));
        let comparison = Comparison { without, with, saved: without as i64 - with as i64 };
        let against_client = (counts.compared_calls > 0 || with > 0).then_some(comparison);
        let follow_ups_per_fold = (counts.folds > 0).then(|| counts.reads as f64 / counts.folds as f64);
        Self { counts, estimated_tokens, against_client, follow_ups_per_fold }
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
        let advice = advice::for_tools(&app.config, &servers);
        let mut servers: Vec<_> =
            servers.into_iter().map(|(name, tools)| server_row(name, tools, &advice)).collect();
        servers.sort_by_key(|row| std::cmp::Reverse(row.figures.counts.result_bytes));
        let hours = hours
            .into_iter()
            .map(|(start, counts)| HourRow { start: rfc3339(start), figures: counts.into() });
        Ok(Self {
            version: 1,
            since: rfc3339(since),
            bytes_per_token: BYTES_PER_TOKEN,
            assumed_limit_bytes: Cut::ASSUMED.whole_bytes,
            total: total.into(),
            servers,
            hours: hours.collect(),
            advice,
        })
    }
}

fn tokens(bytes: u64) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

fn rfc3339(second: i64) -> String {
    Timestamp::from_second(second).unwrap_or_default().to_string()
}

fn server_row(server: String, counts_by_tool: BTreeMap<String, Counts>, advice: &[Advice]) -> ServerRow {
    let mut total = Counts::default();
    let mut tools = Vec::new();
    for (tool, counts) in counts_by_tool {
        total += counts;
        if !tool.is_empty() {
            let read_back = advice.iter().find_map(|advice| advice.for_tool(&server, &tool));
            tools.push(ToolRow { tool, figures: counts.into(), read_back });
        }
    }
    tools.sort_by_key(|row| std::cmp::Reverse(row.figures.counts.result_bytes));
    ServerRow { server, figures: total.into(), tools }
}
