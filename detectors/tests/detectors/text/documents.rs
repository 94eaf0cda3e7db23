use foldout_detectors::{Kind, Role, Section, label};

use super::sample;
use crate::support::{children, root, tree_to_depth};

fn titles(text: &str, sections: &[Section]) -> Vec<String> {
    sections.iter().map(|section| label(text, section).title).collect()
}

fn top(text: &str, file_name: &str) -> Vec<Section> {
    children(text, &root(text, file_name))
}

fn kinds(sections: &[Section]) -> Vec<Kind> {
    sections.iter().map(|section| section.format.kind).collect()
}

fn long_snapshot() -> String {
    let row = |n| format!("  - row \"Job {n}\" [ref=e{n}]:\n    - cell \"parked\" [ref=c{n}]\n");
    format!("- table [ref=t1]:\n{}", (0..200).map(row).collect::<String>())
}

#[test]
fn a_browser_snapshot_in_a_fence_is_a_tree_and_the_text_around_it_is_shown() {
    let text = format!(
        "### Ran Playwright code\n```js\nawait page.click('#retry');\n```\n\n### Page state\n\
         - Page URL: https://example.com/parked\n- Page Title: Parked jobs\n- Page Snapshot:\n```yaml\n{}```\n",
        long_snapshot()
    );
    insta::assert_snapshot!(tree_to_depth(&text, "", 2));
}

#[test]
fn an_unfenced_tree_or_log_under_a_heading_gets_its_own_type() {
    let nodes: String = (0..300).map(|n| format!("  uid=1_{n} link \"Job {n}\"\n")).collect();
    let text = format!("## Page content\nuid=0_0 RootWebArea \"Kettle\"\n{nodes}");
    assert_eq!(kinds(&top(&text, "")), [Kind::Markdown, Kind::Tree]);

    let text = format!("## Output\n\n{}", format!("{}\n", sample("service.log")).repeat(8));
    assert_eq!(kinds(&top(&text, "a.md")), [Kind::Markdown, Kind::Log]);
}

#[test]
fn a_fence_longer_than_the_parser_reads_at_once_stays_whole() {
    let code = "# a comment\n\nprint(1)\n".repeat(20_000);
    let text = format!("## Before\n\n```python\n{code}```\n\n## After\n\nDone.\n");
    let sections = top(&text, "a.md");
    assert_eq!(titles(&text, &sections), ["Before", "After"]);
    let fenced = &children(&text, &sections[0])[1];
    assert_eq!((fenced.format.kind, fenced.text(&text)), (Kind::Code, code.as_str()));
}

#[test]
fn no_heading_of_a_long_document_is_lost_or_made_up() {
    let chapter = |n: usize| {
        format!("Chapter {n}\n---\n\n{}\n\n```\n## code\n\n## more\n```\n\n", "Some words. ".repeat(n % 40))
    };
    let text: String = (0..2_000).map(chapter).collect();
    let expected: Vec<String> = (0..2_000).map(|n| format!("Chapter {n}")).collect();
    assert_eq!(titles(&text, &top(&text, "a.md")), expected);
}

#[test]
fn tags_around_a_page_do_not_hide_its_headings() {
    let text = "<page url=\"https://example.com\">\n<content>\n# Goals\nShip it.\n# Risks\nTime.\n</content>\n</page>\n";
    assert_eq!(titles(text, &top(text, "a.md")), ["", "Goals", "Risks"]);
}

#[test]
fn snippets_parted_by_dashes_stay_whole() {
    let snippet = |name| {
        format!(
            "### {name}\n\nSource: https://example.com/{name}\n\nShows how to {name} a job.\n\n```js\nqueue.{name}(job);\n```\n"
        )
    };
    let text = ["push", "park"].map(snippet).join(&format!("\n{}\n\n", "-".repeat(32)));
    let sections = top(&text, "");
    assert_eq!(titles(&text, &sections), ["push", "park"]);
    assert_eq!(label(&text, &sections[0]).summary, "Shows how to push a job.");
}

