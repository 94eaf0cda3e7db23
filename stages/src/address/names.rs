//! Headings, keys and symbols: `Install`, `next_cursor`, `Parser.parse`.

use std::collections::VecDeque;

use foldout_detectors::{Label, Role, Step, clip, one_line, thousands};
use regex::{Regex, RegexBuilder};

use super::nearest::nearest;
use crate::error::{Error, quoted};
use crate::tree::Node;

/// How many sections one lookup may label, and how many namesakes it collects.
const MAX_VISITS: usize = 100_000;
const MAX_VISITS_FOR_ADVICE: usize = 10_000;
const MAX_FOUND: usize = 200;
/// How many namesakes an error lists.
const MAX_LISTED: usize = 10;
const SUGGESTED_NAMES_PER_SECTION: usize = 2;
const SUGGESTION_BYTES: usize = 80;
const MAX_CLUE_BYTES: usize = 40;

/// How well a label answers to a name, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    IgnoringCase,
    /// Without the heading's number, owner or parameters.
    Bare,
}

pub(super) fn resolve<'d>(root: &Node<'d>, name: &str) -> Result<Node<'d>, Error> {
    let without_hashes = name.trim_start_matches('#').trim();
    let name = if without_hashes.is_empty() { name } else { without_hashes };
    let mut found = find(root, name, &[]);
    let steps: Vec<&str> =
        name.split(['.', ':', '>', '#', '/']).map(str::trim).filter(|step| !step.is_empty()).collect();
    if found.is_empty()
        && let [owners @ .., last] = steps.as_slice()
        && !owners.is_empty()
    {
        found = find(root, last, owners);
    }
    match found.as_slice() {
        [] => Err(no_such(root, name)),
        [only] => Ok(only.clone()),
        several => Err(ambiguous(name, several)),
    }
}

/// The one section that is called exactly this.
pub(super) fn exact<'d>(root: &Node<'d>, name: &str) -> Option<Node<'d>> {
    let found = find(root, name, &[]);
    let [only] = found.as_slice() else { return None };
    let label = only.label();
    let has_name = label.role == Role::Named || matches!(label.step, Some(Step::Key(_)));
    (has_name && fit(label, name) == Some(Fit::Exact)).then(|| only.clone())
}

/// The sections that fit `name` best, inside sections that fit `owners`.
fn find<'d>(root: &Node<'d>, name: &str, owners: &[&str]) -> Vec<Node<'d>> {
    let mut found: Vec<(Fit, Node<'d>)> = Vec::new();
    walk(root, clue(name).as_ref(), MAX_VISITS, |node| {
        // A key or top-level name hides its namesakes further down, which have longer names of their own.
        let hides = |(fit, known): &(Fit, Node<'_>)| {
            *fit == Fit::Exact
                && known.depth() < node.depth()
                && (known.depth() == 1 || known.label().step.is_some())
        };
        if found.len() >= MAX_FOUND || found.iter().any(hides) {
            return false;
        }
        if let Some(fit) = fit(node.label(), name).filter(|_| is_inside(node, owners))
            && !found.iter().any(|(better, known)| *better <= fit && node.id().is_within(known.id()))
        {
            found.push((fit, node.clone()));
        }
        true
    });
    let rank = |(fit, node): &(Fit, Node<'_>)| (*fit, node.label().role == Role::Lead);
    let best = found.iter().map(rank).min();
    found.into_iter().filter(|entry| Some(rank(entry)) == best).map(|(_, node)| node).collect()
}

fn is_inside(node: &Node<'_>, owners: &[&str]) -> bool {
    let mut ancestors = node.lineage().skip(1);
    owners.iter().rev().all(|owner| ancestors.any(|ancestor| fit(ancestor.label(), owner).is_some()))
}

/// Visits the tree level by level while `visit` says so, skipping sections whose text lacks `clue`.
pub(super) fn walk<'d>(
    root: &Node<'d>,
    clue: Option<&Regex>,
    max_visits: usize,
    mut visit: impl FnMut(&Node<'d>) -> bool,
) {
    let mut pending = VecDeque::from([root.clone()]);
    let mut visits = 0;
    while let Some(parent) = pending.pop_front() {
        let level = parent.children();
        for (index, section) in level.sections.iter().enumerate() {
            root.job().check();
            let text = level.source.slice(&(section.outer_start()..section.range.end));
            if !level.is_assembled() && clue.is_some_and(|clue| !clue.is_match(text)) {
                continue;
            }
            let child = parent.child(index);
            visits += 1;
            if visits > max_visits || !visit(&child) {
                return;
            }
            // Parsing every snippet of a manual would be slow, and its symbols are only examples.
            let is_snippet =
                child.outer_traits().has_symbols && !level.traits().has_symbols && !child.is_large();
            if !is_snippet && child.label().role != Role::Value {
                pending.push_back(child);
            }
        }
    }
}

/// The longest plain word of a name, which no markup or escape can have changed.
pub(super) fn clue(name: &str) -> Option<Regex> {
    let word = name.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|word| word.len())?;
    RegexBuilder::new(word.get(..word.len().min(MAX_CLUE_BYTES))?)
        .case_insensitive(true)
        .unicode(false)
        .build()
        .ok()
}

