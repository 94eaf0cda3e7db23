//! The front ends whose reader is an MCP client.

use foldout_test_support::samples::call;
use foldout_test_support::{Daemon, Reply};
use serde_json::{Value, json};

use super::connection::{Connection, Http};
use super::interface::FrontEnd;
use crate::fixture::{Fixture, SERVER};

pub struct Mcp {
    pub connection: Box<dyn Connection>,
    /// Dropping it stops the daemon, so it comes after the connection.
    _daemon: Option<Daemon>,
    fixture: Fixture,
    source: Source,
    /// What stands before the name of each of the server's tools.
    prefix: String,
}

/// The tool whose result is folded.
enum Source {
    /// The server's `get`, which gives the text.
    Server,
    /// foldout's `analysis_query`, which lists the records in the text.
    OwnTool,
}

pub fn wrap(fixture: &Fixture) -> Mcp {
    let mut client = fixture.sandbox.start_wrap(&[], &fixture.server);
    client.initialize();
    Mcp::new(client, None, fixture)
}

pub fn own_tool(fixture: &Fixture) -> Mcp {
    Mcp { source: Source::OwnTool, ..wrap(fixture) }
}

/// The daemon's endpoint for one server.
pub fn http(fixture: &Fixture) -> Mcp {
    let daemon = fixture.sandbox.serve();
    Mcp::new(Http::new(daemon.session(&format!("/mcp/{SERVER}"))), Some(daemon), fixture)
}

/// The daemon's endpoint for all servers.
pub fn merged(fixture: &Fixture) -> Mcp {
    let daemon = fixture.sandbox.serve();
    Mcp {
        prefix: format!("{SERVER}__"),
        ..Mcp::new(Http::new(daemon.session("/mcp")), Some(daemon), fixture)
    }
}

pub fn connect(fixture: &Fixture) -> Mcp {
    let daemon = fixture.sandbox.serve();
    let mut client = fixture.sandbox.client(fixture.sandbox.command(&["connect", SERVER]));
    client.initialize();
    Mcp::new(client, Some(daemon), fixture)
}

impl Mcp {
    fn new(connection: impl Connection + 'static, daemon: Option<Daemon>, fixture: &Fixture) -> Self {
        Self {
            connection: Box::new(connection),
            _daemon: daemon,
            fixture: fixture.clone(),
            source: Source::Server,
            prefix: String::new(),
        }
    }

    /// The name under which the server's `tool` is listed.
    pub fn listed_name(&self, tool: &str) -> String {
        format!("{}{tool}", self.prefix)
    }

    /// The definition of the tool that is listed as `name`.
    pub fn definition(&mut self, name: &str) -> Option<Value> {
        let list = self.connection.request("tools/list", json!({}));
        list["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).cloned()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Reply {
        Reply::new(self.connection.request("tools/call", call(name, arguments)))
    }

    /// Calls a tool of the server that reads a file, with `contents` in that file.
    pub fn call_with_file(&mut self, tool: &str, contents: &str) -> Reply {
        self.fixture.sandbox.put("result", contents);
        self.call(&self.listed_name(tool), json!({"path": "result"}))
    }

    fn list_records(&mut self, text: &str) -> Reply {
        let stored = Reply::from_text(
            &self.fixture.sandbox.run_with_input(&["outline", "--model", "tree"], text).ok(),
        );
        let ingested = self.call("analysis_ingest", json!({"analysis_id": "all", "result": stored.handle()}));
        assert!(!ingested.is_error(), "{}", ingested.text);
        self.call(
            "analysis_query",
            json!({"analysis_id": "all", "mode": "filter", "where": {}, "limit": 200}),
        )
    }
}

impl FrontEnd for Mcp {
    fn fold(&mut self, text: &str) -> Reply {
        match self.source {
            Source::Server => self.call_with_file("get", text),
            Source::OwnTool => self.list_records(text),
        }
    }

    fn read(&mut self, handle: &str, mut arguments: Value) -> Reply {
        arguments["result"] = json!(handle);
        self.call("read_section", arguments)
    }

    fn tool_name(&self) -> &str {
        match self.source {
            Source::Server => "get",
            Source::OwnTool => "analysis_query",
        }
    }

    fn original(&self, text: &str) -> String {
        match self.source {
            Source::Server => text.to_owned(),
            Source::OwnTool => {
                own_tool(&Fixture::with_config(json!({"model": "passthrough"}))).fold(text).text
            }
        }
    }
}
