//! `/metrics`, and who may see what of the inspector. `tests/inspector` drives the page itself.

use foldout_cache::{Keep, Shelf, StoreConfig};
use foldout_test_support::{Reply, sandbox, wait_for};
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
    let (own, result) = (Some("first&token"), outline.handle());
    let key = wait_for("the call to be recorded", || {
        let is_counted = daemon.get("/ui/api/usage", own).json()["total"]["folds"] == 1;
        let report = daemon.get(&format!("/ui/api/result?result={result}"), own).json();
        report["outlineReply"].as_str().filter(|_| is_counted).map(str::to_owned)
    });
    let ask =
        |name: &str, token| daemon.get(&format!("/ui/api/{name}?result={result}&ids=1&key={key}"), token);

    assert_eq!(ask("result", own).json()["outline"], outline.text);
    assert_eq!(ask("children", own).json()["count"], 500);
    assert!(sandbox.run(&["cache", "list", "--owner", "one"]).ok().contains(outline.handle()));

    assert_eq!(ask("results", Some("second")).json(), json!([]));
    assert_eq!(ask("usage", Some("second")).json()["servers"], json!([]));
    for name in ["result", "children", "read", "text", "marks", "reply"] {
        assert_eq!([ask(name, own).status, ask(name, Some("second")).status], [200, 404], "{name}");
    }
    for name in ["results", "result", "children", "read", "text", "marks", "reply", "usage", "health"] {
        assert_eq!([ask(name, None).status, ask(name, Some("wrong")).status], [401, 401], "{name}");
    }
    assert_eq!(daemon.get("/ui/api/usage?days=soon", own).status, 400);
    assert_eq!(daemon.get("/ui/../config.yaml", own).status, 404);
    assert!(
        daemon.get("/ui/", None).header("content-security-policy").unwrap().contains("default-src 'none'")
    );
    assert_eq!(sandbox.run(&["ui", "--no-browser"]).ok().trim(), daemon.url("/ui/#token=first%26token"));
}

#[test]
fn reads_recorded_without_ranges_are_listed_and_mark_only_whole_texts() {
    let sandbox = sandbox!();
    sandbox.put("a.json", records("a", 500));
    let outline = Reply::from_text(&sandbox.run(&["outline", "a.json"]).ok());
    let handle = outline.handle();
    let earlier = [
        ("207", "view=text"),
        ("208", "view=text page=1/2"),
        ("209", "view=matches"),
        ("210", "view=text page=1/1"),
    ]
    .map(|(id, view)| {
        let header = format!("[foldout result={handle} {view}]");
        let read =
            json!({"section": id, "search": null, "jq": null, "header": header, "shown": [id], "bytes": 90});
        (id.to_owned(), read.to_string().into_bytes())
    });
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let shelf = Shelf { owner: "local", name: &format!("usage/1/reads/{handle}") };
        let store = foldout_cache::open(&StoreConfig::default(), &sandbox.home());
        store.set(shelf, earlier.into(), Keep::Usual).await.unwrap();
    });

    let daemon = sandbox.serve();
    let ask = |name: &str| {
        daemon.get(&format!("/ui/api/{name}?result={handle}&ids=207,208,209,210"), Some(&daemon.token)).json()
    };
    let report = ask("result");
    let sections: Vec<_> = report["reads"].as_array().unwrap().iter().map(|read| &read["section"]).collect();
    assert_eq!(sections, ["207", "208", "209", "210"]);
    assert_eq!(ask("marks"), json!(["read", null, null, "read"]));
}
