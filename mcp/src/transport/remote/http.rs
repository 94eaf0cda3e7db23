//! HTTP requests to one server, with its headers and its OAuth token.

use std::error::Error;
use std::time::Duration;

use foldout_base::net::is_loopback;
use http::header::AUTHORIZATION;
use http::{HeaderMap, Method, StatusCode};
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use url::Url;

use super::Remote;
use super::oauth::Tokens;
use crate::Failure;

const CONNECT_TIME: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 5;
/// Node closes an idle connection after five seconds, and a request that meets that is lost.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

pub struct Http {
    client: reqwest::Client,
    tokens: Option<Tokens>,
    login_hint: String,
}

/// Chooses the cryptography for TLS, unless that has been done.
pub fn prepare_tls() {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without cmake")]
    rustls::crypto::ring::default_provider().install_default().ok();
}

impl Http {
    pub fn new(remote: &Remote) -> Result<Self, String> {
        prepare_tls();
        let origin = remote.url.origin();
        // The headers hold secrets that are meant for this origin alone.
        let redirects = Policy::custom(move |attempt| {
            let is_safe = attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS;
            if is_safe { attempt.follow() } else { attempt.stop() }
        });
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("foldout/", env!("CARGO_PKG_VERSION")))
            .default_headers(remote.headers.clone())
            .redirect(redirects)
            .connect_timeout(CONNECT_TIME)
            .pool_idle_timeout(IDLE_TIMEOUT);
        if remote.url.host_str().is_some_and(is_loopback) {
            builder = builder.no_proxy();
            if remote.url.scheme() == "http" {
                // Loading the system's certificates takes longer than all the rest of starting.
                builder = builder.tls_certs_only([]);
            }
        }
        let credentials = remote.credentials.clone().filter(|_| !remote.headers.contains_key(AUTHORIZATION));
        Ok(Self {
            client: builder.build().map_err(describe)?,
            tokens: credentials.map(Tokens::new),
            login_hint: remote.login_hint.clone(),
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
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(tokens) = &self.tokens
            && let Some(refused) = token
            && let Some(fresh) = tokens.replace(refused).await
        {
            response = attempt(&request, Some(&fresh)).await?;
        }
        match response.status() {
            StatusCode::UNAUTHORIZED => {
                Err(Failure::Unavailable(format!("it answered 401; {}", self.login_hint)))
            }
            _ => Ok(response),
        }
    }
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
fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
