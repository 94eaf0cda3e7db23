//! Logs go to stderr, since stdout carries data.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{FilterExt, Targets};
use tracing_subscriber::prelude::*;

/// How log lines are written.
#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum LogFormat {
    /// For people
    #[default]
    Text,
    /// One JSON object a line
    Json,
}

/// Starts logging what `FOLDOUT_LOG` or `RUST_LOG` asks for, or else the `usual`.
pub fn start(format: LogFormat, usual: Targets) {
    let wanted = ["FOLDOUT_LOG", "RUST_LOG"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty())?.parse().ok())
        .unwrap_or(usual);
    // Libraries write headers and tokens into their logs.
    let ours = Targets::new().with_target("foldout", LevelFilter::TRACE);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    let logger = tracing_subscriber::registry().with(lines.with_filter(wanted.and(ours)));
    tracing::subscriber::set_global_default(logger).ok();
}
