//! `foldout analyze`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use foldout_analysis::{Caller, NoFinding, Outcome, Records};
use foldout_stages::{Block, Engine, Hints, Settings};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::input;
use super::output::print;
use crate::app::{App, LOCAL_OWNER};

/// A person who names a file will wait for it longer than an agent waits for a reply.
const PARSE_TIME: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// A file of records (JSON, JSON Lines, YAML, TOML or a table), or - for stdin
    file: PathBuf,
    /// The strategies to run, or `all`
    #[arg(long, value_delimiter = ',', default_value = "distribution", value_name = "NAME,…")]
    strategy: Vec<String>,
    /// Print an object from strategy name to its finding, metadata and category
    #[arg(long)]
    json: bool,
    /// The model under `domain` in the config whose associations, concepts and rules apply [default: the file's name]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Where the records are, such as /data/items [default: the main table]
    #[arg(long)]
    section: Option<String>,
    /// A setting for the strategies, such as k=8
    #[arg(long = "option", value_name = "KEY=VALUE", value_parser = key_and_value)]
    options: Vec<(String, Value)>,
}

fn key_and_value(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

pub async fn run(app: Arc<App>, args: Args) -> anyhow::Result<()> {
    let mut strategies: Vec<_> = args.strategy.iter().map(|name| name.trim().to_owned()).collect();
    if strategies == ["all"] {
        strategies = app.analyses.strategies().iter().map(|strategy| strategy.name().to_owned()).collect();
    }
    let file = input::named_file(&args.file);
    let stem = file.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
    let model = args.model.or(stem).unwrap_or_else(|| "data".to_owned());
    let records = records(input::read(file)?, file, args.section.as_deref()).await;
    let records = records.with_context(|| format!("cannot analyse {}", args.file.display()))?;

    let shell = Shell(ProgressBar::new_spinner());
    let outcomes =
        app.analyses.analyze(&model, records, &strategies, args.options.into_iter().collect(), &shell).await;
    shell.0.finish_and_clear();
    let outcomes = outcomes?;
    print(&if args.json { as_json(&outcomes)? } else { as_text(&outcomes) })?;
    let failed = outcomes.iter().filter(|outcome| matches!(outcome.result, Err(NoFinding::Failed(_))));
    let failed: Vec<_> = failed.map(|outcome| outcome.strategy.as_str()).collect();
    ensure!(failed.is_empty(), "these strategies failed: {}", failed.join(", "));
    Ok(())
}

/// A sound JSON array or JSON Lines is read as it is. In anything else, the engine finds the table.
async fn records(text: String, file: Option<&Path>, section: Option<&str>) -> anyhow::Result<Records> {
    let start = text.trim_start_matches('\u{feff}').trim_start();
    ensure!(!start.is_empty(), "it is empty");
    let is_table = file.and_then(Path::extension).is_some_and(|end| end == "csv" || end == "tsv");
    if section.is_some() || is_table || !start.starts_with(['[', '{']) {
        return table(text, file, section).await;
    }
    let is_array = start.starts_with('[');
    let records = match Records::parse(text.clone()) {
        Ok(records) => records,
        Err(fault) => return table(text, file, None).await.map_err(|_| fault.into()),
    };
    if is_array || records.len() > 1 {
        return Ok(records);
    }
    // A lone object wraps the records, or else is the only one.
    Ok(table(records.json(0).to_owned(), None, None).await.unwrap_or(records))
}

async fn table(text: String, file: Option<&Path>, section: Option<&str>) -> anyhow::Result<Records> {
    let settings = Settings { parse_time: PARSE_TIME, ..Settings::default() };
    let engine = Engine::new(foldout_cache::in_memory(), None, settings)?;
    let file_name = input::file_name(file);
    let block = Block { range: 0..text.len(), title: None, hints: Hints { mime: None, file_name } };
    let handle = engine.put(LOCAL_OWNER, text, vec![block], "tree").await?;
    let extract = engine.extract_records(LOCAL_OWNER, &handle, section).await?;
    let records = Records::parse(extract.text)?;
    if let Some(note) = extract.note {
        eprintln!("warning: {note}");
    }
    Ok(records)
}

/// Shows progress on stderr, if that is a terminal.
struct Shell(ProgressBar);

impl Caller for Shell {
    fn owner(&self) -> &str {
        LOCAL_OWNER
    }

    fn progress(&self, message: &str) {
        self.0.set_message(message.to_owned());
        self.0.tick();
    }
}

fn as_json(outcomes: &[Outcome]) -> serde_json::Result<String> {
    let members = outcomes.iter().map(|outcome| match &outcome.result {
        Ok(finding) => (outcome.strategy.clone(), json!(finding)),
        Err(no_finding) => (outcome.strategy.clone(), json!(no_finding)),
    });
    serde_json::to_string_pretty(&members.collect::<Value>())
}

fn as_text(outcomes: &[Outcome]) -> String {
    outcomes
        .iter()
        .map(|outcome| format!("## {}\n{outcome}\n", outcome.strategy))
        .collect::<Vec<_>>()
        .join("\n")
}
