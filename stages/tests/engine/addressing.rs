//! Every form of `section`.

use foldout_stages::Query;
use serde_json::{Value, json};

use crate::documents::{issues, log, manual, python, records, word};
use crate::{Folded, OWNER, header, section, top};

#[tokio::test]
async fn ids_pointers_and_keys_reach_the_same_value() {
    let folded = Folded::new(&issues(300)).await;
    for name in ["2.42", "[2.42]", "/items/41", "#/items/41", "2.42-42"] {
        let reply = folded.ask(section(name)).await;
        assert_eq!(serde_json::from_str::<Value>(&reply.body).ok(), Some(records(42)[41].clone()), "{name}");
        assert_eq!((header(&reply, "section"), header(&reply, "pointer")), (Some("2.42"), Some("/items/41")));
    }
    assert_eq!(folded.body(section("total")).await, "300");
}

#[tokio::test]
async fn a_pointer_from_a_header_can_be_used_as_it_stands() {
    let folded = Folded::new(&json!({"a b/c": {"[x]~": 7}, "rows": records(200)}).to_string()).await;
    let reply = folded.ask(section("1.1")).await;
    assert_eq!(header(&reply, "pointer"), Some("/a%20b~1c/%5Bx%5D~0"));
    assert_eq!(folded.body(section("/a%20b~1c/%5Bx%5D~0")).await, "7");
}

#[tokio::test]
async fn a_pointer_goes_through_the_text_around_data() {
    let folded = Folded::new(&format!("Found them:\n```json\n{}\n```\nDone.", issues(300))).await;
    assert_eq!(folded.body(section("/items/3/number")).await, "8997");
}

#[tokio::test]
async fn a_range_that_no_outline_showed_is_its_exact_bytes() {
    let folded = Folded::new(&issues(300)).await;
    let expected = records(9)[6..].iter().map(Value::to_string).collect::<Vec<_>>().join(",");
    for name in ["2.7-9", "2.7-2.9"] {
        assert_eq!(folded.body(section(name)).await, expected);
    }
    assert_eq!(header(&folded.ask(section("2.299-")).await, "section"), Some("2.299-300"));
}

#[tokio::test]
async fn a_list_gives_each_under_its_own_header_within_the_limit() {
    let folded = Folded::new(&issues(300)).await;
    let text = folded.shown(section("1, 3")).await;
    let expected = "[foldout result=HANDLE view=text section=1 type=json bytes=3 pointer=/total]\n300\n\
        [foldout result=HANDLE view=text section=3 type=";
    assert!(text.starts_with(expected) && text.ends_with("]\nY3Vyc29yOjEyMDQ="), "{text}");

    let many = (1..=40).map(|at| format!("2.{at}")).collect::<Vec<_>>().join(",");
    let text = folded.ask(Query { max_bytes: Some(2000), ..section(&many) }).await.to_string();
    assert!(text.len() <= 2000 && text.contains("not shown, for lack of room"), "{text}");
}

#[tokio::test]
async fn lines_count_from_either_end() {
    let folded = Folded::new(&log(0..1000)).await;
    for (name, lines) in [
        ("L120-180", 119..180),
        ("L990-", 989..1000),
        ("L-50", 950..1000),
        ("L7", 6..7),
        ("L998-5000", 997..1000),
    ] {
        assert_eq!(folded.body(section(name)).await, log(lines), "{name}");
    }
    assert!(folded.refusal(section("L2000-")).await.contains("L1-1000"));
}

#[tokio::test]
async fn a_string_reads_back_decoded_and_has_lines_of_its_own() {
    let folded = Folded::new(&json!({"id": 7, "body": manual(5), "log": log(0..100)}).to_string()).await;
    let reply = folded.ask(section("Topic 3.2")).await;
    assert_eq!(header(&reply, "decoded"), Some("true"));
    assert!(reply.body.starts_with("### Topic 3.2\n\nThe"));
    assert_eq!(folded.body(section("3:L3-4")).await, log(2..4));
}

#[tokio::test]
async fn symbols_are_found_bare_or_by_their_owner() {
    let folded = Folded::new(&python(60)).await;
    assert!(folded.body(section("Class17.load")).await.contains("self.router = value + 17"));
    assert!(folded.body(section(&word(9))).await.trim().starts_with(&format!("def {}(", word(9))));
    assert!(folded.body(section("class17")).await.starts_with("class Class17:"));
}

#[tokio::test]
async fn a_heading_is_found_without_its_signature_or_number() {
    let text = format!(
        "{}## `child_process.execFile(file[, args])`\n\nRuns it.\n\n## 4.2 Limits, and more\n\nFew.\n",
        manual(5)
    );
    let folded = Folded::new(&text).await;
    assert!(folded.body(section("execFile")).await.contains("Runs it."));
    assert!(folded.body(section("Limits, and more")).await.contains("Few."));
}

#[tokio::test]
async fn a_wrong_argument_shows_the_nearest_right_ones() {
    let (code, data) = (Folded::new(&python(60)).await, Folded::new(&issues(300)).await);
    let near_handle = format!("{}!", &data.handle[..12]);
    let unknown =
        data.engine.read(OWNER, &near_handle, &top()).await.expect_err("no such handle").to_string();
    for (refusal, wanted) in [
        (code.refusal(section("Clas17")).await, "] Class17"),
        (code.refusal(section("load")).await, "60 sections are called \"load\""),
        (data.refusal(section("2.301")).await, "2.1-300"),
        (data.refusal(section("2.9-3")).await, "2.3-9"),
        (data.refusal(section("/items/3/usr")).await, "\"user\""),
        (data.refusal(section("/items/300")).await, "300 items"),
        (data.refusal(Query { page: Some(99), ..section("raw") }).await, "page=1 to 4"),
        (data.refusal(Query { max_bytes: Some(20), ..top() }).await, "Use 500"),
        (unknown, &data.handle),
    ] {
        assert!(refusal.contains(wanted), "{refusal}");
    }
}

#[tokio::test]
async fn blanks_and_zeros_mean_absent() {
    let (folded, blank) = (Folded::new(&issues(300)).await, Some(String::new()));
    let strict = Query {
        section: blank.clone(),
        search: blank.clone(),
        jq: blank,
        page: Some(0),
        max_bytes: Some(0),
        ..top()
    };
    assert_eq!(folded.shown(strict).await, folded.shown(top()).await);
}

#[tokio::test]
async fn another_owner_cannot_read_a_handle() {
    let folded = Folded::new(&issues(300)).await;
    assert!(folded.engine.read("other", &folded.handle, &top()).await.is_err());
}

#[tokio::test]
async fn lines_that_end_in_a_lone_cr_are_numbered_searched_and_paged() {
    let rows: String = (1..3_000).map(|n| format!("{n},part {n},{}\r", n % 7)).collect();
    let text = format!("id,name,stock\r{rows}");
    let folded = Folded::new(&text).await;
    let reply = folded.ask(section("L2001")).await;
    assert_eq!(
        (header(&reply, "lines"), reply.body.as_str()),
        (Some("2001-2001/3000"), "2000,part 2000,5\r")
    );
    let hits = folded.body(crate::search("\"part 2000\"")).await;
    assert!(hits.contains("part 2000") && !hits.contains("part 1999"), "{hits}");
    assert!(folded.body(Query { page: Some(1), ..section("raw") }).await.ends_with('\r'));
}
