//! A running `foldout serve`, and MCP clients of it.

use std::net::SocketAddr;
use std::process::{Child, Command, ExitStatus, Stdio};

use serde_json::{Value, json};

use crate::{HttpResponse, HttpStream, Reply, Sandbox, hello, http, signal, wait_for};

/// The daemon. Dropping it stops it.
pub struct Daemon {
    process: Child,
    /// Where it listens.
    pub address: SocketAddr,
    /// The token that it generated. Empty if the config has tokens.
    pub token: String,
}

impl Daemon {
    /// Runs `command`, which must become the daemon, and waits until it listens.
    pub fn start(sandbox: &Sandbox, mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::null()).stderr(sandbox.log_file()).spawn().expect("it starts");
        let read = |name| std::fs::read_to_string(sandbox.home().join(name)).unwrap_or_default();
        let address = wait_for("the daemon to listen", || {
            assert!(process.try_wait().expect("a child of ours").is_none(), "the daemon ended");
            let notice: Value = serde_json::from_str(&read("daemon.json")).ok()?;
            notice["address"].as_str().filter(|_| notice["pid"] == process.id())?.parse().ok()
        });
        Self { process, address, token: read("token").trim().to_owned() }
    }

    /// The process's id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The URL of `path`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// GETs `path`, with this bearer token if any.
    pub fn get(&self, path: &str, token: Option<&str>) -> HttpResponse {
        let bearer = token.map(|token| format!("Bearer {token}"));
        let headers: Vec<_> = bearer.iter().map(|bearer| ("Authorization", bearer.as_str())).collect();
        http(self.address, "GET", path, &headers, "").finish()
    }

    /// A client of `path` that has sent nothing yet.
    pub fn client(&self, path: &str, token: &str) -> HttpSession {
        let headers = vec![
            ("Authorization".to_owned(), format!("Bearer {token}")),
            ("Content-Type".to_owned(), "application/json".to_owned()),
            ("Accept".to_owned(), "application/json, text/event-stream".to_owned()),
        ];
        HttpSession { address: self.address, path: path.to_owned(), headers }
    }

    /// A session at `path`, with the generated token.
    pub fn session(&self, path: &str) -> HttpSession {
        self.session_as(path, &self.token)
    }

    /// A session at `path`, past its handshake.
    #[track_caller]
    pub fn session_as(&self, path: &str, token: &str) -> HttpSession {
        let mut session = self.client(path, token);
        let response =
            session.post(json!({"id": 0, "method": "initialize", "params": hello("tests")})).finish();
        let Some(id) = response.header("mcp-session-id") else { panic!("no session: {response:?}") };
        session.set_header("Mcp-Session-Id", id);
        session.set_header("MCP-Protocol-Version", "2025-06-18");
        assert_eq!(session.post(json!({"method": "notifications/initialized"})).finish().status, 202);
        session
    }

    /// Sends SIGTERM, and waits for the process to end.
    pub fn stop(&mut self) -> ExitStatus {
        if let Ok(None) = self.process.try_wait() {
            signal(self.pid(), "TERM");
        }
        self.wait()
    }

    /// Waits for the process to end.
    pub fn wait(&mut self) -> ExitStatus {
        wait_for("the daemon to end", || self.process.try_wait().expect("a child of ours"))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A Streamable HTTP client. Every request has the id 1, so that clients collide.
#[derive(Clone)]
pub struct HttpSession {
    address: SocketAddr,
    path: String,
    headers: Vec<(String, String)>,
}

impl HttpSession {
    /// Sends this header from now on.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.headers.retain(|(known, _)| known != name);
        self.headers.push((name.to_owned(), value.to_owned()));
    }

    /// Sends any request to the endpoint.
    pub fn send(&self, method: &str, body: &str) -> HttpStream {
        let headers: Vec<_> =
            self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        http(self.address, method, &self.path, &headers, body)
    }

    /// POSTs a message, with `jsonrpc` added.
    pub fn post(&self, mut message: Value) -> HttpStream {
        message["jsonrpc"] = json!("2.0");
        self.send("POST", &message.to_string())
    }

    /// POSTs a request.
    pub fn begin(&self, method: &str, params: Value) -> HttpStream {
        self.post(json!({"id": 1, "method": method, "params": params}))
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Value {
        let mut reply = self.begin(method, params).finish().json();
        assert!(reply.get("result").is_some(), "{method} failed: {reply}");
        reply["result"].take()
    }

    /// Calls a tool.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        Reply::new(self.request("tools/call", json!({"name": tool, "arguments": arguments})))
    }
}
