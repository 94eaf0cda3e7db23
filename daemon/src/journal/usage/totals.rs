//! This process's figures since it started, of all owners.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::Mutex;

use super::counts::{Counts, Tally, Tool};

/// The upper bounds of the buckets of a [`Histogram`]: from a call that is only relayed to one that times out.
pub const BUCKET_SECONDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, 120.0];

static TOTALS: LazyLock<Mutex<Totals>> = LazyLock::new(Mutex::default);

#[derive(Clone, Default)]
pub struct Totals {
    pub tally: Tally,
    /// How long calls took, by server.
    pub durations: BTreeMap<String, Histogram>,
}

#[derive(Clone, Default)]
pub struct Histogram {
    /// How many calls took at most each of [`BUCKET_SECONDS`].
    pub within: [u64; BUCKET_SECONDS.len()],
    pub count: u64,
    pub seconds: f64,
}

pub fn snapshot() -> Totals {
    TOTALS.lock().clone()
}

pub(super) fn add(counts: &[(Tool, Counts)]) {
    TOTALS.lock().tally.add(counts);
}

pub(super) fn add_duration(server: &str, elapsed: Duration) {
    let seconds = elapsed.as_secs_f64();
    let mut totals = TOTALS.lock();
    let histogram = totals.durations.entry(server.to_owned()).or_default();
    histogram.count += 1;
    histogram.seconds += seconds;
    for (within, bound) in histogram.within.iter_mut().zip(BUCKET_SECONDS) {
        *within += u64::from(seconds <= bound);
    }
}
