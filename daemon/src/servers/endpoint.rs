//! From a server's entry in the config to a way of reaching it. No error here quotes a secret.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use foldout_mcp::{Endpoint, Program, Remote};
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::origin::Origin;
use crate::app::App;
use crate::config::ServerConfig;
use crate::config::paths::Paths;

/// Variables that are meant for this process alone.
const OUR_VARIABLES: [&str; 5] =
    ["FOLDOUT_TOKEN", "NOTIFY_SOCKET", "LISTEN_FDS", "LISTEN_PID", "LISTEN_FDNAMES"];

/// How to reach the configured server of this name. This reads its `envFile`, so it blocks.
pub fn endpoint(app: &App, name: &str) -> anyhow::Result<Endpoint> {
    endpoint_for(app, name, app.config.server(name)?, None)
}

/// How to reach `server` for the client at `origin`, or else for this process. This blocks.
pub(super) fn endpoint_for(
    app: &App,
    name: &str,
    server: &ServerConfig,
    origin: Option<&Origin>,
) -> anyhow::Result<Endpoint> {
    let Some(command) = server.command.clone() else {
        return remote_for(&app.paths, server, name, origin).map(Endpoint::Remote);
    };
    // A shared process is no one client's.
    let origin = origin.filter(|_| !server.shared);
    let resolve = |path: &Path| origin.map_or_else(|| path.to_owned(), |origin| origin.resolve(path));
    let env_file = server.env_file.as_deref().map(resolve);
    let mut env = env_file.as_deref().map(read_env_file).transpose()?.unwrap_or_default();
    env.extend(server.env.clone());
    let hidden_env = match origin {
        Some(origin) => hidden_variables(app, origin.variables().iter().cloned()),
        None => hidden_variables(app, std::env::vars_os()),
    };
    let cwd = server.cwd.as_deref().map(resolve).or_else(|| Some(origin?.directory().to_owned()));
    Ok(Endpoint::Program(Program { command, args: server.args.clone(), env, hidden_env, cwd }))
}

/// The variables that no server may inherit: foldout's own, and any that holds one of the daemon's tokens.
fn hidden_variables(app: &App, inherited: impl Iterator<Item = (OsString, OsString)>) -> Vec<String> {
    inherited
        .filter(|(_, value)| app.config.tokens.values().any(|token| value == token.as_str()))
        .filter_map(|(name, _)| name.into_string().ok())
        .chain(OUR_VARIABLES.map(String::from))
        .collect()
}

/// How to reach `server` by its URL. `login_name` is what the user would give to `foldout login`.
pub fn remote(paths: &Paths, server: &ServerConfig, login_name: &str) -> anyhow::Result<Remote> {
    remote_for(paths, server, login_name, None)
}

fn remote_for(
    paths: &Paths,
    server: &ServerConfig,
    login_name: &str,
    origin: Option<&Origin>,
) -> anyhow::Result<Remote> {
    let url = server.url.as_deref().context("it needs a `command` or a `url`")?;
    let url = Url::parse(url).context("its URL is not valid")?;
    ensure!(matches!(url.scheme(), "http" | "https"), "its URL must start with http:// or https://");
    let mut headers = HeaderMap::new();
    for (name, value) in &server.headers {
        let name = HeaderName::try_from(name).context("one of its headers has no valid name")?;
        headers.append(&name, secret(value).with_context(|| format!("its header {name}"))?);
    }
    if let Some(variable) = &server.bearer_token_env_var {
        let token = origin.map_or_else(|| std::env::var(variable).ok(), |origin| origin.variable(variable));
        let token = token.with_context(|| format!("it needs the variable {variable}, which is not set"))?;
        headers.insert(AUTHORIZATION, secret(&format!("Bearer {token}"))?);
    }
    let login_hint = if headers.contains_key(AUTHORIZATION) {
        "check its Authorization header".to_owned()
    } else {
        format!("run `foldout login {login_name}`, or give it an Authorization header")
    };
    let legacy = server.transport.as_deref() == Some("sse");
    Ok(Remote { credentials: Some(credentials_file(paths, &url)), url, headers, legacy, login_hint })
}

/// Where the OAuth tokens for the server at `url` are kept.
pub fn credentials_file(paths: &Paths, url: &Url) -> PathBuf {
    paths
        .state
        .join("oauth")
        .join(format!("{:.32}.json", blake3::hash(url.as_str().as_bytes()).to_hex().as_str()))
}

fn secret(value: &str) -> anyhow::Result<HeaderValue> {
    let mut value =
        HeaderValue::try_from(value.trim()).context("its value has a line break or a control character")?;
    value.set_sensitive(true);
    Ok(value)
}

pub fn read_env_file(path: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(parse_env_file(&text))
}

fn parse_env_file(text: &str) -> Vec<(String, String)> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.filter(|line| !line.starts_with('#')).filter_map(parse_assignment).collect()
}

fn parse_assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let value = value.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some((name.trim().to_owned(), unquoted.unwrap_or(value).to_owned()))
}

#[cfg(test)]
mod tests {
    use super::parse_env_file;

    #[test]
    fn an_env_file_may_have_comments_exports_and_quotes() {
        let variables =
            parse_env_file("\u{feff}# A=0\nexport B = 'one two'\r\nC=\"x=y\"\nno assignment\nD=\n");
        let expected = [("B", "one two"), ("C", "x=y"), ("D", "")];
        assert_eq!(variables, expected.map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
}
