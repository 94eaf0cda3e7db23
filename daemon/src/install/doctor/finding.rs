//! What was found out about one part, and how that is written.

use std::fmt::{self, Display};

use foldout_detectors::one_line;

pub struct Finding {
    part: String,
    state: State,
}

enum State {
    Sound(String),
    /// With the reason.
    Skipped(String),
    Faulty(Fault),
}

pub struct Fault {
    what: String,
    fix: String,
}

impl Fault {
    pub fn new(what: impl Display, fix: impl Into<String>) -> Self {
        // The alternate form of an error has its causes.
        Self { what: format!("{what:#}"), fix: fix.into() }
    }
}

impl Finding {
    pub(super) fn new(part: &str, state: Result<String, Fault>) -> Self {
        Self { part: part.to_owned(), state: state.map_or_else(State::Faulty, State::Sound) }
    }

    pub(super) fn sound(part: &str, state: impl Into<String>) -> Self {
        Self::new(part, Ok(state.into()))
    }

    pub(super) fn faulty(part: &str, fault: Fault) -> Self {
        Self::new(part, Err(fault))
    }

    pub(super) fn skipped(part: &str, reason: impl Into<String>) -> Self {
        Self { part: part.to_owned(), state: State::Skipped(reason.into()) }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self.state, State::Faulty(_))
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = one_line(&self.part);
        match &self.state {
            State::Sound(state) => write!(f, "ok    {part}: {}", one_line(state)),
            State::Skipped(reason) => write!(f, "skip  {part}: not started, since {}", one_line(reason)),
            State::Faulty(Fault { what, fix }) => {
                write!(f, "FAIL  {part}: {}\n      fix: {}", one_line(what), one_line(fix))
            }
        }
    }
}
