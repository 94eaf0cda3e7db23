//! Diffs.

use foldout_detectors::{Format, Kind, Section, label};

use crate::support::{children, root, tree, tree_to_depth};

fn file(path: &str, hunk: &str) -> String {
    format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{hunk}")
}

fn summary(path: &str, hunk: &str) -> String {
    let text = file(path, hunk);
    label(&text, &Section::new(0..text.len(), Format::new(Kind::Diff, "file"))).summary
}

#[test]
fn many_files_are_gathered_by_directory() {
    let paths = (0..24).map(|n| format!("src/{}/f{n}.rs", ["disk", "net", "net/tls"][n / 8]));
    let paths = ["README".to_owned()].into_iter().chain(paths).chain(["tests/all.rs".to_owned()]);
    let text: String = paths.map(|path| file(&path, "@@ -1 +1 @@\n-a\n+b\n")).collect();
    insta::assert_snapshot!(tree_to_depth(&text, "", 2));
}

#[test]
fn the_functions_named_are_those_whose_lines_change() {
    let cases = [
        (
            "a.rs",
            "@@ -5,2 +5,2 @@ pub fn push(job: Job) {\n     wake();\n-    a();\n+    b();\n",
            "+1 -1 in push",
        ),
        (
            "a.rs",
            "@@ -5,3 +5,4 @@ fn before() {\n }\n \n pub(crate) fn park() {\n+    b();\n",
            "+1 -0 in park",
        ),
        ("a.rs", "@@ -5,2 +5,3 @@ fn before() {\n }\n \n+const LIMIT: u8 = 1;\n", "+1 -0"),
        (
            "a.py",
            "@@ -5,2 +5,2 @@ class Shelf:\n     def add(self):\n-        a()\n+        b()\n",
            "+1 -1 in add",
        ),
        ("a.go", "@@ -5 +5,3 @@ func old() {\n }\n+func (s *Shelf) Add() {\n+}\n", "+2 -0 in Add"),
        ("a.c", "@@ -5,2 +5,3 @@ static int size(void)\n {\n \tif (a) {\n+\t\tb();\n", "+1 -0 in size"),
        (
            "a.c",
            "@@ -5 +5,2 @@ static struct book *find(int id,\n \teach(book) {\n+\t\tb();\n",
            "+1 -0 in find",
        ),
        (
            "a.py",
            "@@ -5 +5,2 @@ def add(book,\n     input data:\n+        Calls store(book)\n",
            "+1 -0 in add",
        ),
        ("a.md", "@@ -5 +5 @@ class Shelf\n-  a\n+  b\n", "+1 -1"),
    ];
    for (path, hunk, expected) in cases {
        assert_eq!(summary(path, hunk), expected, "{hunk}");
    }
}

#[test]
fn a_merge_has_a_column_of_signs_for_each_parent() {
    assert_eq!(summary("a", "@@@ -1,2 -1,2 +1,2 @@@\n  same\n- ours\n -theirs\n++both\n +more\n"), "+2 -2");
}

#[test]
fn the_git_server_shows_a_commit_without_the_headers_of_git() {
    let text = "Commit: '5f2c9e1a'\nAuthor: Bot\nDate: 2026-03-04\nMessage: 'Move the shelf\\n'\n\n--- old.rs\n+++ new.rs\n\n\
                --- None\n+++ added.rs\n@@ -0,0 +1 @@\n+a\n\n--- gone.rs\n+++ None\n@@ -1 +0,0 @@\n-b\n";
    insta::assert_snapshot!(tree_to_depth(text, "", 1));
}

#[test]
fn a_long_diffstat_does_not_hide_the_diff() {
    let stat: String = (0..40).map(|n| format!(" src/f{n}.rs | 2 +-\n")).collect();
    let text =
        format!("{stat}\n{}", ["a.rs", "b.rs"].map(|path| file(path, "@@ -1 +1 @@\n-a\n+b\n")).concat());
    assert_eq!(children(&text, &root(&text, "")).len(), 3);
    assert!(tree(&text, "").starts_with("type=diff\n= 2 files, +2 -2\n[1] <boilerplate> diffstat\n"));
}
