//! Users' own strategies and rules.

use std::sync::Arc;

use foldout_analysis::{Finding, Input, NoFinding, Settings, Strategy};
use serde_json::json;

use crate::desk::{Desk, Scripted, assert_has, column, domain};

pub fn with_strategy(mut settings: Settings, yaml: &str) -> Result<Settings, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.yaml"), yaml).unwrap();
    settings.strategies.load(folder.path()).map_err(|error| error.to_string())?;
    Ok(settings)
}

fn desk(yaml: &str) -> Desk {
    Desk::with(with_strategy(Settings::default(), yaml).unwrap(), Scripted::default())
}

#[tokio::test]
async fn a_file_becomes_a_strategy_with_a_gate() {
    let desk = desk(
        "{name: size, description: how many, gate: '.records | length > 1', finding: '\"\\(.records | length) here\"'}",
    );
    let found = desk.try_run("size", json!([{}, {}])).await.unwrap();
    assert_eq!((found.finding.as_str(), found.category.as_deref()), ("2 here", Some("page_summary:size")));
    assert!(matches!(desk.try_run("size", json!([{}])).await, Err(NoFinding::Skipped(_))));

    let schema = &desk.analyses.tools()[0].parameters["properties"]["summary_strategy"];
    assert_eq!(schema["enum"][9], "size");
    assert_has(schema["description"].as_str().unwrap(), "size: how many");
}

#[tokio::test]
async fn only_what_is_required_is_loaded() {
    let keys = "finding: 'keys - [\"analysis_id\", \"model\", \"page\", \"total_pages\", \"options\"] | join(\" \")'";
    for (requires, loaded) in [("[]", "records"), ("[edges, domain]", "domain edges records")] {
        let desk = desk(&format!("{{name: x, description: d, requires: {requires}, {keys}}}"));
        assert_eq!(desk.try_run("x", "[]").await.unwrap().finding, loaded);
    }
}

#[test]
fn a_faulty_file_is_refused_by_name() {
    for (yaml, fault) in [
        ("{name: anomaly, description: d, finding: .}", "defined twice, by foldout itself and by"),
        ("{name: My_Own, description: d, finding: .}", "lower-case"),
        ("{name: x, description: d, finding: '.['}", "`finding`"),
        ("{name: x, description: d, finding: ., requires: [luck]}", "luck"),
    ] {
        let error = with_strategy(Settings::default(), yaml).err().unwrap();
        assert_has(&error, fault);
        assert_has(&error, "mine.yaml");
    }
}

#[tokio::test]
async fn a_failing_strategy_does_not_stop_the_others() {
    let desk = desk("{name: broken, description: d, finding: 'error(\"out of luck\")'}");
    let reply =
        desk.ingest(column("a", json!([1, 2])), json!({"summary_strategies": ["broken", "coverage"]})).await;
    assert_has(&reply, "out of luck");
    assert_has(&reply, "2 of 2 fields are always filled");
    assert_has(&desk.refusal("summarize", json!({"strategy": "broken"})).await, "out of luck");
}

struct Longest;

impl Strategy for Longest {
    fn name(&self) -> &str {
        "longest"
    }

    fn description(&self) -> &str {
        "the longest record"
    }

    fn summarize(&self, input: &Input) -> Result<Finding, NoFinding> {
        let records = &input.records;
        let row = (0..records.len()).max_by_key(|&row| records.json(row).len()).unwrap();
        Ok(Finding::new(format!("{} is the longest.", records.id(row)), json!({"row": row})))
    }
}

#[tokio::test]
async fn a_rust_type_is_a_strategy_and_its_panic_is_a_failure() {
    let mut settings = Settings::default();
    settings.strategies.register(Arc::new(Longest), "this test").unwrap();
    let desk = Desk::with(settings, Scripted::default());
    assert_eq!(desk.try_run("longest", json!([{}, {"a": 1}])).await.unwrap().finding, "#2 is the longest.");
    assert!(matches!(desk.try_run("longest", "[]").await, Err(NoFinding::Failed(_))));
}

#[tokio::test]
async fn a_rule_that_crashes_or_says_nothing_fails_for_that_record() {
    let rule =
        |name: &str, check: &str| json!({"name": name, "scope": ["ticket"], "check": check, "message": "no"});
    let rules = [
        rule("crash", ".n + 1 > 0 # a comment"),
        rule("silent", "select(.n == 1)"),
        rule("each", "(1, 2) != .n"),
    ];
    let desk = Desk::with(domain(json!({"rules": rules})), Scripted::default());
    let rules = desk.metadata("rule-violation", column("n", json!([1, "x", 2]))).await["rules"].take();
    assert_eq!(rules["crash"]["failed_ids"], json!(["2"]));
    assert_eq!(rules["silent"]["failed_ids"], json!(["2", "3"]));
    assert_eq!(rules["each"]["failed_ids"], json!(["1", "3"]));
    assert_eq!(
        (&rules["each"]["example_messages"], &rules["each"]["severity"]),
        (&json!(["no"]), &json!("error"))
    );
}

#[test]
fn a_faulty_domain_is_refused() {
    for (config, fault) in [
        (json!({"rules": [{"name": "r", "scope": [], "check": ".["}]}), "rule `r`"),
        (json!({"concepts": [{"name": "c", "models": []}, {"name": "c", "models": []}]}), "two named `c`"),
        (json!({"models": {"m": {"list": {"tool": "t", "paging": {"type": "cursor"}}}}}), "needs `next`"),
        (json!({"models": {"m": {"children": {"c": {"tool": "t"}}}}}), "needs `parentArgument`"),
    ] {
        assert_has(&Desk::try_with(domain(config), Scripted::default()).err().unwrap(), fault);
    }
}
