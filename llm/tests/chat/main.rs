//! The chat client against mock servers on loopback.
#![allow(clippy::unwrap_used)]

mod faults;
mod providers;

use foldout_llm::{Chat, ChatClient, ChatError, Prompt};
use foldout_test_support::{LlmResponse, MockLlm};
use serde_json::{Value, json};

const KEY: &str = "sk-planted-0123456789";

/// A client of `mock`, with `settings` on top of the defaults.
fn client(mock: &MockLlm, settings: Value) -> ChatClient {
    let mut config = json!({"baseUrl": mock.url(), "model": "mock"});
    config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    ChatClient::new(&serde_json::from_value(config).unwrap()).unwrap().unwrap()
}

fn prompt() -> Prompt {
    Prompt { system: "Be brief.".into(), user: "Hello?".into(), max_tokens: 50, retry: true }
}

async fn ask(client: &ChatClient) -> Result<String, ChatError> {
    client.complete(&prompt()).await.map(|completion| completion.text)
}

/// What comes of one `response`, with no second try.
async fn outcome(settings: Value, response: LlmResponse) -> Result<String, ChatError> {
    let mock = MockLlm::start(move |_| response.clone());
    let completion = client(&mock, settings).complete(&Prompt { retry: false, ..prompt() }).await;
    assert_eq!(mock.requests().len(), 1);
    completion.map(|completion| completion.text)
}
