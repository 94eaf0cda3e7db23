//! JSON, JSON Lines, JSON with comments, cut-off JSON and Python's `repr`.

use foldout_detectors::{Kind, decode, label};
use insta::assert_snapshot;
use serde_json::json;

use crate::records::{issues, json_of, kind_of};
use crate::support::{children, root, tree, tree_to_depth};

#[test]
fn a_page_of_records() {
    let page = json!({"data": {"search": {
        "nodes": issues(300),
        "totalCount": 1204,
        "pageInfo": {"endCursor": "Y3Vyc29yOjEyMDQ=", "hasNextPage": true},
    }}, "warnings": ["The field `body` is deprecated."]});
    assert_snapshot!(tree_to_depth(&page.to_string(), "", 4));
}

#[test]
fn records_are_titled_by_nested_fields() {
    let ticket = |n: usize| {
        json!({"id": format!("{}", 10_400 + n), "key": format!("OPS-{n}"), "fields": {
            "summary": format!("Rotate the keys of region {n}"),
            "status": {"name": if n == 2 { "Done" } else { "To Do" }},
            "assignee": {"accountId": "5b10ac8d82e05b22cc7d4ef5", "displayName": "Platform bot"},
        }})
    };
    let text = json!({"nodes": [ticket(1), ticket(2), ticket(3)], "totalCount": 94, "remainingCount": 91});
    assert_snapshot!(tree_to_depth(&text.to_string(), "", 2));
}

#[test]
fn a_name_with_forms_a_well_spread_field_and_whole_characters_come_first() {
    let land = |n: usize| {
        let region = ["North", "South", "East"][n % 3];
        format!(
            r#"{{"name":{{"common":"Land {n}"}},"tld":"x","status":"listed","region":"{region}","flag":"\ud83d\ude42"}}"#
        )
    };
    let tree = tree_to_depth(&format!("[{}]", (0..30).map(land).collect::<Vec<_>>().join(",")), "", 1);
    for wanted in ["[1] Land 0 —", "30 records; region: North 10", "\"flag\":\"🙂\""] {
        assert!(tree.contains(wanted), "{wanted} is not in\n{tree}");
    }
}

#[test]
fn a_huge_map_gets_key_ranges() {
    let entry = |n: usize| {
        (format!("node_modules/pkg-{n:04}"), json!({"version": format!("1.{n}.0"), "dev": n < 900}))
    };
    let packages: serde_json::Map<_, _> = (0..3000).map(entry).collect();
    assert_snapshot!(tree_to_depth(&json!({"name": "shop", "packages": packages}).to_string(), "", 2));
}

#[test]
fn an_update_shows_its_id_and_version() {
    let text = json!({"id": "98311", "author": {"id": "u7"}, "version": {"number": 12}, "body": "<p>x</p>".repeat(500)});
    let tree = tree_to_depth(&text.to_string(), "", 1);
    assert!(tree.contains("! id: \"98311\"") && tree.contains("! version.number: 12"), "{tree}");
    assert!(!tree.contains("! author.id"), "{tree}");
}

#[test]
fn a_long_result_shows_its_cursor_and_id_from_any_depth() {
    let board = json!({"id": "b1", "owner": {"id": "u7"}, "cards": issues(900), "paging": {"next": "/p/2"}});
    let text = json!({"data": {"update": {"board": board}}}).to_string();
    let tree = tree_to_depth(&text, "", 1);
    assert!(tree.contains("! paging.next: \"/p/2\"") && tree.contains("! board.id: \"b1\""), "{tree}");
    assert!(!tree.contains("! owner.id"), "{tree}");
}

