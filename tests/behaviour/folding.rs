//! What a reader gets in place of a result.

use foldout_test_support::samples::records;
use serde_json::{Value, json};

use crate::fixture::{Fixture, comparable, long_text};
use crate::front_ends::{FrontEnd, Mcp, Start, shell};

// `foldout outline` is a request to fold, however short the text.
run_over!(a_short_result_is_untouched: wrap, http, merged, connect, hook, own_tool);
fn a_short_result_is_untouched<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let text = records(20, "few");
    let reply = front_end.fold(&text);
    assert_eq!(reply.header("result"), None);
    assert_eq!(reply.text, front_end.original(&text));
}

run_over!(a_long_result_has_the_same_outline: wrap, http, merged, connect, hook, shell, inspector, own_tool);
fn a_long_result_has_the_same_outline<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let outline = front_end.fold(&long_text());
    assert_eq!(outline.header("view"), Some("outline"));
    assert!(outline.body().contains("200 records"), "{}", outline.text);

    let reference = shell(&Fixture::new()).fold(&front_end.original(&long_text()));
    assert_eq!(comparable(&outline), comparable(&reference));
}

run_over!(passthrough_folds_nothing: wrap, http, merged, connect, hook, shell);
fn passthrough_folds_nothing<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::with_config(json!({"model": "passthrough"})));
    assert_eq!(front_end.fold(&long_text()).text, long_text());
}

run_over!(the_footer_names_the_command: hook, shell);
fn the_footer_names_the_command<F: FrontEnd>(start: Start<F>) {
    let outline = start(&Fixture::new()).fold(&long_text());
    assert!(outline.body().contains(&format!("foldout read {}", outline.handle())), "{}", outline.text);
    assert!(!outline.body().contains("read_section"), "{}", outline.text);
}

run_over!(the_footer_names_the_tool: wrap, http, merged, connect, own_tool);
fn the_footer_names_the_tool(start: Start<Mcp>) {
    let mut front_end = start(&Fixture::new());
    let outline = front_end.fold(&long_text());
    assert!(
        outline.body().contains(&format!(" read_section(result=\"{}\")", outline.handle())),
        "{}",
        outline.text
    );
    assert!(front_end.definition("read_section").is_some());
}

// In the merged list, a server's tools have a prefix and so take no name of foldout's.
run_over!(the_footer_names_the_tool_as_renamed: wrap, http, connect, own_tool);
fn the_footer_names_the_tool_as_renamed(start: Start<Mcp>) {
    let tools = json!([{"name": "read_section", "inputSchema": {"type": "object"}}]);
    let mut front_end = start(&Fixture::with_server(json!({}), &["--tools", &tools.to_string()]));
    assert!(front_end.definition("foldout_read_section").is_some());

    let outline = front_end.fold(&long_text());
    let read_again = front_end.call("foldout_read_section", json!({"result": outline.handle()}));
    for reply in [outline, read_again] {
        assert!(reply.body().contains("foldout_read_section("), "{}", reply.text);
    }
}

run_over!(without_the_tool_the_footer_names_the_parameter: wrap, http, merged, connect);
fn without_the_tool_the_footer_names_the_parameter(start: Start<Mcp>) {
    let mut front_end = start(&Fixture::with_config(json!({"toolsets": ["analysis"]})));
    assert!(front_end.definition("read_section").is_none());

    let outline = front_end.fold(&long_text());
    assert!(outline.body().contains("section parameter"), "{}", outline.text);
    assert!(!outline.body().contains("read_section"), "{}", outline.text);
    let section = front_end.call(&front_end.listed_name("get"), json!({"path": "result", "section": "7"}));
    assert_eq!(section.json()["id"], 7);
}

// foldout's own tools have no `section` parameter, so nothing could unfold their replies.
run_over!(with_no_way_to_read_nothing_is_folded: own_tool);
fn with_no_way_to_read_nothing_is_folded(start: Start<Mcp>) {
    let mut front_end = start(&Fixture::with_config(json!({"toolsets": ["analysis"]})));
    assert_eq!(front_end.fold(&long_text()).text, front_end.original(&long_text()));
}

run_over!(a_reply_is_not_folded_again: wrap, http, merged, connect, hook, shell);
fn a_reply_is_not_folded_again<F: FrontEnd>(start: Start<F>) {
    let mut other_foldout = shell(&Fixture::new());
    let outline = other_foldout.fold(&long_text());
    let reply = other_foldout.read(outline.handle(), json!({"section": "raw", "max_bytes": 100_000}));
    assert_eq!(reply.body(), long_text());

    assert_eq!(start(&Fixture::new()).fold(&reply.text).text, reply.text);
}

run_over!(a_broken_store_gives_no_dead_handle: wrap, http, merged, connect, hook, shell);
fn a_broken_store_gives_no_dead_handle<F: FrontEnd>(start: Start<F>) {
    let fixture = Fixture::new();
    std::fs::create_dir(fixture.sandbox.home().join("store.db")).unwrap();
    let mut front_end = start(&fixture);
    let reply = front_end.fold(&long_text());
    match reply.header("result") {
        Some(handle) => assert_eq!(front_end.whole(handle), long_text()),
        None if reply.is_error() => assert!(reply.text.contains("store.db"), "{}", reply.text),
        None => assert_eq!(reply.text, long_text()),
    }
}

run_over!(a_fold_and_its_reads_are_counted: wrap, http, merged, connect, hook, shell, own_tool);
fn a_fold_and_its_reads_are_counted<F: FrontEnd>(start: Start<F>) {
    let fixture = Fixture::new();
    let mut front_end = start(&fixture);
    let outline = front_end.fold(&long_text());
    front_end.read(outline.handle(), json!({"section": "1"}));
    let original = front_end.original(&long_text());
    let tool = front_end.tool_name().to_owned();
    // All is written by the time a process ends.
    drop(front_end);

    let usage = usage_of(&fixture, &tool);
    assert_eq!(usage["folds"], 1, "{usage}");
    assert_eq!(usage["reads"], 1, "{usage}");
    assert_eq!(usage["foldedBytes"], original.len(), "{usage}");
    assert_eq!(usage["shownBytes"], outline.text.len(), "{usage}");
}

/// The row of `foldout stats` for `tool`.
fn usage_of(fixture: &Fixture, tool: &str) -> Value {
    let stats: Value = serde_json::from_str(&fixture.sandbox.run(&["stats", "--json"]).ok()).unwrap();
    let servers = stats["servers"].as_array().unwrap();
    let mut rows = servers.iter().flat_map(|server| server["tools"].as_array().unwrap());
    let Some(row) = rows.find(|row| row["tool"] == tool) else { panic!("no `{tool}` in {stats}") };
    row.clone()
}
