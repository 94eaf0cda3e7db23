//! What the daemon does by the clock: it reloads its config, and lets go of what is idle.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::sleep;

use super::Daemon;
use super::access::Access;
use crate::proxy::lock;

const ROUND: Duration = Duration::from_millis(400);
/// A file must be unchanged for this long to be read, since editors write in several steps.
const SETTLE: Duration = Duration::from_millis(100);

/// What tells one version of a file from the next. `None` if there is no file.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

pub async fn run(daemon: Arc<Daemon>, mut loaded: Stamp) {
    loop {
        sleep(ROUND).await;
        let app = daemon.hub.app();
        daemon.pool.stop_idle(Duration::from_millis(app.config.limits.idle_ms));
        daemon.sessions.expire();
        super::address::rotate_log(&app.paths);
        let seen = stamp(&app.paths.config);
        if seen == loaded || seen.is_none() {
            continue;
        }
        sleep(SETTLE).await;
        if stamp(&app.paths.config) == seen {
            loaded = seen;
            match reload(&daemon) {
                Ok(()) => tracing::info!("reloaded the config"),
                Err(error) => {
                    tracing::error!("the config was not reloaded, and the old one stays: {error:#}")
                }
            }
        }
    }
}

fn reload(daemon: &Daemon) -> anyhow::Result<()> {
    let old = daemon.hub.app();
    let app = old.reloaded()?;
    let access = Arc::new(Access::new(&app)?);
    if app.config.listen != old.config.listen {
        tracing::warn!("`listen` takes effect when the daemon is restarted");
    }
    let old_access = std::mem::replace(&mut *lock(&daemon.access), access.clone());
    daemon.pool.configure(&app);
    daemon.hub.replace(app);
    daemon.sessions.reconfigure(|owner| access.keeps(owner, &old_access));
    Ok(())
}
