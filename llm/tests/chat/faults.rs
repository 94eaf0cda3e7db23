//! Servers that are slow, busy, dead or wrong.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

use foldout_llm::{Chat, ChatError, HealthState};
use foldout_test_support::{LlmResponse, MockLlm};
use futures_util::future::join_all;
use serde_json::json;

use crate::{KEY, ask, client, outcome};

#[tokio::test]
async fn garbage_is_an_error_that_says_what_came() {
    let half = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{\"choices\":";
    for (response, cause) in [
        (LlmResponse::http(200, &[], "<html>Log in</html>"), "not a chat completion: <html>Log in"),
        (LlmResponse::http(200, &[], &"[".repeat(100_000)), "not a chat completion"),
        (LlmResponse::http(200, &[], ""), "(no body)"),
        (LlmResponse::json(200, &json!([1])), "not a chat completion"),
        (LlmResponse::json(200, &json!({"choices": [7]})), "not a chat completion"),
        (LlmResponse::json(200, &json!({"choices": []})), "empty"),
        (LlmResponse::json(200, &json!({"error": "out of memory"})), "out of memory"),
        (LlmResponse::json(422, &json!({"status": 422, "title": "Unprocessable"})), "HTTP 422"),
        (LlmResponse::json(500, &json!({"choices": [{"message": {"content": "Hi."}}]})), "HTTP 500"),
        (LlmResponse::Raw(half.to_vec()), "cannot reach"),
        (LlmResponse::Raw(vec![0xff; 64]), "cannot reach"),
    ] {
        let error = outcome(json!({}), response).await.unwrap_err().to_string();
        assert!(error.contains(cause) && error.len() < 700, "{error}");
    }
}

#[tokio::test]
async fn a_hang_ends_at_the_deadline() {
    let mock = MockLlm::start(|_| LlmResponse::Hang);
    let got = ask(&client(&mock, json!({"timeoutMs": 100}))).await;
    assert_eq!(got, Err(ChatError::TimedOut(Duration::from_millis(100))));
}

#[tokio::test]
async fn rate_limits_and_overload_are_waited_out() {
    let mock = MockLlm::start(|request| match request.index {
        0 => LlmResponse::http(429, &[("Retry-After", "1")], ""),
        1 => LlmResponse::http(529, &[("Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT")], ""),
        _ => LlmResponse::text("Hi."),
    });
    let started = Instant::now();
    assert_eq!(ask(&client(&mock, json!({}))).await.unwrap(), "Hi.");
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_retry_after_past_the_deadline_pauses_every_call() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(500));
    let mock = MockLlm::start(move |_| LlmResponse::http(429, &[("Retry-After", &date)], ""));
    let client = client(&mock, json!({}));
    assert!(matches!(ask(&client).await, Err(ChatError::Refused { status: 429, .. })));
    assert!(matches!(ask(&client).await, Err(ChatError::NotAsked(_))));
    assert_eq!(mock.requests().len(), 1);
}

#[tokio::test]
async fn a_dead_llm_stops_being_tried() {
    let mock = MockLlm::start(|request| match request.index {
        0 => LlmResponse::text("Hi."),
        _ => LlmResponse::http(404, &[], "no such model"),
    });
    let client = client(&mock, json!({}));
    let mut states = vec![client.health().state];
    for _ in 0..6 {
        _ = client.probe().await;
        states.push(client.health().state);
    }
    use HealthState::{Failing, Paused, Untried, Up};
    assert_eq!(states, [Untried, Up, Failing, Failing, Paused, Paused, Paused]);
    let health = client.health();
    assert_eq!((mock.requests().len(), health.calls, health.failures), (4, 4, 3));
    assert!(health.last_error.unwrap().contains("no such model"));
}

#[tokio::test]
async fn no_more_calls_run_at_once_than_the_cap() {
    let (running, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let mock = MockLlm::start(move |_| {
        seen.fetch_max(running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(50));
        running.fetch_sub(1, Ordering::SeqCst);
        LlmResponse::text("Hi.")
    });
    let client = client(&mock, json!({"concurrency": 2}));
    assert!(join_all((0..8).map(|_| ask(&client))).await.iter().all(Result::is_ok));
    assert!(most.load(Ordering::SeqCst) <= 2);
}

#[tokio::test]
async fn the_key_does_not_follow_a_redirect() {
    let elsewhere = MockLlm::saying("Hi.");
    let redirect = LlmResponse::http(307, &[("Location", &elsewhere.url())], "");
    let got = outcome(json!({"apiKey": KEY}), redirect).await;
    assert!(matches!(got, Err(ChatError::Refused { status: 307, .. })));
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn the_key_is_in_nothing_that_can_be_logged() {
    let mock = MockLlm::start(|request| LlmResponse::http(401, &[], &request.headers["authorization"]));
    let client = client(&mock, json!({"apiKey": KEY}));
    let error = ask(&client).await.unwrap_err();
    let shown = format!("{error} {error:?} {:?} {:?}", client.health(), client.config());
    assert!(shown.contains("Bearer ***") && !shown.contains(KEY), "{shown}");
}
