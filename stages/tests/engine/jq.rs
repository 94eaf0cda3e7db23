//! `jq`. Its limits need a worker process, so the end-to-end tests have those.

use foldout_stages::{Block, Hints, Query};
use serde_json::json;

use crate::documents::{issues, log, records};
use crate::{Folded, OWNER, engine, header, top};

fn jq(program: &str) -> Query {
    Query { jq: Some(program.into()), ..top() }
}

#[tokio::test]
async fn every_kind_of_data_is_queried_alike() {
    let each = |row: fn(usize) -> String| (0..2000).map(row).collect::<String>();
    let array = json!((0..2000).map(|at| json!({"id": at, "name": format!("row {at}")})).collect::<Vec<_>>());
    for (path, text) in [
        (".", array.to_string()),
        (".", format!("Found 2000 rows:\n{array}")),
        (".", format!("### Result\n```json\n{array}\n```\nDone.")),
        (".", json!({"result": format!("The rows:\n{array}")}).to_string()),
        (".", each(|at| format!("{{\"id\": {at}, \"name\": \"row {at}\"}}\n"))),
        (".", each(|at| format!("- id: {at}\n  name: row {at}\n"))),
        (".", format!("id,name\n{}", each(|at| format!("{at},row {at}\n")))),
        (".row", each(|at| format!("[[row]]\nid = {at}\nname = \"row {at}\"\n\n"))),
    ] {
        let program = format!("{path} | map(select(.id % 1000 == 7) | .name)");
        assert_eq!(
            Folded::new(&text).await.body(jq(&program)).await,
            r#"["row 7","row 1007"]"#,
            "{}",
            &text[..40]
        );
    }
}

#[tokio::test]
async fn a_fence_around_a_named_file_is_no_part_of_its_data() {
    let text = format!(
        "```csv\nid,name\n{}```\n",
        (0..900).map(|at| format!("{at},row {at}\n")).collect::<String>()
    );
    let hints = Hints { mime: None, file_name: Some("rows.csv".into()) };
    let blocks = vec![Block { range: 0..text.len(), title: None, hints }];
    assert_eq!(
        Folded::with(engine(), &text, blocks, "tree").await.body(jq("length, .[0].id")).await,
        "900\n0"
    );
}

#[tokio::test]
async fn a_range_is_an_array_and_text_is_its_lines() {
    let ranged = Query { section: Some("2.3-4".into()), ..jq(".[].number") };
    assert_eq!(Folded::new(&issues(300)).await.body(ranged).await, "8998\n8997");
    assert_eq!(
        Folded::new(&log(0..900)).await.body(jq(r#"map(select(test("in 7 ms"))) | length"#)).await,
        "10"
    );
}

#[tokio::test]
async fn big_integers_stay_exact() {
    let folded =
        Folded::new(&format!(r#"{{"serial": 1180591620717411303425, "rows": {}}}"#, json!(records(200))))
            .await;
    assert_eq!(folded.body(jq(".serial + 1")).await, "1180591620717411303426");
}

#[tokio::test]
async fn a_long_answer_is_a_folded_result_of_its_own() {
    let folded = Folded::new(&issues(900)).await;
    let outline = folded.ask(jq(".items[] | {number, title}")).await;
    assert_eq!((header(&outline, "view"), header(&outline, "type")), (Some("outline"), Some("jsonl")));
    let answer =
        folded.engine.read(OWNER, header(&outline, "result").expect("a handle"), &jq("length")).await;
    assert_eq!(answer.expect("it is stored").body, "900");
}

#[tokio::test]
async fn a_miss_shows_the_keys_that_exist_and_a_true_zero_does_not() {
    let folded = Folded::new(&issues(300)).await;
    assert!(folded.body(jq(".itmes")).await.ends_with("Keys at the top: total, items, next_cursor"));
    let misspelt = folded.body(jq(r#"[.items[] | select(.stat == "open")] | length"#)).await;
    assert_eq!(misspelt, "0\n# No key \"stat\". Keys at .items[]: number, title, state, user, body");
    assert_eq!(folded.body(jq(r#"[.items[] | select(.state == "a.b")] | length"#)).await, "0");
}

#[tokio::test]
async fn errors_show_their_place_and_stay_short() {
    let folded = Folded::new(&issues(300)).await;
    assert_eq!(
        folded.refusal(jq(".items | lenght")).await,
        "jq syntax error at column 10: undefined filter lenght\n.items | lenght\n         ^"
    );
    assert!(folded.refusal(jq(".items.number")).await.len() < 500);
}

#[tokio::test]
async fn it_reaches_nothing_outside_and_has_what_jq_users_expect() {
    let folded = Folded::new(&issues(300)).await;
    assert_eq!(folded.body(jq("[env, $ENV, 1], halt")).await, "[{},{},1]");
    assert!(
        folded
            .refusal(jq(r#"import "/etc/hostname" as $file; $file"#))
            .await
            .contains("modules cannot be loaded")
    );
    assert_eq!(
        folded.body(jq(r#"([1, "a\"b", null] | @csv, @tsv), (2 | IN(1, 2))"#)).await,
        "\"1,\\\"a\\\"\\\"b\\\",\"\n\"1\\ta\\\"b\\t\"\ntrue"
    );
}

#[tokio::test]
async fn the_main_records_are_found_without_a_section() {
    let folded = Folded::new(&issues(300)).await;
    assert_eq!(
        folded.engine.records(OWNER, &folded.handle, None).await.ok(),
        Some(json!(records(300)).to_string())
    );
    assert!(folded.engine.records(OWNER, &folded.handle, Some("total")).await.is_err());
}
