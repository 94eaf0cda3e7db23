//! The README and `docs/` say what the binary does.

use std::path::{Path, PathBuf};

use foldout_test_support::{Reply, Sandbox, repository, sandbox};
use regex::Regex;

/// The handle in the examples. Real ones differ from store to store.
const EXAMPLE_HANDLE: &str = "k7f3q2m9xw4ad";

fn pages() -> Vec<(PathBuf, String)> {
    let docs =
        std::fs::read_dir(repository().join("docs")).expect("docs/").flatten().map(|entry| entry.path());
    let paths = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.chain([repository().join("README.md")]).map(|path| (path.clone(), read(&path))).collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The first group of each match of `pattern`.
fn matches<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).expect("a valid pattern");
    pattern.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

fn fenced<'a>(language: &str, text: &'a str) -> Vec<&'a str> {
    matches(&format!("(?ms)^```{language}\n(.*?)^```"), text)
}

fn in_shell(sandbox: &Sandbox, command: &str) -> String {
    let folder = sandbox.binary().parent().expect("the binary's folder");
    let script = format!("PATH=$0:$PATH; {command}");
    let output = sandbox.program("sh").arg("-c").arg(script).arg(folder).output().expect("sh runs");
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

/// Runs each command in the `console` blocks of `page`, and compares its output with what is shown.
fn assert_real_output(sandbox: &Sandbox, page: &str) {
    let session = format!("\n{}", fenced("console", page).concat());
    let steps: Vec<_> = session.split("\n$ ").skip(1).filter_map(|step| step.split_once('\n')).collect();
    assert!(steps.len() >= 3);

    let mut handle = EXAMPLE_HANDLE.to_owned();
    for (command, expected) in steps {
        let output = in_shell(sandbox, &command.replace(EXAMPLE_HANDLE, &handle));
        handle = Reply::from_text(&output).handle().to_owned();
        assert_eq!(output.replace(&handle, EXAMPLE_HANDLE), expected.trim_end(), "{command}");
    }
}

#[test]
fn the_readme_example_is_real_output() {
    let sandbox = sandbox!();
    let countries = repository().join("tests/clients/node_modules/world-countries/countries.json");
    sandbox.put("countries.json", read(&countries));
    assert_real_output(&sandbox, &read(&repository().join("README.md")));
}

#[test]
fn the_examples_of_reading_and_of_jq_are_real_output() {
    let sandbox = sandbox!();
    let helpdesk = repository().join("examples/helpdesk/.");
    assert!(sandbox.program("cp").arg("-R").arg(helpdesk).arg(".").status().expect("cp runs").success());
    let pages = ["docs/reading.md", "docs/jq.md"].map(|page| read(&repository().join(page)));
    assert_real_output(&sandbox, &pages.concat());
}

#[test]
fn every_config_example_is_accepted() {
    let mut accepted = 0;
    for (path, page) in pages() {
        // A custom strategy's own file starts with its name.
        for config in fenced("yaml", &page).into_iter().filter(|yaml| !yaml.starts_with("name:")) {
            let mut sandbox = sandbox!();
            matches(r"\$\{(\w+)\}", config)
                .into_iter()
                .for_each(|name| sandbox.set_env(name, "a-value-of-some-length"));
            sandbox.configure(config);
            // This loads the config and builds its models, but reaches no server, store or LLM.
            let output =
                sandbox.command(&["outline", "--model", "passthrough", "-"]).output().expect("it runs");
            assert!(
                output.status.success(),
                "{}: {}",
                path.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            accepted += 1;
        }
    }
    assert!(accepted > 5);
}

#[test]
fn every_command_and_flag_that_is_shown_exists() {
    let (sandbox, mut checked) = (sandbox!(), 0);
    for (path, page) in pages() {
        for line in matches(r"(?m)(?:^|^\$ |`)foldout ([a-z][^`#|\n]*)", &only_code(&page)) {
            let own = line.split(" -- ").next().unwrap_or_default();
            let words: Vec<&str> = own.split_whitespace().collect();
            let help_of = |count: usize| {
                sandbox.command(&[&["help"], &words[..count]].concat()).output().expect("it runs")
            };
            let help = (1..=words.len().min(2)).rev().map(help_of).find(|output| output.status.success());
            let help = help.unwrap_or_else(|| panic!("{}: foldout {line}", path.display())).stdout;
            for flag in matches(r"(?:^|[ \[])(--[a-z-]+)", own) {
                assert!(String::from_utf8_lossy(&help).contains(flag), "{}: foldout {line}", path.display());
            }
            checked += 1;
        }
    }
    assert!(checked > 30);
}

/// Shell blocks and code spans, a line each.
fn only_code(page: &str) -> String {
    [fenced("sh", page), matches("`(foldout [^`\n]+)`", page)].concat().join("\n")
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for (path, page) in pages() {
        for link in matches(r"\]\(([^):]+)\)", &page) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                matches("(?m)^#+ (.*)", &read(&target)).into_iter().any(|heading| anchor(heading) == fragment)
            };
            assert!(target.exists() && (fragment.is_empty() || has_heading()), "{}: {link}", path.display());
        }
    }
}
