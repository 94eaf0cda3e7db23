//! An id under a handle means the same bytes for good.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use foldout_cache::Store;
use foldout_stages::{Engine, Excerpt, Part, Settings, Stage, StageError};

use crate::documents::issues;
use crate::{Folded, OWNER, engine_with_stage, header, section, top};

fn engine_on(store: &Arc<dyn Store>, settings: Settings) -> Engine {
    Engine::new(store.clone(), None, settings).expect("valid settings")
}

#[tokio::test]
async fn the_first_level_that_was_shown_wins() {
    let (store, text) = (foldout_cache::in_memory(), issues(300));
    let usual = Folded::with(engine_on(&store, Settings::default()), &text, Vec::new(), "tree").await;
    // This one would take the result for plain text. It opens the result first, but shows it second.
    let shallow_engine = engine_on(&store, Settings { depth: 0, ..Settings::default() });
    let shallow = Folded { engine: shallow_engine, handle: usual.handle.clone() };
    shallow.ask(section("raw")).await;
    let (outline, record) = (usual.shown(top()).await, usual.body(section("2.7")).await);
    assert_eq!(shallow.body(section("2.7")).await, record);
    assert_eq!(shallow.shown(top()).await, outline);
}

#[tokio::test]
async fn a_level_in_format_1_keeps_its_meaning() {
    let store = foldout_cache::in_memory();
    let folded =
        Folded::with(engine_on(&store, Settings::default()), "one two three", Vec::new(), "tree").await;
    let parent = [1, 0, 13, 13, 0, 2].as_slice();
    let plain_child = [0, 0, 7, 1, 13, 0, 0].as_slice();
    let named_child = [1, 0, 5, 0, 1, 1, 1, b'T', 1, b's', 1, 0, 1, b'k', 1, 1, b'n', 3, 1, 0, 1].as_slice();
    let level = (String::new(), [parent, plain_child, named_child].concat());
    store.claim_levels(OWNER, &folded.handle, vec![level]).await.expect("it is stored");

    let later = Folded { engine: engine_on(&store, Settings::default()), handle: folded.handle };
    assert_eq!(later.body(section("1")).await, "one two");
    let expected =
        "[foldout result=HANDLE view=text section=2 type=prose bytes=5 pointer=/k untrusted=true]\nthree";
    assert_eq!(later.shown(section("2")).await, expected);
}

#[tokio::test]
async fn an_unreadable_level_is_built_again() {
    let store = foldout_cache::in_memory();
    let folded = Folded::with(engine_on(&store, Settings::default()), &issues(300), Vec::new(), "tree").await;
    store
        .claim_levels(OWNER, &folded.handle, vec![(String::new(), vec![99, 1, 2])])
        .await
        .expect("it is stored");
    assert_eq!(folded.body(section("1")).await, "300");
}

#[tokio::test]
async fn an_outline_built_while_its_result_is_stored_holds_for_others() {
    let (store, text) = (foldout_cache::in_memory(), issues(3000));
    let first = engine_on(&store, Settings::default());
    let (handle, outline) =
        first.put_and_read(OWNER, text, Vec::new(), "tree", &top()).await.expect("it is stored");
    let shallow = Folded { engine: engine_on(&store, Settings { depth: 0, ..Settings::default() }), handle };
    assert_eq!(shallow.body(top()).await, outline.expect("an outline").body);
}

#[tokio::test]
async fn other_limits_give_a_new_handle_and_the_old_one_keeps_its_ids() {
    let store = foldout_cache::in_memory();
    let text = issues(3000);
    let hurried = engine_on(&store, Settings { parse_time: Duration::ZERO, ..Settings::default() });
    let plain = Folded::with(hurried, &text, Vec::new(), "tree").await;
    assert_eq!(header(&plain.ask(top()).await, "type"), Some("prose"));
    let first_section = plain.pages("1", 200_000).await;

    let parsed = Folded::with(engine_on(&store, Settings::default()), &text, Vec::new(), "tree").await;
    assert_eq!(parsed.body(section("1")).await, "3000");
    let old = Folded { engine: parsed.engine, handle: plain.handle };
    assert_eq!(old.pages("1", 200_000).await, first_section);
}

/// Fails so many times, and then makes one part of the top's first byte.
struct Flaky(Arc<AtomicUsize>);

impl Stage for Flaky {
    fn split(&self, section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        if section.depth() > 0 {
            return Ok(None);
        }
        match self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)) {
            Ok(_) => Err("not now".into()),
            Err(_) => Ok(Some(vec![Part::new(0..1, "The first byte", "")])),
        }
    }
}

#[tokio::test]
async fn a_fallback_is_not_kept_for_good_however_often_it_happens() {
    for failures in [1, 12] {
        let store = foldout_cache::in_memory();
        let failures_left = Arc::new(AtomicUsize::new(failures));
        // A new engine each time, as if in a new process.
        let put = async || {
            let engine = engine_with_stage(store.clone(), Flaky(failures_left.clone()));
            Folded::with(engine, &issues(300), Vec::new(), "mine").await
        };
        let mut handles = Vec::new();
        for _ in 0..failures {
            let fell_back = put().await;
            assert_eq!(fell_back.body(section("1")).await, "300");
            handles.push(fell_back.handle);
        }
        let mended = put().await;
        assert_eq!(mended.body(section("1")).await, "{");
        if failures == 1 {
            assert_eq!(put().await.handle, mended.handle, "a good one is kept");
        }
        let old = Folded { engine: mended.engine, handle: handles.remove(0) };
        assert_eq!(old.body(section("1")).await, "300");
    }
}
