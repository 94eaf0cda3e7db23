//! `search`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldout_stages::Query;
use insta::assert_snapshot;
use serde_json::json;

use crate::documents::{issues, log, manual, paragraph, python, records, word};
use crate::models::Watcher;
use crate::{Folded, engine_with_stage, header, ids, search, section};

#[tokio::test]
async fn a_clear_winner_comes_alone_and_whole() {
    let folded = Folded::new(&issues(900)).await;
    assert_snapshot!(folded.shown(search(&format!("what is the state of ledger {}", word(8)))).await);
}

#[tokio::test]
async fn a_large_record_shows_the_fields_that_match_and_those_that_identify_it() {
    let mut rows = records(100);
    rows[7]["body"] = json!(format!("{}\nThe quota is 512 widgets.\n{}", paragraph(0, 30), paragraph(1, 30)));
    assert_snapshot!(Folded::new(&json!(rows).to_string()).await.shown(search("quota")).await);
}

#[tokio::test]
async fn lines_are_verbatim_and_numbered_and_gaps_are_marked() {
    let text = python(60)
        .replace("ledger = value + 7\n", "ledger = zebra\n")
        .replace("parser = value + 7\n", "parser = zebra\n");
    assert_snapshot!(Folded::new(&text).await.shown(search("/zebra$/")).await);
}

#[tokio::test]
async fn pages_of_a_phrase_show_every_line_once_and_in_order() {
    let text = log(0..9000);
    let folded = Folded::new(&text).await;
    let first = folded.ask(search("\"IN 7 ms\"")).await;
    assert!(first.body.starts_with("100 lines; showing "), "{first}");
    let pages: usize =
        header(&first, "page").and_then(|page| page.strip_prefix("1/")?.parse().ok()).expect("pages");
    let mut shown = Vec::new();
    for page in 1..=pages {
        let reply = folded.ask(Query { page: Some(page), ..search("\"IN 7 ms\"") }).await;
        assert!(reply.to_string().len() <= 2000);
        shown.extend(
            reply
                .body
                .lines()
                .filter_map(|line| Some(line.strip_prefix('[')?.split_once(": ")?.1.to_owned())),
        );
    }
    assert_eq!(shown, text.lines().filter(|line| line.ends_with("in 7 ms")).collect::<Vec<_>>());
}

#[tokio::test]
async fn absence_shows_and_near_words_are_offered() {
    let folded = Folded::new(&issues(300)).await;
    assert_eq!(folded.body(search("ledgre")).await, "0 records\nBy word: ledgre 0 (near: ledger)");
    let body = folded.body(search(&format!("{} {}", word(1), word(2)))).await;
    assert!(body.contains("; no hit has them all"), "{body}");
}

#[tokio::test]
async fn a_definition_outranks_its_uses_and_an_identifier_its_parts() {
    let uses: String = (0..80)
        .map(|at| format!("def use_{at}():\n    return parseHttpHeader({at}) + parseHttpHeader(0)\n\n\n"))
        .collect();
    let rest =
        "def parse(http, header):\n    return header\n\n\ndef parseHttpHeader(line):\n    return 8675309\n";
    let folded = Folded::new(&format!("{}{uses}{rest}", python(40))).await;
    for words in ["parseHttpHeader", "parse http header", "parse_http_header"] {
        let body = folded.body(search(words)).await;
        assert!(folded.body(section(ids(&body)[0])).await.contains("8675309"), "{words}: {body}");
    }
}

#[tokio::test]
async fn a_class_comes_with_its_first_members_and_an_error_with_its_trace() {
    let body = Folded::new(&python(60)).await.body(search("Class17")).await;
    assert!(ids(&body) == ["19"] && body.contains("def load("), "{body}");

    let trace =
        "2025-03-04T01:00:00Z ERROR quota exceeded\n    at spend (wallet.js:7)\n    at pay (shop.js:9)\n";
    let body =
        Folded::new(&format!("{}{trace}{}", log(0..500), log(500..900))).await.body(search("quota")).await;
    assert!(body.ends_with("L503:     at pay (shop.js:9)"), "{body}");
}

#[tokio::test]
async fn words_match_across_escapes_accents_stems_colours_and_scripts() {
    let odd =
        r#"{"note":"first\nZ\u00fcrich \u001b[31mmigrations\u001b[0m 東京の天気は晴れ Ошибки PROJ-1234"}"#;
    let folded = Folded::new(&format!("[{odd},{}", &json!(records(200)).to_string()[1..])).await;
    for words in
        ["zurich", "ZÜRICH", "migration", "天気", "晴", "ошибка", "proj-1234", "\"first Zürich\"", "/^Zü/"]
    {
        assert_eq!(ids(&folded.body(search(words)).await), ["1"], "{words}");
    }
    assert!(ids(&folded.body(search("PROJ-123")).await).is_empty());
}

