//! CSV and its relations, Markdown, SQL-shell and space-aligned tables.

use foldout_detectors::{Format, Kind, Section, to_json};
use insta::assert_snapshot;
use serde_json::{Value, json};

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
        {"id": "007", "note": "a, \"b\"\nc", "note_3": "1.5", "column4": "x"},
        {"id": "0E8", "note": "5\" disk", "note_3": "TRUE", "column4": null},
        {"id": "-3", "note": "\"open", "note_3": null, "column4": "y"},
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

/// The values of one column, as jq gets them.
fn column(text: &str, name: &str) -> Vec<Value> {
    assert_lossless(text, "");
    json_of(text, "").as_array().expect("rows").iter().map(|row| row[name].clone()).collect()
}

fn sales(rows: usize) -> String {
    let rows = (1..=rows).map(|n| format!("shop {n},{},{}\n", ["north", "south"][n % 2], n * 10));
    "shop,region,amount\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn a_column_has_one_type() {
    for (usual, odd, expected) in [
        ("10115", "01067", json!(["10115", "01067"])),
        ("10115", "SW1A 1AA", json!(["10115", "SW1A 1AA"])),
        ("1.10", "1.2.3", json!(["1.10", "1.2.3"])),
        ("12", "NA", json!([12, null])),
        ("12.5", "-", json!([12.5, null])),
        ("12", "unknown", json!([12, "unknown"])),
        ("12", "\"1,234.5\"", json!([12, 1234.5])),
        ("12", "\"1,234\"", json!(["12", "1,234"])),
        ("TRUE", "n/a", json!([true, null])),
        ("DE", "NA", json!(["DE", "NA"])),
        ("maybe", "true", json!(["maybe", "true"])),
    ] {
        let rows = (0..300).map(|n| format!("{n},{}\n", if n == 299 { odd } else { usual }));
        let text = "id,value\n".to_owned() + &rows.collect::<String>();
        assert_eq!(json!(column(&text, "value")[298..]), expected);
    }
}

