//! Daemons that share a real Valkey. `.ci/valkey.sh` runs this.

use foldout_test_support::{Daemon, HttpSession, Sandbox, Valkey, sandbox, wait_for};
use serde_json::json;

use crate::records;

const TOKEN: &str = "team-token";

/// A machine of its own, as far as foldout can tell.
fn machine(valkey: &Valkey) -> (Daemon, Sandbox) {
    let mut sandbox = sandbox!();
    sandbox.set_env("FOLDOUT_LOG", "trace");
    let servers = json!({"files": sandbox.fake_server_entry(&[])});
    sandbox.configure(json!({"servers": servers, "tokens": {"team": TOKEN}, "store": {"url": valkey.url()}}));
    (sandbox.serve(), sandbox)
}

fn fold(sandbox: &Sandbox, session: &HttpSession, name: &str) -> String {
    sandbox.put("file", records(name, 500));
    session.call("files__get", json!({"path": "file"})).handle().to_owned()
}

fn first_name(session: &HttpSession, handle: &str) -> Option<String> {
    let reply = session.call("read_section", json!({"result": handle, "section": "1"}));
    (!reply.is_error()).then(|| reply.json()["name"].as_str().unwrap().to_owned())
}

#[test]
#[ignore = "needs valkey-server"]
fn two_daemons_share_results_and_analyses_and_outlive_it() {
    let valkey = Valkey::start();
    let [(one, one_home), (two, two_home)] = [(); 2].map(|()| machine(&valkey));
    let [at_one, at_two] = [&one, &two].map(|daemon| daemon.session_as("/mcp", TOKEN));

    let shared = fold(&one_home, &at_one, "shared");
    assert_eq!(first_name(&at_two, &shared).as_deref(), Some("shared-0"));
    assert_eq!(fold(&two_home, &at_two, "shared"), shared);
    let folds = || two.get("/ui/api/usage", Some(TOKEN)).json()["total"]["folds"].clone();
    wait_for("the figures of both", || (folds() == 2).then_some(()));

    let ingested = at_one.call("analysis_ingest", json!({"analysis_id": "a", "result": shared}));
    assert!(!ingested.is_error(), "{}", ingested.text);
    let found =
        at_two.call("analysis_query", json!({"analysis_id": "a", "mode": "filter", "where": {"id": 321}}));
    assert!(found.text.contains("shared-321"), "{}", found.text);

    let port = valkey.stop();
    let during = fold(&one_home, &at_one, "during");
    assert_eq!(first_name(&at_one, &during).as_deref(), Some("during-0"));
    assert_eq!(first_name(&at_two, &during), None);
    assert!(one.get("/metrics", Some(TOKEN)).body.contains("foldout_store_up 0"));

    let _valkey = Valkey::on_port(port);
    assert_eq!(wait_for("the result to be shared", || first_name(&at_two, &during)), "during-0");
    assert!(one_home.log().contains("keeping results in memory"));
    for home in [&one_home, &two_home] {
        assert!(!home.log().contains(Valkey::PASSWORD) && !home.home().join("store.db").exists());
    }
    drop((one, two));
}
