//! What each provider is sent, and what is made of its answers.

use foldout_llm::{Chat, ChatClient, ChatError, LlmConfig, Prompt};
use foldout_test_support::{LlmResponse, MockLlm};
use serde_json::{Value, json};

use crate::{KEY, ask, client, outcome, prompt};

fn choice(message: Value, finish_reason: &str) -> LlmResponse {
    LlmResponse::json(200, &json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

#[tokio::test]
async fn a_local_model_gets_only_the_fields_that_all_servers_know() {
    let mock = MockLlm::saying(" Hi. ");
    assert_eq!(ask(&client(&mock, json!({}))).await.unwrap(), "Hi.");
    let request = &mock.requests()[0];
    let messages = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello?"}]);
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.body, json!({"model": "mock", "messages": messages, "max_tokens": 50}));
    assert!(!request.headers.contains_key("authorization"));
}

#[tokio::test]
async fn settings_reach_the_request() {
    let key_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&key_file, format!("{KEY}\r\n")).unwrap();
    let mock = MockLlm::saying("Hi.");
    let settings = json!({
        "baseUrl": format!("{}/chat/completions/?api-version=1", mock.url()),
        "apiKeyFile": key_file.path(),
        "tokenLimitField": "max_completion_tokens",
        "temperature": 0.5,
        "extraBody": {"reasoning_effort": "none"},
    });
    ask(&client(&mock, settings)).await.unwrap();
    let request = &mock.requests()[0];
    assert_eq!(request.path, "/v1/chat/completions?api-version=1");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    let sent =
        ["max_tokens", "max_completion_tokens", "temperature", "reasoning_effort"].map(|f| &request.body[f]);
    assert_eq!(json!(sent), json!([null, 50, 0.5, "none"]));
}

