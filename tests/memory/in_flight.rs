//! Servers wait while large messages are in hand, and no call fails or hangs for it.

use std::sync::Arc;
use std::time::Duration;

use foldout_mcp::{Caller, Endpoint, Message, Program, Remote, Server, Sharing, Upstream};
use foldout_test_support::samples::call;
use foldout_test_support::{RemoteServer, Sandbox, hello, sandbox};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep, timeout};

use crate::MB;

const MESSAGE_CAP: usize = 256 * MB;
const RESULT_BYTES: usize = 30 * MB;
/// How many such results can be in hand before their server has to wait.
const RESULTS_THAT_FIT: usize = 3;
const BURST: usize = 5;
/// A server that sends nothing for this long is waiting, though not yet for so long that it is let go on.
const QUIET: Duration = Duration::from_millis(500);
/// Only a hang takes this long.
const DEADLINE: Duration = Duration::from_secs(90);

/// The budget belongs to the process, so its tests take turns.
static BUDGET: Mutex<()> = Mutex::const_new(());

fn upstream(endpoint: Endpoint, sharing: Sharing) -> Arc<Upstream> {
    Upstream::new(Server::new("test", Ok(endpoint), MESSAGE_CAP), sharing)
}

fn stdio_server(sandbox: &Sandbox) -> Endpoint {
    let mut args = sandbox.fake_server(&[]);
    let command = args.remove(0);
    Endpoint::Program(Program { command, args, ..Program::default() })
}

fn http_server(server: &RemoteServer) -> Endpoint {
    Endpoint::Remote(Remote {
        url: server.url().parse().unwrap(),
        headers: http::HeaderMap::new(),
        legacy: false,
        credentials: None,
        login_hint: String::new(),
    })
}

/// A server that is this shell script.
fn script(sandbox: &Sandbox, script: &str) -> Arc<Upstream> {
    let args = vec!["-c".to_owned(), script.to_owned()];
    let program =
        Program { command: "sh".to_owned(), args, cwd: Some(sandbox.files()), ..Program::default() };
    upstream(Endpoint::Program(program), Sharing::Direct)
}

async fn connect(endpoint: Endpoint) -> Arc<Upstream> {
    let upstream = upstream(endpoint, Sharing::Shared);
    request(upstream.clone(), Message::request("initialize", &hello("test").to_string())).await;
    upstream
}

async fn request(upstream: Arc<Upstream>, request: Message) -> Message {
    timeout(DEADLINE, upstream.request(request, &Caller::nobody())).await.unwrap().unwrap()
}

fn get(path: &str) -> Message {
    Message::request("tools/call", &call("get", json!({"path": path})).to_string())
}

/// Asks for `count` large results at once.
fn burst(sandbox: &Sandbox, upstream: &Arc<Upstream>, count: usize) -> JoinSet<Message> {
    sandbox.put("large", "x".repeat(RESULT_BYTES));
    (0..count).map(|_| request(upstream.clone(), get("large"))).collect()
}

/// The next reply, and those that follow it while it is held.
async fn replies_until_quiet(calls: &mut JoinSet<Message>) -> Vec<Message> {
    let mut replies = vec![calls.join_next().await.unwrap().unwrap()];
    while let Ok(Some(reply)) = timeout(QUIET, calls.join_next()).await {
        replies.push(reply.unwrap());
    }
    replies
}

/// Two servers that have each sent so much of a message that there is no room for a third, and stopped.
async fn stalled_servers(sandbox: &Sandbox) -> Vec<Arc<Upstream>> {
    let mut servers = Vec::new();
    for marker in ["first", "second"] {
        let server = script(sandbox, &format!("head -c {} /dev/zero; touch {marker}; read never", 10 * MB));
        server.start().unwrap();
        servers.push(server);
        timeout(DEADLINE, file_exists(sandbox, marker)).await.unwrap();
    }
    servers
}

async fn file_exists(sandbox: &Sandbox, name: &str) {
    while !sandbox.files().join(name).exists() {
        sleep(Duration::from_millis(20)).await;
    }
}

