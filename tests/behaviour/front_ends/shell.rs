//! The front ends whose reader has a shell: `foldout outline` and `foldout hook`.

use foldout_test_support::{Output, Reply};
use serde_json::{Value, json};

use super::interface::{FrontEnd, as_text, failure};
use crate::fixture::Fixture;

pub struct Shell {
    fixture: Fixture,
    folder: Folder,
}

/// The command that folds.
enum Folder {
    Outline,
    Hook,
}

pub fn shell(fixture: &Fixture) -> Shell {
    Shell { fixture: fixture.clone(), folder: Folder::Outline }
}

pub fn hook(fixture: &Fixture) -> Shell {
    Shell { fixture: fixture.clone(), folder: Folder::Hook }
}

impl Shell {
    fn through_hook(&self, text: &str) -> Reply {
        let event = json!({
            "hook_event_name": "PostToolUse",
            "tool_name": self.tool_name(),
            "tool_input": {"command": "make"},
            "tool_response": {"stdout": text},
        });
        let answer = self.fixture.sandbox.run_with_input(&["hook"], event.to_string()).ok();
        if answer.is_empty() {
            return Reply::from_text(text);
        }
        let answer: Value = serde_json::from_str(&answer).unwrap();
        Reply::from_text(answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap())
    }
}

impl FrontEnd for Shell {
    fn fold(&mut self, text: &str) -> Reply {
        match self.folder {
            Folder::Outline => printed(&self.fixture.sandbox.run_with_input(&["outline"], text)),
            Folder::Hook => self.through_hook(text),
        }
    }

    fn read(&mut self, handle: &str, arguments: Value) -> Reply {
        let mut words = vec!["read".to_owned(), handle.to_owned()];
        for (name, value) in as_text(&arguments) {
            match name {
                "section" => words.push(value),
                _ => words.push(format!("--{}={value}", name.replace('_', "-"))),
            }
        }
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        printed(&self.fixture.sandbox.run(&words))
    }

    fn tool_name(&self) -> &str {
        match self.folder {
            Folder::Outline => "outline",
            Folder::Hook => "Bash",
        }
    }

    fn whole(&mut self, handle: &str) -> String {
        self.fixture.sandbox.run(&["read", handle, "raw", "--all"]).ok()
    }
}

/// What a command printed, without the newline that ends it and the prefix of an error.
fn printed(output: &Output) -> Reply {
    if output.success {
        Reply::from_text(output.stdout.strip_suffix('\n').unwrap_or(&output.stdout))
    } else {
        failure(output.stderr.trim_start_matches("error: ").trim_end())
    }
}
