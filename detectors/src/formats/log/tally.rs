//! Counts the errors and warnings of a log, where that can be done exactly.

use super::dialect::severity_of;
use super::level::Severity;
use crate::text::excerpt::join_facts;
use crate::{Section, count};

/// Errors are counted if no more than one in this many lacks a level.
const LEVELS_PER_SUSPECT: usize = 10;
const COUNTED: [(Severity, &str); 3] =
    [(Severity::Fatal, "fatal error"), (Severity::Error, "error"), (Severity::Warning, "warning")];

/// How many entries have each severity.
pub struct Tally([usize; Severity::Fatal as usize + 1]);

impl Tally {
    pub fn of(entries: &[Section]) -> Self {
        let mut tally = Self(Default::default());
        for entry in entries {
            tally.0[severity_of(entry) as usize] += 1;
        }
        tally
    }

    fn number(&self, severity: Severity) -> usize {
        self.0[severity as usize]
    }

    /// Whether each error is one entry, and states its level. A run that failed tells of each failure several
    /// times over, and a log without levels tells of most in its own words.
    pub fn is_exact(&self) -> bool {
        let stated: usize = COUNTED.iter().map(|(severity, _)| self.number(*severity)).sum();
        self.number(Severity::Exit) + self.number(Severity::Failure) == 0
            && self.number(Severity::Suspect) * LEVELS_PER_SUSPECT <= stated
    }

    /// `2 errors, 14 warnings`.
    pub fn counts(&self) -> String {
        let present = COUNTED.iter().filter(|(severity, _)| self.number(*severity) > 0);
        join_facts(present.map(|(severity, noun)| count(self.number(*severity), noun)), ", ")
    }

    /// What can be said without a count.
    pub fn sign(&self) -> String {
        let has_errors = self.0[Severity::Failure as usize..].iter().any(|number| *number > 0);
        if has_errors { "has errors".to_owned() } else { String::new() }
    }
}
