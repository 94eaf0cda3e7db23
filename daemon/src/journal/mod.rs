//! Tells the parts that keep records what the agent did. They hear of it in batches, on the workers, so
//! that no call waits for them.

mod event;
mod narrative;
mod read;
mod secrets;
mod sink;
pub mod usage;

use std::sync::Arc;
use std::time::Duration;

use foldout_base::mask::Mask;
use parking_lot::Mutex;

use crate::app::App;
use crate::platform::runtime;
pub use event::{
    CallDetails, Delivered, Event, OWN_SERVER, OpenCall, Outcome, SHELL_SERVER, Started, ToolsListed,
};
pub use read::{Destination, SectionRead};
pub use secrets::mask;
use sink::Sink;

/// How long an event may wait for others to share its batch.
const BATCH_DELAY: Duration = Duration::from_millis(200);
/// Past this many waiting events, new ones are dropped.
const MAX_WAITING: usize = 10_000;

/// Events on their way to the sinks. A process has one; its clones share it.
#[derive(Clone)]
pub struct Journal(Arc<Shared>, Option<ClientVariables>);

/// The environment of a client in another process, whose secrets are masked as this process's are.
type ClientVariables = Arc<[(String, String)]>;

struct Shared {
    sinks: Vec<Box<dyn Sink>>,
    queue: Mutex<Queue>,
    /// Held while batches are recorded, so that they stay in order.
    recording: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Queue {
    batches: Vec<Batch>,
    events: usize,
    is_flush_scheduled: bool,
}

/// Events that happened under one config, whose store keeps them and whose secrets are masked in them.
struct Batch {
    app: Arc<App>,
    client: Option<ClientVariables>,
    events: Vec<Event>,
}

impl Default for Journal {
    fn default() -> Self {
        Self::with_sinks(vec![Box::new(narrative::Narrative), Box::new(usage::Usage)])
    }
}

impl Journal {
    fn with_sinks(sinks: Vec<Box<dyn Sink>>) -> Self {
        Self(
            Arc::new(Shared { sinks, queue: Mutex::default(), recording: tokio::sync::Mutex::default() }),
            None,
        )
    }

    /// The same journal, for the calls of a client that has these variables.
    pub fn for_client(&self, variables: impl Iterator<Item = (String, String)>) -> Self {
        Self(self.0.clone(), Some(variables.collect()))
    }

    pub fn push(&self, app: &Arc<App>, event: Event) {
        let mut queue = self.0.queue.lock();
        // A list of tools waits for the first call or the end, so that an unused proxy opens no store.
        let can_wait = matches!(event, Event::Tools(_)) && queue.events < MAX_WAITING / 2;
        queue.push(app, self.1.as_ref(), event);
        if !can_wait && !queue.is_flush_scheduled {
            queue.is_flush_scheduled = true;
            let journal = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(BATCH_DELAY).await;
                journal.flush().await;
            });
        }
    }

    /// Records how `call` ended, unless that is on record already.
    pub fn end_call(&self, app: &Arc<App>, call: &OpenCall, outcome: Outcome, delivered: Delivered) {
        let Some(call) = call.end(outcome, delivered) else { return };
        tracing::debug!(
            server = call.details.server,
            tool = call.details.tool,
            ?outcome,
            result_bytes = call.delivered.result_bytes,
            shown_bytes = call.delivered.shown_bytes,
            "called"
        );
        self.push(app, Event::Call(call));
    }

    /// The JSON `arguments` of a call, without the secrets that a record of it would lack.
    pub fn masked(&self, app: &App, arguments: &str) -> String {
        let masked = mask(&app.config).json(arguments);
        match &self.1 {
            Some(variables) => client_mask(variables).json(&masked),
            None => masked,
        }
    }

    /// Returns once all that was pushed so far is recorded. Dropping the future loses no event.
    pub async fn flush(&self) {
        let is_empty = self.0.queue.lock().events == 0;
        if is_empty && self.0.recording.try_lock().is_ok() {
            return;
        }
        if let Err(error) = runtime::offload_to_end(self.0.clone().record()).await {
            tracing::warn!("calls were not recorded: {error:#}");
        }
    }

    /// Writes all that the journal and the store of `app` have only in memory. Call it before exiting.
    pub async fn close(&self, app: &App) {
        self.flush().await;
        // Without workers, nothing has used the store.
        if runtime::has_workers() {
            let store = app.store.clone();
            runtime::offload(async move { store.flush().await }).await.ok();
        }
    }
}

impl Shared {
    async fn record(self: Arc<Self>) {
        let _turn = self.recording.lock().await;
        let queue = std::mem::take(&mut *self.queue.lock());
        if queue.events == MAX_WAITING {
            tracing::warn!("calls come faster than the store records them; some are not recorded");
        }
        for mut batch in queue.batches {
            if let Some(variables) = &batch.client {
                let mask = client_mask(variables);
                batch.events.iter_mut().for_each(|event| event.mask(&mask));
            }
            for sink in &self.sinks {
                sink.record(&batch.app, &batch.events).await;
            }
        }
    }
}

fn client_mask(variables: &ClientVariables) -> Mask {
    Mask::new(variables.iter().map(|(name, value)| (name.as_str(), value.as_str())))
}

impl Queue {
    fn push(&mut self, app: &Arc<App>, client: Option<&ClientVariables>, event: Event) {
        if self.events == MAX_WAITING {
            return;
        }
        self.events += 1;
        match self.batches.last_mut() {
            Some(batch)
                if Arc::ptr_eq(&batch.app, app)
                    && batch.client.as_ref().map(Arc::as_ptr) == client.map(Arc::as_ptr) =>
            {
                batch.events.push(event)
            }
            _ => self.batches.push(Batch { app: app.clone(), client: client.cloned(), events: vec![event] }),
        }
    }
}

#[cfg(test)]
mod tests {
    use async_trait::async_trait;
    use tokio::sync::{Notify, mpsc};

    use super::*;
    use crate::app::testing;

    /// Says when it has a batch, waits to be released, and then reports the batch's size.
    struct SlowSink {
        entered: Arc<Notify>,
        released: Arc<Notify>,
        recorded: mpsc::Sender<usize>,
    }

    #[async_trait]
    impl Sink for SlowSink {
        async fn record(&self, _app: &App, events: &[Event]) {
            self.entered.notify_one();
            self.released.notified().await;
            self.recorded.send(events.len()).await.unwrap();
        }
    }

    fn tools_listed() -> Event {
        Event::Tools(ToolsListed { owner: "owner".to_owned(), server: "server".to_owned(), added_bytes: 1 })
    }

    #[tokio::test]
    async fn a_cancelled_flush_loses_no_event() {
        let (app, _home) = testing::app("");
        let entered = Arc::new(Notify::new());
        let released = Arc::new(Notify::new());
        let (recorded, mut sizes) = mpsc::channel(1);
        let sink = SlowSink { entered: entered.clone(), released: released.clone(), recorded };
        let journal = Journal::with_sinks(vec![Box::new(sink)]);
        journal.push(&app, tools_listed());
        journal.push(&app, tools_listed());

        tokio::select! {
            () = journal.flush() => panic!("the flush did not wait for the sink"),
            () = entered.notified() => {}
        }
        released.notify_one();
        journal.flush().await;

        assert_eq!(sizes.try_recv(), Ok(2));
    }
}
