//! A real Valkey, from the `PATH`.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::wait_for;

/// A server on loopback that saves nothing. Dropping it kills it.
pub struct Valkey {
    process: Child,
    port: u16,
}

impl Valkey {
    /// The password in [`url`](Self::url).
    pub const PASSWORD: &str = "planted-password";

    /// Starts one on a free port.
    pub fn start() -> Self {
        let free =
            TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr()).expect("a free port");
        Self::on_port(free.port())
    }

    /// Starts one where another was.
    pub fn on_port(port: u16) -> Self {
        let process = Command::new("valkey-server")
            .args(["--bind", "127.0.0.1", "--port", &port.to_string()])
            .args(["--save", "", "--requirepass", Self::PASSWORD])
            .stdout(Stdio::null())
            .spawn()
            .expect("valkey-server is on the PATH");
        let server = Self { process, port };
        wait_for("Valkey to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
        server
    }

    /// The value for `store.url`.
    pub fn url(&self) -> String {
        format!("redis://:{}@127.0.0.1:{}", Self::PASSWORD, self.port)
    }

    /// Kills it, and gives the port that it had.
    pub fn stop(self) -> u16 {
        self.port
    }
}

impl Drop for Valkey {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
