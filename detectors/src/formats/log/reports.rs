//! The reports in which test runners and build tools explain one failure: how they open, and how far they go.

use crate::text::lines::{indent, leading_digits, starts_with_any};

/// Lines that no report holds.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "====", "failures:", "test result:", "PASS ", "FAIL ", "Test Suites:", "Ran ", "Finished in ", "* Try:", "BUILD FAILED",
    "Test Files ", "Snapshot Summary", "⎯⎯⎯",
];
/// The rule that Ginkgo draws between its specs.
const SPEC_RULE: &str = "------------------------------";

/// How far a report goes, if no other opens first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    /// Up to the next banner or summary: pytest, Cargo, unittest, Vitest, Ginkgo, Gradle.
    ToBanner,
    /// As long as its lines are indented: Jest, Mocha, RSpec, Playwright.
    Indented,
    /// Up to a blank line: Minitest, PHPUnit.
    Paragraph,
}

impl Report {
    pub fn takes(self, message: &str, follows_blank: bool) -> bool {
        let text = message.trim_ascii();
        let is_inside = match self {
            Self::ToBanner => true,
            Self::Indented => indent(message) > 0,
            Self::Paragraph => !follows_blank,
        };
        is_inside && !starts_with_any(text, ENDINGS) && text != SPEC_RULE
    }
}

/// The report that `message` opens.
pub fn report(message: &str) -> Option<Report> {
    let text = message.trim_ascii();
    let (opens, report) = match text.as_bytes().first()? {
        b'1'..=b'9' => match text[leading_digits(text)..].strip_prefix(')')? {
            " Error:" | " Failure:" => (true, Report::Paragraph),
            name if indent(message) == 2 => (name.is_empty() || name.starts_with(' '), Report::Indented),
            name => (name.contains("Test::"), Report::Paragraph),
        },
        b'_' => {
            let name = text.trim_matches(['_', ' ']);
            let is_test = !name.is_empty() && !starts_with_any(name, &["coverage: ", "summary"]);
            (is_test && text.ends_with('_') && text.contains("_ "), Report::ToBanner)
        }
        b'-' => (text.starts_with("---- ") && text.ends_with(" stdout ----"), Report::ToBanner),
        b'F' if text.starts_with("FAIL ") => {
            ([".test.", ".spec.", " > "].iter().any(|sign| text.contains(sign)), Report::ToBanner)
        }
        b'F' | b'E' if matches!(message.trim_ascii_end(), "Error:" | "Failure:") => (true, Report::Paragraph),
        b'F' | b'E' => {
            (starts_with_any(text, &["FAIL: test", "ERROR: test"]) && text.ends_with(')'), Report::ToBanner)
        }
        b'*' => (text == "* What went wrong:", Report::ToBanner),
        _ if text.starts_with("• [") => {
            (starts_with_any(text, &["• [FAILED]", "• [PANICKED]", "• [TIMEDOUT]"]), Report::ToBanner)
        }
        _ => (text.starts_with("● ") && text != "● Console" && !text.contains(".service"), Report::Indented),
    };
    opens.then_some(report)
}
