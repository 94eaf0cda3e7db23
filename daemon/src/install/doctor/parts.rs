//! Checks foldout's own parts: the config, the store, the LLM and the daemon.

use std::time::Duration;

use anyhow::anyhow;
use foldout_detectors::{count, size};

use super::finding::{Fault, Finding};
use crate::app::App;
use crate::config::Feature;
use crate::http::address;

pub fn unusable_config(error: &anyhow::Error) -> Finding {
    let fix = "correct the file, or move it away to get the defaults; the rest can be checked after that";
    Finding::faulty("config", Fault::new(error, fix))
}

pub fn unusable_ledger(error: &anyhow::Error) -> Finding {
    let fix = "do that; until then, setup does not run, and its backups are not used";
    Finding::faulty("setup", Fault::new(error, fix))
}

pub fn config(app: &App) -> Finding {
    let file = app.paths.config.display();
    match app.config.checked_tokens() {
        Err(error) => Finding::faulty("config", Fault::new(error, format!("correct `tokens` in {file}"))),
        Ok(_) if app.paths.config.exists() => Finding::sound("config", file.to_string()),
        Ok(_) => Finding::sound("config", format!("the defaults, since there is no {file}")),
    }
}

/// The fault of an optional feature that is off because its config cannot be used.
pub fn disabled(app: &App, feature: Feature, part: &str) -> Option<Finding> {
    let cause = app.config.disabled.get(&feature)?;
    let fix = format!(
        "provide that, or write its value in the config; until then foldout goes on {}",
        feature.fallback()
    );
    Some(Finding::faulty(part, Fault::new(cause, fix)))
}

pub async fn store(app: &App) -> Finding {
    if let Some(fault) = disabled(app, Feature::StoreUrl, "store") {
        return fault;
    }
    let status = app.store.status().await;
    let Some(fault) = status.fault else {
        let results = count(status.held.results as usize, "result");
        let bytes = size(status.held.bytes as usize);
        return Finding::sound("store", format!("{} ({results}, {bytes})", status.location));
    };
    let fix = match app.config.store.url {
        Some(_) => "start that server, or correct `store.url`",
        None => "make room there and let this user write to it, or set FOLDOUT_HOME to another directory",
    };
    let fix = format!("{fix}; until then results last only as long as the process");
    Finding::faulty("store", Fault::new(format!("{}: {fault}", status.location), fix))
}

pub async fn llm(app: &App, timeout: Duration) -> Finding {
    if let Some(fault) = disabled(app, Feature::Llm, "llm") {
        return fault;
    }
    let Some(chat) = &app.chat else {
        return Finding::sound("llm", "none, so summaries of prose are extracts");
    };
    let health = chat.health();
    let answer = within(timeout, async { Ok(chat.probe().await?) }).await;
    let fix = "start the endpoint, or correct `llm` in the config; until then summaries are extracts";
    match answer {
        Ok(_) => Finding::sound("llm", format!("{} at {}", health.model, health.endpoint)),
        Err(error) => Finding::faulty("llm", Fault::new(error, fix)),
    }
}

pub fn daemon(app: &App) -> Finding {
    match address::find(app) {
        Some(address) => Finding::sound("daemon", format!("listening on {address}")),
        None => Finding::sound("daemon", "not running; `wrap` needs none, and `connect` starts it"),
    }
}

pub async fn within<T>(
    timeout: Duration,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    match tokio::time::timeout(timeout, work).await {
        Ok(outcome) => outcome,
        Err(_) => Err(anyhow!("no answer in {} s; --timeout allows more", timeout.as_secs())),
    }
}
