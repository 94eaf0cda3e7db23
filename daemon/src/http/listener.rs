//! The life of the daemon: it takes connections until it is told to stop.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::join;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::daemon::Daemon;
use super::upkeep::{self, Stamps};
use super::{address, router};
use crate::app::App;
use crate::platform;

/// Past this many connections, new ones wait.
const MAX_CONNECTIONS: usize = 4096;
/// How long a connection may be silent between requests. Longer than clients keep one.
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);
/// How long clients have to take the last replies when the daemon stops, and the store the last records.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
/// The pause after a failed `accept`, whose usual cause, a lack of descriptors, takes time to pass.
const ACCEPT_BACK_OFF: Duration = Duration::from_millis(250);

/// Serves on `listener` until the process is told to stop, and then lets the calls in flight finish.
/// `is_on_demand` says that a client started it.
pub async fn run(app: Arc<App>, listener: std::net::TcpListener, is_on_demand: bool) -> anyhow::Result<()> {
    let stop_requested = platform::stop_requested().context("cannot listen for signals")?;
    let stamps = Stamps::read(&app);
    let daemon = Arc::new(Daemon::new(app.clone(), is_on_demand)?);
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let accepting = tokio::spawn(accept(daemon.clone(), TcpListener::from_std(listener)?));
    let upkeep = tokio::spawn(upkeep::run(daemon.clone(), stamps));
    if let Err(error) = address::announce(&app.paths, address) {
        tracing::warn!("other commands may not find the daemon: {error:#}");
    }
    tracing::info!("listening on http://{address}/mcp");
    platform::report_ready();

    stop_requested.await;
    tracing::info!("stopping once the calls in flight have finished");
    accepting.abort();
    upkeep.abort();
    address::withdraw(&app.paths);
    stop(&daemon).await;
    Ok(())
}

pub(super) async fn stop(daemon: &Daemon) {
    let app = daemon.app.get();
    daemon.calls.close();
    daemon.stopping.cancel();
    if timeout(Duration::from_millis(app.config.limits.drain_ms), daemon.calls.wait()).await.is_err() {
        tracing::warn!(calls = daemon.calls.len(), "calls did not finish within limits.drainMs");
    }
    join(daemon.pool.stop_all(), daemon.trials.stop_all()).await;
    daemon.closing.cancel();
    daemon.connections.close();
    timeout(CLOSE_TIMEOUT, join(daemon.connections.wait(), daemon.calls.wait())).await.ok();
    timeout(CLOSE_TIMEOUT, daemon.journal.close(&app)).await.ok();
}

async fn accept(daemon: Arc<Daemon>, listener: TcpListener) {
    let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let served = daemon.clone();
                daemon.connections.spawn(async move {
                    serve_connection(&served, stream).await;
                    drop(permit);
                });
            }
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(ACCEPT_BACK_OFF).await;
            }
        }
    }
}

async fn serve_connection(daemon: &Arc<Daemon>, stream: TcpStream) {
    stream.set_nodelay(true).ok();
    let service = hyper::service::service_fn(|request| {
        let daemon = daemon.clone();
        async move { Ok::<_, Infallible>(router::respond(&daemon, request).await) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    let mut connection =
        std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if daemon.closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
