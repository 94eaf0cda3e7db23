//! `/metrics`: this process's figures since it started, in the Prometheus text format.

use std::fmt::{Display, Write};
use std::sync::Arc;

use bytes::Bytes;
use foldout_mcp::ServerState;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Response};

use super::status::{ServerHealth, Status};
use crate::app::App;
use crate::journal::usage::Counts;
use crate::journal::usage::totals::{self, BUCKET_SECONDS, Totals};

/// A metric's name without the prefix, its help, and how to take its value from a `T`.
type Metric<T> = (&'static str, &'static str, fn(&T) -> u64);

const TOOL_COUNTERS: [Metric<Counts>; 7] = [
    ("calls_total", "Tool calls that have ended.", |counts| counts.calls),
    ("call_errors_total", "Tool calls that ended in an error.", |counts| counts.errors),
    ("folds_total", "Results that were folded.", |counts| counts.folds),
    ("reads_total", "Reads of folded results.", |counts| counts.reads),
    ("result_bytes_total", "Text that servers sent.", |counts| counts.result_bytes),
    ("shown_bytes_total", "Text that agents got from calls.", |counts| counts.shown_bytes),
    ("read_bytes_total", "Text that agents read from folded results.", |counts| counts.read_bytes),
];

const SERVER_GAUGES: [Metric<ServerHealth>; 2] = [
    ("server_failing", "1 if its last start or run failed.", |server| {
        (server.state == ServerState::Failing).into()
    }),
    ("server_running", "Its open processes or connections.", |server| server.running as u64),
];

const SERVER_COUNTERS: [Metric<ServerHealth>; 2] = [
    ("server_starts_total", "Times that it was started.", |server| server.starts),
    ("server_failures_total", "Times that it failed.", |server| server.failures),
];

pub async fn respond(app: Arc<App>, status: Status) -> Response<Bytes> {
    let totals = totals::snapshot();
    let mut page = Page::default();
    page.family("build_info", "gauge", "The version of foldout.");
    page.sample("build_info", &[("version", env!("CARGO_PKG_VERSION"))], 1);
    page.counts(&totals);
    page.durations(&totals);
    page.gauge("sessions", "Open client sessions.", status.sessions);
    page.by_server("gauge", &SERVER_GAUGES, &status.servers);
    page.by_server("counter", &SERVER_COUNTERS, &status.servers);

    let store = app.store.status().await;
    page.gauge("store_up", "0 while results are kept in memory.", u8::from(store.fault.is_none()));
    page.gauge("store_results", "Results in the store.", store.held.results);
    page.gauge("store_bytes", "What counts against the store's limit.", store.held.bytes);
    page.gauge("store_max_bytes", "The store's limit.", app.config.store.max_bytes);
    if let Some(llm) = app.chat.as_ref().map(|chat| chat.health()) {
        page.counter("llm_calls_total", "Calls to the LLM that have ended.", llm.calls);
        page.counter("llm_failures_total", "Calls to the LLM that gave no answer.", llm.failures);
    }

    let mut response = Response::new(page.0.into());
    let kind = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");
    response.headers_mut().insert(CONTENT_TYPE, kind);
    response
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn counts(&mut self, totals: &Totals) {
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
    }

    fn durations(&mut self, totals: &Totals) {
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

    fn by_server(&mut self, kind: &str, metrics: &[Metric<ServerHealth>], servers: &[ServerHealth]) {
        for (name, help, value) in metrics {
            self.family(name, kind, help);
            for server in servers {
                self.sample(name, &[("server", &server.name)], value(server));
            }
        }
    }

    fn gauge(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, "gauge", help);
        self.sample(name, &[], value);
    }

    fn counter(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, "counter", help);
        self.sample(name, &[], value);
    }

    fn family(&mut self, name: &str, kind: &str, help: &str) {
        _ = writeln!(self.0, "# HELP foldout_{name} {help}\n# TYPE foldout_{name} {kind}");
    }

    fn sample(&mut self, name: &str, labels: &[(&str, &str)], value: impl Display) {
        let labels: Vec<_> =
            labels.iter().map(|(name, text)| format!("{name}=\"{}\"", escaped(text))).collect();
        let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
        _ = writeln!(self.0, "foldout_{name}{labels} {value}");
    }
}

fn escaped(label: &str) -> String {
    label.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
