//! Servers and clients that misbehave. After each fault the next call must work.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use foldout_test_support::samples::{call, records, wait_call};
use foldout_test_support::{Client, Sandbox, is_running, sandbox, signal, wait_for};
use serde_json::{Value, json};

use crate::received;

const REPLY: &str = r#"{"jsonrpc":"2.0","id":$ID,"result":{"content":[{"type":"text","text":"TEXT"}]}}"#;

fn reply(text: &str) -> String {
    REPLY.replace("TEXT", text) + "\n"
}

/// What the client gets when the server answers with these bytes.
fn answered_with(sandbox: &Sandbox, client: &mut Client, bytes: impl AsRef<[u8]>) -> Value {
    sandbox.put("output", bytes);
    let id = client.begin_call("write", json!({"path": "output"}));
    let reply = client.finish(id);
    assert_works(client);
    reply
}

fn assert_works(client: &mut Client) {
    assert_eq!(client.call("echo", json!({"text": "fine"})).text, "fine");
}

fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().or(reply["error"]["message"].as_str()).unwrap()
}

#[test]
fn a_server_that_dies_fails_its_calls_and_is_started_again() {
    let sandbox = sandbox!();
    let rows = records(500, "x");
    sandbox.put("rows", &rows);
    let mut client = sandbox.wrap(&[]);
    let outline = client.call("get", json!({"path": "rows"}));
    client.request("logging/setLevel", json!({"level": "debug"}));
    let grandchild = client.call("spawn", json!({})).text.parse().unwrap();
    for id in [client.begin("tools/call", wait_call("wait", "never")), client.begin_call("die", json!({}))] {
        assert!(text(&client.finish(id)).contains("exit status: 3"));
    }
    wait_for("the grandchild to end", || (!is_running(grandchild)).then_some(()));
    assert_eq!(client.whole(outline.handle()), rows);

    assert_eq!(received(&mut client, "tools/call"), [] as [Value; 0], "no call is sent twice");
    assert_eq!(received(&mut client, "initialize")[0]["params"]["clientInfo"]["name"], "tests");
    assert_eq!(received(&mut client, "logging/setLevel").len(), 1);
}

#[test]
fn a_server_that_never_answers_ends_the_proxy_with_an_error() {
    let sandbox = sandbox!();
    let mut client = sandbox.start_wrap(&[], &["sh", "-c", "read -r _; exit 7"].map(String::from));
    let id = client.begin("initialize", json!({}));
    assert!(text(&client.finish(id)).contains("exit status: 7"));
    wait_for("the proxy to end", || (!is_running(client.pid())).then_some(()));
    assert!(!client.close().success());
}

#[test]
fn noise_repeated_ids_and_bad_bytes_cost_nothing() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let noise = format!("Listening...\n\n{{\"level\":\"info\"}}\n[1]\nSent: {}", reply("quoted in a log"));
    assert_eq!(
        text(&answered_with(&sandbox, &mut client, noise + &reply("first") + &reply("second"))),
        "first"
    );
    let mut invalid = reply("a?b").into_bytes();
    *invalid.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xff;
    assert_eq!(text(&answered_with(&sandbox, &mut client, invalid)), "a\u{fffd}b");
    assert_eq!(client.inbox, [] as [Value; 0]);
    assert!(sandbox.log().contains("Listening..."));
}

#[test]
fn half_a_line_fails_only_its_own_call() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    assert!(text(&answered_with(&sandbox, &mut client, format!("{}\n", &REPLY[..50]))).contains("cut off"));
    assert_eq!(
        text(&answered_with(&sandbox, &mut client, REPLY[..50].to_owned() + &reply("whole"))),
        "whole"
    );
}

#[test]
fn a_large_result_with_a_lone_surrogate_is_folded() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let words = "word ".repeat(9000);
    let folded = answered_with(&sandbox, &mut client, reply(&format!(r"{words}\ud83d \ud83d\ude42")));
    let handle = foldout_test_support::Reply::from_text(text(&folded)).handle().to_owned();
    assert_eq!(client.whole(&handle), words + "\u{fffd} 🙂");
}

