//! CSV and its relations, Markdown, SQL-shell and space-aligned tables.

use foldout_detectors::{Kind, to_json};
use insta::assert_snapshot;
use serde_json::json;

use crate::records::{issues, json_of, kind_of};
use crate::support::{assert_lossless, children, root, tree, tree_to_depth};

pub fn issue_table(separator: &str) -> String {
    const COLUMNS: [&str; 4] = ["number", "title", "state", "created_at"];
    let rows = issues(200)
        .into_iter()
        .map(|issue| COLUMNS.map(|key| issue[key].to_string().replace('"', "")).join(separator));
    [COLUMNS.join(separator)].into_iter().chain(rows).map(|row| row + "\n").collect()
}

#[test]
fn csv_under_a_title() {
    assert_snapshot!(tree(&format!("# totalCount: 1204\n# endCursor: Y3Vy\n\n{}", issue_table(",")), ""));
}

#[test]
fn every_separator_gives_the_same_rows() {
    let rows = json_of(&issue_table(","), "");
    for separator in [";", "\t", "|", ", "] {
        for title in ["", "Open issues, March\n\n", "Open issues\n"] {
            assert_eq!(
                json_of(&(title.to_owned() + &issue_table(separator)), ""),
                rows,
                "{separator:?} {title:?}"
            );
        }
    }
    assert_eq!(json_of(&format!("Open issues,,,\n,,,\n{},,,\n", issue_table(",")), ""), rows);
}

#[test]
fn quotes_and_types() {
    let text = "id,note,note,\n007,\"a, \"\"b\"\"\nc\",1.5,x\n0E8,5\" disk,TRUE,\n-3,\"open,,y\n";
    let rows = json!([
        {"id": "007", "note": "a, \"b\"\nc", "note_3": 1.5, "column4": "x"},
        {"id": "0E8", "note": "5\" disk", "note_3": true, "column4": null},
        {"id": -3, "note": "\"open", "note_3": null, "column4": "y"},
    ]);
    assert_eq!(json_of(text, "a.csv"), rows);
    let row = &children(text, &root(text, "a.csv"))[2];
    assert_eq!(to_json(text, row).unwrap(), rows[1].to_string());
}

#[test]
fn a_table_without_a_header_loses_no_row() {
    let text: String = (0..30).map(|n| format!("{},item {n},{}\n", n + 1, n * 3)).collect();
    assert_eq!(json_of(&text, "")[0], json!({"column1": 1, "column2": "item 0", "column3": 0}));
}

#[test]
fn rows_may_leave_out_their_last_cells() {
    let text = format!("name,code,made,sold,ended,note\n{}", "a,1,2020,2021\nb,2,2020,2021,2022\n".repeat(5));
    assert_eq!(json_of(&text, "")[0], json!({"name": "a", "code": 1, "made": 2020, "sold": 2021}));
}

#[test]
fn ruled_tables_give_the_same_rows() {
    let tables = [
        "Users\n\n| id | name |\n|---:|:-----|\n| 1 | a b |\n| 2 | NULL |\n",
        " id | name \n----+------\n  1 | a b\n  2 | \n(2 rows)\n",
        "+----+------+\n| id | name |\n+----+------+\n|  1 | a b  |\n|  2 | NULL |\n+----+------+\n2 rows in set\n",
        "┌────┬──────┐\n│ id │ name │\n├────┼──────┤\n│ 1  │ a b  │\n│ 2  │      │\n└────┴──────┘\n",
    ];
    for text in tables {
        assert_eq!(json_of(text, ""), json!([{"id": 1, "name": "a b"}, {"id": 2, "name": null}]), "{text}");
        assert_lossless(text, "");
    }
    assert_snapshot!(tree(tables[2], ""));
}

#[test]
fn aligned_columns_with_spaces_in_names_and_cells() {
    let row = |n: usize| {
        let (status, restarts) = if n == 17 { ("CrashLoopBackOff", "9 (2m ago)") } else { ("Running", "0") };
        format!("{:<12}{status:<19}{restarts:<13}{:<17}{:>5}\n", format!("web-{n:02}"), "<none>", n * n)
    };
    let text = "NAME        STATUS             RESTARTS     NOMINATED NODE     AGE\n".to_owned()
        + &(0..50).map(row).collect::<String>();
    assert_snapshot!(tree_to_depth(&text, "", 1));
    let expected = json!({"NAME": "web-17", "STATUS": "CrashLoopBackOff", "RESTARTS": "9 (2m ago)", "NOMINATED NODE": "<none>", "AGE": 289});
    assert_eq!(json_of(&text, "")[17], expected);
}

#[test]
fn aligned_columns_under_a_rule_or_to_the_right() {
    let ruled = "Package  Version\n-------- -------\nalpha    0.7.0\nbeta     4.13.2\ngamma    1.0.1\n";
    assert_eq!(json_of(ruled, "")[0], json!({"Package": "alpha", "Version": "0.7.0"}));
    let right = "Disk   1K-blocks Use% Mounted on\nproc           0    - /proc\nroot    12331856  40% /\ntmp          512   1% /tmp\n";
    assert_eq!(
        json_of(right, "")[1],
        json!({"Disk": "root", "1K-blocks": 12_331_856, "Use%": "40%", "Mounted on": "/"})
    );
}

#[test]
fn commas_and_gaps_do_not_make_a_table() {
    let markdown = "# A\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n## B\n\n| c | d |\n|---|---|\n| 3 | 4 |\n";
    let log: String =
        (0..40).map(|n| format!("2026-03-04 10:00:{n:02},123 INFO  worker  served {n}\n")).collect();
    let prose =
        "First, we read it.\nThen, we fold it.\nNext, we store it.\nLast, we answer.\nSo, that is all.\n";
    let coloured = "\x1b[1;32mINFO\x1b[0m ready\n".repeat(20);
    for text in [&coloured, markdown, &log, prose] {
        assert_ne!(kind_of(text), Kind::Csv, "{text}");
    }
}
