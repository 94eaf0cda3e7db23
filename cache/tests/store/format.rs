//! The files of a local store.

use std::fs;
use std::path::Path;
use std::time::Duration;

use foldout_cache::{Amount, Keep, StoreConfig};
use rusqlite::Connection;

use crate::{SHELF, entries, handles, on_disk, result};

fn size(directory: &Path) -> u64 {
    fs::read_dir(directory).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
}

#[tokio::test]
async fn a_store_in_format_1_opens_whole() {
    let home = tempfile::tempdir().unwrap();
    Connection::open(home.path().join("store.db"))
        .unwrap()
        .execute_batch(include_str!("format-1.sql"))
        .unwrap();
    let store = on_disk(home.path());
    assert_eq!(store.secret().await, [7; 32]);
    assert_eq!(store.result("me", "k7f3q2m9xw4ad").await.unwrap(), Some(result("café au lait")));
    assert_eq!(store.levels("me", "k7f3q2m9xw4ad").await.unwrap(), entries(&[("", "top")]));
    assert_eq!(store.list(SHELF).await.unwrap(), entries(&[("z", "1"), ("a", "2")]));
    let status = store.status().await;
    assert_eq!((status.fault, status.held), (None, Amount { results: 1, entries: 1, bytes: 408 }));
}

#[tokio::test]
async fn files_appear_on_first_use_and_are_owner_only() {
    let home = tempfile::tempdir().unwrap();
    let state = home.path().join("state");
    let store = on_disk(&state);
    store.flush().await;
    assert!(!state.exists());
    store.put_result("me", "h", result("text")).await.unwrap();
    assert!(state.join("store.db").exists());
    #[cfg(unix)]
    for path in fs::read_dir(&state).unwrap().map(|file| file.unwrap().path()).chain([state]) {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn the_files_stay_near_the_limit_and_shrink_when_purged() {
    let home = tempfile::tempdir().unwrap();
    let store =
        foldout_cache::open(&StoreConfig { max_bytes: 4 << 20, ..StoreConfig::default() }, home.path());
    for n in 0..60 {
        store.put_result("me", &n.to_string(), result("x".repeat(500_000))).await.unwrap();
    }
    store.flush().await;
    assert!(size(home.path()) < 12 << 20, "{} bytes", size(home.path()));
    store.purge().await.unwrap();
    assert!(size(home.path()) < 1 << 20, "still {} bytes", size(home.path()));
}

#[tokio::test]
async fn old_things_go_by_themselves_unless_they_are_used() {
    let home = tempfile::tempdir().unwrap();
    let earlier = on_disk(home.path());
    earlier.set(SHELF, entries(&[("idle", ""), ("read", "")]), Keep::Usual).await.unwrap();
    earlier.put_result("me", "old", result("text")).await.unwrap();
    let age = |days: i64| {
        let micros = days * 86_400_000_000;
        let sql =
            format!("UPDATE results SET used = used - {micros}; UPDATE entries SET used = used - {micros}");
        Connection::open(home.path().join("store.db")).unwrap().execute_batch(&sql).unwrap();
    };
    age(4);
    earlier.get(SHELF, &["read".into()]).await.unwrap();
    age(4);

    let store = on_disk(home.path());
    store.put_result("me", "new", result("text")).await.unwrap();
    for _ in 0..600 {
        if handles(&*store).await == ["new"] {
            return assert_eq!(store.list(SHELF).await.unwrap(), entries(&[("read", "")]));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("the old result is still there");
}
