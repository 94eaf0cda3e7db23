//! A local store that is locked, damaged, replaced or too new.

use std::fs;
use std::path::{Path, PathBuf};

use foldout_cache::{Keep, Shelf};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::{SHELF, entries, handles, on_disk, result, until_recovered};

/// A store that nobody has open, with all of its one result in the main file.
async fn closed_store(text: &str) -> (TempDir, PathBuf) {
    let home = tempfile::tempdir().unwrap();
    on_disk(home.path()).put_result("me", "old", result(text)).await.unwrap();
    // The store's background work holds it open for a moment longer.
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    let file = home.path().join("store.db");
    Connection::open(&file).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    (home, file)
}

fn set_aside(directory: &Path) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(directory).unwrap().map(|file| file.unwrap().path());
    let is_aside =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "db") && !path.ends_with("store.db");
    paths.filter(is_aside).map(|path| fs::read(path).unwrap()).collect()
}

#[tokio::test]
async fn changes_made_while_locked_are_seen_at_once_and_stored_later() {
    let (home, file) = closed_store("one").await;
    let (store, emptied) = (on_disk(home.path()), Shelf { owner: "me", name: "emptied" });
    store.claim_levels("me", "old", entries(&[("", "first")])).await.unwrap();
    store.set(SHELF, entries(&[("a", "1"), ("b", "2"), ("c", "3")]), Keep::Forever).await.unwrap();
    store.set(emptied, entries(&[("gone", "")]), Keep::Usual).await.unwrap();
    let lock = Connection::open(file).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();

    store.put_result("me", "new", result("two")).await.unwrap();
    let earlier = store.claim_levels("me", "old", entries(&[("", "second"), ("1", "inner")])).await.unwrap();
    assert_eq!(earlier, entries(&[("", "first")]));
    store.remove(SHELF, &["a".into()]).await.unwrap();
    store.set(SHELF, entries(&[("d", "4"), ("b", "5")]), Keep::Forever).await.unwrap();
    assert_eq!(store.clear(emptied).await.unwrap(), 1);
    store.set(emptied, entries(&[("after", "")]), Keep::Usual).await.unwrap();
    assert!(store.status().await.fault.unwrap().contains("locked"));

    let assert_all_there = async |store: &dyn foldout_cache::Store| {
        assert_eq!(store.result("me", "old").await.unwrap(), Some(result("one")));
        assert_eq!(store.result("me", "new").await.unwrap(), Some(result("two")));
        assert_eq!(handles(store).await.len(), 2);
        assert_eq!(store.levels("me", "old").await.unwrap(), entries(&[("", "first"), ("1", "inner")]));
        assert_eq!(store.list(SHELF).await.unwrap(), entries(&[("b", "5"), ("c", "3"), ("d", "4")]));
        assert_eq!(store.get(SHELF, &["a".into(), "b".into()]).await.unwrap(), [None, Some(b"5".to_vec())]);
        assert_eq!(store.list(emptied).await.unwrap(), entries(&[("after", "")]));
    };
    assert_all_there(&*store).await;
    drop(lock);
    until_recovered(&*store).await;
    assert_all_there(&*on_disk(home.path())).await;
}

#[tokio::test]
async fn flush_stores_what_was_waiting() {
    let home = tempfile::tempdir().unwrap();
    let state = home.path().join("state");
    fs::write(&state, "a file where the directory should be").unwrap();
    let store = on_disk(&state);
    store.put_result("me", "h", result("text")).await.unwrap();
    fs::remove_file(&state).unwrap();
    store.flush().await;
    assert_eq!(on_disk(&state).result("me", "h").await.unwrap(), Some(result("text")));
}

#[tokio::test]
async fn a_listing_says_when_the_store_could_not_be_read() {
    let (home, file) = closed_store("one").await;
    let store = on_disk(home.path());
    store.set(SHELF, entries(&[("before", "1")]), Keep::Usual).await.unwrap();
    assert!(store.listing(SHELF).await.unwrap().unreadable.is_none());

    Connection::open(file).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    store.set(SHELF, entries(&[("during", "2")]), Keep::Usual).await.unwrap();
    let listing = store.listing(SHELF).await.unwrap();
    assert_eq!(listing.entries, entries(&[("during", "2")]));
    assert!(listing.unreadable.unwrap().to_string().contains("format 99"));
}

#[tokio::test]
async fn a_damaged_store_is_set_aside_as_it_was() {
    // Damage to the header shows on opening; damage further in, only during a query.
    for start in [0, 16384] {
        let (home, file) = closed_store("one").await;
        let mut bytes = fs::read(&file).unwrap();
        bytes[start..].fill(0xa5);
        fs::write(&file, &bytes).unwrap();

        on_disk(home.path()).put_result("me", "new", result("two")).await.unwrap();
        assert_eq!(on_disk(home.path()).result("me", "new").await.unwrap(), Some(result("two")));
        assert!(set_aside(home.path()) == [bytes], "damage from byte {start}");
    }
}

#[tokio::test]
async fn another_programs_database_is_set_aside() {
    let home = tempfile::tempdir().unwrap();
    Connection::open(home.path().join("store.db")).unwrap().execute_batch("CREATE TABLE theirs (x)").unwrap();
    assert_eq!(on_disk(home.path()).status().await.fault, None);
    assert_eq!(set_aside(home.path()).len(), 1);
}

#[tokio::test]
async fn text_with_a_flipped_bit_is_never_served() {
    let (home, file) = closed_store("a needle in the text").await;
    let mut bytes = fs::read(&file).unwrap();
    let at = bytes.windows(6).position(|window| window == b"needle").unwrap();
    bytes[at] ^= 1;
    fs::write(&file, bytes).unwrap();

    let store = on_disk(home.path());
    assert_eq!(store.result("me", "old").await.unwrap(), None);
    store.put_result("me", "old", result("again")).await.unwrap();
    assert_eq!(on_disk(home.path()).result("me", "old").await.unwrap(), Some(result("again")));
}

#[tokio::test]
async fn a_store_upgraded_by_another_process_is_left_alone() {
    let (home, file) = closed_store("one").await;
    let store = on_disk(home.path());
    assert_eq!(store.status().await.fault, None);
    let newer = Connection::open(file).unwrap();
    newer.execute_batch("PRAGMA user_version = 99").unwrap();

    store.put_result("me", "new", result("two")).await.unwrap();
    assert_eq!(store.result("me", "new").await.unwrap(), Some(result("two")));
    assert!(store.purge().await.unwrap_err().to_string().contains("format 99"));
    let handles = newer.query_row("SELECT group_concat(handle) FROM results", [], |row| row.get(0));
    assert_eq!(handles, Ok("old".to_string()));
}

#[cfg(unix)]
#[tokio::test]
async fn a_store_deleted_while_open_is_made_again() {
    let home = tempfile::tempdir().unwrap();
    let state = home.path().join("state");
    let store = on_disk(&state);
    store.put_result("me", "old", result("one")).await.unwrap();
    fs::remove_dir_all(&state).unwrap();
    store.put_result("me", "new", result("two")).await.unwrap();
    assert_eq!(handles(&*on_disk(&state)).await, ["new"]);

    fs::remove_file(state.join("store.db")).unwrap();
    on_disk(&state).put_result("me", "newer", result("three")).await.unwrap();
    assert_eq!(handles(&*store).await, ["newer"]);
    assert_eq!(set_aside(&state).len(), 0);
}
