//! Code and diffs, as the header names them and `section` finds their parts.

use crate::{Folded, header, section, top};

fn diff(paths: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let file = |path: &str| {
        format!(
            "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+new in {path}\n"
        )
    };
    paths.into_iter().map(|path| file(path.as_ref())).collect()
}

#[tokio::test]
async fn a_directory_of_a_diff_is_read_by_its_path() {
    for files in [2, 30] {
        let inside =
            diff((0..files).map(|n| format!("src/net/f{n}.rs")).chain(["src/net/tls/key.rs".into()]));
        let text = diff(["docs/net.md", "src/net.rs"]) + &inside + &diff(["src/network/a.rs"]);
        let folded = Folded::new(&text).await;
        for name in ["src/net", "src/net/", "./src/net"] {
            assert_eq!(folded.body(section(name)).await, inside, "{name}");
        }
        assert_eq!(folded.body(section("src/net/tls")).await, diff(["src/net/tls/key.rs"]));
        assert_eq!(folded.body(section("src/net.rs")).await, diff(["src/net.rs"]));
        assert!(folded.refusal(section("src/ne")).await.starts_with("No section is called"));
    }
}

#[tokio::test]
async fn a_directory_is_read_whole_where_its_files_are_apart() {
    let folded = Folded::new(&diff(["src/a.rs", "docs/b.md", "src/c.rs"])).await;
    let shown = folded.shown(section("src")).await;
    assert!(
        shown.contains("new in src/a.rs") && shown.contains("new in src/c.rs") && !shown.contains("docs")
    );
}

#[tokio::test]
async fn the_header_gives_a_guessed_language_only_if_the_parse_bears_it_out() {
    let functions = |body: &str| -> String {
        (0..500)
            .map(|n| {
                format!("pub fn add{n}(book: Book) -> Size {{\n    let mut size = 1;\n    {body}\n}}\n\n")
            })
            .collect()
    };
    for (body, language) in [("store(book)", Some("rust")), ("book |> store |> size", None)] {
        let folded = Folded::new(&functions(body)).await;
        for query in [top(), section("raw"), section("add7")] {
            let reply = folded.ask(query).await;
            assert_eq!((header(&reply, "type"), header(&reply, "lang")), (Some("code"), language));
        }
    }
}
