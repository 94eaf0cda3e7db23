//! How each server of a config is to be started, for the daemon or for one client.

use std::hash::{Hash, Hasher};

use foldout_mcp::{Endpoint, Program, Remote};

use super::endpoint::endpoint_for;
use super::origin::Origin;
use crate::app::App;
use crate::config::Config;

/// How to start each enabled server, by name.
pub struct Launches(pub(super) Vec<(String, Launch)>);

pub(super) struct Launch {
    /// `Err` says why the server cannot be started.
    pub endpoint: Result<Endpoint, String>,
    pub is_shared: bool,
    pub message_bytes: usize,
}

/// Tells a launch from any that would give another server. A server is restarted if it changes.
pub(super) type LaunchId = blake3::Hash;

impl Launches {
    /// This reads each `envFile`, so it blocks.
    pub fn read(app: &App) -> Self {
        Self::read_for(app, None, None)
    }

    /// Those of the client at `origin`, which uses all servers or `only` one. This blocks.
    pub fn read_for(app: &App, origin: Option<&Origin>, only: Option<&str>) -> Self {
        let expanded = origin.map(|origin| app.config.with_variables(|name| origin.variable(name)));
        let config = expanded.as_ref().map_or(Ok(&app.config), Result::as_ref);
        let wanted = app.config.servers.iter().filter(|(name, _)| only.is_none_or(|only| only == *name));
        let launches = wanted.filter(|(_, server)| server.is_enabled()).map(|(name, server)| {
            let endpoint = config.map_err(describe).and_then(|config| locate(app, config, name, origin));
            let message_bytes = app.config.limits.message_bytes;
            (name.clone(), Launch { endpoint, is_shared: server.shared, message_bytes })
        });
        Self(launches.collect())
    }
}

fn locate(app: &App, config: &Config, name: &str, origin: Option<&Origin>) -> Result<Endpoint, String> {
    let endpoint = config.server(name).and_then(|server| endpoint_for(app, name, server, origin));
    endpoint.map_err(|error| describe(&error))
}

fn describe(error: &anyhow::Error) -> String {
    format!("{error:#}")
}

impl Launch {
    pub fn id(&self) -> LaunchId {
        let mut digest = Digest::default();
        (self.is_shared, self.message_bytes).hash(&mut digest);
        match &self.endpoint {
            Ok(Endpoint::Program(Program { command, args, env, cwd, hidden_env: _ })) => {
                ("program", command, args, env, cwd).hash(&mut digest);
            }
            Ok(Endpoint::Remote(Remote { url, headers, legacy, credentials: _, login_hint: _ })) => {
                ("remote", url, Vec::from_iter(headers), legacy).hash(&mut digest);
            }
            Err(reason) => ("unusable", reason).hash(&mut digest),
        }
        digest.0.finalize()
    }
}

/// Feeds what is [`Hash`] into blake3, where no two launches collide.
#[derive(Default)]
struct Digest(blake3::Hasher);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = *self.0.finalize().as_bytes();
        u64::from_le_bytes([a, b, c, d, e, f, g, h])
    }
}
