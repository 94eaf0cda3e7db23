//! Indented trees, by subtree: browser snapshots, design nodes and the output of `tree`.

mod line;

use std::cmp::Reverse;
use std::collections::HashSet;

use foldout_base::lines::{Line, head, head_lines, lines, lines_of, non_blank_lines, without_bom};
use indexmap::IndexMap;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::dialect::dialects;
use crate::text::excerpt::excerpt;
use crate::text::lines::{first_line, indent, line_count, sample_of};
use crate::text::partition::Partition;
use crate::text::runs::END_NAME_BYTES;
use crate::text::sample::{Sample, Share};
use crate::{Digest, Fallback, Format, Highlight, Kind, Label, Role, Section, clip, count, thousands};
use line::{after_margin, depth, is_element, is_filler, name, node, reference, role};

pub const EXAMPLE: &str = "shelf\n├── novels\n│   ├── one\n│   └── two\n└── poems\n";

dialects! {
    /// What a section of a tree is, unless it is a whole tree.
    enum TreeNode {
        /// A line with all that is indented under it.
        Subtree = "node",
        /// A node's own line, and those of the wrappers that are all it holds.
        Stem = "stem",
    }
}

/// How much of a subtree is read to name what is in it.
const SUBTREE_WINDOW_BYTES: usize = 12_000;
const MAX_HIGHLIGHTS: usize = 5;
/// More children than this, all of one role, are a list.
const MANY_CHILDREN: usize = 40;
const COUNTED_ROLES: usize = 200;
/// How many subtrees are compared to learn which names do not tell them apart.
const COMPARED_SUBTREES: usize = 16;

/// How much of a line is read to see whether it is a node.
const NODE_WINDOW_BYTES: usize = 1_000;
/// How many lines under a dialog are read for its words.
const DIALOG_LINES: usize = 20;

// How many are shown of each thing.
const SHOWN_ROLES: usize = 10;
const SHOWN_WRAPPERS: usize = 4;
const SHOWN_HEADINGS: usize = 6;
const SHOWN_NAMES: usize = 8;
const SHOWN_DIALOG_TEXTS: usize = 3;

// How much is shown of each thing.
const TITLE_BYTES: usize = 160;
const TITLE_BEFORE_REFERENCE_BYTES: usize = 140;
const WRAPPER_BYTES: usize = 80;
const NAME_BYTES: usize = 60;
const QUOTED_END_BYTES: usize = 40;
const NOTICE_BYTES: usize = 200;

// What it takes to be a tree: this many clear nodes among the first lines, or else this many depths.
const SAMPLE_LINES: usize = 100;
const MIN_NODES: usize = 4;
const OUTLINE_SAMPLE_LINES: usize = 200;
const MIN_DEPTHS: usize = 3;
/// In an indented outline, the depth changes once in this many lines, and one in this many is prose at most.
const LINES_PER_STEP: usize = 5;
const LINES_PER_SENTENCE: usize = 10;

pub struct Tree;

