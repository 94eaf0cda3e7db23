//! `foldout wrap`.

use std::path::Path;

use anyhow::Context;
use foldout_mcp::{Endpoint, Program, Server, Sharing, Upstream};
use indexmap::IndexMap;
use serde_json::json;

use crate::app::App;
use crate::config::paths::Paths;
use crate::config::{Config, ServerConfig, Toolset, expand_if_set, expand_value};
use crate::install::setup::{Entry, HEADERS_VARIABLE, URL_VARIABLE, summary};
use crate::{servers, stdio};

#[derive(clap::Args)]
#[command(
    override_usage = "foldout wrap [OPTIONS] -- <COMMAND>...\n       foldout wrap [OPTIONS] --url <URL>"
)]
pub struct Args {
    /// The proxy model [default: `model` in the config]
    #[arg(long)]
    model: Option<String>,
    /// The tools that foldout adds [default: read]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    toolsets: Option<Vec<Toolset>>,
    /// The server's name in records, and the entry of `servers` whose models apply
    #[arg(long)]
    name: Option<String>,
    /// A remote server, in place of a command
    #[arg(long, group = "remote", conflicts_with = "command")]
    url: Option<String>,
    /// The same, for a URL with a secret in it: take it from FOLDOUT_URL, which other users cannot see
    #[arg(long, group = "remote", conflicts_with = "command")]
    url_from_env: bool,
    /// A header for the remote server; ${VAR} in it is expanded. FOLDOUT_HEADERS may hold more, one a line
    #[arg(long, requires = "remote", value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The remote server speaks the legacy HTTP+SSE, which is otherwise tried second
    #[arg(long, requires = "remote")]
    sse: bool,
    /// The server's command and its arguments
    #[arg(trailing_var_arg = true, required_unless_present = "remote")]
    command: Vec<String>,
}

pub async fn run(paths: Paths, args: Args) -> anyhow::Result<()> {
    let mut config = Config::load(&paths)?;
    config.model = args.model.clone().unwrap_or(config.model);
    config.toolsets = args.toolsets.clone().or(config.toolsets);
    let server = args.server()?;
    let endpoint = match &server.command {
        Some(command) => Endpoint::Program(Program {
            command: command.clone(),
            args: server.args.clone(),
            ..Program::default()
        }),
        None => {
            let url = args.url.as_deref().filter(|url| can_be_in_advice(url)).unwrap_or("<its URL>");
            Endpoint::Remote(servers::remote(&paths, &server, url).context("cannot use the server")?)
        }
    };
    let name = args.name.clone().or_else(|| configured_name(&config, &server));
    let name = name.unwrap_or_else(|| made_up_name(&endpoint));
    if let Some(name) = args.name {
        config.servers.entry(name).or_default();
    }
    let target = describe(&server);
    // Records mask the headers of every server in the config. No server has the empty name.
    config.servers.insert(String::new(), ServerConfig { headers: server.headers, ..ServerConfig::default() });
    let upstream =
        Upstream::new(Server::new(&name, Ok(endpoint), config.limits.message_bytes), Sharing::Direct);
    stdio::wrap(App::new(paths, config)?, upstream, target).await
}

impl Args {
    fn server(&self) -> anyhow::Result<ServerConfig> {
        let url = self.url()?;
        // Unlike arguments, variables are hidden from other users.
        let from_environment =
            std::env::var(HEADERS_VARIABLE).ok().filter(|_| url.is_some()).unwrap_or_default();
        let mut headers = IndexMap::new();
        for line in from_environment.lines().filter(|line| !line.trim().is_empty()) {
            headers.extend(optional_header(line)?);
        }
        for line in self.header.iter().filter(|line| !line.trim().is_empty()) {
            let (name, value) = split_header(line)?;
            headers.insert(name.to_owned(), expand_value(value)?);
        }
        Ok(ServerConfig {
            command: self.command.first().cloned(),
            args: self.command.iter().skip(1).cloned().collect(),
            url,
            headers,
            transport: self.sse.then(|| "sse".to_owned()),
            ..ServerConfig::default()
        })
    }

    fn url(&self) -> anyhow::Result<Option<String>> {
        if !self.url_from_env {
            return self.url.as_deref().map(expand_value).transpose();
        }
        let url = std::env::var(URL_VARIABLE)
            .ok()
            .with_context(|| format!("--url-from-env needs the server's URL in {URL_VARIABLE}"))?;
        // A client sends a variable that is not set as it is written.
        Ok(Some(expand_if_set(&url).0))
    }
}

/// A header from a client's entry. Clients reach a server without one whose variable is unset or empty.
fn optional_header(line: &str) -> anyhow::Result<Option<(String, String)>> {
    let (name, written) = split_header(line)?;
    let (value, unset) = expand_if_set(written);
    if let Some(variable) = unset.first() {
        tracing::warn!("the header {name} is not sent, since the variable {variable} is not set");
        return Ok(None);
    }
    let is_emptied = value.trim().is_empty() && value != written;
    Ok((!is_emptied).then(|| (name.to_owned(), value)))
}

fn split_header(line: &str) -> anyhow::Result<(&str, &str)> {
    let (name, value) = line.split_once(':').context("write each --header as \"Name: value\"")?;
    Ok((name.trim(), value))
}

/// A query or a password must stay out of errors, and the command that they advise must be safe to paste.
fn can_be_in_advice(url: &str) -> bool {
    url.chars().all(|c| c.is_alphanumeric() || "-_.:/~%${}".contains(c))
}

/// The name of the config's entry for the same command or URL as `server`.
fn configured_name(config: &Config, server: &ServerConfig) -> Option<String> {
    let (name, _) = config.servers.iter().find(|(_, known)| {
        known.command == server.command && known.args == server.args && known.url == server.url
    })?;
    Some(name.clone())
}

/// The command line or the URL, with no secrets.
fn describe(server: &ServerConfig) -> String {
    let fields =
        [("command", json!(server.command)), ("args", json!(server.args)), ("url", json!(server.url))];
    summary(&Entry::from_iter(fields.map(|(key, value)| (key.to_owned(), value))))
}

/// The program or the host. Arguments and paths may hold secrets.
fn made_up_name(endpoint: &Endpoint) -> String {
    match endpoint {
        Endpoint::Program(program) => {
            Path::new(&program.command).file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        Endpoint::Remote(remote) => remote.url.host_str().unwrap_or_default().to_owned(),
    }
}
