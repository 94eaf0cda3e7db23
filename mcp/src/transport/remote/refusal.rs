//! What a response with an error status says about its cause.

use std::time::Duration;

use foldout_base::lines::single_spaced;
use foldout_base::mask::Mask;
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderMap, StatusCode};
use reqwest::Response;
use rmcp::transport::auth::WWWAuthenticateParams;
use tokio::time::timeout;

/// How much of a server's own words an error quotes.
const QUOTED_CHARS: usize = 500;
/// How much of a body is read for that. More than is quoted, since half a secret is not recognised.
pub const REASON_BYTES: usize = 16 << 10;
/// The status is known already, so a body that never ends is not waited for.
const BODY_TIME: Duration = Duration::from_secs(10);

/// The status and headers of a refusal.
pub struct Refusal {
    status: StatusCode,
    retry_after: Option<String>,
    challenge: WWWAuthenticateParams,
}

impl Refusal {
    pub fn of(response: &Response) -> Self {
        let headers = response.headers();
        let retry_after = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        Self {
            status: response.status(),
            retry_after: retry_after.map(str::to_owned),
            challenge: WWWAuthenticateParams::parse(&challenge(headers).unwrap_or_default(), response.url()),
        }
    }

    /// The scopes that the token lacks, if that is the cause. Empty if the server does not name them.
    pub fn missing_scopes(&self) -> Option<&str> {
        let is_cause = self.status.is_client_error() && self.challenge.is_insufficient_scope();
        is_cause.then(|| self.challenge.scope.as_deref().unwrap_or_default())
    }

    /// How long to stay away, if the server says so in seconds.
    pub fn pause(&self) -> Option<Duration> {
        self.retry_after.as_ref()?.parse().ok().map(Duration::from_secs)
    }

    /// The `Retry-After` header in brackets, after a space, or nothing.
    pub fn retry_note(&self) -> String {
        match (self.pause(), &self.retry_after) {
            (Some(pause), _) => format!(" (Retry-After: {} s)", pause.as_secs()),
            (None, Some(date)) => format!(" (Retry-After: {})", excerpt(date)),
            (None, None) => String::new(),
        }
    }

    /// The status, when to try again, and the reasons in the challenge and in `body`.
    pub fn describe(&self, body: &str) -> String {
        let in_challenge = [&self.challenge.error, &self.challenge.error_description];
        let in_challenge = in_challenge.into_iter().flatten().filter(|reason| !body.contains(*reason));
        let reasons = in_challenge.map(String::as_str).chain([body]).filter(|text| !text.trim().is_empty());
        let reasons: String = reasons.map(|reason| format!(": {reason}")).collect();
        format!("{}{}{reasons}", self.status, self.retry_note())
    }
}

/// All `WWW-Authenticate` headers as one.
pub fn challenge(headers: &HeaderMap) -> Option<String> {
    let values = headers.get_all(WWW_AUTHENTICATE).iter();
    let values: Vec<_> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
    (!values.is_empty()).then(|| values.join(", "))
}

/// About the first `bytes` of the body, or what comes of them in time.
pub async fn read_start(mut response: Response, bytes: usize) -> Vec<u8> {
    let mut body = Vec::new();
    let read = async {
        while body.len() < bytes
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
    };
    timeout(BODY_TIME, read).await.ok();
    body
}

pub fn without_secrets(text: &str, secrets: &[String]) -> String {
    Mask::new(secrets.iter().map(|secret| ("secret", secret.as_str()))).known_values(text)
}

/// The start of a server's text, on one line. It has no backticks, so it cannot pass for foldout's advice.
pub fn excerpt(text: &str) -> String {
    let text = single_spaced(text);
    let mut chars = text.chars().filter(|c| !c.is_control()).map(|c| if c == '`' { '\'' } else { c });
    let mut start: String = chars.by_ref().take(QUOTED_CHARS).collect();
    start.extend(chars.next().map(|_| '…'));
    start
}
