//! `jq`. Its limits need a worker process, so the end-to-end tests have those.

use foldout_stages::{Block, Hints, Query};
use serde_json::{Value, json};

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

/// Each line of `answers.jsonl` has what `jq -c` 1.8.2 printed for `input.json`, or null where it failed.
#[tokio::test]
async fn it_answers_and_fails_as_jq_does() {
    let engine = engine();
    let mut different = Vec::new();
    for case in include_str!("jq/answers.jsonl").lines() {
        let case: Value = serde_json::from_str(case).expect("JSON");
        let program = case["program"].as_str().expect("a program");
        let answer = engine.jq(program, include_str!("jq/input.json").into()).await;
        if answer.as_deref().ok() != case["output"].as_str() {
            different.push(format!("{program}\n  jq: {}\n  here: {answer:?}", case["output"]));
        }
    }
    assert!(different.is_empty(), "{}", different.join("\n"));
}

#[tokio::test]
async fn what_is_refused_comes_with_its_way_round() {
    let folded = Folded::new(&issues(300)).await;
    for (program, way_round) in [
        ("[inputs]", "use `.[]`"),
        ("input_line_number", "to_entries"),
        ("$__loc__", "leave it out"),
        ("include \"a\"; 1", "put their definitions in the program"),
        (". as [$a] ?// $a | $a", "if type =="),
        (".total > .5", "write 0.5"),
        (r#""\ud83d\ude00""#, "write the character itself"),
        ("reduce 1 + 2 as $x (0; $x)", "in parentheses"),
        (". as {$items: [$a]} | $a", "{$name, name: …}"),
    ] {
        let refusal = folded.refusal(jq(program)).await;
        assert!(refusal.contains(way_round), "{program}: {refusal}");
    }
}

#[tokio::test]
async fn data_with_a_flaw_is_read_as_far_as_it_goes_and_says_so() {
    let rows: Vec<_> = (0..3000).map(|id| json!({"id": id, "name": format!("user{id}")})).collect();
    let pretty = serde_json::to_string_pretty(&rows).expect("JSON");
    let yaml: String = (0..3000).map(|id| format!("- id: {id}\n  name: \"user{id}\"\n")).collect();
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    for (text, length, caveat) in [
        (pretty.replace("\"user1500\"", "\"the \"best\" one\""), 3000, "in line 6004"),
        (format!("Found:\n{}", pretty.replace("\"user0\"", "\"the \"first\" one\"")), 3000, "in line 5"),
        (format!("{pretty}{}", json!(rows[..900])), 3000, "in line 12002"),
        (pretty[..pretty.find("user2000").expect("a row")].to_owned(), 2001, "is cut off"),
        (format!("{yaml}- id: 3000\n  name: \"unfin"), 3001, "`name: \"unfin` in line 6002"),
        (lines.replace("\"user7\"}\n", "\"user7\"}\nWARN slow\n"), 3000, "`WARN slow` in line 9"),
    ] {
        let folded = Folded::new(&text).await;
        let body = folded.body(jq("length")).await;
        assert!(body.starts_with(&format!("{length}\n# ")) && body.contains(caveat), "{body}");
        let outline = folded.body(jq(".[]")).await;
        assert!(outline.lines().last().is_some_and(|note| note.contains(caveat)), "{outline}");
    }
    let half_an_emoji = Folded::new(&pretty.replace("user1500", r"nice \ud83d")).await;
    assert_eq!(half_an_emoji.body(jq("length, .[1500].name")).await, "3000\n\"nice \u{fffd}\"");
}

#[tokio::test]
async fn data_that_is_mostly_unreadable_is_refused_and_its_lines_can_be_had() {
    let text: String = (0..2000).map(|id| format!("[[row]]\nid = {id}\nname = \"user{id}\"\n\n")).collect();
    let folded = Folded::new(&text.replace("\"user77\"", "\"user\"77\"")).await;
    let refusal = folded.refusal(jq("length")).await;
    assert!(refusal.contains("in line 311") && refusal.contains("L1-"), "{refusal}");
    assert_eq!(folded.body(Query { section: Some("L1-".into()), ..jq("length") }).await, "8000");
}

#[tokio::test]
async fn a_long_answer_of_strings_is_folded_as_its_text() {
    let page: String =
        (0..300).map(|at| format!("## Part {at}\n\n{}\n\n", "Some \"words\". ".repeat(9))).collect();
    let folded = Folded::new(&json!({"page": page}).to_string()).await;
    let outline = folded.ask(jq(".page")).await;
    assert_eq!(header(&outline, "type"), Some("markdown"));
    let whole = Query { all: true, ..top() };
    let stored = folded.engine.read(OWNER, header(&outline, "result").expect("a handle"), &whole).await;
    assert_eq!(stored.expect("it is stored").body, page + "\n");
}

#[tokio::test]
async fn xml_is_a_tree_only_when_asked() {
    let case = |at| format!("<case name=\"c{at}\">a &amp; <![CDATA[<b>]]>&#33;</case>\n");
    let cases: String = (0..600).map(case).collect();
    let text =
        format!("<?xml version=\"1.0\"?>\n<suite x:id='1'>\n{cases}<skipped/><note> hi </note></suite>\n");
    let folded = Folded::new(&text).await;
    assert_eq!(folded.body(jq(".[1]")).await, "\"<suite x:id='1'>\"");
    assert_eq!(
        folded.body(jq("xml | .suite | .case |= [length, .[2]]")).await,
        r##"{"@x:id":"1","case":[600,{"@name":"c2","#text":"a & <b>!"}],"skipped":"","note":"hi"}"##
    );
    let refusal = folded.refusal(jq(".[:5] | xml")).await;
    assert!(refusal.contains("line 5: it ends inside <suite>"), "{refusal}");
}
