//! The edges between crates.

use std::process::Command;

use foldout_test_support::repository;
use serde_json::Value;

/// Each package, and the others that it may depend on. `foldout-` is left out of the names.
const ALLOWED: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("cache", &["base"]),
    ("detectors", &["base"]),
    ("llm", &["base"]),
    ("mcp", &["base"]),
    ("stages", &["base", "cache", "detectors", "llm"]),
    ("analysis", &["base", "cache", "detectors", "llm", "stages"]),
    ("foldout", &["analysis", "base", "cache", "detectors", "llm", "mcp", "stages"]),
    ("floors", &["base", "cache"]),
    ("fuzz", &["base", "cache", "detectors", "mcp", "stages"]),
    (TEST_SUPPORT, &[]),
];

/// Any package's tests may use this one.
const TEST_SUPPORT: &str = "test-support";

/// The feature of `foldout-llm` that builds the embedding model.
const MODEL_FEATURE: &str = "local-model";

fn cargo(args: &[&str]) -> String {
    let output =
        Command::new(env!("CARGO")).args(args).arg("--offline").current_dir(repository()).output().unwrap();
    assert!(output.status.success(), "cargo {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn short_name(package: &Value) -> &str {
    package["name"].as_str().unwrap().trim_start_matches("foldout-")
}

/// Whether testing `package` by itself builds the embedding model.
fn builds_the_model(package: &str) -> bool {
    let tree = cargo(&["tree", "--package", package, "--prefix", "none", "--format", "{p} {f}"]);
    tree.lines().any(|line| line.starts_with("foldout-llm ") && line.contains(MODEL_FEATURE))
}

#[test]
fn each_crate_depends_only_on_those_allowed() {
    let metadata: Value =
        serde_json::from_str(&cargo(&["metadata", "--no-deps", "--format-version", "1"])).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let name = short_name(package);
        let Some((_, allowed)) = ALLOWED.iter().find(|(known, _)| *known == name) else {
            panic!("`{name}` has no row in {}", file!());
        };
        let dependencies = package["dependencies"].as_array().unwrap();
        for dependency in dependencies.iter().filter(|dependency| dependency["path"].is_string()) {
            let used = short_name(dependency);
            let is_test_support = used == TEST_SUPPORT && dependency["kind"] == "dev";
            assert!(is_test_support || allowed.contains(&used), "`{name}` may not depend on `{used}`");
        }
    }
}

#[test]
fn only_the_binary_builds_the_embedding_model() {
    assert!(builds_the_model("foldout"));
    for package in ["foldout-analysis", "foldout-detectors", "foldout-stages"] {
        assert!(!builds_the_model(package), "`{package}` turns on `{MODEL_FEATURE}` in `foldout-llm`");
    }
}
