//! One HTTP API with its key.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, SystemTime};

use foldout_base::net::is_loopback;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, RequestBuilder, redirect};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use crate::key::{self, Secret};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY_BYTES: usize = 32 << 20;
const ANTHROPIC_VERSION: &str = "2023-06-01";

/// A setting that cannot work.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ConfigError {
    message: String,
    in_key_file: bool,
}

impl ConfigError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), in_key_file: false }
    }

    pub(crate) fn in_key_file(self) -> Self {
        Self { in_key_file: true, ..self }
    }

    /// Whether the settings are sound, and the file that `apiKeyFile` names gives no key.
    pub fn is_in_key_file(&self) -> bool {
        self.in_key_file
    }
}

/// How a request carries the key.
#[derive(Clone, Copy)]
pub(crate) enum Auth {
    Bearer,
    Anthropic,
}

/// A whole HTTP response, with the key hidden wherever the server quoted it.
pub(crate) struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

pub(crate) struct Endpoint {
    base: Url,
    key: Option<Secret>,
    /// Built on first use: loading the system's certificates would slow start-up.
    client: OnceCell<Client>,
}

impl Endpoint {
    pub fn new(base_url: &str, key: Option<&Secret>, key_file: Option<&Path>) -> Result<Self, ConfigError> {
        // The URL is left out of the message, since it may hold a password.
        let base = Url::parse(base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| ConfigError::new("`baseUrl` must be a URL such as http://127.0.0.1:11434/v1"))?;
        let key = key::find(&base, key, key_file, |name| std::env::var(name).ok())?;
        Ok(Self { base, key, client: OnceCell::new() })
    }

    pub fn base(&self) -> &Url {
        &self.base
    }

    /// The base URL without its password or query, for people to read.
    pub fn name(&self) -> String {
        format!("{}{}", self.base.origin().ascii_serialization(), self.base.path().trim_end_matches('/'))
    }

    /// Posts `body` to `path` under the base URL. The caller sets the deadline.
    /// `Err` says why no whole response came.
    pub async fn post(&self, path: &str, auth: Auth, body: &Value) -> Result<Response, String> {
        let client = self.client.get_or_try_init(|| build_client(&self.base)).await?;
        let request = self.authorize(client.post(self.url(path)).json(body), auth);
        let mut response = request.send().await.map_err(root_cause)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(root_cause)? {
            if bytes.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(format!("its response is longer than {} MiB", MAX_BODY_BYTES >> 20));
            }
            bytes.extend_from_slice(&chunk);
        }
        let mut body = String::from_utf8_lossy(&bytes).into_owned();
        if let Some(key) = &self.key {
            body = key.hide_in(body);
        }
        Ok(Response {
            status: response.status().as_u16(),
            retry_after: retry_after(response.headers()),
            body,
        })
    }

    /// People often paste the whole URL, so `path` is added only if it is not there yet.
    fn url(&self, path: &str) -> Url {
        let base = self.base.path().trim_end_matches('/');
        let base = base.strip_suffix(path).unwrap_or(base).trim_end_matches('/');
        let mut url = self.base.clone();
        url.set_path(&format!("{base}/{path}"));
        url
    }

    fn authorize(&self, request: RequestBuilder, auth: Auth) -> RequestBuilder {
        let (request, header, prefix) = match auth {
            Auth::Bearer => (request, AUTHORIZATION.as_str().to_owned(), "Bearer "),
            Auth::Anthropic => {
                (request.header("anthropic-version", ANTHROPIC_VERSION), "x-api-key".into(), "")
            }
        };
        let value = self.key.as_ref().map(|key| HeaderValue::try_from(format!("{prefix}{}", key.expose())));
        let Some(Ok(mut value)) = value else { return request };
        value.set_sensitive(true);
        request.header(header, value)
    }
}

/// Where every HTTP client of this crate starts.
pub(crate) fn client_builder() -> ClientBuilder {
    // Fails only if a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without cmake")]
    rustls::crypto::ring::default_provider().install_default().ok();
    Client::builder().user_agent(concat!("foldout/", env!("CARGO_PKG_VERSION")))
}

async fn build_client(base: &Url) -> Result<Client, String> {
    // A redirect would take the key and the prompt to a host that nobody named.
    let mut builder = client_builder().connect_timeout(CONNECT_TIMEOUT).redirect(redirect::Policy::none());
    if base.host_str().is_some_and(is_loopback) {
        builder = builder.no_proxy();
        if base.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    // Building reads the system's certificates from disk.
    let built = tokio::task::spawn_blocking(|| builder.build()).await;
    built.map_err(|error| error.to_string())?.map_err(root_cause)
}

pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}

/// `Retry-After`, given in seconds or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let date = httpdate::parse_http_date(value).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
