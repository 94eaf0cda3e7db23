//! Who may talk to the daemon: the Host and Origin checks, and bearer tokens.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use foldout_base::net::is_loopback;
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::uri::{Authority, Uri};
use http::{HeaderMap, HeaderValue};

use crate::app::{App, LOCAL_OWNER, random_id, token_owner};
use crate::config::paths::Paths;
use crate::platform;

/// The rules of one version of the config.
pub struct Access {
    /// Hashes, since they compare in constant time whatever a token's length.
    owners: Vec<(blake3::Hash, String)>,
    allowed_hosts: Vec<String>,
}

impl Access {
    pub fn new(app: &App) -> anyhow::Result<Self> {
        let tokens = app.config.checked_tokens()?;
        let owners = if tokens.is_empty() {
            vec![(hash(&generated_token(&app.paths)?), LOCAL_OWNER.to_owned())]
        } else {
            tokens.iter().map(|(name, token)| (hash(token), token_owner(name))).collect()
        };
        Ok(Self { owners, allowed_hosts: app.config.allowed_hosts.clone() })
    }

    pub(super) fn owner_of(&self, token: &str) -> Option<&str> {
        let hash = hash(token);
        self.owners.iter().find(|(known, _)| *known == hash).map(|(_, owner)| owner.as_str())
    }

    /// Whether `owner` still has the token that it had under `earlier`.
    pub fn keeps(&self, owner: &str, earlier: &Self) -> bool {
        self.owners.iter().any(|entry| entry.1 == owner && earlier.owners.contains(entry))
    }

    /// The owner of the request's bearer token.
    pub fn bearer(&self, headers: &HeaderMap) -> Option<&str> {
        let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        self.owner_of(token).filter(|_| scheme.eq_ignore_ascii_case("bearer"))
    }

    /// Whether the request was meant for this daemon, and not sent by another site's page.
    pub fn admits(&self, headers: &HeaderMap) -> bool {
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let mut origins = headers.get_all(ORIGIN).iter();
        host.is_some_and(|host| self.answers_to(&host)) && origins.all(|origin| self.is_our_origin(origin))
    }

    fn is_our_origin(&self, origin: &HeaderValue) -> bool {
        let Ok(uri) = Uri::try_from(origin.as_bytes()) else { return false };
        uri.authority().is_some_and(|authority| self.answers_to(authority))
    }

    fn answers_to(&self, authority: &Authority) -> bool {
        let host = authority.host();
        is_loopback(host)
            || self.allowed_hosts.iter().any(|name| name.eq_ignore_ascii_case(host) || authority == name)
    }
}

/// The token for this machine's own clients: `$FOLDOUT_TOKEN`, the first in the config, or the generated one.
pub fn client_token(app: &App) -> anyhow::Result<String> {
    if let Some(token) = chosen_token() {
        return Ok(token);
    }
    match app.config.checked_tokens()?.first() {
        Some((_, token)) => Ok(token.trim().to_owned()),
        None => generated_token(&app.paths),
    }
}

/// Whether the user has asked to be served as one of the config's `tokens`, and so not as the local owner.
pub fn acts_as_token(app: &App) -> bool {
    chosen_token().is_some() && !app.config.tokens.is_empty()
}

fn chosen_token() -> Option<String> {
    std::env::var("FOLDOUT_TOKEN").ok().filter(|token| !token.is_empty())
}

/// The token in the state directory, which is made if there is none.
fn generated_token(paths: &Paths) -> anyhow::Result<String> {
    let path = paths.state.join("token");
    read_or_make_token(paths, &path)
        .with_context(|| format!("cannot keep the daemon's token in {}", path.display()))
}

fn read_or_make_token(paths: &Paths, path: &Path) -> std::io::Result<String> {
    platform::create_private_directory(&paths.state)?;
    let lock = platform::open_private(&paths.state.join("token.lock"))?;
    lock.lock()?;
    let mut file = platform::open_private(path)?;
    let mut token = std::fs::read_to_string(path)?.trim().to_owned();
    if token.is_empty() {
        token = random_id() + &random_id();
        writeln!(file, "{token}")?;
    }
    Ok(token)
}

fn hash(token: &str) -> blake3::Hash {
    blake3::hash(token.trim().as_bytes())
}