#[test]
fn a_row_that_was_stored_without_types_still_reads() {
    let text = "id,code\n1,007\n2,12\n";
    let row = Section::new(14..19, Format::new(Kind::Csv, ",h0-19"));
    assert_eq!(to_json(text, &row).unwrap(), r#"{"id":2,"code":12}"#);
}

#[test]
fn totals_and_notes_are_no_rows() {
    for ending in [
        "Total,,2100\n",
        ",,2100\n",
        "All,both,2100\n",
        "\nGrand total:,,2100\nAverage,,105\n",
        "Source: the ledger, March\n",
        "Amounts are before tax and fees,,\n",
        "\nLegend\nnorth, above the river\nsouth, below it\n",
        "\nregion,manager,phone\nnorth,Pen,x12\nsouth,Ax,x15\n",
        "depot,opened\nN1,2019\nS2,2021\n",
        "\nN,north,\nS,south,\n",
    ] {
        assert_eq!(column(&(sales(20) + ending), "amount"), column(&sales(20), "amount"), "{ending}");
    }
    for (row, before) in
        [("Subtotal,,100\n", "shop 5,"), ("Total,,2100\n", "shop 1,"), (",,EUR\n", "shop 1,")]
    {
        let text = sales(20).replace(before, &format!("{row}{before}"));
        assert_eq!(column(&text, "amount").len(), 20, "{row}");
    }
}

#[test]
fn rows_that_only_look_like_totals_or_notes_stay() {
    for ending in [
        "Total,north,77\n",
        "Total Wines,south,77\n",
        "shop 21,,\n",
        "\nshop 21,north,77\n",
        "shop 21,nor",
        "shop 21,north,unknown\n",
    ] {
        assert_eq!(column(&(sales(20) + ending), "shop").len(), 21, "{ending}");
    }
    let by_sex = |year| format!("{year},Female,5\n{year},Male,4\n{year},Total,9\n");
    let text = "year,sex,births\n".to_owned() + &(2000..2010).map(by_sex).collect::<String>();
    assert_eq!(column(&text, "sex").len(), 30);
}

#[test]
fn a_repeated_header_is_no_row() {
    assert_eq!(column(&format!("{}{}\n{}", sales(20), sales(5), sales(5)), "shop").len(), 30);
}

#[test]
fn tables_of_like_size_are_a_section_each() {
    let staff: String = (1..=20).map(|n| format!("{n};clerk number {n}\n")).collect();
    let text =
        format!("{}\nStaff\nid;name\n{staff}\n| a | b |\n|---|---|\n{}", sales(20), "| x | 1 |\n".repeat(9));
    assert_snapshot!(tree_to_depth(&text, "a.csv", 1));
    let lengths: Vec<_> =
        json_of(&text, "a.csv").as_array().unwrap().iter().map(|t| t.as_array().unwrap().len()).collect();
    assert_eq!(lengths, [20, 20, 9]);
    assert_lossless(&text, "a.csv");
}

#[test]
fn a_first_row_that_is_like_the_others_is_no_header() {
    let row: [fn(usize) -> String; 5] = [
        |n| format!("{}\t/srv/app/part{n}\n", 1990 + n * 37),
        |n| format!("{}.0K\t/srv/app/part{n}\n", n % 9 + 1),
        |n| format!("2026-03-04 10:00:{n:02},sensor-{},{n}.5\n", n % 3),
        |n| format!("Person {},{},clerk\n", char::from(b'A' + n as u8 % 26), ["Leeds", "Oslo"][n % 2]),
        |n| format!("a,b,c,d,e,f,g,h,word{n},{n}\n"),
    ];
    for row in row {
        let text: String = (0..50).map(row).collect();
        assert_eq!(column(&text, "column1").iter().filter(|cell| !cell.is_null()).count(), 50, "{}", row(0));
    }
    let years = "place,2019,2020\n".to_owned() + &"Leeds,31,1200\nOslo,5,44\n".repeat(9);
    assert_eq!(column(&years, "2020")[1], 44);
}

#[test]
fn long_quoted_cells_keep_it_a_table() {
    for (short_rows, paragraphs) in [(0, 900), (900, 60)] {
        let body = "## Steps\n\nOpen it, \"\"then\"\" close it.\nfn main() {}\n".repeat(paragraphs);
        let row =
            |n| if n < short_rows { format!("{n},short,open\n") } else { format!("{n},\"{body}\",open\n") };
        let text = "id,body,state\n".to_owned() + &(0..short_rows + 30).map(row).collect::<String>();
        assert_eq!(json_of(&text, "").as_array().map(Vec::len), Some(short_rows + 30));
    }
}

#[test]
fn a_bar_in_a_cell_moves_no_column() {
    for (head, row) in [
        ("| id | note | n |\n|---|---|---|\n", "| 7 | a \\| b | 2 |\n"),
        ("| id | note | n |\n|---|---|---|\n", "| 7 | a | b | 2 |\n"),
        ("id|note|n\n", "7|a | b|2\n"),
    ] {
        let plain = row.replace("a \\| b", "c").replace("a | b", "c").repeat(12);
        assert_eq!(
            json_of(&format!("{head}{plain}{row}"), "")[12],
            json!({"id": 7, "note": "a | b", "n": 2}),
            "{row}"
        );
    }
}

#[test]
fn a_row_with_gaps_is_no_part_of_the_one_above() {
    let psql = " id | name | town\n----+------+------\n  1 | Pen  | Oslo\n    | Ax   | \n    |      | \n  2 | C++  | C++\n  3 | Mu   | Bari\n(5 rows)\n";
    assert_eq!(json!(column(psql, "name")), json!(["Pen", "Ax", null, "C++", "Mu"]));
    let groups =
        "| kind | name | use |\n|---|---|---|\n| fruit | fig | jam |\n| | pear | pie |\n| nut | | |\n";
    assert_eq!(json!(column(groups, "name")), json!(["fig", "pear", null]));
}

#[test]
fn a_cell_that_is_too_wide_moves_no_column() {
    let row = |n: usize| {
        format!("root {n:>5} {:>6} {:>5} S    sleep {n}\n", if n == 30 { 123_456_789 } else { n }, 512)
    };
    let text = "USER   PID    VSZ   RSS STAT COMMAND\n".to_owned() + &(0..50).map(row).collect::<String>();
    let expected = json!({"USER": "root", "PID": 30, "VSZ": 123_456_789, "RSS": 512, "STAT": "S", "COMMAND": "sleep 30"});
    assert_eq!(json_of(&text, "")[30], expected);
}

#[test]
fn a_data_frame_has_an_index_and_may_skip_rows() {
    let text = "      town  size\n0     Oslo   1.5\n1    Leeds   NaN\n2     Bari   2.0\n..     ...   ...\n98  Tromso   4.0\n99    Bonn   3.5\n\n[100 rows x 2 columns]\n";
    assert_snapshot!(tree(text, ""));
}

#[test]
fn a_space_that_runs_down_a_column_does_not_part_it() {
    let row = |n: usize| {
        let ports = if n.is_multiple_of(9) { "80/tcp" } else { "" };
        format!("{:<24}{ports:<9}web{n}\n", ["Up 3 hours", "Exited (1) 2 days ago"][n % 2])
    };
    let text = "STATUS                  PORTS    NAMES\n".to_owned() + &(0..30).map(row).collect::<String>();
    assert_eq!(
        json_of(&text, "")[1],
        json!({"STATUS": "Exited (1) 2 days ago", "PORTS": null, "NAMES": "web1"})
    );
}

#[test]
fn a_line_break_that_a_shell_left_in_a_cell_ends_no_row() {
    for (head, row, broken) in [
        (
            "+----+------+---+\n| id | note | n |\n+----+------+---+\n",
            "|  1 | ok   | 2 |\n",
            "|  7 | a\nb | 2 |\n",
        ),
        ("id|note|n\n", "1|ok|2\n", "7|a\nb|2\n"),
    ] {
        let rows = json_of(&format!("{head}{}{broken}{row}", row.repeat(12)), "");
        assert_eq!((&rows[12], &rows[13]["id"]), (&json!({"id": 7, "note": "a\nb", "n": 2}), &json!(1)));
    }
}

#[test]
fn a_second_table_of_words_is_told_from_a_group_of_rows() {
    let staff = |team: &str| format!("{team},Pen,Oslo\n{team},Ax,Bari\n").repeat(15);
    let text = format!("team,lead,town\n{}\n{}", staff("red"), staff("blue"));
    assert_eq!(column(&text, "team").len(), 60);
    assert_eq!(column(&format!("{text}\ndepot,keeper,street\nnorth,Mu,High\n"), "team").len(), 60);
    let markdown =
        format!("| a | b |\n|---|---|\n{}| c | d |\n|---|---|\n| x | y |\n", "| p | q |\n".repeat(20));
    assert_eq!(column(&markdown, "a").len(), 20);
}
