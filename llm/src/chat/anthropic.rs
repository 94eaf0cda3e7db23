//! Anthropic's messages API.

use serde_json::{Value, json};
use url::Url;

use super::Prompt;
use super::reply::{Reply, text_of};

/// Anthropic's own clients take a base URL without `/v1`, and most others one with it.
pub(super) fn path(base: &Url) -> &'static str {
    if base.path().trim_end_matches('/').ends_with("/v1") { "messages" } else { "v1/messages" }
}

pub(super) fn request(prompt: &Prompt, max_tokens: usize) -> Value {
    json!({
        "system": prompt.system,
        "messages": [{"role": "user", "content": prompt.user}],
        "max_tokens": max_tokens,
    })
}

pub(super) fn reply(json: &Value) -> Option<Reply> {
    let (text, reasoned) = text_of(json.get("content").filter(|content| content.is_array())?);
    let cut_off = json["stop_reason"]
        .as_str()
        .filter(|reason| matches!(*reason, "max_tokens" | "refusal" | "model_context_window_exceeded"));
    Some(Reply {
        text,
        model: json["model"].as_str().map(str::to_owned),
        reasoned,
        cut_off: cut_off.map(str::to_owned),
        // This API refuses a prompt that is too long, and never shortens one.
        prompt_tokens: None,
    })
}
