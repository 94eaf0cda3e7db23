//! Several files or pages in one text.

use foldout_detectors::internal::content_type;
use foldout_detectors::{Kind, Section, digest, label, language, to_json};

use crate::support::{assert_lossless, children, root, tree_to_depth};

const FILES: [(&str, &str); 4] = [
    ("src/shelf.py", "import os\n\ndef count(books):\n    return len(books)\n"),
    ("data/books.json", "[{\"id\": 1}, {\"id\": 2}]\n"),
    ("deploy.yaml", "kind: Shelf\n\n---\nspec:\n  size: 2\n"),
    ("docs/guide.md", "# Guide\n\nIt holds books.\n\n---\nNotes:\n\n## Order\n\nBy title.\n"),
];

fn joined(layout: &str, separator: &str) -> String {
    FILES.map(|(path, text)| layout.replace("PATH", path).replace("TEXT", text)).join(separator)
}

fn parts(text: &str) -> Vec<Section> {
    assert_lossless(text, "");
    let mut parts = children(text, &root(text, ""));
    parts.retain(|part| !label(text, part).title.is_empty());
    parts
}

fn titles(text: &str) -> Vec<String> {
    parts(text).iter().map(|part| label(text, part).title).collect()
}

#[test]
fn each_file_has_its_path_and_its_own_type_in_every_layout() {
    let texts = [
        joined("PATH:\nTEXT\n", "\n---\n"),
        joined("==> PATH <==\nTEXT", "\n"),
        format!("$ cat *\n{}", joined("=== PATH ===\nTEXT", "")),
        joined("--- PATH ---\n\nTEXT\n", "") + "--- End of content ---",
        format!(
            "Directory structure:\n└── shelf/\n\n{}",
            joined("========\nFILE: PATH\n========\nTEXT\n", "\n")
        ),
        joined("::::::::\nPATH\n::::::::\nTEXT", ""),
        format!("# Files\n\n{}", joined("## File: PATH\n````\nTEXT````\n", "\n")),
        joined("<file path=\"PATH\">\nTEXT</file>\n", "\n"),
        joined("PATH\n---\nTEXT\n---\n", ""),
        joined("PATH\n```\nTEXT```\n", ""),
    ];
    for text in
        texts.iter().flat_map(|text| [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))])
    {
        assert_eq!(root(&text, "").format.kind, Kind::Prose, "{text}");
        assert_eq!(titles(&text), FILES.map(|(path, _)| path), "{text}");
        let parts = parts(&text);
        let kinds: Vec<Kind> = parts.iter().map(|part| part.format.kind).collect();
        assert_eq!(kinds, [Kind::Code, Kind::Json, Kind::Yaml, Kind::Markdown], "{text}");
        assert_eq!(language(&parts[0].format), Some("python"));
        assert_eq!(to_json(&text, &parts[1]).as_deref().map(str::trim), Some(FILES[1].1.trim()));
        assert_eq!(children(&text, &parts[2])[1].text(&text).replace('\r', ""), FILES[2].1);
    }
}

#[test]
fn a_file_that_could_not_be_read_is_flagged_and_a_long_directory_is_said_once() {
    let text = "/home/ida/projects/shelf/gone.txt: Error - ENOENT: no such file\n---\n\
                /home/ida/projects/shelf/my notes.md:\n# Notes\n\nBuy a shelf.\n\n\n---\n\
                /home/ida/projects/shelf/src/empty.py:\n\n";
    insta::assert_snapshot!(tree_to_depth(text, "", 1));
    let names = label(text, &parts(text)[2]).names;
    assert!(
        ["empty.py", "/home/ida/projects/shelf/src/empty.py"]
            .iter()
            .all(|name| names.contains(&name.to_string()))
    );
}

#[test]
fn each_page_has_its_title_in_every_layout() {
    let layouts = [
        ("Detailed Results:\n", "\nTitle: NAME\nURL: LINK\nContent: TEXT", "\n"),
        ("", "Title: NAME\nURL: LINK\nContent: A snippet.\nRaw Content: TEXT", "\n"),
        ("", "Title: NAME\nURL: LINK\nPublished: N/A\nHighlights:\nTEXT", "\n\n---\n\n"),
        ("", "Title: NAME\nDescription: On shelves.\nURL: LINK", "\n\n"),
        (
            "",
            "TITLE: NAME\nDESCRIPTION: On shelves.\nSOURCE: LINK\n\nCODE:\n```\nstack()\n```\n",
            "\n--------\n\n",
        ),
        ("", "Title: NAME\n\nURL Source: LINK\n\nMarkdown Content:\nTEXT", "\n\n"),
        ("Found 3 results:\n\n", "1. NAME\n   URL: LINK\n   Summary: On shelves.\n", "\n"),
        ("", "Result 1:\n**Title:** NAME\n**URL:** LINK\n\nTEXT", "\n\n"),
        ("", "# NAME\nURL: LINK\n\nTEXT", "\n\n"),
    ];
    let names = ["Oak shelves", "Pine: a guide", "Steel"];
    for (preamble, layout, separator) in layouts {
        let page = |name| {
            let text = "Shelves hold books.\n\n# Sizes\n\nTitle: not a page\n\nSome are tall.";
            layout.replace("NAME", name).replace("LINK", "https://example.com/a").replace("TEXT", text)
        };
        let text = preamble.to_owned() + &names.map(page).join(separator);
        assert_eq!(titles(&text), names, "{text}");
    }
}

#[test]
fn a_page_with_no_title_goes_by_its_url() {
    let text = "Title: N/A\nURL: https://example.com/a\nText: One.\n\nTitle: Two\nURL: https://example.com/b\nText: Two.";
    assert_eq!(titles(text), ["https://example.com/a", "Two"]);
}

#[test]
fn what_only_looks_like_banners_joins_nothing() {
    let texts = [
        "/books:\n  get: list\n\n---\n/shelves:\n  get: list\n",
        "./a.d:\none.txt\n\n./b.d:\ntwo.txt\n",
        "# Tail\n\n```\n==> a.log <==\none\n==> b.log <==\ntwo\n```\n\nIt names each file that it prints, as above.\n",
        "=== 2 passed in 0.1s ===\nok\n=== v1.2.3 ===\nok\n",
        "<coverage>\n<file path=\"a.c\">\n</file>\n<file path=\"b.c\">\n</file>\n</coverage>\n",
        "title: One\nurl: https://example.com/a\n---\ntitle: Two\nurl: https://example.com/b\n",
        "--- a/one.txt\n+++ b/one.txt\n@@ -1 +1 @@\n-a\n+b\n--- a/two.txt\n+++ b/two.txt\n@@ -1 +1 @@\n-a\n+b\n",
        "Title: One page\nURL: https://example.com/a\n\nIt stands alone.\n",
    ];
    for text in texts {
        assert_ne!(content_type(&root(text, "").format).name, "joined", "{text}");
    }
}

#[test]
fn thousands_of_files_are_all_reached_and_never_miscounted() {
    let text: String = (0..2_001).map(|n| format!("==> {n}.txt <==\nword\n")).collect();
    let whole = root(&text, "");
    let top = children(&text, &whole);
    assert_eq!(digest(&text, &whole, &top).summary, None);
    let rest = children(&text, top.last().unwrap());
    assert_eq!(label(&text, &rest[0]).title, "2000.txt");
}