#[test]
fn a_config_that_cannot_work_says_why() {
    let new = |config: Value| ChatClient::new(&serde_json::from_value::<LlmConfig>(config).unwrap());
    assert!(new(json!({"waitMs": 5, "apiKey": KEY})).unwrap().is_none());
    for (config, cause) in [
        (json!({"model": "m"}), "`baseUrl`"),
        (json!({"provider": "anthropic"}), "`model`"),
        (json!({"baseUrl": "localhost:11434"}), "must be a URL"),
        (json!({"baseUrl": "http://127.0.0.1", "apiKeyFile": "/no/such/key"}), "/no/such/key"),
        (json!({"baseUrl": "http://127.0.0.1", "apiKey": "two\nlines"}), "one word"),
    ] {
        let error = new(config).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn the_name_of_the_token_limit_is_learned_once() {
    let mock = MockLlm::start(|request| match request.body.get("max_tokens") {
        Some(_) => LlmResponse::json(400, &json!({"error": {"message": "Use 'max_completion_tokens'."}})),
        None => LlmResponse::text("Hi."),
    });
    let client = client(&mock, json!({}));
    assert!(ask(&client).await.is_ok() && ask(&client).await.is_ok());
    assert_eq!(mock.requests().len(), 3);
}

#[tokio::test]
async fn reasoning_is_never_the_answer() {
    let blocks = json!([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi."}]);
    for (message, finish_reason, wanted) in [
        (json!({"content": "<think>Hm.</think>\nHi."}), "stop", Ok("Hi.")),
        (json!({"content": "Hm, no opening tag.</think>Hi."}), "stop", Ok("Hi.")),
        (json!({"content": blocks}), "stop", Ok("Hi.")),
        (json!({"content": "Hi.", "reasoning": "Hm."}), "stop", Ok("Hi.")),
        (json!({"content": "<think>Hm, and"}), "length", Err(ChatError::OnlyReasoning)),
        (json!({"content": null, "reasoning_content": "Hm."}), "stop", Err(ChatError::OnlyReasoning)),
        (json!({"content": "Hi, and"}), "length", Err(ChatError::CutOff("length".into()))),
        (json!({"content": null, "refusal": "No."}), "stop", Err(ChatError::CutOff("refusal".into()))),
        (json!({"content": " \n"}), "stop", Err(ChatError::Empty)),
    ] {
        let got = outcome(json!({}), choice(message.clone(), finish_reason)).await;
        assert_eq!(got, wanted.map(String::from), "{message}");
    }
}

#[tokio::test]
async fn a_reasoning_model_is_given_room_once_it_has_needed_it() {
    let mock = MockLlm::start(|request| match request.body["max_tokens"].as_u64() {
        Some(..1_000) => choice(json!({"content": "", "reasoning": "Hm, and"}), "length"),
        _ => LlmResponse::text("Hi."),
    });
    let client = client(&mock, json!({"reasoningTokens": 1_000}));
    assert!(ask(&client).await.is_ok() && ask(&client).await.is_ok());
    let limits: Vec<_> = mock.requests().iter().map(|request| request.body["max_tokens"].clone()).collect();
    assert_eq!(limits, [50, 1_050, 1_050]);
}

/// The caps that two questions were sent with, and the last answer.
async fn caps_of_two(settings: Value, respond: impl Fn(u64) -> LlmResponse + Send + Sync + 'static) -> Value {
    let mock = MockLlm::start(move |request| respond(request.body["max_tokens"].as_u64().unwrap()));
    let client = client(&mock, settings);
    _ = ask(&client).await;
    let answer = ask(&client).await.ok();
    let caps: Vec<_> = mock.requests().iter().map(|request| request.body["max_tokens"].clone()).collect();
    json!([caps, answer])
}

fn bad_request(message: &str) -> LlmResponse {
    LlmResponse::json(400, &json!({"error": {"message": message}}))
}

#[tokio::test]
async fn every_sign_of_hidden_reasoning_gets_more_tokens_which_are_remembered() {
    let hi =
        json!({"choices": [{"message": {"content": "Hi."}}], "content": [{"type": "text", "text": "Hi."}]});
    for (provider, too_few) in [
        ("openai", bad_request("Could not finish the message because max_tokens was reached.")),
        ("openai", choice(json!({"content": ""}), "length")),
        ("openai", choice(json!({"content": null}), "length")),
        ("anthropic", LlmResponse::json(200, &json!({"content": [], "stop_reason": "max_tokens"}))),
        ("anthropic", bad_request("`max_tokens` must be greater than `thinking.budget_tokens`.")),
    ] {
        let enough = LlmResponse::json(200, &hi);
        let respond = move |cap| if cap < 3_000 { too_few.clone() } else { enough.clone() };
        let got = caps_of_two(json!({"provider": provider}), respond).await;
        assert_eq!(got, json!([[50, 2_098, 8_242, 8_242], "Hi."]));
    }
}

#[tokio::test]
async fn room_for_reasoning_ends_at_its_bound_the_context_and_the_models_limit() {
    let never = |_| choice(json!({"content": ""}), "length");
    assert_eq!(caps_of_two(json!({}), never).await, json!([[50, 2_098, 8_242, 8_242], null]));
    assert_eq!(caps_of_two(json!({"contextTokens": 1_000}), never).await, json!([[50, 997, 997], null]));
    let limited = move |cap| if cap > 4_096 { bad_request("max_tokens is too large") } else { never(cap) };
    assert_eq!(caps_of_two(json!({}), limited).await, json!([[50, 2_098, 8_242, 2_098, 2_098], null]));
}

#[tokio::test]
async fn overflow_is_told_apart_whatever_its_status() {
    for (status, error) in [
        (400, json!({"type": "exceed_context_size_error"})),
        (500, json!({"message": "Context size has been exceeded."})),
        (400, json!({"code": "context_length_exceeded"})),
        (400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"})),
    ] {
        let got = outcome(json!({}), LlmResponse::json(status, &json!({"error": error}))).await;
        assert!(matches!(got, Err(ChatError::ContextOverflow(_))), "{got:?}");
    }
}

#[tokio::test]
async fn a_prompt_that_was_silently_shortened_is_an_overflow() {
    let mock = MockLlm::start(|request| {
        let usage = json!({"prompt_tokens": if request.index == 0 { 2_048 } else { 5_020 }});
        LlmResponse::json(200, &json!({"choices": [{"message": {"content": "Hi."}}], "usage": usage}))
    });
    let (client, long) = (client(&mock, json!({})), Prompt { user: "word ".repeat(5_000), ..prompt() });
    assert!(matches!(client.complete(&long).await, Err(ChatError::ContextOverflow(_))));
    assert!(client.complete(&long).await.is_ok());
}

#[tokio::test]
async fn anthropic_gets_its_own_headers_and_shape() {
    let content = json!([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi."}]);
    let reply = json!({"model": "mock-1", "content": content, "stop_reason": "end_turn"});
    let mock = MockLlm::start(move |_| LlmResponse::json(200, &reply));
    for base_url in [mock.url(), mock.url().replace("/v1", "")] {
        let client = client(&mock, json!({"provider": "anthropic", "baseUrl": base_url, "apiKey": KEY}));
        let completion = client.complete(&prompt()).await.unwrap();
        assert_eq!((&*completion.text, &*completion.model), ("Hi.", "mock-1"));
    }
    let messages = json!([{"role": "user", "content": "Hello?"}]);
    for request in mock.requests() {
        assert_eq!(request.path, "/v1/messages");
        assert_eq!(request.headers["x-api-key"], KEY);
        assert_eq!(request.headers["anthropic-version"], "2023-06-01");
        assert!(!request.headers.contains_key("authorization"));
        let body = json!({"model": "mock", "system": "Be brief.", "messages": messages, "max_tokens": 50});
        assert_eq!(request.body, body);
    }
}

#[tokio::test]
async fn an_unfinished_anthropic_answer_is_an_error() {
    for reason in ["max_tokens", "refusal", "model_context_window_exceeded"] {
        let reply = json!({"content": [{"type": "text", "text": "Hi, and"}], "stop_reason": reason});
        let got = outcome(json!({"provider": "anthropic"}), LlmResponse::json(200, &reply)).await;
        assert_eq!(got, Err(ChatError::CutOff(reason.into())));
    }
}
