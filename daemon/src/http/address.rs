//! How other commands find the daemon, and start it if it is absent.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use crate::app::{App, random_id};
use crate::config::USUAL_ADDRESS;
use crate::config::paths::{Paths, write_private};
use crate::{clients, platform};

const NOTICE: &str = "daemon.json";
/// How long a daemon has to answer at `/healthz`.
const PROBE_TIME: Duration = Duration::from_secs(5);
/// More than any answer of ours at `/healthz`.
const MAX_PROBE_BYTES: u64 = 4096;
/// How long a daemon has to start, on a busy machine.
const START_TIME: Duration = Duration::from_secs(20);
/// How often a starting daemon is probed. A client is waiting.
const START_POLL: Duration = Duration::from_millis(10);
/// Where the daemon's stderr goes, unless systemd or a shell started it.
const LOG: &str = "daemon.log";
/// A longer log is set aside.
const LOG_BYTES: u64 = 10 << 20;

/// Tells this run of the daemon from any other.
static INSTANCE: LazyLock<String> = LazyLock::new(random_id);

/// What a running daemon leaves in the state directory.
#[derive(Serialize, Deserialize)]
struct Notice {
    version: u32,
    address: SocketAddr,
    pid: u32,
    instance: String,
}

/// Says where this process is listening.
pub fn announce(paths: &Paths, address: SocketAddr) -> anyhow::Result<()> {
    let notice = Notice {
        version: 1,
        address: reachable(address),
        pid: std::process::id(),
        instance: INSTANCE.clone(),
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
    let health = serde_json::json!({"name": "foldout", "status": "ok", "version": env!("CARGO_PKG_VERSION"), "instance": *INSTANCE});
    health.to_string()
}

/// The address of the daemon, if one answers. This blocks.
pub fn find(app: &App) -> Option<SocketAddr> {
    let configured: Vec<_> =
        app.config.listen.to_socket_addrs().into_iter().flatten().map(reachable).collect();
    let announced = notice(&app.paths).map(|notice| notice.address);
    let candidates = announced.iter().chain(&configured).copied();
    candidates.filter(|address| address.port() != 0).find(|address| is_ours(app, *address, &configured))
}

/// Whether our daemon answers at `address`. Another user's may have the usual port, and must not be sent
/// our token.
fn is_ours(app: &App, address: SocketAddr, configured: &[SocketAddr]) -> bool {
    let Some(instance) = instance_at(address) else { return false };
    let is_chosen_by_user = app.config.listen != USUAL_ADDRESS && configured.contains(&address);
    // The notice is read after the probe, which may be what makes systemd start the daemon.
    is_chosen_by_user || notice(&app.paths).is_some_and(|notice| notice.instance == instance)
}

/// The address of the daemon, which is started if none answers. This blocks.
pub fn find_or_start(app: &App) -> anyhow::Result<SocketAddr> {
    find_or_start_at(app, None)
}

/// Like [`find_or_start`], for a client that already knows the daemon by an `earlier` address.
pub fn find_or_start_at(app: &App, earlier: Option<SocketAddr>) -> anyhow::Result<SocketAddr> {
    if let Some(address) = find(app) {
        return Ok(address);
    }
    let state = &app.paths.state;
    platform::create_private_directory(state).with_context(|| format!("cannot make {}", state.display()))?;
    // Clients start all their servers at once: the first starts the daemon, and the rest find it.
    let lock = platform::open_private(&state.join("daemon.lock"))?;
    lock.lock()?;
    find(app).map_or_else(|| start(app, &place_to_listen(&app.config.listen, earlier)), Ok)
}

/// The configured address, unless that leaves the choice of a port to us.
fn place_to_listen(configured: &str, earlier: Option<SocketAddr>) -> String {
    match earlier {
        Some(earlier) if configured == USUAL_ADDRESS || configured.ends_with(":0") => earlier.to_string(),
        _ if configured == USUAL_ADDRESS && TcpListener::bind(configured).is_err() => {
            "127.0.0.1:0".to_owned()
        }
        _ => configured.to_owned(),
    }
}

fn start(app: &App, listen: &str) -> anyhow::Result<SocketAddr> {
    let log = app.paths.state.join(LOG);
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["serve", "--listen", listen])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(platform::open_private(&log)?);
    if app.paths.config_named {
        command.arg("--config").arg(&app.paths.config);
    }
    // These name the conversation of one client, and the daemon serves many.
    for variable in clients::session_variables() {
        command.env_remove(variable);
    }
    platform::detach(&mut command);
    let mut daemon = command.spawn().context("cannot start the daemon")?;
    let started = Instant::now();
    while started.elapsed() < START_TIME && daemon.try_wait()?.is_none() {
        if let Some(address) = find(app) {
            std::thread::spawn(move || daemon.wait());
            return Ok(address);
        }
        std::thread::sleep(START_POLL);
    }
    let logged = std::fs::read_to_string(&log).unwrap_or_default();
    bail!("the daemon did not start; {} ends: {}", log.display(), logged.lines().last().unwrap_or_default())
}

/// Sets a long log aside. It is copied and emptied, since the daemon and its servers hold it open.
pub fn rotate_log(paths: &Paths) {
    let log = paths.state.join(LOG);
    if log.metadata().is_ok_and(|file| file.len() > LOG_BYTES) {
        std::fs::copy(&log, log.with_extension("log.old")).ok();
        std::fs::File::options().write(true).truncate(true).open(&log).ok();
    }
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

/// The instance of the daemon at `address`, if one listens there.
fn instance_at(address: SocketAddr) -> Option<String> {
    let response = get_health(address).ok()?;
    let (_, body) = response.split_once("\r\n\r\n")?;
    let health: serde_json::Value = serde_json::from_str(body).ok()?;
    health["instance"].as_str().filter(|_| health["name"] == "foldout").map(str::to_owned)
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
