//! What a login leaves behind: the credentials file.

use std::io::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rmcp::transport::auth::{
    AuthorizationMetadata, CredentialStore, InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use super::Error;

const FORMAT: u32 = 1;
/// A token is refreshed this many seconds before it expires, or at half its life if that is later.
const MARGIN: u64 = 30;

/// Where a client's id came from.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ClientKind {
    /// The user registered it.
    Given,
    /// It is the URL of a client ID metadata document.
    Document,
    /// The login registered it.
    Dynamic,
}

/// The server that a grant is for, and the client that it was given to.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Registration {
    pub url: String,
    pub private_issuer: bool,
    pub metadata: AuthorizationMetadata,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub redirect_uri: String,
    /// Exactly as the login sent it. The files of 0.1.0 lack this and what follows.
    pub resource: Option<String>,
    pub client_kind: Option<ClientKind>,
    /// Those that the login asked for.
    #[serde(default)]
    pub scopes: Vec<String>,
}

impl Registration {
    pub fn client(&self) -> OAuthClientConfig {
        let mut client = OAuthClientConfig::new(&self.client_id, &self.redirect_uri);
        client.client_secret.clone_from(&self.client_secret);
        client
    }
}

/// What the credentials file holds.
#[derive(Serialize, Deserialize)]
pub struct Grant {
    version: u32,
    pub registration: Registration,
    pub credentials: StoredCredentials,
}

impl Grant {
    pub async fn read(path: &Path) -> Option<Self> {
        let json = tokio::fs::read(path).await.ok()?;
        serde_json::from_slice(&json).ok().filter(|grant: &Self| grant.version == FORMAT)
    }

    /// Saves what `store` holds.
    pub async fn save(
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
    pub fn token(&self) -> Option<(String, bool)> {
        let response = serde_json::to_value(&self.credentials.token_response).ok()?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let age = now.saturating_sub(self.credentials.token_received_at.unwrap_or(now));
        let is_due = response["expires_in"].as_u64().is_some_and(|life| age >= life - MARGIN.min(life / 2));
        Some((response["access_token"].as_str()?.to_owned(), is_due))
    }

    /// What a server may quote, and no error may.
    pub fn secrets(&self) -> Vec<String> {
        let response = serde_json::to_value(&self.credentials.token_response).unwrap_or_default();
        let tokens = ["access_token", "refresh_token"].map(|name| response[name].as_str());
        let secrets = tokens.into_iter().chain([self.registration.client_secret.as_deref()]);
        secrets.flatten().map(str::to_owned).collect()
    }
}

/// Writes the file in one step, for its owner alone.
fn replace_file(path: &Path, contents: &[u8]) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
