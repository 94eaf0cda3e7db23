//! The raw JSON reader and the framing, against a strict parser.
#![allow(clippy::unwrap_used)]

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Frame, Lines, Message};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Strings that are thick with what a scanner can trip on, and long enough for its blocks.
fn texts() -> impl Strategy<Value = String> {
    r#"(["\\{}\[\],:a\n\u{1}é🙂]|\\\\){0,200}"#
}

fn values() -> impl Strategy<Value = Value> {
    let leaves =
        prop_oneof![texts().prop_map(Value::from), any::<i64>().prop_map(Value::from), Just(Value::Null)];
    leaves.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((texts(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn strict(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn members_items_and_strings_are_those_of_a_strict_parser(key in texts(), value in values(), text in texts()) {
        let written = format!("{:#}", json!({"list": [value, text], format!("k{key}"): value}));
        let object = Object::parse(&written).unwrap();
        prop_assert_eq!(&strict(object.get(&format!("k{key}")).unwrap()), &value);
        let items = json::items(json::find(&written, &["list"]).unwrap()).unwrap();
        prop_assert_eq!(&strict(items[0]), &value);
        prop_assert_eq!(json::text(items[1]).unwrap(), text);
    }

    #[test]
    fn an_edit_changes_nothing_else(id in values(), value in values(), is_id_first: bool) {
        let mut expected = if is_id_first { json!({"id": 1, "result": {"a": value}}) } else { json!({"result": {"a": value}, "id": 1}) };
        let message = Message::parse(format!("{expected:#}")).unwrap();
        let edited = message.with(&["b", "c"], &value.to_string()).with_id(&id.to_string());
        (expected["id"], expected["result"]["b"]) = (id.clone(), json!({"c": value}));
        prop_assert_eq!(strict(edited.id()), id);
        prop_assert_eq!(&strict(edited.body()), &expected["result"]);
        let line = edited.into_line();
        prop_assert!(!line.contains('\n'));
        prop_assert_eq!(strict(&line).to_string(), expected.to_string());
    }

    #[test]
    fn a_message_that_is_cut_short_is_never_taken_for_a_whole_one(value in values(), cut: prop::sample::Index) {
        let whole = json!({"id": 1, "result": value}).to_string().into_bytes();
        prop_assert!(matches!(Frame::parse(whole[..cut.index(whole.len())].to_vec()), Frame::Invalid(_)));
    }
}

#[test]
fn nesting_of_any_depth_passes() {
    let deep = "[".repeat(1_000_000) + &"]".repeat(1_000_000);
    assert_eq!(Message::parse(format!(r#"{{"result":{deep},"id":1}}"#)).unwrap().body(), deep);
}

#[tokio::test]
async fn the_line_after_an_overlong_one_is_whole() {
    let input = format!(
        "{{\"params\":\"{}\",\"method\":\"m\",\"id\":\"last\"}}\r\n{{\"method\":\"next\"}}",
        "x".repeat(200_000)
    );
    let mut lines = Lines::new(input.as_bytes(), 2000);
    let frame = lines.next().await.unwrap().into_frame().await;
    assert!(matches!(frame, Frame::TooLong { id: Some(id), has_method: true } if id == r#""last""#));
    assert!(
        matches!(lines.next().await.unwrap().into_frame().await, Frame::Single(next) if next.method() == "next")
    );
    assert!(lines.next().await.is_none());
}
