//! How other commands find the daemon.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::app::{App, random_id};
use crate::config::USUAL_ADDRESS;
use crate::config::paths::{Paths, write_private};

/// The name of the [stream of lines](super::upgrade) in the `Upgrade` header.
pub(super) const STREAM_PROTOCOL: &str = "foldout-stdio/1";
const NOTICE: &str = "daemon.json";
/// How long a daemon has to answer at `/healthz`.
const PROBE_TIME: Duration = Duration::from_secs(5);
/// More than any answer of ours at `/healthz`.
const MAX_PROBE_BYTES: u64 = 4096;

/// Tells this run of the daemon from any other.
static INSTANCE: LazyLock<String> = LazyLock::new(random_id);
/// Known only to this run of the daemon, and to whoever can read its notice.
pub(super) static SECRET: LazyLock<String> = LazyLock::new(random_id);

/// What a running daemon leaves in the state directory.
#[derive(Serialize, Deserialize)]
struct Notice {
    version: u32,
    address: SocketAddr,
    pid: u32,
    instance: String,
    /// Absent in the first release.
    secret: Option<String>,
}

/// The body of `/healthz`, as far as it is read.
#[derive(Deserialize)]
struct Health {
    name: String,
    instance: String,
    /// The protocols that a connection can be upgraded to. The first release has none.
    #[serde(default)]
    upgrades: Vec<String>,
}

/// A daemon that answers.
pub struct Found {
    pub address: SocketAddr,
    /// Whether it takes a connection as a [stream of lines](super::upgrade).
    pub takes_streams: bool,
    /// Whether it keeps its state where this process does, and so is this user's.
    pub is_local: bool,
    /// What a local one shares with this user.
    pub secret: Option<String>,
}

/// Says where this process is listening.
pub fn announce(paths: &Paths, address: SocketAddr) -> anyhow::Result<()> {
    let notice = Notice {
        version: 1,
        address: reachable(address),
        pid: std::process::id(),
        instance: INSTANCE.clone(),
        secret: Some(SECRET.clone()),
    };
    write_private(&paths.state.join(NOTICE), &serde_json::to_vec(&notice)?)
}

/// Takes back what [`announce`] said, unless another daemon has spoken since.
pub fn withdraw(paths: &Paths) {
    if notice(paths).is_some_and(|notice| notice.pid == std::process::id()) {
        std::fs::remove_file(paths.state.join(NOTICE)).ok();
    }
}

fn notice(paths: &Paths) -> Option<Notice> {
    serde_json::from_slice(&std::fs::read(paths.state.join(NOTICE)).ok()?).ok()
}

/// The body of `/healthz`.
pub fn health() -> String {
    let health = serde_json::json!({"name": "foldout", "status": "ok", "version": env!("CARGO_PKG_VERSION"), "instance": *INSTANCE, "upgrades": [STREAM_PROTOCOL]});
    health.to_string()
}

/// The address of the daemon, if one answers. This blocks.
pub fn find(app: &App) -> Option<SocketAddr> {
    look_up(app).map(|found| found.address)
}

/// The daemon, if one answers. This blocks.
pub fn look_up(app: &App) -> Option<Found> {
    let configured: Vec<_> =
        app.config.listen.to_socket_addrs().into_iter().flatten().map(reachable).collect();
    let announced = notice(&app.paths).map(|notice| notice.address);
    let candidates = announced.iter().chain(&configured).copied();
    candidates.filter(|address| address.port() != 0).find_map(|address| ours_at(app, address, &configured))
}

/// Our daemon, if it answers at `address`. Another user's may have the usual port, and must not be sent
/// our token.
fn ours_at(app: &App, address: SocketAddr, configured: &[SocketAddr]) -> Option<Found> {
    let health = health_at(address)?;
    let is_chosen_by_user = app.config.listen != USUAL_ADDRESS && configured.contains(&address);
    // The notice is read after the probe, which may be what makes systemd start the daemon.
    let notice = notice(&app.paths).filter(|notice| notice.instance == health.instance);
    (is_chosen_by_user || notice.is_some()).then(|| Found {
        address,
        takes_streams: health.upgrades.iter().any(|protocol| protocol == STREAM_PROTOCOL),
        is_local: notice.is_some(),
        secret: notice.and_then(|notice| notice.secret),
    })
}

fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}

/// What the daemon at `address` says of itself, if one listens there.
fn health_at(address: SocketAddr) -> Option<Health> {
    let response = get_health(address).ok()?;
    let (_, body) = response.split_once("\r\n\r\n")?;
    serde_json::from_str(body).ok().filter(|health: &Health| health.name == "foldout")
}

/// The whole response of `/healthz`. It is asked by hand, since commands with no runtime ask it too.
fn get_health(address: SocketAddr) -> std::io::Result<String> {
    let mut stream = TcpStream::connect_timeout(&address, PROBE_TIME)?;
    stream.set_read_timeout(Some(PROBE_TIME))?;
    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut response = String::new();
    stream.take(MAX_PROBE_BYTES).read_to_string(&mut response)?;
    Ok(response)
}
