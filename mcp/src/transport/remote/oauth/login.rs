//! Finding the authorization server, and getting the user's consent.

use std::path::Path;
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, StatusCode};
use rmcp::transport::auth::{
    AuthorizationCallback, AuthorizationManager, AuthorizationMetadata, InMemoryCredentialStore,
};
use url::Url;

use super::super::http::{client, prepare_tls};
use super::super::refusal::{challenge, excerpt};
use super::Error;
use super::grant::{ClientKind, Grant, Registration};

/// A request that changes nothing, should the server take it without a token.
const PING: &str = r#"{"jsonrpc":"2.0","id":0,"method":"ping"}"#;
const PING_TIME: Duration = Duration::from_secs(10);

/// The choices of one login.
#[derive(Default)]
pub struct LoginOptions {
    /// Where the browser is sent back to.
    pub redirect_uri: String,
    /// A client that was registered by hand. Absent: one is registered now.
    pub client_id: Option<String>,
    /// That client's secret.
    pub client_secret: Option<String>,
    /// Empty: those that the server names.
    pub scopes: Vec<String>,
    /// Whether the authorization server may have a private address.
    pub private_issuer: bool,
}

/// A login that waits for the user's browser.
pub struct Login {
    manager: AuthorizationManager,
    store: InMemoryCredentialStore,
    registration: Registration,
    /// The page at which the user agrees.
    pub page: Url,
}

impl Login {
    /// Finds the authorization server of the MCP server at `url`, and registers with it.
    pub async fn start(url: &Url, options: LoginOptions) -> Result<Self, Error> {
        Self::start_with_document(url, options, None).await
    }

    /// Like [`start`](Self::start). The URL of a client ID metadata document stands in for registering,
    /// if the authorization server takes those.
    #[doc(hidden)]
    pub async fn start_with_document(
        url: &Url,
        options: LoginOptions,
        document: Option<&str>,
    ) -> Result<Self, Error> {
        let LoginOptions { redirect_uri, client_id, client_secret, mut scopes, private_issuer } = options;
        if document.is_some_and(|document| !is_document_url(document)) {
            return Err(
                "the URL of a client ID metadata document must be like https://example.com/client.json, \
                with no user, fragment or dot segment"
                    .into(),
            );
        }
        let (mut manager, metadata) = discover(url, private_issuer).await?;
        let store = InMemoryCredentialStore::new();
        manager.set_credential_store(store.clone());
        if scopes.is_empty() {
            scopes = manager.select_initial_scopes(&[]).await;
        }
        let scope_names: Vec<_> = scopes.iter().map(String::as_str).collect();
        let document = document.filter(|_| supports(&metadata, "client_id_metadata_document_supported"));
        let (client_kind, client_id, client_secret) = match (client_id, document) {
            (Some(client_id), _) => (ClientKind::Given, client_id, client_secret),
            (None, Some(document)) => (ClientKind::Document, document.to_owned(), None),
            (None, None) if metadata.registration_endpoint.is_none() => {
                return Err(how_to_register(&metadata));
            }
            (None, None) => {
                let client = manager.register_client("foldout", &redirect_uri, &scope_names).await?;
                (ClientKind::Dynamic, client.client_id, client.client_secret)
            }
        };
        let mut registration = Registration {
            url: url.to_string(),
            private_issuer,
            metadata,
            client_id,
            client_secret,
            redirect_uri,
            resource: None,
            client_kind: Some(client_kind),
            scopes: scopes.clone(),
        };
        manager.configure_client(registration.client())?;
        let page: Url = manager.get_authorization_url(&scope_names).await?.parse()?;
        if !matches!(page.scheme(), "http" | "https") {
            return Err("the server's login page is not on the web".into());
        }
        registration.resource = parameter(&page, "resource");
        Ok(Self { manager, store, registration, page })
    }

    /// Whether the client is a client ID metadata document.
    #[doc(hidden)]
    pub fn uses_document(&self) -> bool {
        self.registration.client_kind == Some(ClientKind::Document)
    }