impl Detector for Tree {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        budget.check_depth()?;
        if TreeNode::of(section) == TreeNode::Stem {
            return Ok(Vec::new());
        }
        let nodes = || budget.lines(source, section.range.clone()).filter(|line| !line.is_blank());
        let stem = stem_length(nodes().map(|line| depth(line.text)));
        let mut partition = Partition::new(section.range.clone());
        if stem > 0 {
            partition.cut(section.range.start, TreeNode::Stem.format(Kind::Tree));
        }
        let mut outer = usize::MAX;
        for line in nodes().skip(stem) {
            let depth = depth(line.text);
            if depth <= outer {
                outer = depth;
                partition.cut(line.start, TreeNode::Subtree.format(Kind::Tree));
            }
        }
        Ok(partition.finish_if_several())
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let text = section.text(source);
        let own = first_line(text);
        let title = excerpt(node(own), TITLE_BYTES);
        match TreeNode::of(section) {
            TreeNode::Stem => {
                let mut wrappers = non_blank_lines(head_lines(text, SUBTREE_WINDOW_BYTES));
                let names = wrappers.clone().skip(1).filter_map(reference).map(str::to_owned).collect();
                let named = wrappers.by_ref().skip(1).filter(|line| name(line).is_some() || !is_filler(line));
                let path: Vec<String> =
                    named.take(SHOWN_WRAPPERS).map(|line| excerpt(node(line), WRAPPER_BYTES)).collect();
                let role =
                    if path.is_empty() && section.range.start > 0 { Role::Lead } else { Role::Content };
                Label { names, role, ..Label::new(title, path.join(" > ")) }
            }
            TreeNode::Subtree => {
                let key = node(own).split_once(": ").map(|(key, _)| key).filter(|key| !key.contains(' '));
                let names = [reference(own), name(own), key]
                    .into_iter()
                    .flatten()
                    .map(|name| excerpt(name, TITLE_BYTES));
                // A long name must not push the ref off the line.
                let title = match reference(own) {
                    Some(reference) if !title.contains(reference) => {
                        format!("{} {reference}", clip(&title, TITLE_BEFORE_REFERENCE_BYTES))
                    }
                    _ => title,
                };
                Label { names: names.collect(), ..Label::new(title, contents(text, 1)) }
            }
            TreeNode::Other => Label::new("", contents(text, 0)),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section], budget: &Budget) -> Digest {
        let Some((first, last)) = children.first().zip(children.last()) else { return Digest::default() };
        let mut roles = IndexMap::<&str, usize, foldhash::fast::RandomState>::default();
        let mut highlights = Vec::new();
        for line in budget.lines(source, first.range.start..last.range.end) {
            let role = role(line.text);
            if !is_filler(line.text)
                && is_element(line.text)
                && (roles.len() < COUNTED_ROLES || roles.contains_key(role))
            {
                *roles.entry(role).or_default() += 1;
            }
            if highlights.len() < MAX_HIGHLIGHTS {
                highlights.extend(notice(line, lines(source, line.end..last.range.end)));
            }
        }
        roles.sort_by_cached_key(|_, nodes| Reverse(*nodes));
        let roles: Vec<_> = roles
            .iter()
            .take(SHOWN_ROLES)
            .map(|(role, nodes)| format!("{role} {}", thousands(*nodes)))
            .collect();
        let notes = (parent.is_whole() && !roles.is_empty()).then(|| roles.join(", "));
        let role_of = |section: &Section| role(first_line(section.text(source)));
        let uniform = children.len() > MANY_CHILDREN
            && budget
                .sections(&children[1..])
                .all(|child| role_of(child) == role_of(last) && is_element(first_line(child.text(source))));
        Digest { notes: notes.into_iter().collect(), highlights, uniform, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[&[Section]],
        _: &Budget,
    ) -> Vec<String> {
        let shared = shared_names(source, children);
        let end =
            |subtree: Option<&Section>| end_name(subtree.map_or("", |subtree| subtree.text(source)), &shared);
        runs.iter().map(|run| format!("{} … {}", end(run.first()), end(run.last()))).collect()
    }
}

/// The names that several of a few `subtrees` have in them, such as that of a checkbox in every row.
fn shared_names<'a>(source: &'a str, subtrees: &[Section]) -> HashSet<&'a str> {
    let mut seen = HashSet::new();
    let mut shared = HashSet::new();
    for subtree in subtrees.iter().step_by(subtrees.len().div_ceil(COMPARED_SUBTREES).max(1)) {
        let names: HashSet<_> = telling_lines(subtree.text(source), 0).into_iter().filter_map(name).collect();
        shared.extend(names.into_iter().filter(|name| !seen.insert(*name)));
    }
    shared
}

/// What stands for the subtree at one end of a run: its ref, and the most telling name that is its own.
fn end_name(text: &str, shared: &HashSet<&str>) -> String {
    let lines = telling_lines(text, 0);
    let own = lines.iter().find(|line| name(line).is_some_and(|name| !shared.contains(name)));
    let named = own.or(lines.first()).copied().unwrap_or(first_line(text));
    let words = match name(named) {
        Some(name) => format!("\"{}\"", excerpt(name, QUOTED_END_BYTES)),
        None => excerpt(node(named), END_NAME_BYTES),
    };
    match reference(first_line(text)) {
        Some(reference) if name(named).is_some() || !words.contains(reference) => {
            format!("{reference} {words}")
        }
        _ => words,
    }
}

/// How many lines at the start each hold all that follows them.
fn stem_length(depths: impl Iterator<Item = usize>) -> usize {
    let mut stem: Vec<usize> = Vec::new();
    let mut has_branched = false;
    for depth in depths {
        while stem.pop_if(|outer| *outer >= depth).is_some() {
            has_branched = true;
        }
        if !has_branched {
            stem.push(depth);
        } else if stem.is_empty() {
            break;
        }
    }
    // A chain that never branches ends in its one child.
    if has_branched { stem.len() } else { stem.len().saturating_sub(1) }
}

/// The lines that say most about a subtree: its headings, or else whatever has a name.
fn telling_lines(text: &str, skip: usize) -> Vec<&str> {
    let named = || {
        non_blank_lines(head_lines(text, SUBTREE_WINDOW_BYTES)).skip(skip).filter(|line| name(line).is_some())
    };
    let headings: Vec<&str> = named().filter(|line| role(line) == "heading").take(SHOWN_HEADINGS).collect();
    if headings.len() > 1 {
        headings
    } else {
        headings.into_iter().chain(named().take(SHOWN_NAMES)).collect()
    }
}

