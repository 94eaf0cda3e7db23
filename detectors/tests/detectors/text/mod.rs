//! Documents, logs, diffs, listings, trees and blobs.

mod blobs;
mod diffs;
mod documents;
mod headings;
mod history;
mod hostile;
mod joined;
mod listings;
mod logs;
mod sentences;

use crate::support;

macro_rules! samples {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("samples/", $name)))),*] };
}

/// Each is detected by its content: the name is only that of its snapshot.
const SAMPLES: &[(&str, &str)] = samples![
    "guide.md",
    "changelog.md",
    "guide.rst",
    "spec.txt",
    "page.html",
    "service.log",
    "cargo.log",
    "pytest.log",
    "actions.log",
    "change.diff",
    "history.txt",
    "grep.txt",
    "files.txt",
    "drawn.txt",
    "playwright.txt",
    "devtools.txt",
    "figma.txt",
];

/// The checked tree of `text`, without what other detectors say of the data embedded in it.
fn tree(text: &str, file_name: &str) -> String {
    let mut outline = String::new();
    let mut hidden_below = usize::MAX;
    for line in support::tree(text, file_name).lines() {
        let indent = line.len() - line.trim_start().len();
        if indent <= hidden_below {
            let tag_end = ["<yaml>", "<csv>"].iter().find_map(|tag| Some(line.find(tag)? + tag.len()));
            hidden_below = tag_end.map_or(usize::MAX, |_| indent);
            outline.extend([&line[..tag_end.unwrap_or(line.len())], "\n"]);
        }
    }
    outline
}

fn sample(name: &str) -> &'static str {
    SAMPLES.iter().find(|(known, _)| *known == name).expect("a sample of that name").1
}

#[test]
fn outlines() {
    for (name, text) in SAMPLES {
        insta::assert_snapshot!(*name, tree(text, ""));
    }
}

#[test]
fn ordinary_variants_give_the_same_outline() {
    for (name, text) in SAMPLES {
        let variants = [
            ("byte-order mark", format!("\u{feff}{text}")),
            ("CRLF", text.replace('\n', "\r\n")),
            ("no final newline", text.trim_end().to_owned()),
            ("blank lines after", format!("{text}\n\n\n")),
            ("blank lines before", format!("\n\n{text}")),
        ];
        for (change, variant) in variants {
            assert_eq!(tree(&variant, ""), tree(text, ""), "{name} with {change}");
        }
    }
}

#[test]
fn tabs_indent_a_tree_as_spaces_do() {
    for text in [sample("playwright.txt"), sample("devtools.txt"), sample("figma.txt")] {
        assert_eq!(tree(&text.replace("  ", "\t"), ""), tree(text, ""));
    }
}

#[test]
fn html_on_one_line_gives_the_same_outline() {
    assert_eq!(tree(&sample("page.html").replace('\n', " "), ""), tree(sample("page.html"), ""));
}

#[test]
fn non_latin_text_gives_the_same_sections() {
    let ids = |text: &str| -> Vec<String> {
        tree(text, "")
            .lines()
            .filter_map(|line| Some(line.trim().strip_prefix('[')?.split_once(']')?.0.to_owned()))
            .collect()
    };
    for (name, text) in SAMPLES {
        assert_eq!(ids(&text.replace("job", "任务").replace("worker", "рабочий")), ids(text), "{name}");
    }
}
