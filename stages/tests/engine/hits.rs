//! What a hit shows, whose it says it is, and how hits share a page.

use foldout_stages::Query;
use serde_json::json;

use crate::documents::{log, manual, paragraph, python, records, word};
use crate::{Folded, header, ids, search};

async fn found(text: &str, query: &str) -> String {
    Folded::new(text).await.body(search(query)).await
}

#[track_caller]
fn assert_has(body: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(body.contains(piece), "no {piece:?} in:\n{body}");
    }
}

fn line_numbers(body: &str) -> Vec<usize> {
    body.split(['\n', ' '])
        .filter_map(|word| word.strip_prefix('L')?.strip_suffix(':')?.parse().ok())
        .collect()
}

#[tokio::test]
async fn a_hit_finishes_its_paragraph_and_names_every_heading_above_it() {
    let lead = "# Birds\n\n## Waders\n\n### Large\n\n#### Grey\n\nThe heron limits its own\nmessages. By default\nit writes one in 4711.\n\n";
    let text = format!("{}{lead}{}", manual(5), manual(5));
    for query in ["heron", "/heron/", "\"heron limits\""] {
        assert_has(&found(&text, query).await, &["Birds > Waders > Large > Grey", "it writes one in 4711."]);
    }
}

#[tokio::test]
async fn a_long_paragraph_is_cut_between_sentences_in_any_script() {
    for (filler, sentence, query, end) in [
        (
            "The cache keeps each record for a day. ",
            "The heron stands still for 4711 seconds. ",
            "heron",
            ".",
        ),
        ("Кэш хранит каждую запись целый день. ", "Цапля стоит неподвижно 4711 секунд. ", "цапли", "."),
        ("缓存把每条记录保存一整天。", "苍鹭一动不动地站了4711秒。", "苍鹭", "。"),
    ] {
        let text = format!("{0}{sentence}{0}\n", filler.repeat(400));
        let body = found(&text, query).await;
        let (_, quoted) = body.split_once("L1: …").expect("a part of the line");
        assert!(quoted.contains(sentence.trim()) && quoted.ends_with(&format!("{end}…")), "{body}");
        assert!(quoted.starts_with(filler) || quoted.starts_with(sentence), "{body}");
    }
}

#[tokio::test]
async fn a_row_of_a_markdown_table_comes_with_its_header() {
    let rows: String = (0..400).map(|at| format!("| {} | {at} |\n", word(at))).collect();
    let text = format!(
        "{}# Limits\n\n| Name | Most |\n|---|---|\n{}| heron | 7 |\n{rows}",
        manual(3),
        "| a | 1 |\n".repeat(30)
    );
    assert_has(&found(&text, "/heron/").await, &["Limits", "| Name | Most |", "| heron | 7 |"]);
}

#[tokio::test]
async fn a_match_that_runs_over_lines_is_shown_whole() {
    let lines = "some more words of the talk\n".repeat(150);
    let transcript = format!("{lines}the grant came to seven\nmillion over four years\n{lines}");
    let mut rows = records(100);
    rows[7]["body"] = json!(transcript);
    for text in [json!(rows).to_string(), json!({"talk": transcript}).to_string(), transcript] {
        assert_has(&found(&text, "\"seven million\"").await, &["came to seven", "million over four years"]);
    }
}

#[tokio::test]
async fn html_is_shown_as_its_text_unless_the_match_is_in_the_markup() {
    let section = |at| format!("<h2>Part {at}</h2>\n<p>{}</p>\n", paragraph(at, 8));
    let sections: String = (0..40).map(section).collect();
    let own = "<h2>Birds</h2>\n<p>The <b>heron</b> eats &lt; 5 <a href=\"/carp\">fish</a>.</p>\n";
    let text = format!("<html><body>{sections}{own}</body></html>");
    assert_has(&found(&text, "heron").await, &["Birds (HTML as text)", "The heron eats < 5 fish."]);
    assert_has(&found(&text, "/carp/").await, &["<a href=\"/carp\">"]);
}

#[tokio::test]
async fn a_name_brings_its_definition_and_then_each_whole_statement_that_uses_it() {
    let caller = |at| format!("def caller_{at}():\n    return open_link(\n        {at}001,\n    )\n\n\n");
    let callers: String = (0..7).map(caller).collect();
    let body =
        found(&format!("{}{callers}def open_link(n):\n    return 8675309\n", python(40)), "open_link").await;
    assert!(body.starts_with("1 definition of this name, 7 uses; showing all"), "{body}");
    assert!(body.find("8675309") < body.find("caller_0") && body.find("caller_0") < body.find("caller_6"));
    assert_has(&body, &["8675309", "caller_0", "6001,"]);
}

