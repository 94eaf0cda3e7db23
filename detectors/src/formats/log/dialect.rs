//! What a section of a log is, and how that is stored.

use super::level::Severity;
use crate::{Format, Kind, Section};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogNode {
    Whole,
    /// One step of a CI job.
    Step,
    /// Its severity is its dialect, which costs no allocation and spares a second look.
    Entry(Severity),
    /// A line of a very long entry.
    Line,
}

impl LogNode {
    pub fn of(section: &Section) -> Self {
        match section.format.dialect.as_str() {
            // The commonest comes first.
            "entry" => Self::Entry(Severity::Normal),
            "" => Self::Whole,
            "step" => Self::Step,
            "line" => Self::Line,
            "notable" => Self::Entry(Severity::Notable),
            "exit" => Self::Entry(Severity::Exit),
            "failure" => Self::Entry(Severity::Failure),
            "warning" => Self::Entry(Severity::Warning),
            "suspect" => Self::Entry(Severity::Suspect),
            "error" => Self::Entry(Severity::Error),
            "fatal" => Self::Entry(Severity::Fatal),
            _ => Self::Entry(Severity::Normal),
        }
    }

    pub fn format(self) -> Format {
        let stored = match self {
            Self::Whole => "",
            Self::Step => "step",
            Self::Line => "line",
            Self::Entry(Severity::Normal) => "entry",
            Self::Entry(Severity::Notable) => "notable",
            Self::Entry(Severity::Exit) => "exit",
            Self::Entry(Severity::Failure) => "failure",
            Self::Entry(Severity::Warning) => "warning",
            Self::Entry(Severity::Suspect) => "suspect",
            Self::Entry(Severity::Error) => "error",
            Self::Entry(Severity::Fatal) => "fatal",
        };
        Format::constant(Kind::Log, stored)
    }
}

/// What is no entry is of normal severity.
pub fn severity_of(section: &Section) -> Severity {
    match LogNode::of(section) {
        LogNode::Entry(severity) => severity,
        LogNode::Whole | LogNode::Step | LogNode::Line => Severity::Normal,
    }
}