#[test]
fn broken_json_keeps_its_rest_as_text_and_is_no_data_for_jq() {
    let text = r#"[{"a": 1}, {"a": 2} oops {"a": 3}]"#;
    let root = root(text, "a.json");
    assert_eq!(children(text, &root)[2].text(text), r#"oops {"a": 3}]"#);
    assert_eq!(foldout_detectors::to_json(text, &root), None);
}

#[test]
fn json_lines_with_a_failure_a_stray_line_and_a_trailer() {
    let line = |n: usize| {
        let (level, msg) = if n == 77 { ("error", "disk is full") } else { ("info", "served") };
        format!(
            "{}\n",
            json!({"time": format!("2026-03-04T10:{:02}:{:02}Z", n / 60, n % 60), "level": level, "msg": msg})
        )
    };
    let text = (0..100).map(line).collect::<String>()
        + "panic: not JSON\n"
        + &line(100)
        + "{\"next_cursor\":\"c101\"}\n";
    assert_snapshot!(tree_to_depth(&text, "", 1));
    assert_eq!(json_of(&text, "").as_array().unwrap().len(), 102);
}

#[test]
fn indented_values_that_follow_each_other_are_records() {
    let text: String = issues(3).iter().map(|issue| format!("{issue:#}\n")).collect();
    assert_eq!(kind_of(&text), Kind::Jsonl);
    assert_eq!(json_of(&text, ""), json!(issues(3)));
}

#[test]
fn comments_and_trailing_commas() {
    let text = "// Settings\n{\n  /* it's \"on\" ] */\n  \"strict\": true, // why not\n  \"paths\": [\"a//b\", \"c\",],\n  // the end\n}\n";
    assert_snapshot!(tree(text, ""));
    assert_eq!(json_of(text, ""), json!({"strict": true, "paths": ["a//b", "c"]}));
}

#[test]
fn cut_off_json_keeps_its_records() {
    let whole = json!({"items": issues(40)}).to_string();
    let text = &whole[..whole.rfind("Crash").unwrap() + 3];
    assert_snapshot!(tree_to_depth(text, "", 2));
    let items = &json_of(text, "")["items"];
    assert_eq!((&items[38], &items[39]["title"]), (&issues(40)[38], &json!("Cra…")));
}

#[test]
fn python_repr() {
    let text = r#"[{'name': "it's", 'ok': True, 'at': datetime.date(2026, 1, 2), 'pair': (1, 'a)'), 'tags': {'x'}}, {'name': 'caf\xe9', 'ok': None}]"#;
    assert_snapshot!(tree(text, ""));
    let first = json!({"name": "it's", "ok": true, "at": "datetime.date(2026, 1, 2)", "pair": [1, "a)"], "tags": ["x"]});
    assert_eq!(json_of(text, ""), json!([first, {"name": "café", "ok": null}]));
}

#[test]
fn a_member_is_its_value_and_duplicate_keys_are_kept() {
    let text = r#"{"a": [1, 2], "b\"": "x", "a": 1180591620717411303425}"#;
    let members = children(text, &root(text, ""));
    let members: Vec<_> =
        members.iter().map(|member| (label(text, member).title, member.text(text))).collect();
    assert_eq!(
        members,
        [("a".into(), "[1, 2]"), ("b\"".into(), "\"x\""), ("a".into(), "1180591620717411303425")]
    );
}

#[test]
fn big_integers_stay_exact_when_json_is_rewritten() {
    let text = "{'serial': 1180591620717411303425}";
    assert_eq!(
        foldout_detectors::to_json(text, &root(text, "")).unwrap(),
        r#"{"serial":1180591620717411303425}"#
    );
}

#[test]
fn strings_are_decoded() {
    let text = r#""a\n\"b\" \ud83d\ude42 \ud83d \\""#;
    assert_eq!(decode(text, &root(text, "")).unwrap(), "a\n\"b\" 🙂 \u{fffd} \\");
}

#[test]
fn other_text_that_starts_with_a_bracket_is_not_json() {
    for text in [
        "[INFO] started\n[INFO] done\n",
        "[1] First note.\n[2] Second note.\n",
        "[a link](x) and more",
        "{{ name }} is here",
        "\"Yes,\" it says.",
    ] {
        assert!(!kind_of(text).is_data(), "{text}");
    }
}
