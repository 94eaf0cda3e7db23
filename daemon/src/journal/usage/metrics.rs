//! `/metrics`: this process's figures since it started, in the Prometheus text format.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response};

use super::counts::{Counts, Tally, Tool};
use crate::http::routes::{Audience, Routes, ServerHealth, ServerState, Visit};

const BUCKET_SECONDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, 120.0];

type Counter = (&'static str, &'static str, fn(&Counts) -> u64);

const TOOL_COUNTERS: [Counter; 7] = [
    ("calls_total", "Tool calls that have ended.", |c| c.calls),
    ("call_errors_total", "Tool calls that ended in an error.", |c| c.errors),
    ("folds_total", "Results that were folded.", |c| c.folds),
    ("reads_total", "Reads of folded results.", |c| c.reads),
    ("result_bytes_total", "Text that servers sent.", |c| c.result_bytes),
    ("shown_bytes_total", "Text that agents got from calls.", |c| c.shown_bytes),
    ("read_bytes_total", "Text that agents read from folded results.", |c| c.read_bytes),
];

static TOTALS: LazyLock<Mutex<Totals>> = LazyLock::new(Mutex::default);

#[derive(Clone, Default)]
struct Totals {
    tally: Tally,
    durations: BTreeMap<String, Histogram>,
}

#[derive(Clone, Default)]
struct Histogram {
    within: [u64; BUCKET_SECONDS.len()],
    count: u64,
    seconds: f64,
}

fn totals() -> MutexGuard<'static, Totals> {
    TOTALS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn count(counts: &[(Tool, Counts)]) {
    totals().tally.add(counts);
}

pub(super) fn time_call(server: &str, elapsed: Duration) {
    let (mut totals, seconds) = (totals(), elapsed.as_secs_f64());
    let histogram = totals.durations.entry(server.to_owned()).or_default();
    histogram.count += 1;
    histogram.seconds += seconds;
    for (within, bound) in histogram.within.iter_mut().zip(BUCKET_SECONDS) {
        *within += u64::from(seconds <= bound);
    }
}

pub struct Metrics;

#[async_trait]
impl Routes for Metrics {
    fn claims(&self, path: &str) -> Option<Audience> {
        (path == "/metrics").then_some(Audience::TokenHolders)
    }

    async fn respond(&self, _request: Request<Bytes>, visit: Visit) -> Response<Bytes> {
        let (mut page, totals) = (Page::default(), totals().clone());
        page.family("build_info", "gauge", "The version of foldout.");
        page.sample("build_info", &[("version", env!("CARGO_PKG_VERSION"))], 1);
        page.calls(&totals);
        page.servers(&visit);

        let store = visit.app.store.status().await;
        page.single(
            "store_up",
            "gauge",
            "0 while results are kept in memory.",
            u8::from(store.fault.is_none()),
        );
        page.single("store_results", "gauge", "Results in the store.", store.held.results);
        page.single("store_bytes", "gauge", "What counts against the store's limit.", store.held.bytes);
        page.single("store_max_bytes", "gauge", "The store's limit.", visit.app.config.store.max_bytes);
        if let Some(llm) = visit.app.chat.as_ref().map(|chat| chat.health()) {
            page.single("llm_calls_total", "counter", "Calls to the LLM that have ended.", llm.calls);
            page.single(
                "llm_failures_total",
                "counter",
                "Calls to the LLM that gave no answer.",
                llm.failures,
            );
        }

        let mut response = Response::new(page.0.into());
        let kind = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");
        response.headers_mut().insert(CONTENT_TYPE, kind);
        response
    }
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn calls(&mut self, totals: &Totals) {
        let (lists, tools): (Vec<_>, Vec<_>) =
            totals.tally.0.iter().partition(|(tool, _)| tool.name.is_empty());
        for (name, help, value) in TOOL_COUNTERS {
            self.family(name, "counter", help);
            for (tool, counts) in &tools {
                self.sample(name, &[("server", &tool.server), ("tool", &tool.name)], value(counts));
            }
        }
        self.family("tool_list_bytes_total", "counter", "Text that foldout added to tool lists.");
        for (list, counts) in lists {
            self.sample("tool_list_bytes_total", &[("server", &list.server)], counts.tool_list_bytes);
        }
        self.family(
            "call_duration_seconds",
            "histogram",
            "The time of tool calls, the server's own included.",
        );
        for (server, histogram) in &totals.durations {
            let buckets = BUCKET_SECONDS.iter().map(f64::to_string).zip(histogram.within);
            for (bound, within) in buckets.chain([("+Inf".to_owned(), histogram.count)]) {
                self.sample("call_duration_seconds_bucket", &[("server", server), ("le", &bound)], within);
            }
            self.sample("call_duration_seconds_sum", &[("server", server)], histogram.seconds);
            self.sample("call_duration_seconds_count", &[("server", server)], histogram.count);
        }
    }

    fn servers(&mut self, visit: &Visit) {
        self.single("sessions", "gauge", "Open client sessions.", visit.sessions);
        let mut by_server = |name, kind, help, value: fn(&ServerHealth) -> u64| {
            self.family(name, kind, help);
            for server in &visit.servers {
                self.sample(name, &[("server", &server.name)], value(server));
            }
        };
        by_server("server_failing", "gauge", "1 if its last start or run failed.", |server| {
            (server.state == ServerState::Failing).into()
        });
        by_server("server_running", "gauge", "Its open processes or connections.", |server| {
            server.running as u64
        });
        by_server("server_starts_total", "counter", "Times that it was started.", |server| server.starts);
        by_server("server_failures_total", "counter", "Times that it failed.", |server| server.failures);
    }

    fn single(&mut self, name: &str, kind: &str, help: &str, value: impl Display) {
        self.family(name, kind, help);
        self.sample(name, &[], value);
    }

    fn family(&mut self, name: &str, kind: &str, help: &str) {
        _ = writeln!(self.0, "# HELP foldout_{name} {help}\n# TYPE foldout_{name} {kind}");
    }

    fn sample(&mut self, name: &str, labels: &[(&str, &str)], value: impl Display) {
        let escape = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let labels: Vec<_> =
            labels.iter().map(|(name, text)| format!("{name}=\"{}\"", escape(text))).collect();
        let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
        _ = writeln!(self.0, "foldout_{name}{labels} {value}");
    }
}