#[test]
fn a_heading_answers_to_the_name_in_it() {
    let text = "## `fs.open(path[, flags][, mode])`\n## Class: Lease\n## 2.1.0 (2026-02-11)\n## __init__\n";
    let labels: Vec<_> = top(text, "a.md").iter().map(|section| label(text, section)).collect();
    assert!(labels.iter().all(|label| label.role == Role::Named));
    let names: Vec<_> = labels.iter().map(|label| label.names.first().unwrap_or(&label.title)).collect();
    assert_eq!(names, ["fs.open", "Lease", "2.1.0", "__init__"]);
}

#[test]
fn the_items_of_a_long_list_are_titled_by_what_they_define() {
    let items: String = (0..200).map(|n| format!("- `limit{n}`: The most jobs that may wait.\n")).collect();
    let text = format!("## Options\n\n{items}");
    let item = label(&text, &top(&text, "a.md")[8]);
    assert_eq!((item.title.as_str(), item.summary.as_str()), ("limit7", "The most jobs that may wait."));
}

#[test]
fn numbered_clauses_are_sections_but_a_short_list_is_not() {
    let terms = "You may copy the work as long as you keep this notice with it,\nand give the same right to others.\n\n".repeat(2);
    let licence: String = (1..=6).map(|n| format!("  {n}. {terms}")).collect();
    assert_eq!(titles(&licence, &top(&licence, "LICENSE")), ["1.", "2.", "3.", "4.", "5.", "6."]);

    let list = "Do this.\n\n1. Open the lid\n\n2. Fill it\n\n3. Wait\n";
    assert_eq!(titles(list, &top(list, "")), ["", "", "", ""]);
}

#[test]
fn a_manual_page_is_split_at_its_capitals() {
    let body = "       Kettle keeps each job until a worker confirms it.\n".repeat(4);
    let text = ["NAME", "DESCRIPTION", "SEE ALSO"]
        .map(|name| format!("{name}\n{body}\n   Shell Variables\n{body}"))
        .join("\n");
    assert_eq!(titles(&text, &top(&text, "")), ["NAME", "DESCRIPTION", "SEE ALSO"]);
    assert_eq!(titles(&text, &children(&text, &top(&text, "")[1])), ["DESCRIPTION", "Shell Variables"]);
}

#[test]
fn one_long_line_is_cut_between_sentences() {
    let text = "A lease ends. ".repeat(1_000);
    let parts = children(&text, &Section::new(0..text.len(), Kind::Prose));
    assert_eq!(parts.len(), 7);
    assert!(parts.iter().all(|part| part.text(&text).trim_end().ends_with('.')));
}

#[test]
fn text_with_no_natural_parts_has_no_children() {
    for text in ["word ".repeat(9_000), "x".repeat(50_000), "\n".repeat(9_000), String::new()] {
        assert_eq!(children(&text, &Section::new(0..text.len(), Kind::Prose)), []);
    }
}

#[test]
fn data_in_a_script_gets_its_own_type() {
    let json = format!("[{}0]", "1234,".repeat(400));
    let text =
        format!("<html><h1>Jobs</h1><p>None.</p><script type=\"application/json\">{json}</script></html>");
    let script = top(&text, "").pop().unwrap();
    assert_eq!(label(&text, &script).role, Role::Boilerplate);
    let data = &children(&text, &script)[1];
    assert_eq!((data.format.kind, data.text(&text)), (Kind::Json, json.as_str()));
}

#[test]
fn comments_do_not_make_code_or_settings_markdown() {
    let texts = [
        "# Settings\n\nimport os\n\n## Paths\n\nroot = os.getcwd()\n\ndef main():\n    print(root)\n",
        "# The pods in the namespace.\n- kind: Pod\n  name: web\n- kind: Pod\n  name: db\n",
        "#!/bin/sh\n# Builds it.\n\n## Step one\nmake all\nOUT=build\n",
    ];
    for text in texts {
        assert_ne!(root(text, "").format.kind, Kind::Markdown, "{text}");
    }
}

#[test]
fn a_file_name_decides_where_the_content_does_not_speak_against_it() {
    let names = [
        ("a/B.MD", Kind::Markdown),
        ("app.log.1", Kind::Log),
        ("https://example.com/a.html?x=1.md", Kind::Html),
    ];
    for (name, kind) in names {
        assert_eq!(root("Words", name).format.kind, kind, "{name}");
    }
}
