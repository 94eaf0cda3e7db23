//! The figures in outlines of logs.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{Folded, header, top};

const LEVELS: [&str; 4] = ["INFO", "WARN", "ERROR", "FATAL"];
const NOUNS: [(usize, &str); 3] = [(1, "warning"), (2, "error"), (3, "fatal error")];
/// Words of failure in a message say nothing of its level.
const MESSAGES: [&str; 4] = [
    "stored batch # in the ledger",
    "retried # times after an error",
    "lease # could not be renewed by the owner of it",
    "ERROR page #",
];
const TRACE: &str = "java.io.IOException: closed\n\tat ledger.Store.put(Store.java:88)\n";

#[derive(Clone, Debug)]
struct Entry {
    /// Since the start of 27 February 2026, so that a log runs into March.
    second: usize,
    level: usize,
    message: usize,
    has_trace: bool,
}

/// The date and the clock, as `layout` writes them.
fn time(layout: usize, second: usize) -> (String, String) {
    let (month, name, day) = [(2, "Feb", 27), (2, "Feb", 28), (3, "Mar", 1), (3, "Mar", 2)][second / 86_400];
    let date = match layout {
        0 | 1 => format!("2026-{month:02}-{day:02}T"),
        2 => format!("2026/{month:02}/{day:02} "),
        3 => format!("{day:02}/{name}/2026:"),
        4 => format!("{name} {day:02} "),
        _ => format!("{month:02}-{day:02} "),
    };
    (date, format!("{:02}:{:02}:{:02}", second / 3_600 % 24, second / 60 % 60, second % 60))
}

fn written(layout: usize, number: usize, entry: &Entry) -> String {
    let (date, clock) = time(layout, entry.second);
    let (level, message) = (LEVELS[entry.level], MESSAGES[entry.message].replace('#', &number.to_string()));
    let line = match layout {
        0 => format!("{date}{clock}.120Z {level} {message}"),
        1 => format!("ts={date}{clock}Z level={} {message}", level.to_lowercase()),
        2 => format!("{date}{clock} store.py:{number}: {level} {message}"),
        3 => format!("[{date}{clock} +0100] \x1b[31m{level}\x1b[0m {message}"),
        4 => format!("{date}{clock} host ledger[71]: [{level}] {message}"),
        _ => format!("{date}{clock}.120  1702  2639 {} Ledger: {message}", &level[..1]),
    };
    format!("{line}\n{}", if entry.has_trace && entry.level > 0 { TRACE } else { "" })
}

fn entries() -> impl Strategy<Value = Vec<Entry>> {
    let level = prop_oneof![30 => Just(0), 3 => Just(1), 2 => Just(2), 1 => Just(3)];
    let entry = (0..4 * 86_400_usize, level, 0..MESSAGES.len(), any::<bool>())
        .prop_map(|(second, level, message, has_trace)| Entry { second, level, message, has_trace });
    (prop::collection::vec(entry, 450..900), any::<bool>()).prop_map(|(mut entries, is_sorted)| {
        if is_sorted {
            entries.sort_by_key(|entry| entry.second);
        }
        entries
    })
}

/// All that may truly be said of `entries`.
fn facts(layout: usize, entries: &[Entry]) -> BTreeSet<String> {
    let seconds = || entries.iter().map(|entry| entry.second);
    let [(first_date, first), (last_date, last)] =
        [seconds().min(), seconds().max()].map(|second| time(layout, second.expect("there are entries")));
    let span = format!("{first_date}{first}…{}{last}", if first_date == last_date { "" } else { &last_date });
    let counts = NOUNS.iter().map(|(level, noun)| {
        match entries.iter().filter(|entry| entry.level == *level).count() {
            1 => format!("1 {noun}"),
            count => format!("{count} {noun}s"),
        }
    });
    counts.chain([span]).collect()
}

fn stated(line: &str) -> BTreeSet<String> {
    line.split("; ").flat_map(|part| part.split(", ")).map(|fact| fact.replace(',', "")).collect()
}

proptest! {
    #![proptest_config(Config { cases: 36, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn every_figure_is_true(entries in entries(), layout in 0..6_usize) {
        let text: String = entries.iter().enumerate().map(|(number, entry)| written(layout, number, entry)).collect();
        let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
        let reply = runtime.block_on(async { Folded::new(&text).await.ask(top()).await });
        prop_assert_eq!(header(&reply, "type"), Some("log"));
        prop_assert!(reply.body.starts_with(&format!("{} sections:", entries.len())), "{}", reply.body);

        let mut spans = 0;
        for line in reply.body.lines().filter(|line| !line.contains("] ! ")) {
            let (truth, said) = if let Some((count, pattern)) = line.strip_prefix("→ ").and_then(|note| note.split_once("× ")) {
                let message = MESSAGES.iter().position(|message| pattern.contains(message.split(" #").next().unwrap_or(message)));
                let alike = entries.iter().filter(|entry| entry.level == 0 && Some(entry.message) == message);
                (BTreeSet::from([alike.count().to_string()]), stated(count))
            } else if let Some(summary) = line.strip_prefix("→ ").filter(|note| note.contains(" lines")) {
                let mut truth = facts(layout, &entries);
                truth.insert(format!("{} lines", text.lines().count()));
                (truth, stated(summary))
            } else if let Some((ids, summary)) = line.strip_prefix('[').and_then(|range| range.split_once("] ")) {
                let Some((first, last)) = ids.split_once('-') else { continue };
                let [first, last] = [first, last].map(|id| id.parse::<usize>().expect("an id"));
                (facts(layout, &entries[first - 1..last]), stated(summary))
            } else {
                continue;
            };
            prop_assert!(said.is_subset(&truth), "{line}\nbut the truth is {truth:?}");
            spans += usize::from(line.contains('…'));
        }
        prop_assert!(spans >= 2, "too little is said: {}", reply.body);
    }
}