#[test]
fn a_message_over_the_limit_fails_only_its_own_call() {
    let sandbox = sandbox!();
    sandbox.configure("limits: {messageBytes: 50000}");
    let mut client = sandbox.wrap(&[]);
    let other = client.begin("tools/call", wait_call("wait", "gate"));
    let long = "x".repeat(200_000);
    let id_last = format!(
        "{{\"result\":{{\"id\":{other},\"text\":\"{long}\",\"x\":{{\"id\":{other}}}}},\"jsonrpc\":\"2.0\",\"id\":$ID}}\n"
    );
    for output in [reply(&long), id_last] {
        assert!(text(&answered_with(&sandbox, &mut client, output)).contains("limits.messageBytes"));
    }
    let id = client.begin_call("echo", json!({"text": long}));
    assert!(text(&client.finish(id)).contains("limits.messageBytes"));
    sandbox.put("gate", "untouched");
    assert_eq!(text(&client.finish(other)), "untouched");
}

#[test]
fn a_line_that_is_no_message_gets_an_error() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    for (line, code) in [("{oops", -32700), ("[]", -32600), (r#"{"id":5}"#, -32600)] {
        client.send_line(line);
        assert_eq!(client.receive(|_| true)["error"]["code"], code);
    }
    assert_works(&mut client);
}

#[test]
fn a_flood_waits_for_a_client_that_has_stopped_reading() {
    let sandbox = sandbox!();
    let mut client = sandbox.wrap(&[]);
    let mut flood = call("flood", json!({"count": 1500, "bytes": 40_000}));
    flood["_meta"] = json!({"progressToken": 1});
    let id = client.begin("tools/call", flood);
    std::thread::sleep(std::time::Duration::from_secs(1));
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", client.pid())) {
        let anonymous = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        let kilobytes: usize = anonymous.trim_end_matches("kB").trim().parse().unwrap();
        assert!(kilobytes < 30_000, "{kilobytes} kB in use, of a flood of 60,000");
    }
    for done in 0..1500 {
        assert!(client.receive_line().contains(&format!(r#""progress": {done},"#)));
    }
    assert_eq!(text(&client.finish(id)), "done");
}

#[test]
fn a_burst_of_more_requests_than_fit_is_all_answered() {
    let sandbox = sandbox!();
    let mut command = sandbox.command(&["wrap", "--"]);
    let mut proxy =
        command.args(sandbox.fake_server(&[])).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = proxy.stdin.take().unwrap();
    let burst: String =
        (0..6000).map(|id| format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"ping\"}}\n")).collect();
    let writer = std::thread::spawn(move || stdin.write_all(burst.as_bytes()).map(|()| stdin));
    let replies = BufReader::new(proxy.stdout.take().unwrap()).lines().take(6000);
    assert_eq!(replies.filter(|line| line.as_ref().unwrap().contains(r#""result""#)).count(), 6000);
    drop(writer.join().unwrap());
    assert!(proxy.wait().unwrap().success());
}

#[test]
fn the_whole_process_group_goes_with_the_client() {
    let sandbox = sandbox!();
    let leave: [fn(&mut Client); 2] = [Client::hang_up, |client| signal(client.pid(), "TERM")];
    for leave in leave {
        let mut client = sandbox.wrap(&[]);
        let grandchild = client.call("spawn", json!({})).text.parse().unwrap();
        client.begin("tools/call", wait_call("wait", "never"));
        leave(&mut client);
        wait_for("the grandchild to end", || (!is_running(grandchild)).then_some(()));
        assert!(client.close().success());
    }
}

#[test]
fn a_server_that_ignores_every_request_to_stop_is_killed() {
    let sandbox = sandbox!();
    let stubborn = ["sh", "-c", "trap '' TERM; echo $$ > pid; exec sleep 120"].map(String::from);
    let mut client = sandbox.start_wrap(&[], &stubborn);
    let pid =
        wait_for("its id", || std::fs::read_to_string(sandbox.files().join("pid")).ok()?.trim().parse().ok());
    client.close();
    assert!(!is_running(pid));
}