#[tokio::test]
async fn a_package_outranks_its_files_and_those_that_depend_on_it() {
    let package = |at: usize| {
        let (name, needed) = (word(at), word(at + 1));
        let files: String = (0..47)
            .map(|file| format!("    {{file = \"{name}-cp3{file}.whl\", hash = \"{file:0120}\"}},\n"))
            .collect();
        format!(
            "[[package]]\nname = \"{name}\"\nversion = \"{at}.17.3\"\nneeds = [{{name = \"{needed}\"}}]\nfiles = [\n{files}]\n\n"
        )
    };
    let folded = Folded::new(&(0..30).map(package).collect::<String>()).await;
    for query in [word(11), format!("{} version", word(11))] {
        let body = folded.body(search(&query)).await;
        assert!(ids(&body)[0] == "1.12" && body.contains("version = \"11.17.3\""), "{body}");
    }
    assert_has(
        &folded.body(search(&word(11))).await,
        &["1 entry of this name, 1 use", &format!("/package/10 {}", word(10))],
    );
}

#[tokio::test]
async fn a_key_comes_with_its_value_its_path_and_the_name_of_its_document() {
    let document = |at: usize| {
        let keys: String =
            (0..90).map(|key| format!("    {}:\n      about: {}\n", word(key), paragraph(key, 1))).collect();
        let own = if at == 38 { "    heronLimit:\n      maximum: 5\n" } else { "" };
        format!("kind: Thing\nmetadata:\n  name: Volume{at}\nspec:\n  properties:\n{keys}{own}")
    };
    let text = (0..40).map(document).collect::<Vec<_>>().join("---\n");
    assert_has(
        &found(&text, "/heronLimit/").await,
        &["/38/spec/properties/heronLimit in Volume38", "maximum: 5"],
    );
}

#[tokio::test]
async fn a_short_hit_still_shows_the_key_or_comment_that_matches() {
    let entry = |at: usize| {
        format!(
            "  # heron {at}\n  {}:\n    egret:\n      kind: {}\n      about: {}\n",
            word(at),
            word(at),
            paragraph(at, 9)
        )
    };
    let folded = Folded::new(&format!("birds:\n{}", (0..12).map(entry).collect::<String>())).await;
    for query in ["/heron/", "/egret/"] {
        let body = folded.body(search(query)).await;
        let rows =
            body.lines().filter(|line| line.starts_with('L') && line.contains(query.trim_matches('/')));
        assert_eq!(rows.count(), 12, "{body}");
    }
}

#[tokio::test]
async fn every_field_that_matches_a_pattern_is_shown_or_counted() {
    let shape = |at: usize| {
        let old = |field| json!({"deprecated": field < at, "about": paragraph(field, 1)});
        (word(at), (0..40).map(|field| (word(field), old(field))).collect::<serde_json::Value>())
    };
    let text = [0, 3, 40].map(shape).into_iter().collect::<serde_json::Value>().to_string();
    let body = found(&text, "\"deprecated\": true").await;
    let (_, more) = body.rsplit_once("\n+").expect("a count of the rest");
    let more: usize = more.split(' ').next().and_then(|number| number.parse().ok()).expect("a number");
    assert_eq!(body.matches("\"deprecated\":true").count() + more, 43, "{body}");
}

#[tokio::test]
async fn the_key_and_comments_of_a_long_string_are_searched() {
    let block: String = (0..600).map(|at| format!("    {}\n", paragraph(at, 1))).collect();
    let yaml = format!("kind: ConfigMap\ndata:\n  # DEPRECATED\n  alertmanager: | # heron\n{block}");
    let toml = format!(
        "a = 1\nb = 2\nc = 3\n[data]\nd = 4\n# DEPRECATED\nalertmanager = \"\"\"\n{block}\"\"\" # heron\n"
    );
    for text in [yaml, toml] {
        let folded = Folded::new(&text).await;
        for (query, line) in
            [("alertmanager", "alertmanager"), ("/DEPRECATED/", "# DEPRECATED"), ("/heron/", "# heron")]
        {
            let body = folded.body(search(query)).await;
            assert!(
                body.starts_with("1 ") && body.lines().skip(1).any(|row| row.contains(line)),
                "{query}: {body}"
            );
        }
    }
}

