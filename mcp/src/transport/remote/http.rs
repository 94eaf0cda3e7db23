//! HTTP requests to one server, with its headers and its OAuth token.

use std::error::Error;
use std::time::Duration;

use foldout_base::net::is_loopback;
use http::header::AUTHORIZATION;
use http::{HeaderMap, Method, StatusCode};
use reqwest::redirect::Policy;
use reqwest::{Certificate, Client, ClientBuilder, RequestBuilder, Response};
use url::Url;

use super::Remote;
use super::oauth::{Tokens, login_advice};
use super::proxy::with_proxies_of;
use super::refusal::{REASON_BYTES, Refusal, excerpt, read_start, without_secrets};
use crate::Failure;
use crate::transport::Variables;

const CONNECT_TIME: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 5;
/// Node closes an idle connection after five seconds, and a request that meets that is lost.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
/// A shorter segment of a path is a word.
const SHORTEST_KEY_IN_PATH: usize = 16;
/// Where clients are told of more root certificates. A server that they could reach must stay reachable.
const CERTIFICATE_VARIABLES: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"];

pub struct Http {
    client: Client,
    tokens: Option<Tokens>,
    login_hint: String,
    /// What the headers and the URL hold, which a server may quote in a refusal.
    secrets: Vec<String>,
}

/// Chooses the cryptography for TLS, unless that has been done.
pub fn prepare_tls() {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without cmake")]
    rustls::crypto::ring::default_provider().install_default().ok();
}

/// Where every client starts that is for the host of `url`.
pub fn builder(url: &Url) -> ClientBuilder {
    prepare_tls();
    let mut builder = Client::builder()
        .user_agent(concat!("foldout/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIME)
        .pool_idle_timeout(IDLE_TIMEOUT);
    if url.host_str().is_some_and(is_loopback) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's certificates takes longer than all the rest of starting.
            return builder.tls_certs_only([]);
        }
    }
    builder.tls_certs_merge(CERTIFICATE_VARIABLES.into_iter().flat_map(certificates_named_by))
}

/// A file that cannot be read gives none, since most servers do not need it.
fn certificates_named_by(variable: &str) -> Vec<Certificate> {
    let Some(file) = std::env::var_os(variable).filter(|file| !file.is_empty()) else { return Vec::new() };
    let bundle = std::fs::read(file).map_err(|error| error.to_string());
    let certificates = bundle.and_then(|bundle| Certificate::from_pem_bundle(&bundle).map_err(describe));
    certificates.unwrap_or_else(|error| {
        tracing::warn!("the certificates that {variable} names are not used: {error}");
        Vec::new()
    })
}

/// A client for the MCP server at `url`. `inherited` takes the place of this process's environment.
pub fn client(url: &Url, headers: HeaderMap, inherited: Option<&Variables>) -> Result<Client, String> {
    let origin = url.origin();
    // The headers hold secrets that are meant for this origin alone.
    let redirects = Policy::custom(move |attempt| {
        let is_safe = attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS;
        if is_safe { attempt.follow() } else { attempt.stop() }
    });
    let builder = match inherited {
        Some(inherited) if !url.host_str().is_some_and(is_loopback) => {
            with_proxies_of(inherited, builder(url))
        }
        _ => builder(url),
    };
    builder.default_headers(headers).redirect(redirects).build().map_err(describe)
}

impl Http {
    pub fn new(remote: &Remote, inherited: Option<&Variables>) -> Result<Self, String> {
        let credentials = remote.credentials.clone().filter(|_| !remote.headers.contains_key(AUTHORIZATION));
        Ok(Self {
            client: client(&remote.url, remote.headers.clone(), inherited)?,
            tokens: credentials.map(Tokens::new),
            login_hint: remote.login_hint.clone(),
            secrets: secrets_of(remote),
        })
    }

    /// Sends a request. A refused token is refreshed once, since a refused request has not run.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: String,
    ) -> Result<Response, Failure> {
        let request = self.client.request(method, url.clone()).headers(headers).body(body);
        let token = match &self.tokens {
            Some(tokens) => tokens.current().await,
            None => None,
        };
        let mut response = attempt(&request, token.as_deref()).await?;
        let mut refresh_note = String::new();
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(tokens) = &self.tokens
            && let Some(refused) = token
        {
            match tokens.replace(refused).await {
                Ok(fresh) => response = attempt(&request, Some(&fresh)).await?,
                Err(cause) => refresh_note = format!("; the token could not be refreshed: {cause}"),
            }
        }
        if !response.status().is_client_error() {
            return Ok(response);
        }
        let Some(advice) = self.advice(&response).await else { return Ok(response) };
        let reason = self.reason(response).await;
        Err(Failure::Unavailable(format!("{reason}{refresh_note}; {advice}")))
    }

    /// What the user should do, if `response` is about the credentials.
    async fn advice(&self, response: &Response) -> Option<String> {
        let refusal = Refusal::of(response);
        let Some(scopes) = refusal.missing_scopes() else {
            return (response.status() == StatusCode::UNAUTHORIZED).then(|| self.login_hint.clone());
        };
        let advice = login_advice(&self.login_hint, self.tokens.as_ref(), scopes).await;
        Some(match excerpt(scopes).as_str() {
            "" => advice,
            scopes => format!("it needs the scopes {scopes}; {advice}"),
        })
    }

    /// What a response with an error status says.
    pub async fn reason(&self, response: Response) -> String {
        let refusal = Refusal::of(&response);
        let body = read_start(response, REASON_BYTES).await;
        self.reason_with_body(&refusal, &String::from_utf8_lossy(&body)).await
    }

    /// The same, once the body has been read.
    pub async fn reason_with_body(&self, refusal: &Refusal, body: &str) -> String {
        let mut secrets = self.secrets.clone();
        if let Some(tokens) = &self.tokens {
            secrets.extend(tokens.secrets().await);
        }
        let start = &body[..body.floor_char_boundary(REASON_BYTES)];
        format!("it answered {}", excerpt(&without_secrets(&refusal.describe(start), &secrets)))
    }
}

/// Any header, and any part of the URL but its host, may be a key.
fn secrets_of(remote: &Remote) -> Vec<String> {
    let url = &remote.url;
    let headers = remote.headers.values().filter_map(|value| value.to_str().ok());
    let parameters = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let segments = url.path().split('/').filter(|segment| segment.len() >= SHORTEST_KEY_IN_PATH);
    let as_written = parameters.map(|(_, value)| value).chain(segments).chain(url.password());
    let decoded = url.query_pairs().map(|(_, value)| value.into_owned());
    headers.chain(as_written).map(str::to_owned).chain(decoded).collect()
}

async fn attempt(request: &RequestBuilder, token: Option<&str>) -> Result<Response, Failure> {
    let mut request = request.try_clone().expect("the body is in memory");
    if let Some(token) = token {
        request = request.bearer_auth(token);
    }
    request.send().await.map_err(|error| {
        if error.is_connect() {
            Failure::Unavailable(format!("cannot connect: {}", describe(error)))
        } else {
            Failure::NoReply(format!("the connection broke: {}", describe(error)))
        }
    })
}

/// The root cause, and not the URL, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
