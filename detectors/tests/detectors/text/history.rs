//! `git log` and `git blame`.

use foldout_detectors::{digest, label};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{assert_lossless, children, root, tree, tree_to_depth};

/// Out of order, as after a rebase.
const DAYS: [usize; 6] = [20, 27, 14, 3, 11, 9];
const SUMMARY: &str = "6 commits, 2026-03-03…2026-03-27; by Ship Bot";

fn hash(number: usize) -> String {
    format!("{number}abcdef0").repeat(5)
}

/// A history in which `form` has `HASH`, `SHORT` and `DAY` filled in for each commit.
fn history(form: &str) -> String {
    let commit = |(number, day): (usize, &usize)| {
        let hash = hash(number + 1);
        form.replace("HASH", &hash).replace("SHORT", &hash[..8]).replace("DAY", &format!("{day:02}"))
    };
    DAYS.iter().enumerate().map(commit).collect()
}

fn summary(text: &str, file_name: &str) -> String {
    let root = root(text, file_name);
    digest(text, &root, &children(text, &root)).summary.unwrap_or_default()
}

#[test]
fn each_layout_gives_the_count_the_span_and_the_subject() {
    let forms = [
        "From HASH Mon Sep 17 00:00:00 2001\nFrom: Ship Bot <i@example.test>\nDate: Mon, DAY Mar 2026 09:00:00 +0000\nSubject: [PATCH 1/6] It's new\n\ncommit 1234567a upstream\n\n",
        "commit HASH\nAuthor: Ship Bot <i@example.test>\nDate:   Mon Mar DAY 09:00:00 2026 +0000\n\n    It's new\n\n    commit 1234567a upstream\n\n",
        "| * commit HASH (main)\n|/  Author: Ship Bot <i@example.test>\n|   Date:   2026-03-DAY\n|   \n|       It's new\n|       * commit 1234567a too\n|   \n",
        "Commit: HASH\nAuthor: Ship Bot\nDate: 2026-03-DAY 09:00:00+00:00\nMessage: It's new\n\nCommit: 1234567a\nis undone.\n\n",
        "Commit: 'HASH'\nAuthor: <git.Actor \"Ship Bot <i@example.test>\">\nDate: 2026-03-DAY 09:00:00+00:00\nMessage: 'It\\'s new\\n\\n\"Why\"\\n'\n\n",
        "Commit: 'HASH'\nAuthor: Ship Bot\nDate: datetime.datetime(2026, 3, DAY, 9, 0)\nMessage: \"It's new\\n\"\n\n",
    ];
    for form in forms {
        for text in [history(form), format!("Commit history:\n{}", history(form)).replace('\n', "\r\n")] {
            assert_eq!(summary(&text, "shelf.py"), SUMMARY, "{text}");
            let last = children(&text, &root(&text, "")).pop().expect("a commit");
            assert_eq!(label(&text, &last).title, "6abcdef0 It's new", "{text}");
        }
    }
}

#[test]
fn a_graph_does_not_hide_what_a_commit_changes() {
    let stat = "* | SHORT Add a shelf\n| |  a.rs | 3 ++-\n| |  b.rs | 1 +\n| |  2 files changed, 3 insertions(+), 1 deletion(-)\n|/\n";
    let patch = "* | SHORT Add a shelf\n| | diff --git a/a.rs b/a.rs\n| | --- a/a.rs\n| | +++ b/a.rs\n| | @@ -1,2 +1,2 @@ fn open() {\n\
                 | |  * 1234567a is no commit\n| | -old();\n| | +new();\n";
    for (form, changes) in [(stat, "2 files, +3 -1"), (patch, "+1 -1")] {
        let text = history(form);
        assert_eq!(summary(&text, ""), "6 commits");
        assert_eq!(label(&text, &children(&text, &root(&text, ""))[2]).summary, changes);
    }
    assert!(tree(&history(patch), "").contains("[3.2] <diff> a.rs — +1 -1"));
}

