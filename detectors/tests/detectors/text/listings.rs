//! Search hits and lists of files.

use foldout_detectors::digest;

use crate::support::{children, root, tree_to_depth};

/// Ten times `form` for each of three files, with `FILE` and `LINE` filled in.
fn hits(form: &str, are_interleaved: bool) -> String {
    let hit = |n: usize| {
        let (file, line) = if are_interleaved { (n % 3, n / 3) } else { (n / 10, n % 10) };
        form.replace("FILE", ["shelf", "book-2-cover", "reader"][file])
            .replace("LINE", &(line * 10 + 5).to_string())
    };
    (0..30).map(hit).collect()
}

fn summary(text: &str) -> String {
    let root = root(text, "");
    digest(text, &root, &children(text, &root)).summary.unwrap_or_default()
}

#[test]
fn each_file_is_counted_once_and_context_is_no_hit() {
    let numbered = [
        "src/FILE.rs:LINE:    open(a[1:2:3]);\n",
        "src/FILE.cpp(LINE):  Line is too long  [layout/width] [2]\n",
        "C:\\My Work\\FILE.cs(LINE,9): call(3):\n",
        "C:\\work\\FILE.cs:LINE:7:open();\r\n",
        "HEAD:src/FILE.rs:LINE:open();\n",
        "src/FILE.rs-LINE-at 10:30:00\nsrc/FILE.rs:LINE:open();\nsrc/FILE.rs-LINE-    key: value\n--\n",
        "bin/FILE-LINE-at 10:30:00\nbin/FILE:LINE:open\n",
        "\x1b[35msrc/FILE.rs\x1b[m\x1b[36m-\x1b[mLINE\x1b[36m-\x1b[mx\n\x1b[35msrc/FILE.rs\x1b[m\x1b[36m:\x1b[mLINE\x1b[36m:\x1b[mopen();\n",
    ];
    let unnumbered = ["src/FILE.rs:open(LINE);\n", "src/FILE.rs-key: value\nsrc/FILE.rs:open(LINE);\n--\n"];
    let texts = numbered.iter().flat_map(|form| [hits(form, false), hits(form, true)]);
    for text in texts.chain(unnumbered.map(|form| hits(form, false))) {
        assert!(summary(&text).starts_with("30 hits in 3 files"), "{}\n{text}", summary(&text));
    }
}

#[test]
fn logs_and_counts_are_not_hits() {
    let forms = [
        "2026/04/17 09:LINE:00 FILE stored a batch\n",
        "04/17 09:00:LINE FILE.py:88: stored a batch\n",
        "FILE.py:88: stored batch LINE\n",
        "app/FILE.py:LINE: INFO stored a batch\n",
        "INFO app/FILE.py:LINE: stored a batch\n",
        "app/FILE: stored batch LINE\n",
        "src/FILE/LINE.rs:LINE\n",
        "https://example.test/FILE/LINE\n",
    ];
    for text in forms.iter().flat_map(|form| [hits(form, false), hits(form, true)]) {
        assert!(!summary(&text).contains(" hit"), "{text}");
    }
}

#[test]
fn listings_with_a_path_above_each_group() {
    let recursive = "src:\nlib.rs\nqueue\n\nsrc/queue:\nlease.rs\nmod.rs\n\nsrc/queue/tests:\nlease.rs\n";
    let hits = "src/lib.rs\n3:mod lease;\n4-mod park;\n\ntests/lease.rs\n1:use lease;\n9:lease();\n";
    insta::assert_snapshot!(tree_to_depth(recursive, "", 1) + &tree_to_depth(hits, "", 1));
}
