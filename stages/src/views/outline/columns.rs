//! What the rows of a list show besides their titles. That is decided for the list, never for one row.

use foldhash::HashSet;
use foldout_detectors::{Role, size};

use super::line::{Line, Opening};
use super::tuning::{Lengths, TUNING};
use crate::tree::{Id, Node};

/// The indexes of the lines that stand for the children of one section, for each such section.
pub(super) fn lists(lines: &[Line<'_>]) -> Vec<Vec<usize>> {
    let mut lists: Vec<(&Id, Vec<usize>)> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let Some((parent, _)) = line.position() else { continue };
        match lists.iter_mut().rfind(|(known, _)| *known == parent) {
            Some((_, list)) => list.push(at),
            None => lists.push((parent, vec![at])),
        }
    }
    lists.into_iter().map(|(_, list)| list).collect()
}

/// A size warns of a long read. Where most rows need one, all have it but the values shown in place.
pub(super) fn align_sizes(rows: &mut [Line<'_>]) {
    let is_section = |line: &&mut Line<'_>| line.node().is_some_and(|node| node.label().role != Role::Value);
    let sections: Vec<&mut Line<'_>> = rows.iter_mut().filter(is_section).collect();
    if sections.iter().filter(|line| line.size.is_some()).count() * 2 > sections.len() {
        for line in sections.into_iter().filter(|line| line.size.is_none()) {
            line.size = line.node().map(|node| size(node.bytes()));
        }
    }
}

/// Gives definitions their line numbers, unless they share their lines, as in minified code.
pub(super) fn number_lines(rows: &mut [Line<'_>]) {
    let spans: Option<Vec<(usize, usize)>> = rows
        .iter()
        .map(|line| line.node().map(|node| node.source().lines_of(&node.section().range)))
        .collect();
    let symbols = rows.iter().filter_map(Line::node).filter(|node| node.outer_traits().has_symbols).count();
    let Some(spans) = spans.filter(|_| symbols * 2 > rows.len()) else { return };
    let shared = spans.windows(2).filter(|pair| pair[0].1 == pair[1].0).count();
    // A minified file may have a comment on a second line.
    let is_one_line = rows.iter().filter_map(Line::node).any(|node| node.source().line_count() <= 2);
    if is_one_line || shared * 2 > rows.len() {
        return;
    }
    for (line, (first, last)) in rows.iter_mut().zip(spans) {
        line.line_numbers =
            Some(if first == last { format!("L{first}") } else { format!("L{first}-{last}") });
    }
}

/// Whether titles tell their rows apart by more than a number, as `Page 1` and `Page 2` do not.
pub(super) fn are_telling<'a, 'd: 'a>(rows: impl Iterator<Item = &'a Line<'d>>) -> bool {
    let titles = rows.map(|line| &line.title).filter(|title| !title.is_empty());
    let words: Vec<String> = titles.map(|title| title.replace(|c: char| !c.is_alphabetic(), "")).collect();
    let distinct: HashSet<&String> = words.iter().filter(|words| !words.is_empty()).collect();
    distinct.len() * 2 > words.len()
}

/// Takes the opening words from headings and definitions, in the lists where their names are enough.
pub(super) fn drop_needless_summaries(lines: &mut [Line<'_>]) {
    for list in lists(lines) {
        let rows = || list.iter().map(|&at| &lines[at]);
        let is_main = lines[..list[0]].iter().rfind(|line| line.indent < lines[list[0]].indent);
        let is_main = is_main.is_none_or(|parent| parent.opening == Opening::Wrapper);
        let is_short = is_main && list.len() <= TUNING.max_summarized;
        let has_ranges = rows().any(|line| line.node().is_none());
        let needs_summaries =
            rows().any(|line| line.has_stage_summary) || (!has_ranges && (is_short || !are_telling(rows())));
        if !needs_summaries {
            for at in list {
                if !lines[at].title.is_empty() && lines[at].node().is_some_and(is_known_by_name) {
                    lines[at].lengths = Lengths::NONE;
                }
            }
        }
    }
}

/// Whether its summary is only how it begins, and not a value or a count that could decide.
fn is_known_by_name(node: &Node<'_>) -> bool {
    let traits = node.outer_traits();
    let is_text = (traits.is_prose || traits.has_symbols) && node.label().role != Role::Value;
    (is_text && node.label().step.is_none()) || node.label().role == Role::Boilerplate
}
