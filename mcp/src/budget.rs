//! Bounds the bytes of servers' large messages that this process holds at once.
//!
//! A message's size is not known until it ends. So its reader reserves room as it grows, and reads no
//! further until there is some, which makes the server wait. The room is freed when the message is dropped.
//!
//! The bound is soft, since no call may fail or hang for it: a message of any size gets through, and
//! reservations that stand still are written off.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::timeout;

/// A message of up to this size is not counted, and never waits for room.
pub const UNCOUNTED_BYTES: usize = 1 << 20;
/// What a growing message reserves, in turn: many middling ones can be read at once, or two huge ones.
const STEPS: [usize; 2] = [8 << 20, 64 << 20];
/// Room for one huge message to be read while another is folded.
const BUDGET_BYTES: usize = 128 << 20;
/// Far longer than a large result takes to fold. If no room is freed in this time, those who hold it
/// are waiting for a server that has stalled, or for a client that does not read.
const STALL_TIMEOUT: Duration = Duration::from_secs(3);

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { reserved: 0, epoch: 0 });
static FREED: Notify = Notify::const_new();
/// Held by the reader whose turn it is. tokio's mutex is first come, first served.
static QUEUE: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

struct Ledger {
    reserved: usize,
    /// Reservations of an earlier epoch have been written off.
    epoch: u64,
}

/// Room for one message, which is freed when this is dropped.
#[derive(Debug)]
pub struct Reservation {
    bytes: usize,
    epoch: u64,
}

impl Reservation {
    /// Reserves `bytes` now, even beyond the budget.
    fn take(bytes: usize) -> Self {
        let mut ledger = LEDGER.lock();
        ledger.reserved += bytes;
        Self { bytes, epoch: ledger.epoch }
    }

    async fn wait_for(bytes: usize) -> Self {
        let _turn = QUEUE.lock().await;
        loop {
            // Made before the ledger is read, so that no release is missed.
            let freed = FREED.notified();
            if LEDGER.lock().reserved + bytes <= BUDGET_BYTES {
                return Self::take(bytes);
            }
            if timeout(STALL_TIMEOUT, freed).await.is_err() {
                write_off_all();
            }
        }
    }

    /// Exchanges the guess for the message's size, once that is known.
    pub fn settle(self, bytes: usize) -> Self {
        Self::take(bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut ledger = LEDGER.lock();
        if ledger.epoch == self.epoch {
            ledger.reserved -= self.bytes;
        }
        FREED.notify_waiters();
    }
}

fn write_off_all() {
    tracing::debug!("the large messages in hand have stalled, so more are read");
    let mut ledger = LEDGER.lock();
    ledger.reserved = 0;
    ledger.epoch += 1;
}

/// Makes the readers of one connection wait for room.
#[derive(Clone, Default)]
pub struct Throttle {
    bypasses: watch::Sender<usize>,
}

impl Throttle {
    /// Waits until `reservation` covers a message that has grown to `length` bytes. Past the last step,
    /// it may grow freely. Cancel-safe.
    pub async fn grow(&self, reservation: &mut Option<Reservation>, length: usize) {
        let covered = reservation.as_ref().map_or(UNCOUNTED_BYTES, |reservation| reservation.bytes);
        if length <= covered {
            return;
        }
        let Some(step) = STEPS.into_iter().find(|&step| step > covered) else { return };
        // Readers that held room while they waited for more could be waiting for each other.
        *reservation = None;
        let mut bypasses = self.bypasses.subscribe();
        *reservation = Some(tokio::select! {
            reservation = Reservation::wait_for(step) => reservation,
            _ = bypasses.wait_for(|&count| count > 0) => Reservation::take(step),
        });
    }

    /// Lets this connection's readers go on without waiting, for as long as the result is kept.
    pub fn bypass(&self) -> Bypass {
        self.bypasses.send_modify(|count| *count += 1);
        Bypass(self.clone())
    }
}

/// See [`Throttle::bypass`].
pub struct Bypass(Throttle);

impl Drop for Bypass {
    fn drop(&mut self) {
        self.0.bypasses.send_modify(|count| *count -= 1);
    }
}
