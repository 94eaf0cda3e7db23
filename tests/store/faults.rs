//! Whatever happens to the store, no accepted result is lost and the next call works.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use foldout_test_support::{Client, Sandbox, sandbox, wait_for};
use rusqlite::Connection;
use serde_json::json;

use crate::{fold, records, stored};

fn database(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join("store.db")
}

/// Makes a store with one result, all of it in the main file. Gives its handle and text.
fn earlier_result(sandbox: &Sandbox) -> (String, String) {
    let text = records("earlier", 500);
    let handle = fold(sandbox, &mut sandbox.wrap(&[]), "earlier", &text);
    Connection::open(database(sandbox)).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    (handle, text)
}

/// Folds a new result and reads it back whole. Gives its handle and text.
#[track_caller]
fn assert_calls_work(sandbox: &Sandbox, client: &mut Client, name: &str) -> (String, String) {
    let text = records(name, 500);
    let handle = fold(sandbox, client, name, &text);
    assert!(client.whole(&handle) == text);
    (handle, text)
}

fn assert_sound(sandbox: &Sandbox) {
    let db = Connection::open(database(sandbox)).unwrap();
    assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
    assert!(!sandbox.log().contains("set aside"));
}

#[test]
fn kills_in_mid_write_lose_no_accepted_result() {
    let sandbox = sandbox!();
    let log = sandbox.home().join("store.db-wal");
    let changed = || log.metadata().and_then(|file| file.modified()).ok();
    let mut accepted = Vec::new();
    for round in 0..12 {
        let mut client = sandbox.wrap(&[]);
        accepted.push(assert_calls_work(&sandbox, &mut client, &format!("small-{round}")));
        sandbox.put("large", format!("{round} {}", "a long line of text\n".repeat(300_000)));
        // After the usage figures are written, the next write is that of the large result.
        std::thread::sleep(Duration::from_millis(300));
        let before = changed();
        client.begin_call("get", json!({"path": "large"}));
        for _ in (0..50_000).take_while(|_| changed() == before) {
            std::thread::sleep(Duration::from_micros(200));
        }
        std::thread::sleep(Duration::from_millis(round * round));
        client.kill();
    }
    let mut client = sandbox.wrap(&[]);
    assert!(accepted.iter().all(|(handle, text)| client.whole(handle) == *text));
    for line in sandbox.run(&["cache", "list"]).ok().lines().filter(|line| line.ends_with("MB")) {
        let text = stored(&sandbox, line.split(' ').next().unwrap());
        assert_eq!(text.lines().count(), 300_000, "a result is there whole or not at all");
    }
    assert_sound(&sandbox);
}

