//! What the line of one change says.

use std::fmt;
use std::ops::Range;

use foldout_base::ansi;
use foldout_base::lines::{head, single_spaced};
use foldout_detectors::{Step, clip, to_json};

use super::refs::without_refs;
use super::{fields, words};
use crate::tree::Node;

const SUBJECT_BYTES: usize = 80;
const OPENING_BYTES: usize = 160;
/// How much of a section is read for its opening, which may be mostly white space.
const READ_FOR_OPENING_BYTES: usize = 4 * OPENING_BYTES;
/// Differences are added to a line until it is this long.
const DIFFERENCES_BYTES: usize = 200;
/// A longer value is not turned into JSON to compare its fields.
pub(super) const MAX_RECORD_BYTES: usize = 64 << 10;

pub(super) struct Detail {
    /// What an agent knows the section by. May be empty.
    subject: String,
    pub what: String,
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dash = if self.subject.is_empty() { "" } else { " — " };
        write!(f, "{}{dash}{}", clip(&self.subject, SUBJECT_BYTES), self.what)
    }
}

/// Which section it is, and how it differs from the one that it was.
pub(super) fn of_changed(old: &Node<'_>, new: &Node<'_>) -> Detail {
    let by_field = || fields::differences(&json_of(old)?, &json_of(new)?);
    let differences = by_field().unwrap_or_else(|| words::differences(old.text(), new.text()));
    let mut listed = String::new();
    for (at, difference) in differences.iter().enumerate() {
        if at > 0 && listed.len() + difference.len() > DIFFERENCES_BYTES {
            listed.push_str("; …");
            break;
        }
        listed.push_str(if at > 0 { "; " } else { "" });
        listed.push_str(if new.traits().is_hierarchy { without_bullet(difference) } else { difference });
    }
    Detail { subject: subject(new), what: if listed.is_empty() { "only in layout".into() } else { listed } }
}

/// Children of `parent` that are new or gone: the first and last by name, or how they begin.
pub(super) fn of_run(parent: &Node<'_>, run: &Range<usize>) -> Detail {
    let (first, last) = (parent.child(run.start), parent.child(run.end - 1));
    let name = |node: &Node<'_>| clip(&node.label().title, SUBJECT_BYTES).into_owned();
    let has_names = [&first, &last].iter().all(|node| node.label().step.is_some() && !name(node).is_empty());
    let text = match (has_names, run.len()) {
        (true, 1) if first.label().summary.is_empty() => name(&first),
        (true, 1) => format!("{} — {}", name(&first), first.label().summary),
        (true, _) => format!("{} … {}", name(&first), name(&last)),
        (false, 1) => opening(&first),
        (false, _) => opening(&first) + " …",
    };
    Detail { subject: String::new(), what: clip(&text, OPENING_BYTES).into_owned() }
}

/// Its first lines as one. Those of a tree lose their bullets, and all but the first their refs.
fn opening(node: &Node<'_>) -> String {
    let text = ansi::strip(head(node.section().text(&node.source().text), READ_FOR_OPENING_BYTES));
    if !node.outer_traits().is_hierarchy {
        return single_spaced(&text);
    }
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
    let rest = without_refs(rest);
    let lines =
        [first].into_iter().chain(rest.lines()).map(|line| without_bullet(line.trim()).trim_end_matches(':'));
    single_spaced(&lines.collect::<Vec<_>>().join(" "))
}

fn without_bullet(line: &str) -> &str {
    line.strip_prefix("- ").unwrap_or(line)
}

fn json_of(node: &Node<'_>) -> Option<String> {
    let is_value = node.traits().is_data && node.bytes() <= MAX_RECORD_BYTES;
    let (source, content) = node.content();
    is_value.then(|| to_json(&source.text, content))?.map(String::from)
}

fn subject(node: &Node<'_>) -> String {
    let label = node.label();
    if node.outer_traits().is_hierarchy {
        // A single line shows itself, and a row without a name of its own is known by what is in it.
        return match (node.text().trim().contains('\n'), label.title.contains('"')) {
            (false, _) => String::new(),
            (true, true) => label.title.clone(),
            (true, false) => opening(node),
        };
    }
    if label.step == Some(Step::Item) && !label.title.is_empty() {
        return label.title.clone();
    }
    node.trail()
}