#[tokio::test]
async fn a_large_record_shows_what_tells_it_apart() {
    let issue = |at: usize| {
        json!({
            "node_id": format!("I_kwDO{at}"), "locked": false, "url": format!("https://example.com/{at}"),
            "title": format!("Issue {}", word(at)), "comments": at * 3,
            "user": {"login": word(at + 500), "avatar_url": format!("https://example.com/{at:0100}")},
            "body": paragraph(at, 40),
        })
    };
    let body = found(&json!((0..60).map(issue).collect::<Vec<_>>()).to_string(), &word(7)).await;
    assert_has(&body, &[".comments: 21", &format!(".user.login: \"{}\"", word(507))]);
    assert!(!body.contains("node_id") && !body.contains("locked"), "{body}");
}

#[tokio::test]
async fn a_hit_in_a_page_brings_its_row_and_the_column_headers() {
    let row = |at| {
        let name = word(at);
        format!(
            "    - row [ref=e{at}0]:\n      - cell [ref=e{at}1]:\n        - checkbox \"Select\" [ref=e{at}2]\n      - cell \"{name}\" [ref=e{at}3]\n"
        )
    };
    let head = "- main [ref=a1]:\n  - table [ref=a2]:\n    - row [ref=a3]:\n      - columnheader \"Pick\" [ref=a4]\n      - columnheader \"Name\" [ref=a5]\n";
    let text = format!("{head}{}", (0..250).map(row).collect::<String>());
    assert_has(
        &found(&text, &word(152)).await,
        &["checkbox \"Select\" [ref=e1522]", "columnheader \"Name\""],
    );
}

#[tokio::test]
async fn a_hit_in_a_history_names_its_author_its_file_and_the_line_of_that_file() {
    let commit = |at: usize| {
        format!(
            "commit {at:07}abc\nAuthor: Desk {at} <desk@example.com>\nDate:   2025-03-04\n\n    Change {at}\n\n\
             diff --git a/f{at}.rs b/f{at}.rs\n--- a/f{at}.rs\n+++ b/f{at}.rs\n@@ -10,3 +20,4 @@ fn run()\n one\n-old_{at}()\n+first\n+new_{at}()\n two\n\n"
        )
    };
    let folded = Folded::new(&(0..200).map(commit).collect::<String>()).await;
    let added = folded.body(search("new_77")).await;
    assert_has(&added, &["Change 77 (Desk 77, 2025-03-04) > f77.rs > fn run()", "(line 22): +new_77()"]);
    assert_has(&folded.body(search("old_77")).await, &["(old line 11): -old_77()"]);
}

#[tokio::test]
async fn no_line_is_shown_twice_and_those_of_a_section_are_in_order() {
    let text = format!(
        "{}# Birds\n\nA heron.\n\nA heron and an egret.\nAn egret.\n\nHeron, heron, egret.\n",
        manual(6)
    );
    for query in ["heron egret", "/heron|egret/", "heron\negret\n/heron/"] {
        let lines = line_numbers(&found(&text, query).await);
        assert!(lines.len() >= 4 && lines.is_sorted_by(|a, b| a < b), "{query}: {lines:?}");
    }
}

#[tokio::test]
async fn a_small_remainder_joins_the_page_unless_the_reader_sets_a_limit() {
    let built = |at| {
        format!("2025-03-04T03:00:00Z INFO built machine {} in {at}.5 seconds on the third rack\n", word(at))
    };
    let folded = Folded::new(&format!("{}{}", log(0..900), (0..24).map(built).collect::<String>())).await;
    let reply = folded.ask(search("/built machine/")).await;
    assert!(header(&reply, "page").is_none() && line_numbers(&reply.body).len() == 24, "{reply}");
    let limited = folded.ask(Query { max_bytes: Some(2000), ..search("/built machine/") }).await;
    assert!(header(&limited, "page").is_some() && limited.to_string().len() <= 2000, "{limited}");
}

