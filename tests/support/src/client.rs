//! An MCP client on stdio.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};

use serde_json::{Value, json};

use crate::{PATIENCE, Reply, wait_for};

/// The params of `initialize` for a client of this name.
pub fn hello(name: &str) -> Value {
    json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {"roots": {}},
        "clientInfo": {"name": name, "version": "1"},
    })
}

/// A client and the process that it talks to. It reads only when asked to.
pub struct Client {
    process: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    last_id: u64,
    /// Messages that came while another was awaited: notifications, requests and other replies.
    pub inbox: Vec<Value>,
}

impl Client {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let stdout = BufReader::new(process.stdout.take().expect("piped"));
        let (sender, lines) = sync_channel(0);
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { stdin: process.stdin.take(), process, lines, last_id: 0, inbox: Vec::new() }
    }

    /// The process's id.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Shakes hands, and gives the server's answer.
    pub fn initialize(&mut self) -> Value {
        self.initialize_with(hello("tests"))
    }

    /// Shakes hands with these params.
    pub fn initialize_with(&mut self, params: Value) -> Value {
        let result = self.request("initialize", params);
        self.send(json!({"method": "notifications/initialized"}));
        result
    }

    /// Writes one line as it is.
    pub fn send_line(&mut self, line: &str) {
        let stdin = self.stdin.as_mut().expect("stdin is open");
        stdin.write_all(format!("{line}\n").as_bytes()).expect("the process reads its stdin");
    }

    /// Writes a message, with `jsonrpc` added.
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(&message.to_string());
    }

    /// The next line, as it was written.
    #[track_caller]
    pub fn receive_line(&mut self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("a message from the process")
    }

    /// The first message that `is_wanted`, from the inbox or yet to come.
    #[track_caller]
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(at) = self.inbox.iter().position(&is_wanted) {
            return self.inbox.remove(at);
        }
        loop {
            let message = serde_json::from_str(&self.receive_line()).expect("only JSON on stdout");
            if is_wanted(&message) {
                return message;
            }
            self.inbox.push(message);
        }
    }

    /// Sends a request, and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// Sends a `tools/call`, and gives its id.
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The whole reply to the request with this id.
    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let mut reply = self.finish(id);
        assert!(reply.get("result").is_some(), "{method} failed: {reply}");
        reply["result"].take()
    }

    /// The tools on the first page of the list.
    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["tools"].as_array().expect("a list of tools").clone()
    }

    /// Calls a tool.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        Reply::new(self.request("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    /// Calls `read_section`, which must succeed.
    #[track_caller]
    pub fn read(&mut self, handle: &str, mut arguments: Value) -> Reply {
        arguments["result"] = json!(handle);
        let reply = self.call("read_section", arguments);
        assert!(!reply.is_error(), "{}", reply.text);
        reply
    }

    /// The original behind `handle`, put together from its pages.
    #[track_caller]
    pub fn whole(&mut self, handle: &str) -> String {
        let mut page =
            |page| self.read(handle, json!({"section": "raw", "page": page, "max_bytes": 200_000}));
        let first = page(1);
        (2..=first.pages()).fold(first.body().to_owned(), |text, number| text + page(number).body())
    }

    /// Closes the process's stdin, as a client does when it leaves.
    pub fn hang_up(&mut self) {
        self.stdin = None;
    }

    /// Hangs up, and waits for the process to end.
    pub fn close(&mut self) -> ExitStatus {
        self.hang_up();
        wait_for("the process to end", || {
            self.lines.try_iter().for_each(drop);
            self.process.try_wait().expect("a child of ours")
        })
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.kill();
        } else {
            self.close();
        }
    }
}
