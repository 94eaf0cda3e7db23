//! Records to write in each data format, and short ways to ask about a text.

use foldout_detectors::{Kind, to_json};
use serde_json::{Value, json};

use crate::support::root;

pub fn issues(count: usize) -> Vec<Value> {
    let issue = |n: usize| {
        json!({
            "number": 5512 - n,
            "title": format!("Crash in {} {}", ["sync", "login", "export"][n % 3], n * 37 % 101),
            "state": if n % 4 == 3 { "closed" } else { "open" },
            "comments": n * 7 % 23,
            "user": {"login": format!("bot{}", n * 11 % 50), "id": n * 7919 % 1000},
            "labels": ["bug"],
            "created_at": format!("2026-{:02}-{:02}T10:00:00Z", 12 - n / 28 % 12, 28 - n % 28),
            "body": "It stops after the second try, and the log says nothing about the cause. é漢🙂",
        })
    };
    (0..count).map(issue).collect()
}

pub fn kind_of(text: &str) -> Kind {
    root(text, "").format.kind
}

/// What jq would be given.
pub fn json_of(text: &str, file_name: &str) -> Value {
    let json = to_json(text, &root(text, file_name)).expect("it is data");
    serde_json::from_str(&json).unwrap_or_else(|error| panic!("{error}: {json}"))
}
