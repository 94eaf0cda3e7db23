//! The HTTP request of a refresh.
//!
//! The library sends the server's URL as `resource` unless it has just run discovery, and it drops the
//! status and headers of a refusal. So its request is sent from here.

use std::net::SocketAddr;
use std::time::Duration;

use http::{Request, Response};
use parking_lot::Mutex;
use reqwest::redirect::Policy;
use rmcp::transport::auth::{OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest};
use url::{Url, form_urlencoded};

use super::super::http::{builder, describe};
use super::super::refusal::{Refusal, read_start};
use super::Error;
use super::grant::Registration;

const REFRESH_TIME: Duration = Duration::from_secs(30);
/// Far more than any tokens take.
const MAX_BODY_BYTES: usize = 1 << 20;

pub struct TokenEndpoint {
    client: reqwest::Client,
    resource: Option<String>,
    failure: Mutex<Option<String>>,
}

impl TokenEndpoint {
    /// It reaches only the addresses that the login could.
    pub async fn new(registration: &Registration) -> Result<Self, Error> {
        let mut policy = OAuthAddressPolicy::new(&registration.url.parse()?);
        if registration.private_issuer {
            policy = policy.allowing_private_addresses();
        }
        let url: Url = registration.metadata.token_endpoint.parse()?;
        if !policy.allows_url(&url) {
            return Err("the authorization server's address is not allowed".into());
        }
        let mut builder = builder(&url).redirect(Policy::none()).timeout(REFRESH_TIME);
        if let Some(domain) = url.domain() {
            builder = builder.resolve_to_addrs(domain, &allowed_addresses(domain, policy).await);
        }
        let client = builder.build().map_err(describe)?;
        Ok(Self { client, resource: registration.resource.clone(), failure: Mutex::default() })
    }

    /// Why the request failed, if it did.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().clone()
    }

    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>, String> {
        let request = request.map(|form| self.with_resource(&form)).try_into().map_err(describe)?;
        let response = self.client.execute(request).await;
        let response = response
            .map_err(|error| format!("cannot reach the authorization server: {}", describe(error)))?;
        let refusal = Refusal::of(&response);
        let mut copy = Response::new(Vec::new());
        *copy.status_mut() = response.status();
        *copy.headers_mut() = response.headers().clone();
        *copy.body_mut() = read_start(response, MAX_BODY_BYTES).await;
        if !copy.status().is_success() {
            let reason = refusal.describe(&String::from_utf8_lossy(copy.body()));
            return Err(format!("the authorization server answered {reason}"));
        }
        Ok(copy)
    }

    fn with_resource(&self, form: &[u8]) -> String {
        let fields = form_urlencoded::parse(form).map(|(name, value)| match &self.resource {
            Some(resource) if name == "resource" => (name, resource.into()),
            _ => (name, value),
        });
        form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
    }
}

impl OAuthHttpClient for TokenEndpoint {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let outcome = self.send(request.request).await;
            *self.failure.lock() = outcome.as_ref().err().cloned();
            Ok(outcome?)
        })
    }
}

/// A name that does not resolve here has none, which does no harm if a proxy resolves it.
async fn allowed_addresses(domain: &str, policy: OAuthAddressPolicy) -> Vec<SocketAddr> {
    let addresses = tokio::net::lookup_host((domain, 0)).await.into_iter().flatten();
    addresses.filter(|address| policy.allows_resolved_ip(address.ip())).collect()
}
