//! The OpenAI chat completions API, as its many servers speak it.

use serde_json::{Value, json};

use super::reply::{Reply, text_of};
use super::{Prompt, TokenLimitField};

pub(super) const PATH: &str = "chat/completions";

/// Only fields that every server knows: some refuse any other.
pub(super) fn request(prompt: &Prompt, max_tokens: usize, field: TokenLimitField) -> Value {
    let field = match field {
        TokenLimitField::MaxTokens => "max_tokens",
        TokenLimitField::MaxCompletionTokens => "max_completion_tokens",
    };
    json!({
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        field: max_tokens,
    })
}

pub(super) fn reply(json: &Value) -> Option<Reply> {
    let Some(choice) = json["choices"].as_array()?.first() else { return Some(Reply::default()) };
    let message = choice.get("message")?;
    let usage = &json["usage"];
    let (text, has_reasoning_block) = text_of(&message["content"]);
    let has_text = |field: &str| message[field].as_str().is_some_and(|text| !text.trim().is_empty());
    let cut_off = choice["finish_reason"]
        .as_str()
        .filter(|reason| matches!(*reason, "length" | "model_length" | "content_filter" | "error" | "abort"))
        .or(has_text("refusal").then_some("refusal"));
    Some(Reply {
        text,
        model: json["model"].as_str().map(str::to_owned),
        reasoned: has_reasoning_block
            || has_text("reasoning")
            || has_text("reasoning_content")
            || usage["completion_tokens_details"]["reasoning_tokens"].as_u64().is_some_and(|used| used > 0),
        cut_off: cut_off.map(str::to_owned),
        prompt_tokens: usage["prompt_tokens"].as_u64(),
    })
}
