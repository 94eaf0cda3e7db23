//! A server to try out, with all that it takes to start or reach it.

use std::path::PathBuf;

use foldout_mcp::{Endpoint, Program};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::config::ServerConfig;
use crate::config::paths::Paths;
use crate::servers;

/// It holds secrets, so it has no `Debug`.
#[derive(Serialize, Deserialize)]
pub enum Target {
    Program(#[serde(with = "ProgramFields")] Program),
    Remote(Remote),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Program")]
struct ProgramFields {
    command: String,
    args: Vec<String>,
    env: Vec<(String, String)>,
    hidden_env: Vec<String>,
    cwd: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Remote {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub bearer_token_env_var: Option<String>,
    /// The value of `type`.
    pub transport: Option<String>,
    /// What the user would give to `foldout login`.
    pub login_name: String,
}

impl Target {
    /// The server of this name in foldout's config.
    pub fn configured(app: &App, name: &str) -> anyhow::Result<Self> {
        if let Endpoint::Program(program) = servers::endpoint(app, name)? {
            return Ok(Self::Program(program));
        }
        let server = app.config.server(name)?.clone();
        Ok(Self::Remote(Remote {
            url: server.url.unwrap_or_default(),
            headers: server.headers.into_iter().collect(),
            bearer_token_env_var: server.bearer_token_env_var,
            transport: server.transport,
            login_name: name.to_owned(),
        }))
    }

    pub fn into_endpoint(self, paths: &Paths) -> anyhow::Result<Endpoint> {
        let remote = match self {
            Self::Program(program) => return Ok(Endpoint::Program(program)),
            Self::Remote(remote) => remote,
        };
        let server = ServerConfig {
            url: Some(remote.url),
            headers: remote.headers.into_iter().collect(),
            bearer_token_env_var: remote.bearer_token_env_var,
            transport: remote.transport,
            ..ServerConfig::default()
        };
        servers::remote(paths, &server, &remote.login_name).map(Endpoint::Remote)
    }

    /// What to do when it does not answer. `holder` names what holds its definition.
    pub fn fix(&self, holder: &str) -> String {
        match self {
            Self::Program(program) if !is_installed(program) => {
                format!("install `{}`, or give its full path as the `command` of {holder}", program.command)
            }
            Self::Program(Program { command, .. }) => {
                format!(
                    "run `{command}` by hand, with the `args` and `env` of {holder}, and read what it prints"
                )
            }
            Self::Remote(Remote { login_name, .. }) => format!(
                "check the URL and headers of {holder}; if it uses OAuth, run `foldout login {login_name}`"
            ),
        }
    }
}

fn is_installed(program: &Program) -> bool {
    let own_path = program.env.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path.into());
    let directory = program.cwd.clone().unwrap_or_else(|| ".".into());
    which::which_in(&program.command, own_path.or_else(|| std::env::var_os("PATH")), directory).is_ok()
}
