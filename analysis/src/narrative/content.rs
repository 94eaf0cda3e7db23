//! What a record's sidecar (`_local`) tells, as labelled lines for the prompt.

use foldout_detectors::one_line;
use serde_json::{Map, Value, json};

/// The most characters of a text or payload.
pub(super) const PAYLOAD_CHARS: usize = 1_200;
const DETAIL_CHARS: usize = 600;

/// The fields that are known, in the order shown, with the most characters of each.
const FIELDS: [(&[&str], usize); 3] = [
    (
        &[
            "source",
            "span_kind",
            "span_name",
            "tool_name",
            "agent_name",
            "model_name",
            "what",
            "why_noted",
            "intent",
            "rationale",
            "summary",
            "importance",
            "prior_position",
            "new_position",
            "reason",
            "prompt_version",
            "topics",
        ],
        usize::MAX,
    ),
    (&["prompt", "prompt_messages", "prompt_template", "input", "output", "args", "result"], PAYLOAD_CHARS),
    (&["usage_details", "cost_details", "score_details", "metadata"], DETAIL_CHARS),
];

/// A field's name, then its other spellings in sidecars.
type Spellings = &'static [&'static [&'static str]];

const SPAN: Spellings = &[
    &["trace_id", "traceId"],
    &["span_id", "spanId"],
    &["span_kind", "spanKind"],
    &["span_name", "spanName"],
];
const TOOL_CALL: Spellings =
    &[&["tool_name", "toolName"], &["args", "input", "arguments"], &["result", "output", "response"]];
const OPEN_INFERENCE: Spellings = &[
    &["input"],
    &["output"],
    &["agent_name", "agentName"],
    &["model_name", "modelName"],
    &["llm_output_tool_call_id", "llmOutputToolCallId"],
];
/// What a sidecar may hold beside its `content`.
const BESIDE_CONTENT: Spellings = &[&["tool_name", "toolName"], &["args"], &["result"]];

type Fields = Map<String, Value>;

/// `label: text` for each field that says something. None at all means that there is no content.
pub(super) fn lines(sidecar: &Value, kind: &str) -> Vec<String> {
    let mut fields = match sidecar {
        Value::Object(sidecar) => content(sidecar.clone(), kind),
        other => labelled(other.clone()),
    };
    let mut lines = Vec::new();
    for (names, chars) in FIELDS {
        lines.extend(names.iter().filter_map(|name| line(name, &fields.shift_remove(*name)?, chars)));
    }
    lines.extend(fields.iter().filter_map(|(name, value)| line(name, value, DETAIL_CHARS)));
    lines
}

fn content(mut sidecar: Fields, kind: &str) -> Fields {
    if let Some(content) = sidecar.shift_remove("content") {
        let mut fields = labelled(content);
        for (name, value) in take(&mut sidecar, BESIDE_CONTENT) {
            fields.entry(name).or_insert(value);
        }
        return fields;
    }
    let mut fields = take(&mut sidecar, SPAN);
    if kind == "tool_call" {
        fields.extend(take(&mut sidecar, TOOL_CALL));
    } else {
        fields.extend(take(&mut sidecar, OPEN_INFERENCE));
        if !fields.is_empty() {
            describe_span(&mut fields, kind);
        }
        fields.extend(take(&mut sidecar, BESIDE_CONTENT));
    }
    fields.extend(sidecar);
    fields
}

fn describe_span(fields: &mut Fields, kind: &str) {
    let text = |name: &str| fields.get(name).and_then(Value::as_str).map(str::to_owned);
    let span_kind = text("span_kind");
    let span_name = text("span_name").unwrap_or_default();
    let topics = ["openinference".to_owned()].into_iter().chain(span_kind.as_ref().map(|k| k.to_lowercase()));
    fields.insert("topics".into(), topics.collect());
    fields.insert("source".into(), json!("openinference"));
    if let (Some(span_kind), "observation") = (span_kind, kind) {
        fields.insert("what".into(), format!("{span_kind} span {span_name}").trim_end().into());
    }
}

/// Moves the first spelling of each field out of `sidecar`, under the field's own name.
fn take(sidecar: &mut Fields, spellings: Spellings) -> Fields {
    let take_one = |names: &&[&str]| {
        let value =
            names.iter().find_map(|name| sidecar.shift_remove(*name).filter(|value| !value.is_null()))?;
        Some((names[0].to_owned(), value))
    };
    spellings.iter().filter_map(take_one).collect()
}

fn labelled(content: Value) -> Fields {
    match content {
        Value::Object(fields) => fields,
        other => Fields::from_iter([("content".to_owned(), other)]),
    }
}

fn line(name: &str, value: &Value, max_chars: usize) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::Object(fields) if fields.is_empty() => return None,
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() || name == "topics" => {
            items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    };
    let line = format!("{name}: {}", cut(&text, max_chars));
    (!text.trim().is_empty()).then(|| one_line(&line).into_owned())
}

/// The first `max_chars` of `text`, and a mark if there were more.
pub(super) fn cut(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(kind: &str, sidecar: Value, wanted: &[&str]) {
        assert_eq!(lines(&sidecar, kind), wanted, "{sidecar}");
    }

    #[test]
    fn an_empty_sidecar_is_no_content() {
        for sidecar in [json!(null), json!({}), json!({"content": {}}), json!({"content": " "})] {
            check("observation", sidecar, &[]);
        }
    }

    #[test]
    fn strings_unknown_keys_and_objects_are_all_told_on_one_line_each() {
        check("observation", json!({"content": "a\nb"}), &[r"content: a\nb"]);
        let content = json!({"mood": "calm", "input": {"q": 1}, "what": "looked"});
        check(
            "observation",
            json!({"content": content}),
            &["what: looked", r#"input: {"q":1}"#, "mood: calm"],
        );
    }

    #[test]
    fn tool_fields_are_told_once() {
        let wanted = ["tool_name: grep", "args: [1]", "result: none"];
        check("tool_call", json!({"toolName": "grep", "arguments": [1], "output": "none"}), &wanted);
        let content = json!({"tool_name": "grep", "args": [1]});
        check(
            "tool_call",
            json!({"content": content, "toolName": "grep", "args": [1], "result": "none"}),
            &wanted,
        );
    }

    #[test]
    fn a_span_is_described() {
        let span = json!({"spanKind": "LLM", "spanName": "plan", "output": "é".repeat(1_201)});
        let output = format!("output: {}…", "é".repeat(1_200));
        let wanted = [
            "source: openinference",
            "span_kind: LLM",
            "span_name: plan",
            "what: LLM span plan",
            "topics: openinference, llm",
            &output,
        ];
        check("observation", span, &wanted);
    }
}
