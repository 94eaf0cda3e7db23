//! The fake server behind a URL.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::{Sandbox, http};

/// `tests/servers/fake.py --http …`. Dropping it stops it.
pub struct RemoteServer {
    process: Child,
    /// Where it listens.
    pub address: SocketAddr,
}

impl RemoteServer {
    /// Starts it with these flags, which must include `--http`.
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let line = sandbox.fake_server(flags);
        let mut command = sandbox.program(&line[0]);
        let mut process = command.args(&line[1..]).stdout(Stdio::piped()).spawn().expect("python3 runs");
        let mut port = String::new();
        BufReader::new(process.stdout.take().expect("piped")).read_line(&mut port).expect("its port");
        Self { process, address: ([127, 0, 0, 1], port.trim().parse().expect("a port")).into() }
    }

    /// Its MCP endpoint.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// The headers of each request that it has had, in lower case, with `:method`.
    pub fn requests(&self) -> Vec<Value> {
        let requests = http(self.address, "GET", "/requests", &[], "").finish().json();
        requests.as_array().expect("a list").clone()
    }

    /// POSTs to one of its controls, such as `/forget`.
    pub fn control(&self, path: &str) {
        assert_eq!(http(self.address, "POST", path, &[], "").finish().status, 200);
    }
}

impl Drop for RemoteServer {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
