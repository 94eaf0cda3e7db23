//! What a front end runs in, and the texts that it is given.

use std::rc::Rc;

use foldout_test_support::samples::records;
use foldout_test_support::{Reply, Sandbox, sandbox};
use serde_json::{Value, json};

/// The name of the fake server in the config.
pub const SERVER: &str = "fake";

/// A sandbox whose config has the fake server, and the tools for reading and analysis.
#[derive(Clone)]
pub struct Fixture {
    pub sandbox: Rc<Sandbox>,
    /// The command line of the fake server.
    pub server: Vec<String>,
}

impl Fixture {
    pub fn new() -> Self {
        Self::with_config(json!({}))
    }

    pub fn with_config(config: Value) -> Self {
        Self::with_server(config, &[])
    }

    pub fn with_server(mut config: Value, server_flags: &[&str]) -> Self {
        let sandbox = sandbox!();
        config["servers"][SERVER] = sandbox.fake_server_entry(server_flags);
        if config["toolsets"].is_null() {
            config["toolsets"] = json!(["read", "analysis"]);
        }
        sandbox.configure(config);
        Self { server: sandbox.fake_server(server_flags), sandbox: Rc::new(sandbox) }
    }
}

/// 200 records, in more than the default `maxReplyBytes`. Parsing and writing them again would change them.
pub fn long_text() -> String {
    records(200, "caf\u{e9}").replace("},{", "},\r\n {").replace("filler", r"f\u0069ller")
}

/// The text of `reply` without what may differ between front ends: the handle, the footer and a last newline.
pub fn comparable(reply: &Reply) -> String {
    let text = reply.text.replace(reply.handle(), "HANDLE");
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    if reply.header("view") == Some("outline") {
        let last_entry = lines.iter().rposition(|line| line.trim_start().starts_with('[')).unwrap();
        lines.truncate(last_entry + 1);
    }
    lines.join("\n")
}
