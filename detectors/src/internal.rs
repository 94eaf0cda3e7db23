//! What the other foldout crates need. It is internal: nothing here is promised to other programs.

use std::borrow::Cow;
use std::ops::Range;

use foldout_base::deadline::{Deadline, Stopped};

pub use crate::types::{SearchUnit, Traits, plain, traits};
use crate::{Digest, Fallback, Limits, Section};

/// As [`split`](crate::split), with at most `depth` levels. Gives [`Fallback::TimedOut`] when `deadline` stops it.
pub fn split_until(
    source: &str,
    section: &Section,
    depth: usize,
    deadline: &Deadline,
) -> Result<Vec<Section>, Fallback> {
    deadline.check().map_err(|_| Fallback::TimedOut)?;
    crate::split(source, section, &Limits { depth, ..Limits::default() })
}

/// As [`digest`](crate::digest), unless `deadline` stops it.
pub fn digest_until(
    source: &str,
    parent: &Section,
    children: &[Section],
    deadline: &Deadline,
) -> Result<Digest, Stopped> {
    deadline.check()?;
    Ok(crate::digest(source, parent, children))
}

/// As [`describe_run`](crate::describe_run), unless `deadline` stops it.
pub fn describe_run_until(
    source: &str,
    parent: &Section,
    children: &[Section],
    runs: &[Range<usize>],
    deadline: &Deadline,
) -> Result<Vec<String>, Stopped> {
    deadline.check()?;
    Ok(crate::describe_run(source, parent, children, runs))
}

/// As [`to_json`](crate::to_json), unless `deadline` stops it.
pub fn to_json_until<'a>(
    source: &'a str,
    section: &Section,
    deadline: &Deadline,
) -> Result<Option<Cow<'a, str>>, Stopped> {
    deadline.check()?;
    Ok(crate::to_json(source, section))
}

/// As [`requirements`](crate::requirements), unless `deadline` stops it.
pub fn requirements_until(
    source: &str,
    range: Range<usize>,
    deadline: &Deadline,
) -> Result<Vec<Range<usize>>, Stopped> {
    deadline.check()?;
    Ok(crate::requirements(source, range))
}
