//! Proxy models and their stages.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldout_stages::{Engine, Error, Excerpt, Part, Settings, Stage, StageError};
use serde_json::{Value, json};

use crate::documents::{issues, log, manual, paragraph};
use crate::{Folded, engine, header, ids, section, top};

/// An engine whose model `mine` has these `stages`, and where the stage `own` is `own`.
fn configured(stages: Value, own: impl Stage + 'static) -> Result<Engine, Error> {
    let models = BTreeMap::from([("mine".into(), serde_json::from_value(stages).expect("a list of stages"))]);
    let own: Arc<dyn Stage> = Arc::new(own);
    let settings = Settings { models, ..Settings::default() };
    Engine::with_stages(foldout_cache::in_memory(), None, settings, &BTreeMap::from([("own".into(), own)]))
}

async fn folded(stages: Value, own: impl Stage + 'static, text: &str) -> Folded {
    Folded::with(configured(stages, own).expect("a valid model"), text, Vec::new(), "mine").await
}

struct Idle;

impl Stage for Idle {}

/// Splits the top with a function.
struct Splitter(fn(&str) -> Result<Vec<Part>, StageError>);

impl Stage for Splitter {
    fn split(&self, section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        (section.depth() == 0).then(|| self.0(section.text())).transpose()
    }
}

#[tokio::test]
async fn the_pages_model_gives_pages() {
    let reply = Folded::with(engine(), &log(0..1000), Vec::new(), "pages").await.ask(top()).await;
    assert_eq!((header(&reply, "view"), header(&reply, "page")), (Some("text"), Some("1/4")));
    let sized =
        folded(json!([{"type": "paginate", "config": {"pageBytes": 1000}}]), Idle, &log(0..1000)).await;
    assert_eq!(sized.body(top()).await, log(0..17));
}

#[tokio::test]
async fn sub_sections_are_listed_above_split_chars() {
    let chapter = |name: &str, chars: usize| {
        let start = format!("## {name}\n\n### First\n\n{}\n\n### Second\n\n", paragraph(0, 40));
        format!("{start}{}\n", "é".repeat(chars - start.len() - 1))
    };
    let text: String =
        (0..6).map(|at| chapter(&format!("C{at}"), if at == 2 { 5010 } else { 4990 })).collect();
    let folded = Folded::new(&text).await;
    assert_eq!(ids(&folded.body(top()).await), ["1", "2", "3", "3.2", "3.3", "4", "5", "6"]);
    assert!(folded.body(section("1.2")).await.starts_with("### First"));
}

#[tokio::test]
async fn max_depth_holds_and_hides_nothing() {
    let stages = json!([{"type": "section-split"}, {"type": "summarize-tree", "config": {"maxDepth": 1}}]);
    for text in [manual(6), issues(300)] {
        let folded = folded(stages.clone(), Idle, &text).await;
        assert!(ids(&folded.body(top()).await).iter().all(|id| !id.contains('.')));
        assert_eq!(header(&folded.ask(section("2.2")).await, "view"), Some("text"));
    }
}

#[tokio::test]
async fn a_stage_of_ones_own_splits_and_what_it_leaves_out_is_kept() {
    let text = format!("{}{}", log(0..500), issues(300));
    let split =
        Splitter(|text| Ok(vec![Part::new(0..text.find('{').ok_or("no data")?, "The log", "what happened")]));
    let folded = folded(json!([{"type": "own"}, {"type": "section-split"}]), split, &text).await;
    assert!(folded.body(top()).await.contains("[1] The log"));
    assert_eq!(folded.pages("2", 20_000).await, issues(300));
    assert_eq!(folded.body(section("2.1")).await, "300");
}

#[tokio::test]
async fn a_stage_that_fails_hands_over_to_the_next() {
    let faults = [
        Splitter(|_| Err("no".into())),
        Splitter(|_| panic!("a bug in the stage")),
        Splitter(|_| Ok(vec![Part::new(5..9, "b", ""), Part::new(0..7, "a", "")])),
        Splitter(|_| Ok(vec![Part::new(0..usize::MAX, "all", "")])),
    ];
    let expected = Folded::new(&issues(300)).await.shown(top()).await;
    for fault in faults {
        let folded = folded(json!([{"type": "own"}, {"type": "section-split"}]), fault, &issues(300)).await;
        assert_eq!(folded.shown(top()).await, expected);
    }
}

#[tokio::test]
async fn a_stage_of_ones_own_summarises() {
    struct WordCount;
    impl Stage for WordCount {
        fn summarize(&self, sections: &[Excerpt<'_>]) -> Result<Vec<Option<String>>, StageError> {
            Ok(sections
                .iter()
                .map(|section| Some(format!("{} words", section.text().split_whitespace().count())))
                .collect())
        }
    }
    let body = folded(json!([{"type": "section-split"}, {"type": "own"}]), WordCount, &manual(5))
        .await
        .body(top())
        .await;
    assert!(body.contains("Topic 1.1 — 363 words"), "{body}");
}

#[test]
fn a_bad_model_is_refused_with_its_place_and_the_way_out() {
    for (stage, wanted) in [
        (
            json!({"type": "split"}),
            "models.mine, stage 1 (`split`): there is no such stage; the types are passthrough",
        ),
        (json!({"type": "summarize-tree", "config": {"maxDept": 1}}), "expected one of `maxSummaryTokens`"),
        (
            json!({"type": "summarize-tree", "config": {"maxGroupSize": 1}}),
            "`maxGroupSize` must be at least 2",
        ),
        (json!({"type": "command"}), "missing field `command`"),
    ] {
        let error = configured(json!([stage]), Idle).err().expect("it is refused").to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

/// Counts the sections below the top that are split.
pub struct Watcher(pub Arc<AtomicUsize>);

impl Stage for Watcher {
    fn split(&self, section: &Excerpt<'_>) -> Result<Option<Vec<Part>>, StageError> {
        self.0.fetch_add(usize::from(section.depth() > 0), Ordering::Relaxed);
        Ok(None)
    }
}

#[tokio::test]
async fn the_outline_of_huge_code_parses_none_of_it() {
    let function = |at| format!("def step_{at}(self, value):\n    return self.next(value + {at})\n\n\n");
    let (text, splits) = ((0..40_000).map(function).collect::<String>(), Arc::<AtomicUsize>::default());
    let stages = json!([{"type": "own"}, {"type": "section-split"}]);
    let outline = folded(stages, Watcher(splits.clone()), &text).await.ask(top()).await;
    assert_eq!((header(&outline, "view"), header(&outline, "type")), (Some("outline"), Some("code")));
    assert_eq!(splits.load(Ordering::Relaxed), 0);
}