#[tokio::test]
async fn too_many_hits_are_summed_up_first() {
    let failure = |at: usize| match at % 4 {
        0 => format!("2025-03-04T03:00:00Z ERROR disk {at} is full, code=507\n"),
        _ => format!("2025-03-04T03:00:00Z ERROR timeout after {at} ms, code=504\n"),
    };
    let text = log(0..900) + &(0..400).map(failure).collect::<String>();
    let body = found(&text, r"/code=\d+/").await;
    assert_has(
        &body,
        &["400 lines", "code=504 ×300, code=507 ×100", "\n300× ERROR timeout after", "\n100× ERROR disk"],
    );

    let rows: Vec<_> = (0..900).map(|id| json!({"id": id, "kind": (["heron", "egret"][id % 2]), "state": (["new", "old", "old"][id % 3])})).collect();
    assert_has(&found(&json!(rows).to_string(), "heron").await, &["450 records", "state: old 300, new 150"]);
}

#[tokio::test]
async fn each_line_is_a_search_and_all_their_pages_can_be_read() {
    let folded = Folded::new(&log(0..9000)).await;
    let query = "\"request 17 \"\n/zebra/\n\"in 7 ms\"\n\"in 8 ms\"";
    let first = folded.ask(search(query)).await;
    assert_has(&first.body, &["Search \"request 17 \" — 1 line", "Search /zebra/ — 0 lines match"]);
    let pages: usize =
        header(&first, "page").and_then(|page| page.strip_prefix("1/")?.parse().ok()).expect("pages");
    let mut lines = Vec::new();
    for page in 1..=pages {
        lines.extend(line_numbers(&folded.body(Query { page: Some(page), ..search(query) }).await));
    }
    lines.sort_unstable();
    let is_wanted =
        |line: &str| ["request 17 ", "in 7 ms", "in 8 ms"].iter().any(|piece| line.contains(piece));
    let text = log(0..9000);
    assert_eq!(
        lines,
        (1..).zip(text.lines()).filter(|(_, line)| is_wanted(line)).map(|(at, _)| at).collect::<Vec<_>>()
    );

    let too_many: Vec<String> = (0..13).map(word).collect();
    assert!(folded.refusal(search(&too_many.join("\n"))).await.contains("12 at most"));
}

#[tokio::test]
async fn a_phrase_that_is_nowhere_falls_back_to_its_words_and_says_so() {
    let folded = Folded::new(&format!("{}The heron is grey.\n", manual(6))).await;
    let body = folded.body(search("\"grey heron\"")).await;
    assert!(
        body.starts_with("0 lines match the phrase. Its words: ") && body.contains("The heron is grey."),
        "{body}"
    );
    assert!(ids(&folded.body(search("\"pink flamingo\"")).await).is_empty());
}

#[tokio::test]
async fn colours_neither_hide_a_match_nor_shift_what_is_shown() {
    let coloured = "\u{1b}[31mword\u{1b}[0m ".repeat(250);
    let text =
        format!("{}2025-03-04T01:00:00Z INFO {coloured}heron {coloured}\n{}", log(0..500), log(500..900));
    for query in ["heron", "/heron/"] {
        assert_has(&found(&text, query).await, &["L501: 2025-03-04T01:00:00Z INFO", "word heron word"]);
    }
}

#[tokio::test]
async fn a_match_deep_in_a_record_brings_the_values_beside_it() {
    let exchange = |at: usize| {
        let issue =
            json!({"id": 90_000 + at, "title": format!("Issue {}", word(at)), "body": paragraph(at, 30)});
        json!({"method": "get", "headers": paragraph(at, 9), "response": [issue]})
    };
    let text = json!((0..40).map(exchange).collect::<Vec<_>>()).to_string();
    let body = found(&text, &format!("\"Issue {}\"", word(17))).await;
    assert_has(&body, &[".response[0].title", ".response[0] also has .id: 90017"]);
}

#[tokio::test]
async fn a_flattened_record_goes_by_its_own_name_and_not_that_of_a_thing_in_it() {
    let country = |at: usize| {
        let about = paragraph(at, 9);
        format!(
            "<country name.common=\"{}\" money.AUD.name=\"Dollar\" code=\"C{at}\" about=\"{about}\"/>\n",
            word(at)
        )
    };
    let text = format!("<countries>\n{}</countries>\n", (0..60).map(country).collect::<String>());
    let body = found(&text, "/C57/").await;
    let head = body.lines().nth(1).unwrap_or_default();
    assert!(head.contains(&word(57)) && !head.contains("Dollar"), "{body}");
}

#[tokio::test]
async fn a_byte_order_mark_changes_no_hit() {
    let text = format!("The heron is grey, né gris\n\n{}", manual(5));
    assert_eq!(found(&format!("\u{feff}{text}"), "/heron/").await, found(&text, "/heron/").await);
}

