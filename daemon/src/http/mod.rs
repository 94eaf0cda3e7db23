//! The daemon: Streamable HTTP for many clients, in front of every configured server.

pub mod access;
pub mod address;
mod inspector;
mod mcp;
mod response;
mod router;
pub mod routes;
mod sessions;
mod upkeep;

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::app::App;
use crate::platform;
use crate::proxy::{Hub, Pool};
use access::Access;
use routes::Routes;
use sessions::Sessions;

/// Past this many connections, new ones wait.
const MOST_CONNECTIONS: usize = 4096;
/// Past this many requests in flight, new ones are refused.
const MOST_REQUESTS: usize = 16_384;
/// How long a connection may be silent between requests. Longer than clients keep one.
const IDLE_CONNECTION: Duration = Duration::from_secs(600);
/// How long clients have to take the last replies when the daemon stops.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// What every request may use.
struct Daemon {
    hub: Arc<Hub>,
    pool: Arc<Pool>,
    access: Mutex<Arc<Access>>,
    sessions: Sessions,
    routes: Vec<Arc<dyn Routes>>,
    /// The requests that a stop waits for. Closed once it has been asked for.
    calls: TaskTracker,
    room: Arc<Semaphore>,
    /// Ends the streams that would otherwise never end.
    closing: CancellationToken,
}

/// Serves on `listener` until the process is told to stop, and then lets the calls in flight finish.
pub async fn run(app: Arc<App>, listener: std::net::TcpListener) -> anyhow::Result<()> {
    let stop_requested = platform::stop_requested().context("cannot listen for signals")?;
    let daemon = Arc::new(Daemon {
        hub: Hub::new(app.clone()),
        pool: Arc::default(),
        access: Mutex::new(Arc::new(Access::new(&app)?)),
        sessions: Sessions::default(),
        routes: routes::all(),
        calls: TaskTracker::new(),
        room: Arc::new(Semaphore::new(MOST_REQUESTS)),
        closing: CancellationToken::new(),
    });
    daemon.pool.configure(&app);
    listener.set_nonblocking(true)?;
    let (address, connections) = (listener.local_addr()?, TaskTracker::new());
    let accepting =
        tokio::spawn(accept(daemon.clone(), TcpListener::from_std(listener)?, connections.clone()));
    let upkeep = tokio::spawn(upkeep::run(daemon.clone(), upkeep::stamp(&app.paths.config)));
    if let Err(error) = address::announce(&app.paths, address) {
        tracing::warn!("other commands may not find the daemon: {error:#}");
    }
    tracing::info!("listening on http://{address}/mcp");
    platform::report_ready();

    stop_requested.await;
    tracing::info!(calls = daemon.calls.len(), "stopping once the calls in flight have finished");
    accepting.abort();
    upkeep.abort();
    address::withdraw(&app.paths);
    daemon.stop(&connections).await;
    Ok(())
}

impl Daemon {
    async fn stop(&self, connections: &TaskTracker) {
        self.calls.close();
        let drain = Duration::from_millis(self.hub.app().config.limits.drain_ms);
        if timeout(drain, self.calls.wait()).await.is_err() {
            tracing::warn!(calls = self.calls.len(), "calls did not finish within limits.drainMs");
        }
        self.pool.stop_all().await;
        self.closing.cancel();
        connections.close();
        timeout(LAST_WRITES, connections.wait()).await.ok();
        timeout(LAST_WRITES, self.hub.close()).await.ok();
    }
}

async fn accept(daemon: Arc<Daemon>, listener: TcpListener, connections: TaskTracker) {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let daemon = daemon.clone();
                connections.spawn(async move { (converse(daemon, stream).await, place) });
            }
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

async fn converse(daemon: Arc<Daemon>, stream: TcpStream) {
    stream.set_nodelay(true).ok();
    let service = hyper::service::service_fn(|request| {
        let daemon = daemon.clone();
        async move { Ok::<_, Infallible>(daemon.respond(request).await) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_CONNECTION);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    if daemon.closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
