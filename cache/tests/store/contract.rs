//! What every store must do. Each case runs against each kind of store.

use std::sync::Arc;

use foldout_cache::{Amount, Keep, Shelf, Store, StoreConfig};
use foldout_test_support::Valkey;
use tempfile::TempDir;

use crate::{SHELF, entries, handles, result};

/// Somewhere to store things. Each `open` stands for another process.
enum Place {
    Memory(Arc<dyn Store>),
    Disk(TempDir),
    Valkey(Valkey),
}

impl Place {
    /// A store that can never be opened, so that all goes to its fallback.
    fn broken() -> Self {
        Self::Memory(crate::valkey::open_with("not a URL".into(), StoreConfig::default()))
    }

    fn open(&self) -> Arc<dyn Store> {
        self.open_with(StoreConfig::default())
    }

    fn open_with(&self, config: StoreConfig) -> Arc<dyn Store> {
        match self {
            Self::Memory(store) => store.clone(),
            Self::Disk(directory) => foldout_cache::open(&config, directory.path()),
            Self::Valkey(server) => crate::valkey::open_with(server.url(), config),
        }
    }

    fn limited_to(&self, max_bytes: u64) -> Arc<dyn Store> {
        self.open_with(StoreConfig { max_bytes, ..StoreConfig::default() })
    }

    /// Guards against a case that passes only because the fallback took over.
    async fn assert_in_use(&self) {
        if !matches!(self, Self::Memory(_)) {
            assert_eq!(self.open().status().await.fault, None);
        }
    }
}

