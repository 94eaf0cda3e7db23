//! Keeping a token fresh.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmcp::transport::auth::{AuthorizationManager, CredentialStore, InMemoryCredentialStore};
use tokio::task::spawn_blocking;

use super::super::refusal::{excerpt, without_secrets};
use super::Error;
use super::grant::Grant;
use super::login::discover_resource;
use super::token_endpoint::TokenEndpoint;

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
        match self.grant().await?.token()? {
            (token, true) => Some(self.replace(token.clone()).await.unwrap_or(token)),
            (token, false) => Some(token),
        }
    }

    /// A token other than `stale`, or why there is none.
    pub async fn replace(&self, stale: String) -> Result<String, String> {
        // On a task of its own: a refresh token works once, so its successor must be saved even if the
        // call is cancelled.
        let outcome = tokio::spawn(refresh(self.path.clone(), stale)).await;
        let error = match outcome {
            Ok(Ok(token)) => return Ok(token),
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string(),
        };
        let cause = excerpt(&without_secrets(&error, &self.secrets().await));
        tracing::warn!("an OAuth token could not be refreshed: {cause}");
        Err(cause)
    }

    /// What a server may quote, and no error may.
    pub async fn secrets(&self) -> Vec<String> {
        self.grant().await.map(|grant| grant.secrets()).unwrap_or_default()
    }

    pub(super) async fn grant(&self) -> Option<Grant> {
        Grant::read(&self.path).await
    }
}

async fn refresh(path: PathBuf, stale: String) -> Result<String, Error> {
    let lock_path = path.with_extension("lock");
    let _turn = spawn_blocking(move || lock_file(&lock_path)).await??;
    let grant = Grant::read(&path).await.ok_or("the login is gone")?;
    if let Some((token, _)) = grant.token().filter(|(token, _)| *token != stale) {
        return Ok(token);
    }
    let Grant { mut registration, credentials, .. } = grant;
    if registration.resource.is_none() {
        registration.resource = discover_resource(&registration).await.ok();
    }
    let endpoint = Arc::new(TokenEndpoint::new(&registration).await?);
    let mut manager =
        AuthorizationManager::new_with_oauth_http_client(registration.url.as_str(), endpoint.clone()).await?;
    let store = InMemoryCredentialStore::new();
    store.save(credentials).await?;
    manager.set_credential_store(store.clone());
    manager.set_metadata(registration.metadata.clone());
    manager.configure_client(registration.client())?;
    manager.refresh_token().await.map_err(|error| endpoint.failure().unwrap_or_else(|| error.to_string()))?;
    let grant = Grant::save(registration, &store, &path).await?;
    Ok(grant.token().ok_or("the server gave no token")?.0)
}

fn lock_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).write(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}
