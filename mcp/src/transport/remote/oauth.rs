//! OAuth for remote servers: logging in once, and keeping the token fresh afterwards.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rmcp::transport::auth::{
    AuthorizationCallback, AuthorizationManager, AuthorizationMetadata, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use url::Url;

use super::http::prepare_tls;

type Error = Box<dyn std::error::Error + Send + Sync>;

const FORMAT: u32 = 1;
/// A token is refreshed this many seconds before it expires, or at half its life if that is later.
const MARGIN: u64 = 30;

/// The server that a grant is for, and the client that it was given to.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Registration {
    url: String,
    private_issuer: bool,
    metadata: AuthorizationMetadata,
    client_id: String,
    client_secret: Option<String>,
    redirect_uri: String,
}

impl Registration {
    fn client(&self) -> OAuthClientConfig {
        let mut client = OAuthClientConfig::new(&self.client_id, &self.redirect_uri);
        client.client_secret.clone_from(&self.client_secret);
        client
    }
}

/// What the credentials file holds.
#[derive(Serialize, Deserialize)]
struct Grant {
    version: u32,
    registration: Registration,
    credentials: StoredCredentials,
}

impl Grant {
    async fn read(path: &Path) -> Option<Self> {
        let json = tokio::fs::read(path).await.ok()?;
        serde_json::from_slice(&json).ok().filter(|grant: &Self| grant.version == FORMAT)
    }

    /// Saves what `store` holds.
    async fn save(
        registration: Registration,
        store: &InMemoryCredentialStore,
        path: &Path,
    ) -> Result<Self, Error> {
        let credentials = store.load().await?.ok_or("the server gave no token")?;
        let grant = Self { version: FORMAT, registration, credentials };
        let json = serde_json::to_vec(&grant)?;
        let path = path.to_owned();
        spawn_blocking(move || replace_file(&path, &json)).await??;
        Ok(grant)
    }

    /// The access token, and whether it is about to expire.
    fn token(&self) -> Option<(String, bool)> {
        let response = serde_json::to_value(&self.credentials.token_response).ok()?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let age = now.saturating_sub(self.credentials.token_received_at.unwrap_or(now));
        let is_due = response["expires_in"].as_u64().is_some_and(|life| age >= life - MARGIN.min(life / 2));
        Some((response["access_token"].as_str()?.to_owned(), is_due))
    }
}

async fn manager(
    url: &str,
    private_issuer: bool,
) -> Result<(AuthorizationManager, InMemoryCredentialStore), Error> {
    prepare_tls();
    let mut manager = if private_issuer {
        AuthorizationManager::new_allowing_private_addresses(url).await?
    } else {
        AuthorizationManager::new(url).await?
    };
    let store = InMemoryCredentialStore::new();
    manager.set_credential_store(store.clone());
    Ok((manager, store))
}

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
        let LoginOptions { redirect_uri, client_id, client_secret, mut scopes, private_issuer } = options;
        let (mut manager, store) = manager(url.as_str(), private_issuer).await?;
        let metadata = manager.resolve_metadata().await?.metadata;
        manager.set_metadata(metadata.clone());
        if scopes.is_empty() {
            scopes = manager.select_scopes(None, &[]);
        }
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        let (client_id, client_secret) = match client_id {
            Some(client_id) => (client_id, client_secret),
            None => {
                let client = manager.register_client("foldout", &redirect_uri, &scopes).await?;
                (client.client_id, client.client_secret)
            }
        };
        let url = url.to_string();
        let registration =
            Registration { url, private_issuer, metadata, client_id, client_secret, redirect_uri };
        manager.configure_client(registration.client())?;
        let page: Url = manager.get_authorization_url(&scopes).await?.parse()?;
        if !matches!(page.scheme(), "http" | "https") {
            return Err("the server's login page is not on the web".into());
        }
        Ok(Self { manager, store, registration, page })
    }

    /// Trades the code in the URL that the browser came back to for tokens, and keeps them at `path`.
    pub async fn finish(self, redirected_to: &Url, path: &Path) -> Result<(), Error> {
        if let Some((_, reason)) = redirected_to.query_pairs().find(|(key, _)| key == "error") {
            return Err(format!("the server refused: {}", reason.escape_debug()).into());
        }
        let callback = AuthorizationCallback::from_redirect_url(redirected_to.as_str())?;
        let issuer = callback.issuer.as_deref();
        self.manager
            .exchange_code_for_token_with_issuer(&callback.code, &callback.csrf_token, issuer)
            .await?;
        Grant::save(self.registration, &self.store, path).await.map(drop)
    }
}

/// The tokens in one credentials file, which other processes may refresh too.
pub struct Tokens {
    path: PathBuf,
}

impl Tokens {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// The token to send, if the user has logged in.
    pub async fn current(&self) -> Option<String> {
        match Grant::read(&self.path).await?.token()? {
            (token, true) => self.replace(token.clone()).await.or(Some(token)),
            (token, false) => Some(token),
        }
    }

    /// A token other than `stale`.
    pub async fn replace(&self, stale: String) -> Option<String> {
        // On a task of its own: a refresh token works once, so its successor must be saved even if the
        // call is cancelled.
        let outcome = tokio::spawn(refresh(self.path.clone(), stale)).await.ok()?;
        outcome.inspect_err(|_| tracing::warn!("an OAuth token could not be refreshed")).ok()
    }
}

async fn refresh(path: PathBuf, stale: String) -> Result<String, Error> {
    let lock_path = path.with_extension("lock");
    let _turn = spawn_blocking(move || lock_file(&lock_path)).await??;
    let grant = Grant::read(&path).await.ok_or("the login is gone")?;
    if let Some((token, _)) = grant.token().filter(|(token, _)| *token != stale) {
        return Ok(token);
    }
    let Grant { registration, credentials, .. } = grant;
    let (mut manager, store) = manager(&registration.url, registration.private_issuer).await?;
    store.save(credentials).await?;
    manager.set_metadata(registration.metadata.clone());
    manager.configure_client(registration.client())?;
    manager.refresh_token().await?;
    let grant = Grant::save(registration, &store, &path).await?;
    Ok(grant.token().ok_or("the server gave no token")?.0)
}

/// Writes the file in one step, for its owner alone.
fn replace_file(path: &Path, contents: &[u8]) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn lock_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).write(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}
