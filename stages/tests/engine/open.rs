//! What stays in memory between reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldout_stages::{Engine, Settings};

use crate::documents::{issues, manual};
use crate::models::Watcher;
use crate::{Folded, OWNER, engine_with_stage, search, section, top};

#[tokio::test]
async fn a_result_that_is_put_again_keeps_its_tree() {
    let splits = Arc::<AtomicUsize>::default();
    let engine = engine_with_stage(foldout_cache::in_memory(), Watcher(splits.clone()));
    let first = Folded::with(engine.clone(), &manual(30), Vec::new(), "mine").await;
    first.ask(search("topic")).await;
    assert!(splits.swap(0, Ordering::Relaxed) > 30);

    Folded::with(engine, &manual(30), Vec::new(), "mine").await.ask(search("topic")).await;
    assert_eq!(splits.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn a_result_that_is_put_again_after_eviction_stores_its_ids_again() {
    let store = foldout_cache::in_memory();
    let engine = Engine::new(store.clone(), None, Settings::default()).expect("valid settings");
    Folded::with(engine.clone(), &issues(300), Vec::new(), "tree").await.ask(top()).await;
    store.purge().await.expect("the store works");

    let again = Folded::with(engine, &issues(300), Vec::new(), "tree").await;
    again.ask(top()).await;
    assert!(!store.levels(OWNER, &again.handle).await.expect("the store works").is_empty());
}

#[tokio::test]
async fn short_texts_with_large_trees_do_not_all_stay_open() {
    let store = foldout_cache::in_memory();
    let engine = Engine::new(
        store.clone(),
        None,
        Settings { parse_time: std::time::Duration::MAX, ..Settings::default() },
    )
    .expect("valid settings");
    let mut results = Vec::new();
    // Each is a megabyte of text, with a tree of about 30.
    for last in ["1", "2"] {
        let text = format!("[{}{last}]", "0,".repeat(500_000));
        let folded = Folded::with(engine.clone(), &text, Vec::new(), "tree").await;
        assert_eq!(folded.body(section("500001")).await, last);
        results.push(folded);
    }
    // Once the store has lost them, only one that is open can still be read.
    store.purge().await.expect("the store works");
    assert_eq!(results[1].body(section("500001")).await, "2");
    assert!(results[0].refusal(section("1")).await.starts_with("No stored result"));
}
