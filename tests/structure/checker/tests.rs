//! The checker itself, on made-up crates.

use super::Graph;

/// What `check` finds in a crate of these files, with paths from its source directory.
fn faults(files: &[(&str, &str)], check: impl Fn(&Graph) -> Vec<String>) -> String {
    let source = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = source.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    let faults = check(&Graph::of_crate(source.path())).join("\n");
    faults.replace('\\', "/").replace(&format!("{}/", source.path().display()).replace('\\', "/"), "")
}

/// The circles in a crate where `b` uses `a`, and `a` is `text`.
fn circles_when_a_is(text: &str) -> String {
    let root = "mod a; mod b; mod c; pub use b::{B as Renamed}; pub use b::*; pub use c::*; use b as other;";
    let b = "use crate::a::A; pub struct B; pub fn make() {}";
    faults(&[("lib.rs", root), ("a.rs", text), ("b.rs", b), ("c.rs", "pub struct C;")], Graph::circles)
}

#[test]
fn a_circle_among_nested_siblings_is_shown_with_its_files_and_lines() {
    let files = [
        ("lib.rs", "mod outer;"),
        ("outer/mod.rs", "mod a;\nmod b;\nmod c;"),
        ("outer/a.rs", "use super::b::B;"),
        ("outer/b.rs", "mod inner;"),
        ("outer/b/inner.rs", "\nfn f() {\n    crate::outer::c::g();\n}"),
        ("outer/c.rs", "use super::{\n    a::A,\n};"),
    ];
    let expected = [
        "a circle:",
        "  outer::a uses outer::b at outer/a.rs:1 (super::b::B)",
        "  outer::b uses outer::c at outer/b/inner.rs:3 (crate::outer::c::g)",
        "  outer::c uses outer::a at outer/c.rs:2 (super::a::A)",
    ];
    assert_eq!(faults(&files, Graph::circles), expected.join("\n"));
}

#[test]
fn every_way_to_name_a_module_counts() {
    for text in [
        "use crate::b;",
        "use crate::b::*;",
        "use super::b::B as Mine;",
        "use crate::{c::C, b::{self, B}};",
        "use {std::fmt, crate::b::B};",
        "use crate::Renamed;",
        "use crate::make;",
        "use crate::other::B;",
        "use super::*; fn f(_: B) {}",
        "use crate as root; fn f(_: root::b::B) {}",
        "fn f() { println!(\"{}\", crate::b::make()); }",
        "fn f() { use crate::b::B; }",
        "mod inner { use super::super::b::B; }",
        "#[cfg(test)] mod tests {} use crate::b::B;",
    ] {
        assert!(circles_when_a_is(text).contains("a uses b at a.rs:1"), "{text}");
    }
}

#[test]
fn what_only_looks_like_a_use_does_not_count() {
    for text in [
        "/// See [`crate::b`].\nfn f() -> &'static str { \"crate::b::B\" }",
        "#[cfg(test)] mod tests { use crate::b::B; }",
        "use b::FromAnotherCrate;",
        "mod b { pub struct B; } use self::b::B;",
        "use crate::C;",
        "fn f(b: u8) -> impl Sized + use<> { b }",
    ] {
        assert_eq!(circles_when_a_is(text), "", "{text}");
    }
}

#[test]
fn a_lower_layer_may_not_use_a_higher_one() {
    let files = [
        ("lib.rs", "mod high; mod low; mod peer; mod unlisted; pub use high::High;"),
        ("high.rs", "use crate::low::Low;"),
        ("low.rs", "use crate::peer::Peer;\nuse crate::High;"),
        ("peer.rs", ""),
        ("unlisted.rs", "use crate::high::High;"),
    ];
    let expected = [
        "a higher layer: low uses high at low.rs:2 (crate::High)",
        "a higher layer: unlisted uses high at unlisted.rs:1 (crate::high::High)",
    ];
    assert_eq!(
        faults(&files, |graph| graph.upward_uses(&[&["low", "peer"], &["high"]])),
        expected.join("\n")
    );
}