macro_rules! suite {
    ($place:expr, $(#[$attribute:meta])? [$case:ident $(, $rest:ident)*]) => {
        #[tokio::test]
        $(#[$attribute])?
        async fn $case() {
            let place = $place;
            super::$case(&place).await;
            place.assert_in_use().await;
        }
        suite!($place, $(#[$attribute])? [$($rest),*]);
    };
    ($place:expr, $(#[$attribute:meta])? []) => {};
}

macro_rules! contract {
    (all: [$($case:ident),*], with_limits: [$($limited:ident),*]) => {
        mod memory {
            use super::Place;
            suite!(Place::Memory(foldout_cache::in_memory()), [$($case),*]);
        }
        mod fallback {
            use super::Place;
            suite!(Place::broken(), [$($case),*]);
        }
        mod sqlite {
            use super::Place;
            suite!(Place::Disk(tempfile::tempdir().unwrap()), [$($case),* $(, $limited)*]);
        }
        mod valkey {
            use super::{Place, Valkey};
            suite!(Place::Valkey(Valkey::start()), #[ignore = "needs valkey-server"] [$($case),* $(, $limited)*]);
        }
    };
}

contract! {
    all: [
        results_come_back_exactly,
        owners_are_apart,
        results_are_listed_by_last_use,
        the_first_claim_of_a_level_wins,
        shelves_keep_their_order,
        a_large_batch_of_entries_is_taken
    ],
    with_limits: [
        the_least_recently_used_goes_first,
        a_result_larger_than_the_limit_can_be_read,
        entries_count_against_the_limit_unless_kept,
        gc_applies_the_limits,
        purge_leaves_what_is_kept_for_ever
    ]
}

async fn results_come_back_exactly(place: &Place) {
    // Three-byte characters straddle the ends of chunks.
    let texts = [String::new(), "nul \0 and\r\n".into(), "€".repeat(700_000)];
    let writer = place.open();
    for (n, text) in texts.iter().enumerate() {
        writer.put_result("me", &n.to_string(), result(text)).await.unwrap();
    }
    let reader = place.open();
    for (n, text) in texts.iter().enumerate() {
        assert!(reader.result("me", &n.to_string()).await.unwrap() == Some(result(text)), "text {n}");
    }
    assert_eq!(reader.secret().await, writer.secret().await);
    assert_ne!(reader.secret().await, foldout_cache::in_memory().secret().await);
}

async fn owners_are_apart(place: &Place) {
    let store = place.open();
    store.put_result("a:b", "c", result("private")).await.unwrap();
    store.claim_levels("a:b", "c", entries(&[("1", "x")])).await.unwrap();
    store.set(Shelf { owner: "a:b", name: "c" }, entries(&[("k", "v")]), Keep::Usual).await.unwrap();
    for (owner, name) in [("a", "c"), ("a", "b:c"), ("", "a:b:c"), ("%", "%")] {
        assert_eq!(store.result(owner, name).await.unwrap_or_default(), None);
        assert_eq!(store.results(owner, 9).await.unwrap(), []);
        assert_eq!(store.levels(owner, name).await.unwrap(), []);
        assert_eq!(store.get(Shelf { owner, name }, &["k".into()]).await.unwrap(), [None]);
        assert_eq!(store.clear(Shelf { owner, name }).await.unwrap(), 0);
    }
}

async fn results_are_listed_by_last_use(place: &Place) {
    let store = place.open();
    for handle in ["a", "b", "c", "a"] {
        store.put_result("me", handle, result("four")).await.unwrap();
    }
    store.result("me", "b").await.unwrap();
    assert_eq!(handles(&*place.open()).await, ["b", "a", "c"]);
    let newest = store.results("me", 1).await.unwrap();
    assert_eq!((newest.len(), newest[0].bytes), (1, 4));
    assert!(newest[0].used.elapsed().unwrap().as_secs() < 600);
}

async fn the_first_claim_of_a_level_wins(place: &Place) {
    let (first, second) = (place.open(), place.open());
    first.put_result("me", "h", result("text")).await.unwrap();
    assert_eq!(first.claim_levels("me", "h", entries(&[("", "top"), ("1", "same")])).await.unwrap(), []);
    second.put_result("me", "h", result("text")).await.unwrap();
    let ours = entries(&[("", "other"), ("1", "same"), ("2", "new")]);
    assert_eq!(second.claim_levels("me", "h", ours).await.unwrap(), entries(&[("", "top")]));

    let mut levels = first.levels("me", "h").await.unwrap();
    levels.sort();
    assert_eq!(levels, entries(&[("", "top"), ("1", "same"), ("2", "new")]));
    assert_eq!(first.claim_levels("me", "absent", entries(&[("", "x")])).await.unwrap(), []);
    assert_eq!(first.levels("me", "absent").await.unwrap(), []);
}

async fn shelves_keep_their_order(place: &Place) {
    let (store, other) = (place.open(), place.open());
    store.set(SHELF, entries(&[("z", "1"), ("é\"\0/", "2"), ("a", "")]), Keep::Usual).await.unwrap();
    store.set(SHELF, entries(&[("m", "4"), ("z", "5")]), Keep::Forever).await.unwrap();
    store.set(SHELF, Vec::new(), Keep::Usual).await.unwrap();
    assert_eq!(
        other.list(SHELF).await.unwrap(),
        entries(&[("z", "5"), ("é\"\0/", "2"), ("a", ""), ("m", "4")])
    );
    let keys = ["absent", "a", "z"].map(String::from);
    assert_eq!(other.get(SHELF, &keys).await.unwrap(), [None, Some(Vec::new()), Some(b"5".to_vec())]);
    assert_eq!(other.get(SHELF, &keys[..1]).await.unwrap(), [None]);
    assert!(other.get(SHELF, &[]).await.unwrap().is_empty());

    store.remove(SHELF, &keys).await.unwrap();
    store.set(SHELF, entries(&[("z", "6")]), Keep::Usual).await.unwrap();
    assert_eq!(other.list(SHELF).await.unwrap(), entries(&[("é\"\0/", "2"), ("m", "4"), ("z", "6")]));
    assert_eq!(store.clear(SHELF).await.unwrap(), 3);
    assert_eq!(other.list(SHELF).await.unwrap(), []);
}

async fn a_large_batch_of_entries_is_taken(place: &Place) {
    let batch: Vec<_> = (0..10_000_u32).rev().map(|n| (n.to_string(), n.to_be_bytes().to_vec())).collect();
    place.open().set(SHELF, batch.clone(), Keep::Usual).await.unwrap();
    assert!(place.open().list(SHELF).await.unwrap() == batch);
}

async fn the_least_recently_used_goes_first(place: &Place) {
    let (store, other) = (place.limited_to(35_000), place.limited_to(35_000));
    let text = result("x".repeat(10_000));
    for handle in ["a", "b", "c"] {
        store.put_result("me", handle, text.clone()).await.unwrap();
        store.claim_levels("me", handle, entries(&[("", "top")])).await.unwrap();
    }
    other.result("me", "a").await.unwrap();
    other.put_result("me", "d", text.clone()).await.unwrap();
    assert_eq!(handles(&*store).await, ["d", "a", "c"]);
    assert_eq!(store.result("me", "b").await.unwrap(), None);
    assert_eq!(store.levels("me", "b").await.unwrap(), []);

    // The first process still has it in memory, which must not pass for having it stored.
    store.put_result("me", "b", text.clone()).await.unwrap();
    assert_eq!(other.result("me", "b").await.unwrap(), Some(text));
    assert!(store.status().await.held.bytes <= 35_000);
}

async fn a_result_larger_than_the_limit_can_be_read(place: &Place) {
    let (store, large) = (place.limited_to(1000), result("x".repeat(5000)));
    store.put_result("me", "large", large.clone()).await.unwrap();
    store.set(SHELF, entries(&[("k", "v")]), Keep::Usual).await.unwrap();
    store.gc().await.unwrap();
    assert_eq!(place.open().result("me", "large").await.unwrap(), Some(large));
    store.put_result("me", "next", result("small")).await.unwrap();
    assert_eq!(handles(&*store).await, ["next"]);
}

async fn entries_count_against_the_limit_unless_kept(place: &Place) {
    let (store, value) = (place.limited_to(25_000), "x".repeat(10_000));
    store.set(SHELF, entries(&[("kept", &value)]), Keep::Forever).await.unwrap();
    for key in ["a", "b", "c"] {
        store.set(SHELF, entries(&[(key, &value)]), Keep::Usual).await.unwrap();
    }
    let keys: Vec<_> = place.open().list(SHELF).await.unwrap().into_iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["kept", "b", "c"]);
}

async fn gc_applies_the_limits(place: &Place) {
    let store = place.open();
    for handle in ["a", "b", "c"] {
        store.put_result("me", handle, result("x".repeat(10_000))).await.unwrap();
    }
    assert_eq!(store.gc().await.unwrap(), Amount::default());
    assert_eq!(place.limited_to(25_000).gc().await.unwrap().results, 1);
    assert_eq!(handles(&*store).await, ["c", "b"]);
    let impatient = place.open_with(StoreConfig { keep_days: 0, ..StoreConfig::default() });
    assert_eq!(impatient.gc().await.unwrap().results, 2);
}

async fn purge_leaves_what_is_kept_for_ever(place: &Place) {
    let store = place.open();
    store.put_result("me", "h", result("text")).await.unwrap();
    store.put_result("you", "h", result("text")).await.unwrap();
    store.claim_levels("me", "h", entries(&[("", "top")])).await.unwrap();
    store.set(SHELF, entries(&[("usual", "1"), ("é\"\0/", "1"), ("kept", "1")]), Keep::Usual).await.unwrap();
    store.set(SHELF, entries(&[("kept", "2")]), Keep::Forever).await.unwrap();
    let held = store.status().await.held;
    assert_eq!((held.results, held.entries), (2, 2));

    assert_eq!(place.open().purge().await.unwrap(), held);
    assert_eq!(store.status().await.held, Amount::default());
    assert_eq!(store.result("me", "h").await.unwrap(), None);
    assert_eq!(store.list(SHELF).await.unwrap(), entries(&[("kept", "2")]));
}
