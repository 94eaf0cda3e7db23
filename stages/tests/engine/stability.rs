//! An id under a handle means the same bytes for good.

use std::sync::Arc;

use foldout_cache::Store;
use foldout_stages::{Engine, Settings};

use crate::documents::issues;
use crate::{Folded, OWNER, section, top};

fn engine_on(store: &Arc<dyn Store>, settings: Settings) -> Engine {
    Engine::new(store.clone(), None, settings).expect("valid settings")
}

#[tokio::test]
async fn the_first_level_that_was_shown_wins() {
    let (store, text) = (foldout_cache::in_memory(), issues(300));
    // This one would take the result for plain text. It opens the result first, but shows it second.
    let shallow = Folded::with(
        engine_on(&store, Settings { depth: 0, ..Settings::default() }),
        &text,
        Vec::new(),
        "tree",
    )
    .await;
    let usual = Folded::with(engine_on(&store, Settings::default()), &text, Vec::new(), "tree").await;
    assert_eq!(usual.handle, shallow.handle);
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