/// What lies under the first `skip` lines of `text`. Controls keep their refs.
fn contents(text: &str, skip: usize) -> String {
    let own = name(first_line(text)).filter(|_| skip > 0);
    let mut seen: Vec<&str> = own.into_iter().collect();
    let mut items = Vec::new();
    for line in telling_lines(text, skip) {
        let Some(name) = name(line).filter(|name| !seen.iter().any(|seen| seen.contains(name))) else {
            continue;
        };
        seen.push(name);
        items.push(match reference(line).filter(|_| !is_filler(line)) {
            Some(reference) => format!("{} \"{}\" {reference}", role(line), excerpt(name, NAME_BYTES)),
            None => format!("\"{}\"", excerpt(name, NAME_BYTES)),
        });
    }
    if items.is_empty() {
        let below = || non_blank_lines(head_lines(text, SUBTREE_WINDOW_BYTES)).skip(skip);
        let outer = below().next().map(depth);
        items.extend(
            below()
                .filter(|line| Some(depth(line)) == outer)
                .take(SHOWN_NAMES)
                .map(|line| excerpt(node(line), NAME_BYTES)),
        );
    }
    match line_count(text).saturating_sub(skip) {
        lines if lines <= items.len() => items.join(", "),
        lines => format!("{}: {}", count(lines, "line"), items.join(", ")),
    }
}

/// A dialog, an alert or the focused element: what an agent must see to know how its action went.
fn notice<'a>(line: Line<'a>, after: impl Iterator<Item = Line<'a>>) -> Option<Highlight> {
    let is_message =
        matches!(role(line.text), "alert" | "alertdialog" | "dialog" | "status") && is_element(line.text);
    let is_focused = (line.text.contains(" [active]") || line.text.contains(" focused"))
        && is_element(line.text)
        && !is_filler(line.text)
        && role(line.text) != "RootWebArea";
    if !is_message && !is_focused {
        return None;
    }
    let inside = after.take(DIALOG_LINES).take_while(|below| depth(below.text) > depth(line.text));
    let words: Vec<&str> = inside.filter_map(|below| name(below.text)).take(SHOWN_DIALOG_TEXTS).collect();
    let text = [excerpt(node(line.text), NOTICE_BYTES), excerpt(&words.join(" … "), NOTICE_BYTES)].join(" ");
    let has_words = is_focused || !words.is_empty() || name(line.text).is_some();
    has_words.then(|| Highlight { range: line.start..line.end, text: text.trim_end().to_owned() })
}

/// Whether `line` is clearly a node of one of the trees that this module reads.
pub fn is_node_line(line: &str) -> bool {
    let line = head(line, NODE_WINDOW_BYTES);
    let margin = &line[..line.len() - after_margin(line).len()];
    let is_drawn = margin.contains(['├', '└']) || margin.ends_with("|-- ") || margin.ends_with("`-- ");
    // Playwright leaves refs out of some snapshots.
    let is_aria = after_margin(line).starts_with("- ")
        && matches!(role(line), "link" | "button" | "heading" | "listitem" | "cell" | "row" | "/url")
        && (line.contains(" \"") || line.contains("/url: ") || line.ends_with("listitem:"));
    let is_marked = after_margin(line).starts_with(['-', 'u', '[']) && is_element(line);
    (is_drawn && !node(line).is_empty() && !line.ends_with(['┤', '┘'])) || is_aria || is_marked
}

pub fn explains(sample: &Sample) -> Share {
    sample.share(|line| {
        after_margin(line).len() < line.len() || is_node_line(line) || !super::log::is_log_line(line)
    })
}

pub fn sniff(text: &str) -> Option<Format> {
    let lines = || non_blank_lines(head_lines(without_bom(text), SUBTREE_WINDOW_BYTES)).take(SAMPLE_LINES);
    let nodes = lines().filter(|line| is_node_line(line)).count();
    (nodes >= MIN_NODES && nodes * 3 >= lines().count()).then(|| Kind::Tree.into())
}

pub fn guess(text: &str) -> Option<Format> {
    is_indented_outline(sample_of(text)).then(|| Kind::Tree.into())
}

/// Whether `sample` is short lines at many depths, with no sentences.
fn is_indented_outline(sample: &str) -> bool {
    let lines: Vec<&str> = non_blank_lines(sample).take(OUTLINE_SAMPLE_LINES).collect();
    let mut depths: Vec<usize> = lines.iter().map(|line| indent(line)).collect();
    let steps = depths.windows(2).filter(|pair| pair[0] != pair[1]).count();
    depths.sort_unstable();
    depths.dedup();
    let sentences = lines.iter().filter(|line| line.ends_with(['.', ',', ';', '{'])).count();
    let blanks = lines_of(sample).take(OUTLINE_SAMPLE_LINES).filter(|line| line.is_blank()).count();
    depths.len() >= MIN_DEPTHS
        && steps * LINES_PER_STEP >= lines.len()
        && (sentences + blanks) * LINES_PER_SENTENCE < lines.len()
}
