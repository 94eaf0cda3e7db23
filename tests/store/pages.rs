//! `/metrics`, and who may see what of the inspector. `tests/inspector` drives the page itself.

use foldout_test_support::{sandbox, wait_for};
use serde_json::json;

use crate::records;

#[test]
fn metrics_count_calls_and_escape_names() {
    let (sandbox, text) = (sandbox!(), records("a", 500));
    sandbox.put("a.json", &text);
    sandbox.configure(json!({"servers": {"files": sandbox.fake_server_entry(&[])}}));
    let daemon = sandbox.serve();
    let session = daemon.session("/mcp/files");
    let outline = session.call("get", json!({"path": "a.json"}));
    session.call("odd\"\\\nname", json!({"path": "a.json"}));

    assert_eq!(daemon.get("/metrics", None).status, 401);
    let page = wait_for("both calls to be counted", || {
        let page = daemon.get("/metrics", Some(&daemon.token)).body;
        page.contains(r#"foldout_calls_total{server="files",tool="odd\"\\\nname"} 1"#).then_some(page)
    });
    for line in [
        format!(r#"foldout_result_bytes_total{{server="files",tool="get"}} {}"#, text.len()),
        format!(r#"foldout_shown_bytes_total{{server="files",tool="get"}} {}"#, outline.text.len()),
        r#"foldout_call_duration_seconds_bucket{server="files",le="+Inf"} 2"#.to_owned(),
        r#"foldout_server_failing{server="files"} 0"#.to_owned(),
        "foldout_store_up 1".to_owned(),
    ] {
        assert!(page.lines().any(|known| known == line), "no {line} in\n{page}");
    }
    assert!(page.lines().all(|line| line.starts_with("# ") || line.starts_with("foldout_")));
}

#[test]
fn the_inspector_shows_each_token_its_own() {
    let sandbox = sandbox!();
    sandbox.put("a.json", records("a", 500));
    let servers = json!({"files": sandbox.fake_server_entry(&[])});
    sandbox.configure(json!({"servers": servers, "tokens": {"one": "first&token", "two": "second"}}));
    let daemon = sandbox.serve();
    let outline = daemon.session_as("/mcp/files", "first&token").call("get", json!({"path": "a.json"}));
    let ask = |name: &str, token| daemon.get(&format!("/ui/api/{name}?result={}", outline.handle()), token);

    let own = Some("first&token");
    wait_for("the call to be recorded", || (ask("usage", own).json()["total"]["folds"] == 1).then_some(()));
    assert_eq!(ask("result", own).json()["outline"], outline.text);
    assert_eq!(ask("children", own).json()["count"], 500);
    assert!(sandbox.run(&["cache", "list", "--owner", "one"]).ok().contains(outline.handle()));

    assert_eq!(ask("results", Some("second")).json(), json!([]));
    assert_eq!(ask("usage", Some("second")).json()["servers"], json!([]));
    for name in ["result", "children", "read"] {
        assert_eq!(ask(name, Some("second")).status, 404, "{name}");
    }
    for name in ["results", "result", "children", "read", "usage", "health"] {
        assert_eq!([ask(name, None).status, ask(name, Some("wrong")).status], [401, 401], "{name}");
    }
    assert_eq!(daemon.get("/ui/api/usage?days=soon", own).status, 400);
    assert_eq!(daemon.get("/ui/../config.yaml", own).status, 404);
    assert!(
        daemon.get("/ui/", None).header("content-security-policy").unwrap().contains("default-src 'none'")
    );
    assert_eq!(sandbox.run(&["ui", "--no-browser"]).ok().trim(), daemon.url("/ui/#token=first%26token"));
}
