//! Runs the `console` blocks of `docs/analysis.md`, and looks for the output that they show.

use std::fs;

use foldout_test_support::{MockLlm, repository, sandbox};
use serde_json::{Value, json};

use crate::assert_has;
use crate::embeddings::{count_letters, real_model};

/// The config names a model in its place.
const PULL: &str = "foldout models pull";

/// Each command, and the pieces of its output between line ends and `…`.
fn steps(page: &str) -> Vec<(String, Vec<&str>)> {
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut steps: Vec<(String, Vec<&str>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => steps.push((command.to_owned(), Vec::new())),
            (None, Some((command, _))) if command.matches('\'').count() % 2 == 1 => *command += line,
            (None, Some((_, pieces))) => pieces.extend(line.split('…').map(str::trim)),
            (None, None) => panic!("output before any command: {line}"),
        }
    }
    steps
}

/// Gives all that was printed. What follows [`PULL`] is compared only if the model is the real one.
fn walk(embeddings: Value, is_real: bool) -> String {
    let mut sandbox = sandbox!();
    let path = format!("{}:{}", sandbox.binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    sandbox.set_env("PATH", &path);
    assert!(
        sandbox
            .program("cp")
            .arg("-R")
            .arg(repository().join("examples/helpdesk/."))
            .arg(".")
            .status()
            .unwrap()
            .success()
    );
    let config = fs::read_to_string(sandbox.files().join("config.yaml")).unwrap();

    let page = fs::read_to_string(repository().join("docs/analysis.md")).unwrap();
    let (mut printed, mut compare) = (String::new(), true);
    for (command, pieces) in steps(&page) {
        if command == PULL {
            sandbox.put("config.yaml", format!("{config}\nembeddings: {embeddings}\n"));
            compare = is_real;
            continue;
        }
        let output =
            sandbox.program("sh").args(["-c", &command]).stderr(sandbox.log_file()).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{command}\n{text}");
        pieces.iter().filter(|_| compare).for_each(|piece| assert_has(&text, piece));
        printed += &text;
    }
    printed
}

#[test]
fn all_nine_strategies_give_a_finding() {
    let mock = MockLlm::start(count_letters);
    let printed = walk(json!({"baseUrl": mock.url()}), false);
    for strategy in foldout_analysis::Strategies::default().iter() {
        assert_has(&printed, &format!("## {}\n", strategy.name()));
    }
    assert!(!printed.contains("Skipped") && !printed.contains("Failed"), "{printed}");
}

#[test]
#[ignore = "needs the embedding model"]
fn real_model_gives_the_themes_shown() {
    assert_has(&walk(json!({"folder": real_model(), "waitMs": 600_000}), true), r#""ranked":"by meaning"#);
}
