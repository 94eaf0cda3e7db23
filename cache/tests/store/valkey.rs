//! A real Valkey, and what happens when it goes away. `.ci/valkey.sh` runs these.

use std::sync::Arc;

use foldout_cache::{Keep, Store, StoreConfig};
use foldout_test_support::Valkey;

use crate::{SHELF, entries, result, until_recovered};

pub fn open_with(url: String, config: StoreConfig) -> Arc<dyn Store> {
    foldout_cache::open(&StoreConfig { url: Some(url), ..config }, "unused".as_ref())
}

fn open(server: &Valkey) -> Arc<dyn Store> {
    open_with(server.url(), StoreConfig::default())
}

fn command(server: &Valkey, words: &[&str]) {
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    redis::cmd(words[0]).arg(&words[1..]).exec(&mut connection).unwrap();
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn what_is_stored_while_it_is_away_reaches_it_later() {
    let server = Valkey::start();
    let store = open(&server);
    store.put_result("me", "before", result("one")).await.unwrap();
    let port = server.stop();

    store.put_result("me", "during", result("two")).await.unwrap();
    store.set(SHELF, entries(&[("k", "v")]), Keep::Forever).await.unwrap();
    assert_eq!(store.result("me", "before").await.unwrap(), Some(result("one")));
    assert_eq!(store.result("me", "during").await.unwrap(), Some(result("two")));
    assert!(store.result("me", "elsewhere").await.unwrap_err().to_string().contains("unavailable"));

    let server = Valkey::on_port(port);
    until_recovered(&*store).await;
    let other = open(&server);
    assert_eq!(other.result("me", "during").await.unwrap(), Some(result("two")));
    assert_eq!(other.list(SHELF).await.unwrap(), entries(&[("k", "v")]));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn a_closed_connection_is_no_outage() {
    let server = Valkey::start();
    let store = open(&server);
    store.put_result("me", "a", result("one")).await.unwrap();
    command(&server, &["CLIENT", "KILL", "TYPE", "normal"]);
    store.put_result("me", "b", result("two")).await.unwrap();
    assert_eq!(open(&server).result("me", "b").await.unwrap(), Some(result("two")));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn a_server_that_hangs_fails_no_write() {
    let server = Valkey::start();
    let store = open(&server);
    store.secret().await;
    command(&server, &["CLIENT", "PAUSE", "600000"]);
    store.put_result("me", "h", result("text")).await.unwrap();
    assert_eq!(store.result("me", "h").await.unwrap(), Some(result("text")));
    assert!(store.status().await.fault.unwrap().contains("no answer"));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn a_full_server_is_still_read() {
    let server = Valkey::start();
    open(&server).put_result("me", "old", result("one")).await.unwrap();
    command(&server, &["CONFIG", "SET", "maxmemory", "1"]);
    let store = open(&server);
    store.put_result("me", "new", result("two")).await.unwrap();
    assert!(store.status().await.fault.unwrap().contains("OOM"));
    assert_eq!(store.result("me", "old").await.unwrap(), Some(result("one")));

    command(&server, &["CONFIG", "SET", "maxmemory", "0"]);
    until_recovered(&*store).await;
    assert_eq!(open(&server).result("me", "new").await.unwrap(), Some(result("two")));
}

#[tokio::test]
#[ignore = "needs valkey-server"]
async fn no_status_shows_the_password() {
    let server = Valkey::start();
    let (wrong, malformed) =
        (server.url().replace('@', "-wrong@"), server.url().replace("redis:", "reddis:"));
    for url in [wrong, malformed] {
        let status = open_with(url, StoreConfig::default()).status().await;
        assert!(status.fault.is_some() && !format!("{status:?}").contains(Valkey::PASSWORD), "{status:?}");
    }
}