#[tokio::test]
async fn every_byte_is_searched() {
    let key_of_a_large_value = json!({"needle": records(300)}).to_string();
    let middle_of_one_line = format!("{0} needle {0}", "word ".repeat(40_000));
    let attribute = format!("<feed kind=\"needle\">{}</feed>", "<entry>some text</entry>".repeat(2000));
    for text in [key_of_a_large_value, middle_of_one_line, attribute] {
        let folded = Folded::new(&text).await;
        for words in ["needle", "/ne+dle/"] {
            let body = folded.body(search(words)).await;
            assert!(
                body.lines().skip(1).any(|line| line.contains("needle") && !line.starts_with("By word")),
                "{body}"
            );
            folded.ask(section(ids(&body)[0])).await;
        }
    }
}

#[tokio::test]
async fn a_section_narrows_the_search() {
    let folded = Folded::new(&manual(6).replace("### Topic", "Zebra.\n\n### Topic")).await;
    let body = folded.body(Query { section: Some("Chapter 4".into()), ..search("/Zebra/") }).await;
    assert!(body.starts_with("3 lines; showing all") && body.contains("Chapter 4 > Topic 4.1"), "{body}");
}

#[tokio::test]
async fn a_bad_pattern_says_what_is_wrong() {
    assert!(Folded::new(&issues(300)).await.refusal(search("/(a/")).await.contains("unclosed group"));
}

#[tokio::test]
async fn sections_that_overlap_count_once() {
    let in_log = Folded::new(&log(0..3000)).await;
    let in_string = Folded::new(&json!({"id": 1, "log": log(0..3000)}).to_string()).await;
    for (folded, sections, lines) in [
        (&in_log, "1-1000,500-2000", "2,000 lines"),
        (&in_log, "500-2000,1-1000", "2,000 lines"),
        (&in_log, "7,7,1-10,9", "10 lines"),
        (&in_log, "1-10,21-30,5-25", "30 lines"),
        (&in_log, "L1-20,L11-30,25-40", "40 lines"),
        (&in_log, "5,raw", "3,000 lines"),
        (&in_string, "2.1-10,2", "3,000 lines"),
        (&in_string, "2.1-10,2:L6-15", "15 lines"),
    ] {
        let body = folded.body(Query { search: Some("/request/".into()), ..section(sections) }).await;
        assert!(body.starts_with(lines), "{sections}: {body}");
    }
}

#[tokio::test]
async fn a_regex_that_can_span_lines_reads_each_byte_once() {
    // Stretching each match to the end of the text would take many times the limit on a search.
    let text = log(0..60_000) + "the end\n";
    let folded = Folded::new(&text).await;
    assert!(folded.body(search("/request.*ms/s")).await.starts_with("60,000 lines;"));
    assert!(folded.body(search("/request.*the end/s")).await.starts_with("1 line;"));
}

#[tokio::test]
async fn a_search_of_huge_code_parses_none_of_it_and_shows_whose_each_hit_is() {
    let function = |at| {
        let callee = if at % 4000 == 0 { "step_77" } else { "other" };
        format!("def step_{at}(self, value):\n    return {callee}(value + 1)\n\n\n")
    };
    let text: String = (0..48_000).map(function).collect();
    let splits = Arc::<AtomicUsize>::default();
    let engine = engine_with_stage(foldout_cache::in_memory(), Watcher(splits.clone()));
    let folded = Folded::with(engine, &text, Vec::new(), "mine").await;

    let definition = folded.body(search("step_77")).await;
    assert!(definition.contains("[L309-312]\nL309: def step_77("), "{definition}");
    let calls = folded.body(search("\"return step_77(\"")).await;
    assert!(calls.starts_with("12 lines; showing all"), "{calls}");
    assert!(calls.contains("L16001: def step_4000(self, value):\nL16002:"), "{calls}");
    assert_eq!(splits.load(Ordering::Relaxed), 0);
    for id in ids(&calls) {
        let read = folded.body(section(id)).await;
        assert!(read.starts_with("def step_") && read.contains("return step_77("), "{id}: {read}");
    }
}

#[tokio::test]
async fn requirements_of_every_strength_are_found_inside_json() {
    let words = ["MUST", "SHALL NOT", "SHOULD", "is REQUIRED to", "is RECOMMENDED to"];
    let rows: Vec<_> = words.iter().map(|word| json!({"rule": format!("A client {word} retry.")})).collect();
    let body = Folded::new(&json!(rows).to_string()).await.body(section("requirements")).await;
    assert!(body.starts_with("5 requirements:"), "{body}");
}

#[tokio::test]
async fn a_pattern_finds_the_same_whether_or_not_it_is_searched_in_windows() {
    // This never matches, but makes any pattern too large for windows.
    let padding = format!("|{}", "q".repeat(200));
    for text in [log(0..4000), issues(2000), manual(40).replace("the", "thé")] {
        let folded = Folded::new(&text).await;
        for pattern in [r"\d+ ms$", r"^$", r"\b\w{7}\b", r"ms\s+2025", r"\},\{", r"é\s", r"\.\n\n#", "x*"] {
            let in_windows = folded.body(search(&format!("/{pattern}/"))).await;
            let whole = folded.body(search(&format!("/{pattern}{padding}/"))).await;
            assert_eq!(in_windows, whole, "{pattern}");
        }
    }
}
