//! Source code.

use std::time::Duration;

use foldout_detectors::{Fallback, Kind, Limits, Role, Section, label, language, split};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{assert_lossless, children, root, tree};

macro_rules! samples {
    ($($language:literal $extension:literal),+) => {
        [$(($language, concat!("shelf.", $extension), include_str!(concat!("samples/code/", $language, ".txt")))),+]
    };
}

/// Language, file name, text.
const SAMPLES: [(&str, &str, &str); 16] = samples!(
    "rust" "rs", "python" "py", "javascript" "mjs", "typescript" "ts", "tsx" "tsx", "go" "go", "java" "java",
    "c" "h", "cpp" "h", "csharp" "cs", "ruby" "rb", "php" "php", "kotlin" "kt", "swift" "swift", "shell" "sh",
    "sql" "sql"
);

fn language_of(text: &str, file_name: &str) -> Option<String> {
    language(&root(text, file_name).format).map(str::to_owned)
}

/// Every definition, parents first, with its bare name.
fn definitions(text: &str, parent: &Section) -> Vec<(String, Section)> {
    let with_members = |child: Section| {
        let label = label(text, &child);
        let members = definitions(text, &child);
        (label.role == Role::Named).then(|| (label.names[0].clone(), child)).into_iter().chain(members)
    };
    children(text, parent).into_iter().flat_map(with_members).collect()
}

fn names(text: &str, file_name: &str) -> Vec<String> {
    definitions(text, &root(text, file_name)).into_iter().map(|(name, _)| name).collect()
}

fn text_of<'a>(name: &str, text: &'a str, file_name: &str) -> &'a str {
    let found = definitions(text, &root(text, file_name)).into_iter().find(|(found, _)| found == name);
    found.expect("a definition of that name").1.text(text)
}

fn numbered(text: &str, gutter: fn(usize) -> String) -> String {
    text.split_inclusive('\n').zip(95..).map(|(line, number)| gutter(number) + line).collect()
}

#[test]
fn each_language_has_its_outline() {
    for (language, file_name, text) in SAMPLES {
        insta::assert_snapshot!(language, tree(text, file_name));
    }
}

#[test]
fn each_language_is_known_with_or_without_its_file_name() {
    for (language, file_name, text) in SAMPLES {
        assert_eq!(language_of(text, file_name).as_deref(), Some(language));
        assert_eq!(language_of(text, "").as_deref(), Some(language));
    }
}

#[test]
fn paths_uris_fence_tags_and_shebangs_name_a_language() {
    let hints = [
        (r"C:\src\Main.JAVA", "java"),
        ("https://example.com/a.py?ref=v1.2#L3", "python"),
        ("app/Gemfile", "ruby"),
        (".rust,no_run", "rust"),
        (".c++", "cpp"),
        (".c#", "csharp"),
        (".js title=a.py", "javascript"),
    ];
    for (hint, language) in hints {
        assert_eq!(language_of("x\n", hint).as_deref(), Some(language), "{hint}");
    }
    assert_eq!(language_of("x\n", "src/go"), None);
    assert_eq!(language_of("#!/usr/bin/env python3.12\nx\n", "").as_deref(), Some("python"));
}

#[test]
fn text_that_only_quotes_code_is_not_code() {
    let (.., python) = SAMPLES[1];
    let texts = [
        "Select the book from the shelf where it was left.\nIf it is gone:\ntry the desk, and then the annex.\n".repeat(9),
        "2026-03-04 10:00:01 INFO SELECT * FROM books WHERE id = 4; took=3ms\n".repeat(40),
        "Traceback (most recent call last):\n  File \"a.py\", line 3, in add\n    self.size = count()\n    raise Full(self)\n".repeat(9),
        format!("steps:\n{}", "  - name: build\n    run: |\n      set -e\n      echo \"$A\"\n      exit 0\n".repeat(9)),
        format!("Use it like this:\n\n```python\n{python}```\n"),
        format!("diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,50 +1,50 @@\n{}", numbered(python, |_| " ".into())),
    ];
    for text in texts {
        assert_ne!(root(&text, "").format.kind, Kind::Code, "{text}");
    }
}

#[test]
fn saved_or_listed_variants_have_the_same_outline() {
    for (language, file_name, text) in SAMPLES {
        let variants = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.trim_end().to_owned(),
            format!("{text}\n\n\n"),
            numbered(text, |number| format!("{number:6}\t")),
            numbered(text, |number| format!("{number}→")),
            numbered(text, |number| format!("{number}: ")),
            numbered(text, |number| format!("{number:4} | ")),
        ];
        let clean = tree(text, file_name);
        for variant in variants {
            assert_eq!(tree(&variant, file_name), clean, "{variant}");
            assert_eq!(language_of(&variant, "").as_deref(), Some(language), "{variant}");
        }
    }
}

#[test]
fn a_definition_is_whole_lines_with_its_comment_and_attributes() {
    let text = "use a;\n\n/// Doc.\n#[inline]\npub fn one() {} // Why.\n\nfn two() {}\n";
    assert_eq!(text_of("one", text, "a.rs"), "/// Doc.\n#[inline]\npub fn one() {} // Why.\n");
    let listing = numbered(text, |number| format!("{number}→"));
    assert_eq!(text_of("two", &listing, "a.rs"), "101→fn two() {}\n");
}

