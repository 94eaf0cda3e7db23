//! The layers of `daemon` and `stages`, and no circles in them or in `analysis`.

use foldout_test_support::repository;

use crate::checker::{Graph, Layers};

const DAEMON: &Layers = &[
    &["config", "platform"],
    &["app"],
    &["clients"],
    &["journal"],
    &["folder"],
    &["servers"],
    &["tools"],
    &["proxy"],
    &["http", "stdio", "connect"],
    &["install"],
    &["cli"],
    &["internal"],
];

const STAGES: &Layers = &[
    &["error", "settings"],
    &["work"],
    &["tree"],
    &["split"],
    &["address"],
    &["views"],
    &["render"],
    &["engine"],
    &["internal", "released"],
];

fn graph(directory: &str) -> Graph {
    Graph::of_crate(&repository().join(directory).join("src"))
}

#[track_caller]
fn assert_none(faults: &[String]) {
    let report = faults.join("\n").replace(&format!("{}/", repository().display()), "");
    assert!(faults.is_empty(), "\n{report}\n");
}

#[test]
fn daemon_follows_its_layers() {
    assert_none(&graph("daemon").upward_uses(DAEMON));
}

#[test]
fn stages_follows_its_layers() {
    assert_none(&graph("stages").upward_uses(STAGES));
}

#[test]
fn daemon_has_no_circle() {
    assert_none(&graph("daemon").circles());
}

#[test]
fn stages_has_no_circle() {
    assert_none(&graph("stages").circles());
}

#[test]
fn analysis_has_no_circle() {
    assert_none(&graph("analysis").circles());
}
