//! Work ends when nobody waits for it, or its time is up, and leaves nothing half done.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use foldout_stages::{Engine, Excerpt, Part, Query, Settings, Stage, StageError};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::documents::{issues, log, manual};
use crate::{Folded, OWNER, engine, engine_with_stage, search, top};

/// Counts the sections below the top that are split, and holds up the first until it is released.
struct Gate {
    splits: Arc<AtomicUsize>,
    reached: Arc<Notify>,
    release: Mutex<Receiver<()>>,
}

impl Stage for Gate {
    fn split(&self, section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        if section.depth() > 0 && self.splits.fetch_add(1, Ordering::SeqCst) == 0 {
            self.reached.notify_one();
            self.release.lock().recv()?;
        }
        Ok(None)
    }
}

#[test]
fn a_search_that_is_dropped_goes_no_further_and_spoils_no_later_one() {
    let splits = Arc::<AtomicUsize>::default();
    let reached = Arc::<Notify>::default();
    let (release, released) = mpsc::channel();
    let gate = Gate { splits: splits.clone(), reached: reached.clone(), release: Mutex::new(released) };
    let runtime = || tokio::runtime::Runtime::new().expect("a runtime");

    let first_runtime = runtime();
    let folded = first_runtime.block_on(async {
        let engine = engine_with_stage(foldout_cache::in_memory(), gate);
        let folded = Folded::with(engine, &manual(30), Vec::new(), "mine").await;
        tokio::select! {
            _ = folded.ask(search("topic")) => panic!("the gate holds it up"),
            () = reached.notified() => {}
        }
        folded
    });
    release.send(()).expect("the search is waiting");
    // This waits for its blocking threads to end.
    drop(first_runtime);
    assert_eq!(splits.load(Ordering::SeqCst), 1);

    runtime().block_on(async {
        let undisturbed = Folded::new(&manual(30)).await;
        assert_eq!(folded.shown(search("topic")).await, undisturbed.shown(search("topic")).await);
        let again = folded.engine.put(OWNER, manual(30), Vec::new(), "mine").await.expect("it is stored");
        assert_eq!(again, folded.handle, "a cancelled parse is no fallback");
    });
    assert!(splits.load(Ordering::SeqCst) > 30);
}

#[tokio::test]
async fn a_search_past_its_limit_names_the_limit() {
    let engine = engine().with_search_time(Duration::ZERO);
    let folded = Folded::with(engine, &log(0..5000), Vec::new(), "tree").await;
    assert!(folded.refusal(search("request")).await.contains("limits.searchMs"));
    assert!(folded.body(top()).await.contains("sections:"), "other reads have no such limit");
}

#[tokio::test]
async fn ids_are_stored_whenever_an_earlier_read_was_dropped() {
    const MOST_POLLS: usize = 6;
    for polls in 1..=MOST_POLLS {
        let store = foldout_cache::in_memory();
        let engine = Engine::new(store.clone(), None, Settings::default()).expect("valid settings");
        let folded = Folded::with(engine, &issues(300), Vec::new(), "tree").await;
        drop_after(polls, folded.engine.read(OWNER, &folded.handle, &Query::default())).await;
        folded.ask(top()).await;
        let levels = store.levels(OWNER, &folded.handle).await.expect("the store works");
        assert!(levels.iter().any(|(id, _)| id.is_empty()), "dropped after {polls} polls");
    }
}

/// Polls `future` each time it is woken, and drops it if it is still pending after so many `polls`.
async fn drop_after(mut polls: usize, future: impl Future) {
    let mut future = std::pin::pin!(future);
    std::future::poll_fn(|context| {
        polls -= 1;
        let is_done = future.as_mut().poll(context).is_ready() || polls == 0;
        if is_done { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
    })
    .await;
}