#[test]
fn minified_code_is_split_within_its_one_line() {
    let functions: String = (0..90).map(|n| format!("function f{n}(t){{var e=t+{n};return e}}")).collect();
    let text = format!("!function(e){{\"use strict\";{functions}e.run=function(t){{return f0(t)}}}}(this);");
    assert_eq!(language_of(&text, "").as_deref(), Some("javascript"));
    assert_eq!(text_of("f7", &text, ""), "function f7(t){var e=t+7;return e}");
    assert_eq!(names(&text, "").len(), 91);
}

#[test]
fn a_fragment_keeps_the_definitions_that_it_has() {
    assert_eq!(names("    }\n    fn whole() {}\n    fn cut(a: ", "a.rs"), ["whole"]);
    assert_eq!(names("function bare($a) {}\n", "a.php"), ["bare"]);
    assert_eq!(names("<p><?php function inside() {} ?></p>\n", "a.php"), ["inside"]);
}

#[test]
fn bare_macros_do_not_derail_cpp() {
    let text = "BEGIN_NAMESPACE\nclass API_EXPORT Shelf : public Base {\n  Q_OBJECT\n  \
                API_INLINE int size() const NO_THROW { return 0; }\n};\nEND_NAMESPACE\nvoid after();\n";
    assert_eq!(names(text, "a.hpp"), ["Shelf", "size", "after"]);
}

#[test]
fn a_long_function_is_read_in_blocks() {
    let text = format!("def long():\n{}", "    if ready:\n        step(1, 2, 3)\n".repeat(600));
    let function = &children(&text, &root(&text, "a.py"))[0];
    let parts = children(&text, function);
    assert_eq!(parts[0].text(&text), "def long():\n");
    assert!(
        parts[1..].iter().all(|part| part.range.len() <= 3_500 && part.text(&text).starts_with("    if"))
    );
}

#[test]
fn a_huge_source_is_cut_between_definitions_and_parsed_by_the_window() {
    let body = format!("    text = \"{}\"\n\n    return text\n\n\n", "x".repeat(2_000));
    let text: String = (0..1_200).map(|n| format!("def f{n}():\n{body}")).collect();
    let windows = children(&text, &root(&text, "a.py"));
    assert!(
        windows.iter().all(|window| window.range.len() < 600_000 && window.text(&text).starts_with("def "))
    );
    assert_eq!(names(&text, "a.py"), (0..1_200).map(|n| format!("f{n}")).collect::<Vec<_>>());
}

#[test]
fn sql_statements_end_where_their_dialect_says() {
    let dumps = [
        "INSERT INTO `a` VALUES ('it\\'s;');\nDELIMITER //\nCREATE PROCEDURE one() BEGIN SELECT 1; END//\nDELIMITER ;\nCREATE VIEW two AS SELECT 1;",
        "COPY a (b) FROM stdin;\nit's\n\\.\nCREATE TABLE one (a text DEFAULT '\\'); create table two (a int);",
        "CREATE PROCEDURE [dbo].[one] AS SELECT 1\nGO\nCREATE TABLE two (a int)\nGO\n",
    ];
    for dump in dumps {
        assert_eq!(names(dump, "a.sql"), ["one", "two"], "{dump}");
    }
}

#[test]
fn limits_hold() {
    let text = "fn a() { b(1, 2) }\n".repeat(2_000);
    let no_time = Limits { time: Duration::ZERO, ..Limits::default() };
    assert_eq!(split(&text, &root(&text, "a.rs"), &no_time), Err(Fallback::TimedOut));
    assert_lossless(&format!("{}{}", "mod a {".repeat(3_000), "}".repeat(3_000)), "a.rs");
    assert_lossless(&format!("x={}1{}", "[".repeat(20_000), "]".repeat(20_000)), "a.js");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damaged_code_loses_nothing(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((0..1_000_usize, 0..40_usize, "[{}()'\"`$#/*;é🙂 \r\n-]{0,3}"), 1..6),
    ) {
        let (_, file_name, text) = SAMPLES[sample];
        let mut text = text.to_owned();
        for (at, length, replacement) in edits {
            let at = text.floor_char_boundary(at % text.len());
            text.replace_range(at..text.floor_char_boundary(at + length), &replacement);
        }
        assert_lossless(&text, file_name);
        assert_lossless(&numbered(&text, |number| format!("{number}→")), file_name);
    }
}

#[test]
fn definitions_are_guessed_without_a_parse() {
    for (line, expected) in [
        ("    async def load(self):", Some("load")),
        ("pub(crate) fn run<T>(work: T) {", Some("run")),
        ("export default class Shelf extends Base {", Some("Shelf")),
        ("func (s *Server) Listen(port int) error {", Some("Listen")),
        ("static char *trim(char *text)", Some("trim")),
        ("public List<String> names(int limit) {", Some("names")),
        ("struct shelf *first;", None),
        ("    return build(parts)", None),
        ("} else if (done) {", None),
        ("// class Shelf", None),
        ("run(work)", None),
    ] {
        let guess = foldout_detectors::internal::likely_definitions(line, 0..line.len()).next();
        assert_eq!(guess.map(|(_, name)| name), expected, "{line}");
    }
}
