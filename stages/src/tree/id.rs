//! The dotted path of a section.

use std::fmt;
use std::ops::Range;

/// Positions from the top, counted from 0 here and shown from 1. The top itself is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(Vec<usize>);

impl Id {
    /// The reverse of `to_string`.
    pub fn parse(text: &str) -> Option<Self> {
        let steps = text.split_terminator('.').map(|step| step.parse::<usize>().ok()?.checked_sub(1));
        steps.collect::<Option<_>>().map(Self)
    }

    pub fn steps(&self) -> &[usize] {
        &self.0
    }

    pub fn child(&self, index: usize) -> Self {
        Self([self.steps(), &[index]].concat())
    }

    /// Whether this is `ancestor` or lies inside it.
    pub fn is_within(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// The id of a run of this section's children: `3.1-400`.
    pub fn of_run(&self, run: &Range<usize>) -> String {
        let first = self.child(run.start);
        if run.len() > 1 { format!("{first}-{}", run.end) } else { first.to_string() }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, step) in self.0.iter().enumerate() {
            write!(f, "{}{}", if at > 0 { "." } else { "" }, step + 1)?;
        }
        Ok(())
    }
}