#[tokio::test]
async fn a_key_that_its_pointer_escapes_is_also_shown_as_it_is() {
    let types: serde_json::Map<_, _> =
        (0..900).map(|at| (format!("image/{}", word(at)), json!({"size": at}))).collect();
    let key = format!("image/{}", word(77));
    assert_has(&found(&json!(types).to_string(), &key).await, &[&format!("\"{key}\" {{\"size\":77}}")]);
}

#[tokio::test]
async fn a_list_whose_item_is_shown_is_not_summed_up_again() {
    let cell = |at: usize| {
        let lines: Vec<String> =
            (0..40).map(|line| format!("{} = {}", word(at * 40 + line), paragraph(line, 1))).collect();
        json!({"source": lines})
    };
    let body =
        found(&json!((0..30).map(cell).collect::<Vec<_>>()).to_string(), &format!("/{}/", word(777))).await;
    assert!(body.contains(".source[17]: ") && !body.contains(".source: ("), "{body}");
}

#[tokio::test]
async fn a_rare_use_of_a_package_brings_the_version_of_its_user() {
    let package = |at: usize| {
        let (name, next, about) = (word(at), word(at + 1), paragraph(at, 9));
        let dependencies = format!("dependencies = [\n    {{ name = \"{next}\" }},\n]");
        format!(
            "[[package]]\nname = \"{name}\"\nversion = \"{at}.4.2\"\n{dependencies}\nabout = \"{about}\"\n\n"
        )
    };
    let body = found(&(0..60).map(package).collect::<String>(), &word(31)).await;
    assert_has(&body, &["version = \"31.4.2\"", "version = \"30.4.2\""]);
}

#[tokio::test]
async fn a_name_that_is_nowhere_says_so_first_and_names_the_parts_that_are_missing() {
    let text = format!("{}The timeout of a handler is long.\n", manual(9));
    assert!(found(&text, "handlerTimeout").await.starts_with("Nothing has this name. Its parts: 1 passage"));
    assert_has(&found(&text, "HeronTimeout").await, &["HeronTimeout 0 (no Heron either)"]);
}

#[tokio::test]
async fn a_list_of_matching_lines_has_no_context_and_no_second_page() {
    let file = |at: usize| {
        let name = format!("src/{}.py", word(at));
        format!(
            "diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{}\n+{at}\n",
            paragraph(at, 9)
        )
    };
    let body = found(&(0..40).map(file).collect::<String>(), "/^diff --git/").await;
    assert!(body.starts_with("40 lines; showing all") && !body.contains("+++"), "{body}");
}

#[tokio::test]
async fn a_name_is_shown_where_it_is_spelt_as_in_the_query() {
    let lines =
        format!("+mode = 'heron_nest'\n{}+class HeronNest:\n+    since = 4711\n", "+x = 1\n".repeat(90));
    let text = format!("diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -0,0 +1,93 @@\n{lines}");
    assert_has(&found(&text, "HeronNest").await, &["(line 92): +class HeronNest:", "since = 4711"]);
}

#[tokio::test]
async fn a_match_that_runs_over_a_line_end_is_shown_whole() {
    for words in [6, 40, 300] {
        let line = |at: usize| (0..words).map(|each| word(at + each)).collect::<Vec<_>>().join(" ");
        let mut lines: Vec<String> = (0..6000 / words).map(line).collect();
        lines[10] += " came to seven";
        lines[11].insert_str(0, "million over four ");
        let text = lines.join("\n");
        let records: Vec<_> = lines.chunks(4).map(|lines| json!({"text": lines.join("\n")})).collect();
        let yaml = format!("title: A talk\ntext: |\n  {}\n", lines.join("\n  "));
        let markup = format!("<!doctype html><html><body><h1>A talk</h1><p>{text}</p></body></html>");
        let wrapped = [json!({"transcript": text}).to_string(), json!(records).to_string(), yaml, markup];
        for text in wrapped.into_iter().chain([text.replace('\n', "\r\n"), text]) {
            let folded = Folded::new(&text).await;
            for max_bytes in [None, Some(600)] {
                let body = folded.body(Query { max_bytes, ..search("\"seven million\"") }).await;
                assert!(body.contains("to seven") && body.contains("million over"), "{body}");
            }
        }
    }
}
