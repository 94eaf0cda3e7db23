//! What is marked as seen is what the replies really had.

use std::collections::BTreeSet;

use foldout_stages::internal::{FollowUp, Mark, Reader, Request, Shown, ShownRange, TextQuery};
use foldout_stages::{Block, Hints};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::documents::paragraph;
use crate::promises::block_on;
use crate::{Folded, OWNER, engine};

const LINES: usize = 240;
const PAGE_BYTES: usize = 1500;
const KEYS: &str = "name: build\nexit: 0\nrunner:\n  os: linux\n  cores: 2\nsteps:\n  - compile\n  - test\n";

/// Each line has one tag that no other has, after characters that get escaped.
fn lines() -> Vec<String> {
    (0..LINES)
        .map(|n| format!("2026-03-01 10:{:02}:{:02} INFO \"café\" C:\\new <{n}>", n / 60, n % 60))
        .collect()
}

/// The same lines, in each way that foldout finds text inside other text.
fn documents() -> [(&'static str, String); 7] {
    let log = lines().join("\n");
    let records: Vec<_> = lines().iter().map(|line| json!({"kind": "entry", "text": line})).collect();
    let indented: String = lines().iter().flat_map(|line| ["  ", line, "\n"]).collect();
    let escaped = json!(log).to_string();
    [
        ("build.log", log.clone()),
        ("records.json", format!("{:#}", json!({"total": LINES, "items": records}))),
        ("string.json", json!({"id": 1, "output": log}).to_string().replace('é', "\\u00e9")),
        ("nested.json", json!({"id": 1, "body": json!({"exit": 0, "output": log}).to_string()}).to_string()),
        ("block.yaml", format!("{KEYS}\"the output\": |\n{indented}")),
        ("quoted.yaml", format!("{KEYS}output: {escaped}\n")),
        (
            "long.toml",
            format!("[job]\nname = \"build\"\noutput = \"\"\"\n{}\"\"\"\n", log.replace('\\', "\\\\")),
        ),
    ]
}

async fn fold((name, text): &(&str, String)) -> Folded {
    let hints = Hints { mime: None, file_name: Some(name.to_string()) };
    Folded::with(engine(), text, vec![Block { range: 0..text.len(), title: None, hints }], "tree").await
}

fn tags(text: &str) -> BTreeSet<usize> {
    text.split('<').skip(1).filter_map(|rest| rest.split_once('>')?.0.parse().ok()).collect()
}

impl Folded {
    async fn show(&self, request: Request) -> Option<Shown> {
        self.engine.show(&Reader::new(OWNER, FollowUp::Shell), &self.handle, &request).await.ok()
    }

    async fn page_of(&self, section: &str, page: usize) -> Option<Shown> {
        let (section, page) = (Some(section.to_owned()), Some(page));
        self.show(Request { section, page, max_bytes: Some(PAGE_BYTES), ..Request::default() }).await
    }

    async fn mark(&self, id: &str, seen: &[ShownRange]) -> Option<Mark> {
        self.engine.marks(OWNER, &self.handle, id.to_owned(), seen.to_vec()).await.expect("a section")[0]
    }

    async fn marked(&self, query: TextQuery, seen: &[ShownRange]) -> Value {
        json!(self.engine.marked_text(OWNER, &self.handle, query, seen.to_vec()).await.expect("a text"))
    }

    /// The ids of the sections that have a tag, down to those that have only one.
    async fn ids(&self) -> Vec<String> {
        let mut ids = vec![String::new()];
        let mut next = 0;
        while let Some(parent) = ids.get(next).cloned() {
            next += 1;
            if tags(&self.text_of(&parent).await).len() > 1 {
                let children = self.engine.children(OWNER, &self.handle, Some(&parent), 0..LINES).await;
                ids.extend(children.expect("children").1.into_iter().map(|child| child.id));
            }
        }
        ids.split_off(1)
    }

    async fn text_of(&self, id: &str) -> String {
        let request = Request { section: Some(id.to_owned()), all: true, ..Request::default() };
        self.show(request).await.expect("a section").reply.body
    }
}

fn pieces(text: &Value, flag: &str, is_set: bool) -> Vec<String> {
    let pieces = text["pieces"].as_array().expect("pieces").iter().filter(|piece| piece[flag] == is_set);
    pieces.map(|piece| piece["text"].as_str().expect("text").to_owned()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 28, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn marks_agree_with_the_text_that_was_delivered(
        kind in 0..7_usize,
        raw_pages in (1..9_usize, 0..4_usize),
        sections in prop::collection::vec(any::<prop::sample::Index>(), 0..5),
    ) {
        block_on(async {
            let folded = fold(&documents()[kind]).await;
            let ids = folded.ids().await;
            assert!(ids.len() >= LINES, "document {kind} is not split into its lines");
            let (mut seen, mut raw) = (Vec::new(), String::new());
            for page in raw_pages.0..raw_pages.0 + raw_pages.1 {
                if let Some(shown) = folded.page_of("raw", page).await {
                    raw.push_str(&shown.reply.body);
                    seen.extend(shown.ranges);
                }
            }
            let mut delivered = tags(&raw);
            for id in sections.iter().map(|index| index.get(&ids)) {
                let shown = folded.page_of(id, 1).await.expect("a first page");
                delivered.extend(tags(&shown.reply.body));
                let is_whole = shown.reply.body == folded.text_of(id).await;
                seen.extend(shown.ranges);
                assert!(!is_whole || folded.mark(id, &seen).await == Some(Mark::Read), "{id} came whole");
            }

            for id in ids.iter().step_by(7).chain(&ids[..3]) {
                let own = tags(&folded.text_of(id).await);
                match folded.mark(id, &seen).await {
                    Some(Mark::Read) => assert!(own.is_subset(&delivered), "{id} was not all delivered"),
                    Some(mark) => assert_eq!(mark, Mark::PartlyRead),
                    None => assert!(own.is_disjoint(&delivered), "some of {id} was delivered"),
                }
                let text = folded.marked(TextQuery { section: Some(id.clone()), ..TextQuery::default() }, &seen).await;
                assert!(pieces(&text, "isSeen", true).iter().all(|piece| tags(piece).is_subset(&delivered)), "{id}");
                assert!(pieces(&text, "isSeen", false).iter().all(|piece| tags(piece).is_disjoint(&delivered)), "{id}");
            }
        });
    }
}

#[tokio::test]
async fn every_page_of_raw_makes_every_section_read_and_no_byte_counts_twice() {
    for document @ (name, text) in &documents() {
        let folded = fold(document).await;
        let ids = folded.ids().await;
        let mut seen = folded.page_of(&ids[ids.len() - 1], 1).await.expect("a section").ranges;
        let has_one_string = !["build.log", "records.json"].contains(name);
        assert_eq!(seen[0].string.is_some(), has_one_string, "{name}");
        for page in 1.. {
            let Some(shown) = folded.page_of("raw", page).await else { break };
            seen.extend(shown.ranges);
        }
        for id in ids.iter().step_by(20) {
            assert_eq!(folded.mark(id, &seen).await, Some(Mark::Read), "{id}");
        }
        let share = folded.engine.share_seen(OWNER, &folded.handle, seen).await.unwrap();
        assert_eq!(share, (text.len(), text.len()));
    }
}

#[tokio::test]
async fn an_outline_marks_only_the_errors_that_it_quotes_whole() {
    let mut lines = lines();
    lines[70] = "2026-03-01 10:01:10 ERROR the disk is full".to_owned();
    lines[80] = "2026-03-01 10:01:20 \x1b[31mERROR\x1b[0m a lock timed out".to_owned();
    lines[90] = format!("2026-03-01 10:01:30 ERROR no route {}", "to the next hop ".repeat(60));
    let folded = fold(&("build.log", lines.join("\n"))).await;
    let outline =
        folded.show(Request { max_bytes: Some(3000), ..Request::default() }).await.expect("an outline");
    assert!(outline.reply.body.contains(&lines[70]) && outline.reply.body.contains("no route"));
    for (id, expected) in [("70", None), ("71", Some(Mark::Quoted)), ("81", Some(Mark::Quoted)), ("91", None)]
    {
        assert_eq!(folded.mark(id, &outline.ranges).await, expected, "{id}");
    }
}

#[tokio::test]
async fn a_hit_in_html_quotes_its_text_and_none_of_its_markup() {
    let address = "a.b/".repeat(200);
    let long = "Nothing is said here. ".repeat(60);
    let page = format!(
        "<html><body><h1>Pumps</h1><p>Fish &amp; <a href=\"{address}\">chips</a> are served.<script>run()</script></p>\
         <h1>Valves</h1><p>{long}Mind the gasket. {long}</p></body></html>"
    );
    let folded = fold(&("page.html", page)).await;
    for (search, quoted, left_out) in [
        ("chips", "Fish &amp; chips are served.", ["a.b/", "run"]),
        ("gasket", "Mind the gasket", ["<", "Fish"]),
    ] {
        let hits =
            folded.show(Request { search: Some(search.into()), ..Request::default() }).await.expect("hits");
        let seen = pieces(&folded.marked(TextQuery::default(), &hits.ranges).await, "isSeen", true).concat();
        assert!(seen.contains(quoted) && !left_out.iter().any(|text| seen.contains(text)), "{seen}");
        assert!(seen.len() < hits.reply.body.len(), "{seen}");
    }
}

#[tokio::test]
async fn a_match_is_found_on_its_page_however_the_text_around_it_is_escaped() {
    let body = format!("{}\n\nThe \"café quota\" is 512.\n\n{}", paragraph(0, 900), paragraph(1, 300));
    let short = "a\n\"b\"\tcafé quota";
    for (value, section, expected) in [
        (body.as_str(), "1", "caf\\u00e9 quota"),
        (body.as_str(), "1.2", "café quota"),
        (short, "1", "caf\\u00e9 quota"),
    ] {
        let document = json!([{"id": 1, "body": value}, {"id": 2}]).to_string().replace('é', "\\u00e9");
        let query =
            TextQuery { section: Some(section.into()), page: None, search: Some("\"café quota\"".into()) };
        let text = Folded::new(&document).await.marked(query, &[]).await;
        assert_eq!(pieces(&text, "isBestMatch", true), [expected]);
        assert_eq!(text["page"].as_u64() > Some(1), value != short);
    }
}
