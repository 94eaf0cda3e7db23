//! `summarize` within a small context, and with a model that reasons.

use foldout_test_support::{Client, LlmRequest, LlmResponse, MockLlm, Sandbox};
use serde_json::{Value, json};

use crate::{GIST, NARRATIVE, sandbox_with, warnings};

/// That of the manual's llama.cpp example.
const CONTEXT: usize = 4_096;

fn after_calls(sandbox: &Sandbox, calls: usize, text: &str) -> Client {
    let mut client = sandbox.wrap(NARRATIVE);
    for call in 0..calls {
        client.call("echo", json!({"text": format!("{call} {text}")}));
    }
    client
}

fn cap(request: &LlmRequest) -> usize {
    let cap = request.body.get("max_completion_tokens").unwrap_or(&request.body["max_tokens"]);
    cap.as_u64().unwrap() as usize
}

/// A server that refuses a request unless prompt and answer fit its context.
fn server(tokens: fn(&str) -> usize) -> MockLlm {
    MockLlm::start(move |request| {
        let messages = request.body["messages"].as_array().unwrap();
        let prompt: usize = messages.iter().map(|message| tokens(message["content"].as_str().unwrap())).sum();
        if prompt + cap(request) <= CONTEXT {
            return LlmResponse::text(GIST);
        }
        LlmResponse::json(400, &json!({"error": {"type": "exceed_context_size_error"}}))
    })
}

/// Three letters are a token, and so is each other byte but a space.
fn like_a_tokenizer(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).map(|word| word.len().div_ceil(3));
    words.sum::<usize>() + text.bytes().filter(|byte| !byte.is_ascii_alphabetic() && *byte != b' ').count()
}

#[test]
fn forty_calls_of_any_kind_fit_the_manuals_context_at_the_first_try() {
    for text in ["hello", &"0123456789".repeat(200), &"東京🙂".repeat(400), &"the queue is full ".repeat(99)]
    {
        let mock = server(like_a_tokenizer);
        let sandbox = sandbox_with(&mock, json!({"contextTokens": CONTEXT}));
        let reply = after_calls(&sandbox, 40, text).call("summarize", json!({})).json();
        assert_eq!(json!([reply["narrative"], reply["records_summarized"]]), json!([GIST, 40]), "{reply}");
        assert!(mock.requests().len() == 1 && warnings(&reply).contains("shortened to fit"), "{reply}");
    }
}

#[test]
fn what_does_not_fit_is_left_out_and_counted() {
    let mock = server(like_a_tokenizer);
    let sandbox = sandbox_with(&mock, json!({"contextTokens": CONTEXT}));
    let arguments = json!({"max_records": 200, "focus": "🙂".repeat(2_000)});
    let reply = after_calls(&sandbox, 200, "hello").call("summarize", arguments).json();
    let skipped = reply["records_skipped"].as_u64().unwrap() as usize;
    let cited = reply["cited_record_hashes"].as_array().unwrap();
    assert!(reply["narrative"] == GIST && skipped > 0 && cited.len() + skipped == 200, "{reply}");
    assert!(warnings(&reply).contains(&format!("the newest {skipped} records left out")), "{reply}");
    assert!(warnings(&reply).contains("`focus` shortened") && !warnings(&reply).contains("max_records"));
    let prompts = mock.prompts();
    assert!(prompts.len() == 1 && prompts[0].contains(&format!("{skipped} newer are left out")));
    assert!(cited.iter().all(|hash| prompts[0].contains(&hash.as_str().unwrap()[7..19])));
}

#[test]
fn the_worst_tokenizer_costs_one_more_try() {
    let mock = server(str::len);
    let sandbox = sandbox_with(&mock, json!({"contextTokens": CONTEXT}));
    let reply = after_calls(&sandbox, 40, &"word ".repeat(99)).call("summarize", json!({})).json();
    assert_eq!((&reply["narrative"], mock.requests().len()), (&json!(GIST), 2), "{reply}");
}

#[test]
fn a_context_that_holds_no_record_costs_no_call() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({"contextTokens": 100}));
    let reply = after_calls(&sandbox, 1, "hello").call("summarize", json!({})).json();
    assert!(warnings(&reply).contains("raise `llm.contextTokens`") && mock.requests().is_empty(), "{reply}");
}

/// The caps of two narratives in one session, and the second, from a model that reasons for `needed` tokens.
fn with_a_reasoning_model(settings: Value, needed: usize) -> (Vec<usize>, Value) {
    let mock = MockLlm::start(move |request| {
        let error = |message| LlmResponse::json(400, &json!({"error": {"message": message}}));
        match request.body.get("max_tokens") {
            Some(_) => error("Use 'max_completion_tokens'."),
            None if cap(request) < needed => error("Could not finish the message."),
            None => LlmResponse::text(GIST),
        }
    });
    let sandbox = sandbox_with(&mock, settings);
    let mut client = after_calls(&sandbox, 40, &"word ".repeat(99));
    client.call("summarize", json!({}));
    let reply = client.call("summarize", json!({})).json();
    (mock.requests().iter().map(cap).collect(), reply)
}

#[test]
fn a_reasoning_model_gets_more_tokens_and_keeps_them() {
    let (caps, reply) = with_a_reasoning_model(json!({}), 5_000);
    assert_eq!((caps, &reply["narrative"]), (vec![4_000, 4_000, 6_048, 6_048], &json!(GIST)));
}

#[test]
fn room_for_reasoning_comes_out_of_the_prompt_and_ends_at_the_context() {
    let (_, reply) = with_a_reasoning_model(json!({"contextTokens": CONTEXT}), 2_000);
    assert_eq!(reply["narrative"], GIST);
    let (caps, reply) = with_a_reasoning_model(json!({"contextTokens": CONTEXT}), 5_000);
    assert!(caps.len() == 4 && caps.iter().all(|cap| *cap < CONTEXT), "{caps:?}");
    assert!(warnings(&reply).contains("on reasoning; raise `llm.contextTokens`"), "{reply}");
}
