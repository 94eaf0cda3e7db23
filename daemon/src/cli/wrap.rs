//! `foldout wrap`.

use std::path::Path;

use anyhow::Context;
use foldout_mcp::{Endpoint, Program, Server, Sharing, Upstream};

use crate::app::App;
use crate::config::paths::Paths;
use crate::config::{Config, ServerConfig, Toolset, expand_value};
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
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// A header for the remote server; ${VAR} in it is expanded. FOLDOUT_HEADERS may hold more, one a line
    #[arg(long, requires = "url", value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// The remote server speaks the legacy HTTP+SSE, which is otherwise tried second
    #[arg(long, requires = "url")]
    sse: bool,
    /// The server's command and its arguments
    #[arg(trailing_var_arg = true, required_unless_present = "url")]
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
            // A query or a password in the URL must stay out of errors.
            let url = args.url.as_deref().filter(|url| !url.contains(['?', '@'])).unwrap_or("<its URL>");
            Endpoint::Remote(servers::remote(&paths, &server, url).context("cannot use the server")?)
        }
    };
    let name = args.name.clone().or_else(|| configured_name(&config, &server));
    let name = name.unwrap_or_else(|| made_up_name(&endpoint));
    if let Some(name) = args.name {
        config.servers.entry(name).or_default();
    }
    // Records mask the headers of every server in the config. No server has the empty name.
    config.servers.insert(String::new(), ServerConfig { headers: server.headers, ..ServerConfig::default() });
    let upstream =
        Upstream::new(Server::new(&name, Ok(endpoint), config.limits.message_bytes), Sharing::Direct);
    stdio::wrap(App::new(paths, config)?, upstream).await
}

impl Args {
    fn server(&self) -> anyhow::Result<ServerConfig> {
        // Unlike arguments, variables are hidden from other users.
        let from_environment =
            std::env::var("FOLDOUT_HEADERS").ok().filter(|_| self.url.is_some()).unwrap_or_default();
        let headers = from_environment.lines().chain(self.header.iter().map(String::as_str));
        Ok(ServerConfig {
            command: self.command.first().cloned(),
            args: self.command.iter().skip(1).cloned().collect(),
            url: self.url.as_deref().map(expand_value).transpose()?,
            headers: headers
                .filter(|line| !line.trim().is_empty())
                .map(parse_header)
                .collect::<Result<_, _>>()?,
            transport: self.sse.then(|| "sse".to_owned()),
            ..ServerConfig::default()
        })
    }
}

fn parse_header(line: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = line.split_once(':').context("write each --header as \"Name: value\"")?;
    Ok((name.trim().to_owned(), expand_value(value)?))
}

/// The name of the config's entry for the same command or URL as `server`.
fn configured_name(config: &Config, server: &ServerConfig) -> Option<String> {
    let (name, _) = config.servers.iter().find(|(_, known)| {
        known.command == server.command && known.args == server.args && known.url == server.url
    })?;
    Some(name.clone())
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