async fn assert_waits_for_room(sandbox: &Sandbox, endpoint: Endpoint) {
    let upstream = connect(endpoint).await;
    let mut calls = burst(sandbox, &upstream, BURST);
    while !calls.is_empty() {
        let held = replies_until_quiet(&mut calls).await;
        assert!(held.len() <= RESULTS_THAT_FIT, "{} results were in hand at once", held.len());
        assert!(held.iter().all(|reply| reply.body().len() > RESULT_BYTES));
    }
    upstream.stop().await;
}

#[tokio::test]
async fn a_stdio_server_waits_until_earlier_results_are_dropped() {
    let _turn = BUDGET.lock().await;
    let sandbox = sandbox!();
    assert_waits_for_room(&sandbox, stdio_server(&sandbox)).await;
}

#[tokio::test]
async fn a_remote_server_waits_until_earlier_results_are_dropped() {
    let _turn = BUDGET.lock().await;
    for transport in ["streamable", "sse"] {
        let sandbox = sandbox!();
        let server = RemoteServer::start(&sandbox, &["--http", transport]);
        assert_waits_for_room(&sandbox, http_server(&server)).await;
    }
}

#[tokio::test]
async fn a_message_larger_than_the_budget_gets_through() {
    let _turn = BUDGET.lock().await;
    let sandbox = sandbox!();
    sandbox.put("huge", "x".repeat(140 * MB));
    let upstream = connect(stdio_server(&sandbox)).await;
    assert!(request(upstream.clone(), get("huge")).await.body().len() > 140 * MB);
    upstream.stop().await;
}

#[tokio::test]
async fn results_that_nobody_takes_do_not_keep_out_the_rest() {
    let _turn = BUDGET.lock().await;
    let sandbox = sandbox!();
    let upstream = connect(stdio_server(&sandbox)).await;
    let held = burst(&sandbox, &upstream, RESULTS_THAT_FIT + 1).join_all().await;
    assert!(held.iter().all(|reply| reply.body().len() > RESULT_BYTES));
    upstream.stop().await;
}

#[tokio::test]
async fn servers_that_stall_in_a_message_do_not_keep_out_another() {
    let _turn = BUDGET.lock().await;
    let sandbox = sandbox!();
    let _stalled = stalled_servers(&sandbox).await;
    let upstream = connect(stdio_server(&sandbox)).await;
    let replies = burst(&sandbox, &upstream, 1).join_all().await;
    assert!(replies[0].body().len() > RESULT_BYTES);
    upstream.stop().await;
}

#[tokio::test]
async fn the_reply_of_a_server_that_exits_while_it_waits_is_not_lost() {
    let _turn = BUDGET.lock().await;
    let sandbox = sandbox!();
    let _stalled = stalled_servers(&sandbox).await;
    // Reading stops after the first MiB, and the rest just fits in the pipe.
    let length = (1 << 20) + (64 << 10);
    let envelope = Message::result("1", r#""""#).as_str().len();
    let reply = Message::result("1", &json!("x".repeat(length - envelope)).to_string());
    sandbox.put("reply", format!("{}\n", reply.as_str()));

    let upstream = script(&sandbox, "read request; cat reply");
    assert_eq!(request(upstream, get("any").with_id("1")).await.as_str().len(), length);
}

#[tokio::test]
async fn the_list_of_tools_does_not_wait_behind_results() {
    let _turn = BUDGET.lock().await;
    let sandbox = sandbox!();
    let upstream = connect(stdio_server(&sandbox)).await;
    let mut calls = burst(&sandbox, &upstream, BURST);
    let _held = replies_until_quiet(&mut calls).await;

    // A paused clock stands still while a blocking task runs, so no timeout can make room.
    tokio::time::pause();
    let (_keep_waiting, done) = std::sync::mpsc::channel::<()>();
    spawn_blocking(move || done.recv_timeout(DEADLINE));
    let asked = Instant::now();
    let list = request(upstream, Message::request("tools/list", "{}")).await;
    assert!(list.find(&["tools"]).is_some());
    assert_eq!(asked.elapsed(), Duration::ZERO);
}