    /// Trades the code in the URL that the browser came back to for tokens, and keeps them at `path`.
    pub async fn finish(self, redirected_to: &Url, path: &Path) -> Result<(), Error> {
        if let Some(error) = parameter(redirected_to, "error") {
            return Err(self.refusal(&error, redirected_to).into());
        }
        let callback = AuthorizationCallback::from_redirect_url(redirected_to.as_str())?;
        let issuer = callback.issuer.as_deref();
        self.manager
            .exchange_code_for_token_with_issuer(&callback.code, &callback.csrf_token, issuer)
            .await?;
        Grant::save(self.registration, &self.store, path).await.map(drop)
    }

    /// The spec forbids showing an error that another authorization server may have sent.
    fn refusal(&self, error: &str, redirected_to: &Url) -> String {
        let metadata = &self.registration.metadata;
        let is_from_issuer = match parameter(redirected_to, "iss") {
            Some(issuer) => metadata.issuer == Some(issuer),
            None => !supports(metadata, "authorization_response_iss_parameter_supported"),
        };
        match parameter(redirected_to, "error_description") {
            _ if !is_from_issuer => "the answer does not name the authorization server as its issuer".into(),
            Some(description) => format!("the server refused: {}: {}", excerpt(error), excerpt(&description)),
            None => format!("the server refused: {}", excerpt(error)),
        }
    }
}

/// The `resource` that a login would send today.
pub(super) async fn discover_resource(registration: &Registration) -> Result<String, Error> {
    let (mut manager, _) = discover(&registration.url.parse()?, registration.private_issuer).await?;
    manager.configure_client(registration.client())?;
    let page = manager.get_authorization_url(&[]).await?.parse()?;
    Ok(parameter(&page, "resource").ok_or("the server names no resource")?)
}

async fn discover(
    url: &Url,
    private_issuer: bool,
) -> Result<(AuthorizationManager, AuthorizationMetadata), Error> {
    prepare_tls();
    let mut manager = if private_issuer {
        AuthorizationManager::new_allowing_private_addresses(url.clone()).await?
    } else {
        AuthorizationManager::new(url.clone()).await?
    };
    let challenge = challenge_to_a_post(url).await;
    let metadata = manager.resolve_metadata_from_challenge(challenge.as_deref()).await?.metadata;
    manager.set_metadata(metadata.clone());
    Ok((manager, metadata))
}

/// The library asks with a GET, which many servers answer with 405 and no challenge.
async fn challenge_to_a_post(url: &Url) -> Option<String> {
    let request = client(url, HeaderMap::new(), None).ok()?.post(url.clone()).timeout(PING_TIME).body(PING);
    let request = request
        .header(CONTENT_TYPE, "application/json")
        .header(ACCEPT, "application/json, text/event-stream");
    let response = request.send().await.ok()?;
    challenge(response.headers()).filter(|_| response.status() == StatusCode::UNAUTHORIZED)
}

fn how_to_register(metadata: &AuthorizationMetadata) -> Error {
    let advice = if supports(metadata, "client_id_metadata_document_supported") {
        "give --client-metadata-url, or register one yourself and give --client-id"
    } else {
        "register one yourself and give --client-id"
    };
    format!("the authorization server does not register clients; {advice}").into()
}

fn supports(metadata: &AuthorizationMetadata, feature: &str) -> bool {
    metadata.additional_fields.get(feature).is_some_and(|value| value == true)
}

/// The id is sent as it is written, and parsing would hide its dot segments.
fn is_document_url(text: &str) -> bool {
    let Ok(url) = Url::parse(text) else { return false };
    let has_user = !url.username().is_empty() || url.password().is_some();
    let has_dot_segment = text.split('/').any(|segment| matches!(segment, "." | ".."));
    url.scheme() == "https" && url.path() != "/" && url.fragment().is_none() && !has_user && !has_dot_segment
}

/// The last, since the library adds its own after any that the endpoint has.
fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().filter(|(key, _)| key == name).last().map(|(_, value)| value.into_owned())
}