#[cfg(unix)]
#[test]
fn a_full_disk_fails_no_call() {
    let sandbox = sandbox!();
    let (earlier, earlier_text) = earlier_result(&sandbox);
    // No file may grow past 512 KiB, or twice that in some shells.
    let mut limited = sandbox.program("sh");
    limited.args(["-c", r#"ulimit -f 1024; exec "$@""#, "sh"]).arg(sandbox.binary());
    limited.args(["wrap", "--"]).args(sandbox.fake_server(&[]));
    let mut client = sandbox.client(limited);
    client.initialize();

    let text = records("large", 40_000);
    let handle = fold(&sandbox, &mut client, "large", &text);
    assert!(sandbox.log().contains("the disk may be full"));
    assert!(client.whole(&handle) == text && client.whole(&earlier) == earlier_text);
    assert_calls_work(&sandbox, &mut client, "next");
    client.close();
    assert!(stored(&sandbox, &earlier) == earlier_text);
    assert_sound(&sandbox);
}

#[test]
fn a_read_only_store_is_read_and_later_written() {
    let sandbox = sandbox!();
    let (earlier, earlier_text) = earlier_result(&sandbox);
    // Permissions would not stop root. SQLite also opens a file read-only if this header byte is above 2.
    let mut bytes = fs::read(database(&sandbox)).unwrap();
    let set_write_version = |bytes: &mut Vec<u8>, version| {
        bytes[18] = version;
        fs::File::options().write(true).open(database(&sandbox)).unwrap().write_all(&bytes[..19]).unwrap();
    };
    set_write_version(&mut bytes, 3);

    let mut client = sandbox.wrap(&[]);
    let (handle, text) = assert_calls_work(&sandbox, &mut client, "new");
    assert!(client.whole(&earlier) == earlier_text);
    assert!(sandbox.log().contains("read-only"));

    set_write_version(&mut bytes, 2);
    client.close();
    assert!(stored(&sandbox, &handle) == text);
}

#[test]
fn a_locked_store_is_caught_up_when_the_lock_goes() {
    let sandbox = sandbox!();
    let (earlier, earlier_text) = earlier_result(&sandbox);
    let lock = Connection::open(database(&sandbox)).unwrap();
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();

    let mut client = sandbox.wrap(&[]);
    let (handle, text) = assert_calls_work(&sandbox, &mut client, "new");
    assert!(client.whole(&earlier) == earlier_text);
    assert!(sandbox.log().contains("locked"));

    drop(lock);
    wait_for("the result to be stored", || sandbox.run(&["read", &handle]).success.then_some(()));
    assert!(stored(&sandbox, &handle) == text);
}

#[test]
fn a_corrupt_store_is_set_aside_by_one_of_the_processes_that_find_it() {
    let sandbox = sandbox!();
    earlier_result(&sandbox);
    let garbage = "not a database\n".repeat(10_000);
    fs::write(database(&sandbox), &garbage).unwrap();

    for (handle, text) in in_processes(&sandbox, 4) {
        assert!(stored(&sandbox, &handle) == text);
    }
    let files =
        fs::read_dir(sandbox.home()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap_or_default());
    assert_eq!(files.filter(|bytes| bytes == garbage.as_bytes()).count(), 1);
    assert_eq!(sandbox.log().matches("set aside").count(), 1);
}

#[test]
fn a_store_in_a_newer_format_is_bypassed_and_untouched() {
    let sandbox = sandbox!();
    earlier_result(&sandbox);
    Connection::open(database(&sandbox)).unwrap().execute_batch("PRAGMA user_version = 2000").unwrap();
    let before = fs::read(database(&sandbox)).unwrap();

    assert_calls_work(&sandbox, &mut sandbox.wrap(&[]), "new");
    assert!(sandbox.log().contains("upgrade foldout"));
    for command in [&["cache", "clear", "--yes"][..], &["cache", "list"], &["stats"]] {
        assert!(sandbox.run(command).err().contains("format 2000"));
    }
    assert!(fs::read(database(&sandbox)).unwrap() == before);
    assert_eq!(fs::read(sandbox.home().join("store.db-wal")).unwrap_or_default().len(), 0);
}

#[test]
fn sixteen_processes_share_a_new_store() {
    let sandbox = sandbox!();
    let results = in_processes(&sandbox, 16);
    let mut client = sandbox.wrap(&[]);
    assert!(results.iter().all(|(handle, text)| client.whole(handle) == *text));
    let stats: serde_json::Value = serde_json::from_str(&sandbox.run(&["stats", "--json"]).ok()).unwrap();
    assert_eq!(stats["total"]["folds"], 16);
    assert_sound(&sandbox);
}

/// Has `count` processes fold a result each, at the same moment.
fn in_processes(sandbox: &Sandbox, count: usize) -> Vec<(String, String)> {
    let start = &std::sync::Barrier::new(count);
    let work = |number| {
        let mut client = sandbox.wrap(&[]);
        start.wait();
        assert_calls_work(sandbox, &mut client, &format!("process-{number}"))
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn a_read_during_eviction_gives_all_of_a_result_or_a_clear_error() {
    let sandbox = sandbox!();
    sandbox.configure("store: {maxBytes: 3000000}");
    let mut writer = sandbox.wrap(&[]);
    let text = |round: usize| format!("round {round}\n").repeat(250_000);
    let mut handle = fold(&sandbox, &mut writer, "file", &text(0));
    for round in 1..8 {
        // Only one result fits, so each evicts the one that is being read.
        let (read, next) = std::thread::scope(|scope| {
            let reader = scope.spawn(|| sandbox.run(&["read", &handle, "raw", "--all"]));
            let next = fold(&sandbox, &mut writer, "file", &text(round));
            (reader.join().unwrap(), next)
        });
        assert!(if read.success { read.stdout == text(round - 1) } else { read.stderr.contains(&handle) });
        assert!(sandbox.run(&["read", &handle]).err().contains(&handle));
        handle = next;
    }
    // The same call again brings an evicted result back, though the writer still has it in memory.
    let again = fold(&sandbox, &mut writer, "file", &text(6));
    assert!(stored(&sandbox, &again) == text(6));
}
