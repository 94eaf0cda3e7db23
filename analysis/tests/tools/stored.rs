//! Analyses that an earlier release stored, and analyses in a store that cannot be read for a while.

use std::fs;
use std::path::PathBuf;

use foldout_cache::{Keep, Shelf, StoreConfig};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::desk::{Desk, Scripted, assert_has, domain};

const OUTAGE_NOTE: &str = "only what was added since the store failed";

/// A store on disk that can be taken away and put back.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Another process on the store. Its server has endless pages of one ticket each.
    fn desk(&self) -> Desk {
        let store = foldout_cache::open(&StoreConfig::default(), &self.path("state"));
        let config = json!({"models": {"ticket": {"list": {"tool": "list", "paging": {"type": "number", "maxPages": 1}}}}});
        let desk = Desk::on(store, domain(config), Scripted::default()).unwrap();
        desk.with_server(|_, arguments| Ok(json!([{"id": arguments["page"], "title": "t", "body": "b"}])))
    }

    /// Runs `work` in a process that cannot read the store until it exits.
    async fn in_outage(&self, work: impl AsyncFnOnce(&Desk)) {
        fs::rename(self.path("state"), self.path("away")).unwrap();
        fs::write(self.path("state"), "a file where the directory should be").unwrap();
        let desk = self.desk();
        work(&desk).await;
        fs::remove_file(self.path("state")).unwrap();
        fs::rename(self.path("away"), self.path("state")).unwrap();
        desk.store.flush().await;
    }

    /// A store whose analysis has one ticket, and a bookmark on page 2.
    async fn with_one_page() -> Self {
        let home = Self::new();
        let arguments = json!({"model": "ticket", "filters": {"q": 1}, "embed_fields": ["title"]});
        home.desk().call("ingest", arguments).await;
        home
    }
}

fn resume() -> Value {
    json!({"model": "ticket", "resume": true})
}

#[tokio::test]
async fn an_ingest_in_an_outage_works_and_overwrites_no_state() {
    let home = Home::with_one_page().await;
    home.in_outage(async |desk| {
        assert_has(&desk.ingest(json!([{"id": 50}]), json!({"model": "ticket"})).await, OUTAGE_NOTE);
        assert_eq!(desk.count("ticket").await, 1);
    })
    .await;

    let desk = home.desk();
    let by_body = desk.query(json!({"mode": "semantic", "within": "records", "query": "body"})).await;
    assert_eq!(by_body["matched"], 0, "`embed_fields` is lost");
    assert_has(&desk.call("ingest", resume()).await, "now has 3");
    assert_eq!(desk.calls_of("list"), [json!({"q": 1, "page": 2})]);
}

#[tokio::test]
async fn a_bookmark_that_cannot_be_read_is_not_taken_for_absent() {
    let home = Home::with_one_page().await;
    home.in_outage(async |desk| {
        assert_has(&desk.refusal("ingest", resume()).await, "the place to resume from cannot be read");
        assert_has(&desk.refusal("query", json!({"mode": "sample"})).await, "`audit` cannot be read");
        assert!(desk.calls_of("list").is_empty());
    })
    .await;
    assert_has(&home.desk().call("ingest", resume()).await, "go on from page 3");
}

#[tokio::test]
async fn a_bookmark_made_in_one_outage_outlasts_the_next() {
    let home = Home::with_one_page().await;
    home.in_outage(async |desk| {
        desk.call("ingest", json!({"model": "ticket", "page": 7})).await;
        assert_has(&desk.call("ingest", resume()).await, "go on from page 9");
    })
    .await;
    home.in_outage(async |desk| {
        desk.ingest(json!([{"id": 50}]), json!({"model": "ticket"})).await;
    })
    .await;
    assert_has(&home.desk().call("ingest", resume()).await, "go on from page 10");
    assert_has(&home.desk().call("ingest", resume()).await, "go on from page 11");
}

#[tokio::test]
async fn a_clear_in_an_outage_can_be_finished_later() {
    let home = Home::with_one_page().await;
    home.in_outage(async |desk| assert_has(&desk.call("clear", json!({})).await, "Call again later")).await;
    assert_has(&home.desk().call("clear", json!({})).await, r#""records":1"#);
}

#[tokio::test]
async fn an_analysis_of_the_first_release_opens_and_resumes() {
    let home = Home::new();
    let desk = home.desk();
    let bookmark =
        json!({"arguments": {}, "page": 2, "per_page": 50, "before": 1, "skipped": false, "cursor": null});
    let state = json!({"ingested": true, "count": 1, "embed_fields": null, "bookmark": bookmark});
    for (name, key, value) in [
        ("analysis/v1", "audit", Value::Null),
        ("analysis/v1/audit/models", "ticket", state),
        ("analysis/v1/audit/records/ticket", "1", json!({"id": 1})),
    ] {
        let entries = vec![(key.to_owned(), value.to_string().into_bytes())];
        desk.store.set(Shelf { owner: desk.owner, name }, entries, Keep::Usual).await.unwrap();
    }
    let listed = desk.query(json!({"mode": "filter", "where": {}})).await;
    assert_eq!(listed, json!({"model": "ticket", "matched": 1, "of": 1, "shown": 1, "records": [{"id": 1}]}));
    assert_has(&desk.call("ingest", resume()).await, "now has 2");
}
