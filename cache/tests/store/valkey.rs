//! A real Valkey, and what happens when it goes away. `.ci/valkey.sh` runs these.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use foldout_cache::{Keep, Store, StoreConfig};

use crate::{SHELF, entries, result, until_recovered};

const PASSWORD: &str = "planted-password";

pub struct Server {
    process: Child,
    port: u16,
}

impl Server {
    pub fn start() -> Self {
        let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        Self::on_port(free.port())
    }

    fn on_port(port: u16) -> Self {
        let process = Command::new("valkey-server")
            .args([
                "--bind",
                "127.0.0.1",
                "--port",
                &port.to_string(),
                "--save",
                "",
                "--requirepass",
                PASSWORD,
            ])
            .stdout(Stdio::null())
            .spawn()
            .expect("valkey-server is on the PATH");
        let server = Self { process, port };
        for _ in 0..3000 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return server;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("valkey-server did not start");
    }

    fn url(&self) -> String {
        format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port)
    }

    pub fn open(&self, config: StoreConfig) -> Arc<dyn Store> {
        foldout_cache::open(&StoreConfig { url: Some(self.url()), ..config }, "unused".as_ref())
    }

    fn command(&self, words: &[&str]) {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::cmd(words[0]).arg(&words[1..]).exec(&mut connection).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn what_is_stored_while_it_is_away_reaches_it_later() {
    let server = Server::start();
    let (store, port) = (server.open(StoreConfig::default()), server.port);
    store.put_result("me", "before", result("one")).await.unwrap();
    drop(server);

    store.put_result("me", "during", result("two")).await.unwrap();
    store.set(SHELF, entries(&[("k", "v")]), Keep::Forever).await.unwrap();
    assert_eq!(store.result("me", "before").await.unwrap(), Some(result("one")));
    assert_eq!(store.result("me", "during").await.unwrap(), Some(result("two")));
    assert!(store.result("me", "elsewhere").await.unwrap_err().to_string().contains("unavailable"));

    let server = Server::on_port(port);
    until_recovered(&*store).await;
    let other = server.open(StoreConfig::default());
    assert_eq!(other.result("me", "during").await.unwrap(), Some(result("two")));
    assert_eq!(other.list(SHELF).await.unwrap(), entries(&[("k", "v")]));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn a_closed_connection_is_no_outage() {
    let server = Server::start();
    let store = server.open(StoreConfig::default());
    store.put_result("me", "a", result("one")).await.unwrap();
    server.command(&["CLIENT", "KILL", "TYPE", "normal"]);
    store.put_result("me", "b", result("two")).await.unwrap();
    assert_eq!(server.open(StoreConfig::default()).result("me", "b").await.unwrap(), Some(result("two")));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn a_server_that_hangs_fails_no_write() {
    let server = Server::start();
    let store = server.open(StoreConfig::default());
    store.secret().await;
    server.command(&["CLIENT", "PAUSE", "600000"]);
    store.put_result("me", "h", result("text")).await.unwrap();
    assert_eq!(store.result("me", "h").await.unwrap(), Some(result("text")));
    assert!(store.status().await.fault.unwrap().contains("no answer"));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn a_full_server_is_still_read() {
    let server = Server::start();
    server.open(StoreConfig::default()).put_result("me", "old", result("one")).await.unwrap();
    server.command(&["CONFIG", "SET", "maxmemory", "1"]);
    let store = server.open(StoreConfig::default());
    store.put_result("me", "new", result("two")).await.unwrap();
    assert!(store.status().await.fault.unwrap().contains("OOM"));
    assert_eq!(store.result("me", "old").await.unwrap(), Some(result("one")));

    server.command(&["CONFIG", "SET", "maxmemory", "0"]);
    until_recovered(&*store).await;
    assert_eq!(server.open(StoreConfig::default()).result("me", "new").await.unwrap(), Some(result("two")));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn no_status_shows_the_password() {
    let server = Server::start();
    let (wrong, malformed) =
        (server.url().replace('@', "-wrong@"), server.url().replace("redis:", "reddis:"));
    for url in [wrong, malformed] {
        let config = StoreConfig { url: Some(url), ..StoreConfig::default() };
        let status = foldout_cache::open(&config, "unused".as_ref()).status().await;
        assert!(status.fault.is_some() && !format!("{status:?}").contains(PASSWORD), "{status:?}");
    }
}
