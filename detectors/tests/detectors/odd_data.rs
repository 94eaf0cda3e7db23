//! Generated, damaged and hostile data: nothing panics, and nothing is lost.

use foldout_detectors::{Fallback, Limits, Section, Step, label, split, to_json};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::markup::{BUCKET, PODS, PROJECT};
use crate::records::{issues, json_of};
use crate::support::{assert_lossless, children, root};
use crate::tables::issue_table;

const FILE_NAMES: [&str; 7] = ["", "a.json", "a.jsonl", "a.yaml", "a.toml", "a.xml", "a.csv"];

fn containers() -> impl Strategy<Value = Value> {
    let text = || "[a-c\"'\\\\/{}\\[\\],:#é🙂 \n-]{0,14}";
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    let value = scalar.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    });
    prop::collection::vec(value, 1..4).prop_map(Value::from)
}

fn block_yaml(value: &Value, indent: usize) -> String {
    let margin = " ".repeat(indent);
    match value {
        Value::Array(items) if !items.is_empty() => {
            let item = |item| format!("\n{margin}- {}", block_yaml(item, indent + 2).trim_start());
            items.iter().map(item).collect()
        }
        Value::Object(members) if !members.is_empty() => {
            let member = |(key, value): (_, &Value)| {
                format!(
                    "\n{margin}{}:{}",
                    json!(key),
                    block_yaml(value, indent + if value.is_array() { 0 } else { 2 })
                )
            };
            members.iter().map(member).collect()
        }
        scalar => format!(" {scalar}"),
    }
}

/// Every section's steps and `to_json` agree with `value`.
fn assert_mirrors(source: &str, section: &Section, value: &Value) {
    assert_eq!(
        &serde_json::from_str::<Value>(&to_json(source, section).expect("it is data")).expect("it is JSON"),
        value,
        "{source}"
    );
    let parts = children(source, section);
    let size = value.as_array().map(Vec::len).or(value.as_object().map(serde_json::Map::len));
    assert_eq!(parts.len(), size.unwrap_or(0), "{source}");
    for (at, part) in parts.iter().enumerate() {
        match label(source, part).step.expect("it has a step") {
            Step::Key(key) => assert_mirrors(source, part, &value[key]),
            Step::Item => assert_mirrors(source, part, &value[at]),
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn sections_mirror_the_value(value in containers()) {
        for (text, name) in [
            (value.to_string(), "a.json"),
            (format!("{value:#}"), "a.json"),
            (value.to_string(), ".yaml"),
            (block_yaml(&value, 0), ".yaml"),
        ] {
            assert_mirrors(&text, &root(&text, name), &value);
        }
    }

    #[test]
    fn any_prefix_of_json_is_still_data(value in containers(), cut in any::<prop::sample::Index>()) {
        let whole = value.to_string();
        let text = &whole[..whole.floor_char_boundary(1 + cut.index(whole.len()))];
        assert_lossless(text, "a.json");
        prop_assert!(json_of(text, "a.json").is_array());
    }

    #[test]
    fn damage_loses_nothing(
        sample in 0..6usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..30usize, "[\\[\\]{}<>()\"'\\\\/,:#=|&*!é \t\r\n-]{0,3}"), 1..4),
    ) {
        let (mut text, name) = match sample {
            0 => (format!("{:#}", json!(issues(2))), "a.json"),
            1 => (issues(3).iter().map(|issue| format!("{issue}\n")).collect(), "a.jsonl"),
            2 => (PODS.to_owned(), "a.yaml"),
            3 => (PROJECT.to_owned(), "a.toml"),
            4 => (BUCKET.to_owned(), "a.xml"),
            _ => (issue_table(",")[..400].to_owned(), "a.csv"),
        };
        for (place, length, insert) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &insert);
        }
        assert_lossless(&text, name);
        assert_lossless(&text, "");
    }

    #[test]
    fn noise_loses_nothing(text in "([\\[\\]{}<>()\"'\\\\/,:#=|&*!é1a \t\r\n-]|<a>|</a>|a: |- |a = |\\[a\\]\n|---\n){0,30}") {
        for name in FILE_NAMES {
            assert_lossless(&text, name);
        }
    }
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let deep = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    for (text, name) in [
        (deep("[", "]"), "a.json"),
        (deep("{'a':", "}"), "a.json"),
        (deep("[", "]"), ".yaml"),
        (deep("- ", ""), "a.yaml"),
        (format!("a = {}", deep("[", "]")), "a.toml"),
        (format!("[{}a]\nb = 1\n", deep("a.", "")), "a.toml"),
        (deep("<a>", "</a>"), "a.xml"),
        (deep("<untrusted>\n", "</untrusted>\n"), ""),
    ] {
        let root = root(&text, name);
        to_json(&text, &root);
        let parts = children(&text, &root);
        foldout_detectors::digest(&text, &root, &parts);
        assert!(parts.iter().all(|part| label(&text, part).summary.len() < 1000), "{}", &text[..20]);
    }
}

#[test]
fn an_alias_bomb_stays_small() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let text = "a0: &a0 [x, x]\n".to_owned() + &(1..600).map(level).collect::<String>();
    assert_lossless(&text, "a.yaml");
    assert!(to_json(&text, &root(&text, "a.yaml")).unwrap().len() < 1_000_000);
}

#[test]
fn limits_are_honoured() {
    let text = format!("{{{}}}", vec!["\"k\":0"; 5000].join(","));
    let root = root(&text, "");
    assert_eq!(split(&text, &root, &Limits { depth: 0, ..Limits::default() }), Err(Fallback::TooDeep));
    assert_eq!(
        split(&text, &root, &Limits { time: std::time::Duration::ZERO, ..Limits::default() }),
        Err(Fallback::TimedOut)
    );
}
