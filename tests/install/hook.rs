//! `foldout hook`.

use foldout_test_support::{Reply, Sandbox, sandbox};
use serde_json::{Value, json};

use crate::long_log;

/// The output that the hook gives in place of `response`, if it gives one.
fn hook(sandbox: &Sandbox, tool: &str, command: &str, response: Value) -> Option<Value> {
    let event = json!({
        "hook_event_name": "PostToolUse",
        "session_id": "one",
        "tool_name": tool,
        "tool_input": {"command": command},
        "tool_response": response,
    });
    let answer = Some(sandbox.run_with_input(&["hook"], event.to_string()).ok())
        .filter(|answer| !answer.is_empty())?;
    let answer: Value = serde_json::from_str(&answer).expect("JSON");
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "PostToolUse");
    Some(answer["hookSpecificOutput"]["updatedToolOutput"].clone())
}

fn unfolded(sandbox: &Sandbox, outline: &Value) -> String {
    let outline = outline.as_str().expect("text");
    assert!(outline.contains("foldout read"), "{outline}");
    sandbox.run(&["read", Reply::from_text(outline).handle(), "raw", "--all"]).ok()
}

#[test]
fn long_output_is_folded_in_its_own_shape() {
    let sandbox = sandbox!();
    let mut response =
        json!({"stdout": long_log(), "stderr": "a warning", "interrupted": false, "isImage": false});
    let output = hook(&sandbox, "Bash", "make", response.clone()).expect("a fold");
    assert_eq!(unfolded(&sandbox, &output["stdout"]), long_log());
    response["stdout"] = output["stdout"].clone();
    assert_eq!(output, response);

    for (tool, field) in [("Bash", "stderr"), ("Grep", "content"), ("WebFetch", "result")] {
        let output = hook(&sandbox, tool, "", json!({field: long_log()})).expect("a fold");
        assert_eq!(unfolded(&sandbox, &output[field]), long_log());
    }
}

#[test]
fn output_that_was_cut_is_folded_from_its_file() {
    let sandbox = sandbox!();
    let whole = sandbox.put("whole.txt", long_log());
    let response =
        json!({"stdout": long_log()[..900], "persistedOutputPath": whole, "persistedOutputSize": 1});
    let output = hook(&sandbox, "Bash", "make", response).expect("a fold");
    assert_eq!(unfolded(&sandbox, &output["stdout"]), long_log());
    assert_eq!(output, json!({"stdout": output["stdout"]}));
}

#[test]
fn gemini_gets_a_denial_that_keeps_its_frame_and_the_exit_code() {
    let sandbox = sandbox!();
    let (opening, closing) =
        ("<untrusted_context>\nOutput: ", "\nExit Code: 2\nProcess Group PGID: 9\n</untrusted_context>");
    let response = json!({"llmContent": format!("{opening}{}{closing}", long_log())});
    let mut event =
        json!({"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_response": response});
    let answer: Value =
        serde_json::from_str(&sandbox.run_with_input(&["hook"], event.to_string()).ok()).expect("JSON");
    let (remark, framed) =
        answer["reason"].as_str().and_then(|reason| reason.split_once(opening)).expect("a frame");
    assert!(answer["decision"] == "deny" && remark.contains("no error"), "{answer}");
    assert_eq!(unfolded(&sandbox, &json!(framed.strip_suffix(closing))), long_log());

    event["tool_response"]["error"] = json!({"message": "it was stopped"});
    assert_eq!(sandbox.run_with_input(&["hook"], event.to_string()).ok(), "");
}

#[test]
fn all_else_is_left_as_it_is() {
    let sandbox = sandbox!();
    let cases = [
        ("Bash", "ls", json!({"stdout": "short"})),
        ("Bash", "foldout read k7f3q2m9xw4ad raw --all", json!({"stdout": long_log()})),
        ("Bash", "plot", json!({"stdout": long_log(), "isImage": true})),
        ("Bash", "make", json!({"stdout": long_log(), "persistedOutputPath": "gone.txt"})),
        ("Bash", "make", json!("not an object")),
        ("Read", "", json!({"file": {"content": long_log()}})),
    ];
    for (tool, command, response) in cases {
        assert_eq!(hook(&sandbox, tool, command, response), None, "{tool} {command}");
    }
    assert_eq!(sandbox.run_with_input(&["hook"], "{not json").ok(), "");
    for config in ["maxReplyByte: 1", "tools: {Bash: {model: passthrough}}"] {
        sandbox.configure(config);
        assert_eq!(hook(&sandbox, "Bash", "make", json!({"stdout": long_log()})), None, "{config}");
    }
}