#[test]
fn a_merge_that_is_listed_for_each_parent_counts_once() {
    let commit = "commit HASH (from 1234567a)\nAuthor: Ship Bot <i@example.test>\nDate:   2026-03-DAY\n\n    Merge\n\n";
    assert_eq!(summary(&history(&commit.repeat(2)), ""), SUMMARY);
}

#[test]
fn a_log_whose_lines_start_with_an_id_is_no_history() {
    assert!(!summary(&history("SHORT INFO request served\n"), "").contains("commit"));
}

/// Twelve lines from six commits, each of which comes twice.
fn blame(form: &str) -> String {
    let text = history(form).repeat(2);
    text.split("LINE")
        .zip(1..)
        .map(|(part, number)| {
            format!("{part}{}", if number <= 12 { number.to_string() } else { String::new() })
        })
        .collect()
}

#[test]
fn a_blame_counts_commits_and_not_lines() {
    let forms = [
        "SHORT (Ship Bot 2026-03-DAY 10:00:00 +0000  LINE) total = add(1, 2)\n",
        "^SHORT src/old (1).py 7 (Ship Bot   2026-03-DAY LINE) \n",
        "HASH (Ship Bot Mon Mar DAY 10:00:00 2026 +0000 LINE)\tx\n",
        "SHORT\t(  Ship Bot\t2026-03-DAY 10:00:00 +0000\tLINE)x\n",
    ];
    for form in forms {
        assert_eq!(summary(&blame(form), "shelf.py"), format!("blame of 12 lines: {SUMMARY}"), "{form}");
    }
    assert_eq!(summary(&blame("SHORT LINE) x = f(1)\n"), ""), "blame of 12 lines: 6 commits");
    let porcelain =
        "HASH 1 LINE 1\nauthor Ship Bot\nauthor-time 1772321400\nauthor-tz +0100\nfilename a.py\n\tx = 1\n";
    assert_eq!(summary(&blame(porcelain), ""), "blame of 12 lines: 6 commits, 2026-03-01; by Ship Bot");
}

#[test]
fn a_blame_names_the_newest_commits_and_leaves_out_what_is_not_committed() {
    let text = blame("SHORT (Ship Bot 2026-03-DAY LINE) x = 1\n")
        + "00000000 (Not Committed Yet 2026-04-01 13) y = 2\n";
    insta::assert_snapshot!(tree(&text, ""));
}

#[test]
fn bare_hunks_and_one_line_commits() {
    let hunks = "@@ -1,2 +1,2 @@ fn push\n-old();\n+new();\n same();\n@@ -9 +9,2 @@\n same();\n+more();";
    let commits: String = (0..6).map(|n| format!("5f2c9e{n} Change number {n}\n")).collect();
    insta::assert_snapshot!(tree_to_depth(hunks, "", 1) + &tree_to_depth(&commits, "", 1));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_history_loses_nothing(
        form in prop::sample::select(vec![
            "^SHORT a.py (Ship Bot 2026-03-DAY LINE) x\n",
            "HASH 1 LINE 1\nauthor Bot\nauthor-time 1772321400\nauthor-tz +0100\n\tx\n",
            "Commit: 'HASH'\nAuthor: Bot\nDate: 2026-03-DAY\nMessage: 'One\\nTwo'\n\n",
            "| * commit HASH\n| | Date: 2026-03-DAY\n| | diff --git a/a.rs b/a.rs\n| | @@ -1 +1 @@ fn a() {\n| | +  b();\n",
        ]),
        edits in prop::collection::vec((0..2_000_usize, 0..9_usize, "[()'|*@\\\\9é🙂 \t\n-]{0,3}"), 1..8),
    ) {
        let mut text = blame(form);
        for (at, length, replacement) in edits {
            let at = text.floor_char_boundary(at % text.len());
            text.replace_range(at..text.floor_char_boundary(at + length), &replacement);
        }
        assert_lossless(&text, "");
    }
}
