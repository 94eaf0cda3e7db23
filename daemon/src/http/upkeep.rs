//! What the daemon does by the clock: it follows its files, and lets go of what is idle.
//!
//! Files are touched on the blocking pool only, since a slow disk must not hold up the relay.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::access::Access;
use super::daemon::Daemon;
use super::startup;
use crate::app::App;
use crate::servers::Launches;

/// Often enough for a change to take effect within a second.
const INTERVAL: Duration = Duration::from_millis(400);
/// A file must be unchanged for this long to be read, since editors write in several steps.
const SETTLE_TIME: Duration = Duration::from_millis(100);

/// What tells one version of a file from the next. `None` if there is no file.
type Stamp = Option<(SystemTime, u64)>;

/// The versions of the files that the daemon follows.
#[derive(PartialEq)]
pub struct Stamps {
    config: Stamp,
    env_files: Vec<Stamp>,
}

impl Stamps {
    /// This blocks.
    pub fn read(app: &App) -> Self {
        let env_files = app.config.servers.values().filter_map(|server| server.env_file.as_deref());
        Self { config: stamp(&app.paths.config), env_files: env_files.map(stamp).collect() }
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

/// What the files say after a change.
struct Update {
    stamps: Stamps,
    /// Set if the config has changed.
    reloaded: Option<anyhow::Result<Reloaded>>,
    launches: Launches,
}

struct Reloaded {
    app: Arc<App>,
    access: Arc<Access>,
}

/// Runs for as long as the daemon. `loaded` are the versions of the files that it started with.
pub async fn run(daemon: Arc<Daemon>, loaded: Stamps) {
    let mut loaded = Arc::new(loaded);
    loop {
        sleep(INTERVAL).await;
        let app = daemon.app.get();
        daemon.pool.stop_idle(Duration::from_millis(app.config.limits.idle_ms));
        daemon.sessions.expire();
        let known = loaded.clone();
        let checking = spawn_blocking(move || {
            startup::rotate_log(&app.paths);
            read_changes(&app, &known)
        });
        if let Ok(Some(update)) = checking.await {
            if update.stamps.config != loaded.config {
                *daemon.config_error.lock() = None;
            }
            loaded = Arc::new(update.stamps);
            apply(&daemon, update.reloaded, update.launches);
        }
    }
}

/// Reads the files again if one has changed since `loaded`, and has settled. This blocks.
fn read_changes(app: &App, loaded: &Stamps) -> Option<Update> {
    let stamps = Stamps::read(app);
    if stamps == *loaded {
        return None;
    }
    std::thread::sleep(SETTLE_TIME);
    if Stamps::read(app) != stamps {
        return None;
    }
    let has_new_config = stamps.config.is_some() && stamps.config != loaded.config;
    let reloaded = has_new_config.then(|| reload(app));
    let launches = match &reloaded {
        Some(Ok(reloaded)) => Launches::read(&reloaded.app),
        _ => Launches::read(app),
    };
    Some(Update { stamps, reloaded, launches })
}

fn reload(old: &App) -> anyhow::Result<Reloaded> {
    let app = old.reloaded()?;
    let access = Arc::new(Access::new(&app)?);
    if app.config.listen != old.config.listen {
        tracing::warn!("`listen` takes effect when the daemon is restarted");
    }
    Ok(Reloaded { app, access })
}

fn apply(daemon: &Daemon, reloaded: Option<anyhow::Result<Reloaded>>, launches: Launches) {
    let have_servers_changed = daemon.pool.configure(launches);
    if let Some(Err(error)) = &reloaded {
        tracing::error!("the config was not reloaded, and the old one stays: {error:#}");
        *daemon.config_error.lock() = Some(format!("{error:#}"));
    }
    if let Some(Ok(Reloaded { app, access })) = reloaded {
        let old_access = std::mem::replace(&mut *daemon.access.lock(), access.clone());
        daemon.app.replace(app);
        daemon.sessions.revoke(|owner| !access.keeps(owner, &old_access));
        daemon.reconfigure();
        tracing::info!("reloaded the config");
    } else if have_servers_changed {
        daemon.reconfigure();
        tracing::info!("replaced the servers whose envFile has changed");
    }
}
