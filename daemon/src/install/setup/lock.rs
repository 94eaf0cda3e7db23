//! A client's lock on its config file: a directory that exists while someone writes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

/// A holder touches its lock more often than this, so an older one is a dead process's. The client
/// takes such a lock over too.
const STALE_AGE: Duration = Duration::from_secs(10);
/// Long enough for a lock that has just been left behind to become stale.
const WAIT_TIME: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(20);

/// Held until it is dropped, which must be well within [`STALE_AGE`].
pub struct Lock {
    directory: PathBuf,
}

impl Lock {
    pub fn take(directory: &Path) -> anyhow::Result<Self> {
        let shown = directory.display();
        let started = Instant::now();
        loop {
            match std::fs::create_dir(directory) {
                Ok(()) => return Ok(Self { directory: directory.to_owned() }),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).with_context(|| format!("cannot take the lock {shown}")),
            }
            ensure!(
                started.elapsed() < WAIT_TIME,
                "nothing is changed, since a client holds the lock {shown}; close the client, or remove \
                 the lock if none is running, and run this again"
            );
            if is_stale(directory) {
                std::fs::remove_dir(directory).ok();
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        std::fs::remove_dir(&self.directory).ok();
    }
}

fn is_stale(directory: &Path) -> bool {
    let touched = directory.metadata().and_then(|directory| directory.modified());
    touched.is_ok_and(|touched| touched.elapsed().is_ok_and(|age| age > STALE_AGE))
}
