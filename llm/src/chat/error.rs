//! Why a model gave no answer.

use std::time::Duration;

use serde_json::Value;

use crate::endpoint::Response;

/// How much of a server's own words an error quotes.
const QUOTED_CHARS: usize = 500;

/// What the servers say when a prompt is longer than the context, whatever status they give it.
const OVERFLOW_MARKS: [&str; 7] = [
    "exceed_context_size",
    "context size",
    "context_length_exceeded",
    "context length",
    "context window",
    "prompt is too long",
    "reduce the length",
];

/// What OpenAI and Anthropic say, with status 400, when the cap leaves no room for an answer.
const TOO_FEW_TOKENS_MARKS: [&str; 2] = ["could not finish", "greater than `thinking.budget_tokens`"];

/// Why a model gave no answer. The text is for the user, and never holds the key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChatError {
    /// No whole response came.
    #[error("cannot reach the LLM at {endpoint}: {cause}; check that it runs, and `llm.baseUrl`")]
    Unreachable {
        /// Its base URL.
        endpoint: String,
        /// What the network said.
        cause: String,
    },
    /// The deadline passed.
    #[error("the LLM did not answer within {} ms (`llm.timeoutMs`)", .0.as_millis())]
    TimedOut(Duration),
    /// The server answered with an error.
    #[error("the LLM answered HTTP {status}: {message}{}", hint(*.status))]
    Refused {
        /// The HTTP status, which some servers give as 200 all the same.
        status: u16,
        /// The start of the body.
        message: String,
        /// How long the server asked us to stay away.
        retry_after: Option<Duration>,
    },
    /// The response is not a completion.
    #[error("the LLM's response is not a chat completion: {0}; check `llm.baseUrl` and `llm.provider`")]
    Malformed(String),
    /// The server refused the prompt as too long, or silently dropped part of it.
    #[error("the prompt is longer than the model's context: {0}; set `llm.contextTokens` to its size")]
    ContextOverflow(String),
    /// The model said nothing.
    #[error("the LLM's answer was empty")]
    Empty,
    /// The model reasoned, and did not get to the end of an answer.
    #[error("the LLM spent its tokens on reasoning; raise `llm.reasoningTokens` or turn reasoning off")]
    OnlyReasoning,
    /// The answer was stopped, for the reason given.
    #[error("the LLM's answer was cut off ({0})")]
    CutOff(String),
    /// No call was made, for the reason given.
    #[error("the LLM was not asked: {0}")]
    NotAsked(String),
}

impl ChatError {
    /// Whether the fault lies with this prompt or answer, so that another prompt may well succeed.
    pub fn is_about_the_prompt(&self) -> bool {
        matches!(self, Self::ContextOverflow(_) | Self::Empty | Self::OnlyReasoning | Self::CutOff(_))
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

fn hint(status: u16) -> &'static str {
    match status {
        300..=308 => "; redirects are not followed, so set `llm.baseUrl` to the final address",
        401 | 403 => "; check the API key",
        404 => "; check `llm.model`, and `llm.baseUrl`, which mostly ends in /v1",
        _ => "",
    }
}

/// The JSON of a response that reports no error, in its status or in its body.
pub(super) fn successful_json(response: &Response) -> Result<Value, ChatError> {
    let Response { status, retry_after, ref body } = *response;
    let json = serde_json::from_str::<Value>(body.trim_start_matches('\u{feff}'));
    let reports_error = json.as_ref().is_ok_and(|json| !json["error"].is_null() || json["success"] == false);
    if (200..300).contains(&status) && !reports_error {
        return json.map_err(|_| malformed(body));
    }
    let message = quote(body);
    let lowercase = message.to_lowercase();
    if status == 400 && TOO_FEW_TOKENS_MARKS.iter().any(|mark| lowercase.contains(mark)) {
        return Err(ChatError::OnlyReasoning);
    }
    if status == 413 || (status != 429 && OVERFLOW_MARKS.iter().any(|mark| lowercase.contains(mark))) {
        return Err(ChatError::ContextOverflow(format!("HTTP {status}: {message}")));
    }
    Err(ChatError::Refused { status, message, retry_after })
}

pub(super) fn malformed(body: &str) -> ChatError {
    ChatError::Malformed(quote(body))
}

/// The start of `body`, on one line.
fn quote(body: &str) -> String {
    let body = body.trim();
    if body.is_empty() {
        return "(no body)".into();
    }
    let mut chars = body.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut quoted: String = chars.by_ref().take(QUOTED_CHARS).collect();
    quoted.extend(chars.next().map(|_| '…'));
    quoted
}
