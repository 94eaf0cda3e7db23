//! A daemon inside this process, which listens nowhere and serves only streams that it hands out.

use std::sync::Arc;

use anyhow::Context;
use tokio::io::DuplexStream;

use super::daemon::Daemon;
use super::sessions::Route;
use super::{listener, stream};
use crate::app::App;

/// What a pipe holds on Linux.
const BUFFER_BYTES: usize = 64 << 10;

pub struct Embedded {
    daemon: Arc<Daemon>,
    route: Route,
}

impl Embedded {
    /// It serves `server`, or all merged, to the owner of `token`. This blocks.
    pub fn new(app: Arc<App>, token: &str, server: Option<&str>) -> anyhow::Result<Self> {
        let daemon = Arc::new(Daemon::new(app, false)?);
        let owner = daemon.access.lock().owner_of(token).map(str::to_owned);
        let owner = owner.context("FOLDOUT_TOKEN is none of the daemon's tokens")?;
        Ok(Self { daemon, route: Route { owner, server: server.map(str::to_owned) } })
    }

    /// A stream to it. Its servers run in this process's directory and environment.
    pub fn open(&self) -> DuplexStream {
        let (near, far) = tokio::io::duplex(BUFFER_BYTES);
        let daemon = self.daemon.clone();
        let route = self.route.clone();
        self.daemon.calls.spawn(async move { stream::serve(&daemon, &route, None, far).await });
        near
    }

    /// Stops its servers, and writes its records.
    pub async fn stop(&self) {
        listener::stop(&self.daemon).await;
    }
}
