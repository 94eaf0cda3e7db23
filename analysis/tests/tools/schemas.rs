//! The schemas that agents are sent. Every byte of them costs tokens, so a change must be meant.

use foldout_analysis::narrative::Request;
use serde_json::{Map, Value, json};

use crate::desk::Desk;

#[test]
fn the_schemas_are_those_of_the_reference() {
    let reference: Value = serde_json::from_str(include_str!("reference/schemas.json")).unwrap();
    let tools = Desk::new().analyses.tools();
    let schemas = tools.into_iter().map(|tool| (tool.name, tool.parameters));
    for (name, schema) in schemas.chain([("summarize", Request::schema())]) {
        assert_eq!(schema.to_string(), reference[name].to_string(), "{name}");
    }
}

#[test]
fn a_wrong_argument_of_summarize_is_named_with_what_it_must_be() {
    for (name, value, message) in [
        ("context_id", json!("abc"), "`context_id` must be 32 lowercase hex digits, or be left out"),
        ("record_hashes", json!([1]), "`record_hashes` must be a list of strings, or be left out"),
        ("focus", json!(""), "`focus` must be 1 to 2000 characters, or be left out"),
        ("max_records", json!(1.5), "`max_records` must be a whole number from 1 to 200, or be left out"),
        (
            "max",
            json!(1),
            "there is no argument `max`; there are context_id, record_hashes, focus, max_records, model",
        ),
    ] {
        let error = Request::parse(&Map::from_iter([(name.to_owned(), value)])).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}