fn names(label: &Label) -> impl Iterator<Item = &str> {
    let key = match &label.step {
        Some(Step::Key(key)) => Some(key),
        _ => None,
    };
    label.names.iter().chain(key).chain([&label.title]).map(String::as_str).filter(|name| !name.is_empty())
}

fn fit(label: &Label, wanted: &str) -> Option<Fit> {
    if names(label).any(|name| name == wanted) {
        return Some(Fit::Exact);
    }
    let plain = |name: &str| name.replace(['`', '*'], "").trim_end_matches([':', '.']).to_lowercase();
    let wanted = plain(wanted);
    if names(label).any(|name| plain(name) == wanted) {
        return Some(Fit::IgnoringCase);
    }
    let title = plain(&label.title);
    let unnumbered = title.trim_start_matches(|c: char| !c.is_alphabetic());
    let signature = unnumbered.split('(').next().unwrap_or_default().trim();
    let symbol = signature.rsplit(['.', ':']).next().unwrap_or_default().trim();
    let wanted = wanted.trim_end_matches("()");
    (label.role == Role::Named && !wanted.is_empty() && [unnumbered, signature, symbol].contains(&wanted))
        .then_some(Fit::Bare)
}

fn ambiguous(name: &str, found: &[Node<'_>]) -> Error {
    let listed: String =
        found.iter().take(MAX_LISTED).map(|node| format!("\n[{}] {}", node.cite(), node.trail())).collect();
    let count =
        if found.len() >= MAX_FOUND { format!("At least {MAX_FOUND}") } else { thousands(found.len()) };
    let more = if found.len() > MAX_LISTED { "\n… use search or jq for them all." } else { "" };
    Error::BadQuery(format!("{count} sections are called {}. Give one's id:{listed}{more}", quoted(name)))
}

fn no_such(root: &Node<'_>, name: &str) -> Error {
    let mut known = Vec::new();
    walk(root, None, MAX_VISITS_FOR_ADVICE, |node| {
        if node.label().role != Role::Lead {
            let owner = node.parent().filter(|parent| parent.depth() > 0 && name.contains('.'));
            let qualified = owner.map(|owner| format!("{}.{}", owner.name(), node.name()));
            let own = names(node.label()).take(SUGGESTED_NAMES_PER_SECTION).map(str::to_owned);
            known.extend(own.chain(qualified).map(|name| (name, node.clone())));
        }
        true
    });
    let mut seen = foldhash::HashSet::default();
    let near = nearest(name, known).into_iter().filter(|(_, node)| seen.insert(node.id().clone()));
    let listed: String = near
        .map(|(name, node)| format!("\n[{}] {}", node.cite(), clip(&one_line(&name), SUGGESTION_BYTES)))
        .collect();
    let nearest = if listed.is_empty() { "" } else { " The nearest:" };
    Error::BadQuery(format!(
        "No section is called {}. To find it in the text, use search.{nearest}{listed}",
        quoted(name)
    ))
}
