//! What many hits are, with counts: by template, by field or by section, and by the text that matched.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use foldout_detectors::internal::{digest_until, line_templates};
use foldout_detectors::{Section, Step, clip, one_line, thousands};

use super::corpus::{Corpus, Found, UnitKind};
use super::locator::Locator;
use super::matcher::Matcher;
use crate::tree::{Node, Tree};

const MAX_TEMPLATES: usize = 6;
const TEMPLATE_BYTES: usize = 140;
/// The most for one list of names with their counts, and for one of the names.
const LIST_BYTES: usize = 400;
const NAME_BYTES: usize = 70;
/// A pattern is matched again in no more hits than this.
const MAX_REMATCHED: usize = 20_000;

/// A few lines about `found`, which must be in document order. The most telling come first.
pub(super) fn of(tree: Tree<'_>, corpus: &Corpus, matcher: &Matcher, found: &[Found]) -> Vec<String> {
    let Some(first) = found.first() else { return Vec::new() };
    let node = Locator::new(tree, corpus).node_of(first.unit);
    let traits = node.outer_traits();
    let is_log = traits.titles_repeat_text
        && !traits.is_hierarchy
        && traits.byline.is_none()
        && found.iter().all(|hit| corpus.units[hit.unit].kind == UnitKind::Line);
    let mut lines: Vec<String> = by_match(tree, corpus, matcher, found).into_iter().collect();
    lines.extend(if is_log { by_template(tree, corpus, found) } else { by_holder(corpus, &node, found) });
    lines.iter().map(|line| one_line(line).into_owned()).collect()
}

fn by_template(tree: Tree<'_>, corpus: &Corpus, found: &[Found]) -> Vec<String> {
    let lines = found.iter().inspect(|_| tree.job.check()).map(|hit| corpus.text_of(hit.unit).trim_end());
    let mut templates = line_templates(lines, MAX_TEMPLATES);
    templates.retain(|(pattern, hits)| *hits > 1 && !pattern.is_empty());
    let others = found.len() - templates.iter().map(|(_, hits)| hits).sum::<usize>();
    let listed = templates
        .iter()
        .map(|(pattern, hits)| format!("{}× {}", thousands(*hits), clip(pattern, TEMPLATE_BYTES)));
    let rest = (others > 0 && !templates.is_empty()).then(|| format!("{}× other lines", thousands(others)));
    listed.chain(rest).collect()
}

/// For a pattern that matches different texts. Only the first match of each hit is counted.
fn by_match(tree: Tree<'_>, corpus: &Corpus, matcher: &Matcher, found: &[Found]) -> Option<String> {
    if !matches!(matcher, Matcher::Pattern(_)) || found.len() > MAX_REMATCHED {
        return None;
    }
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for hit in found {
        tree.job.check();
        *counts.entry(&corpus.text[matcher.match_at(&corpus.text, hit.offset?)]).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(text, hits)| (Reverse(hits), text));
    let (commonest, most) = *counts.first()?;
    let do_differ = counts.iter().any(|(text, _)| !text.eq_ignore_ascii_case(commonest));
    let counts = counts.into_iter().map(|(text, hits)| (text.to_owned(), hits));
    (do_differ && most > 1).then(|| format!("By first match: {}", listed(counts)))
}

/// Goes by the children of the smallest section that holds all the hits.
fn by_holder(corpus: &Corpus, first: &Node<'_>, found: &[Found]) -> Vec<String> {
    let ends = [found[0], found[found.len() - 1]];
    let holds_all = |parent: &&Node<'_>| ends.iter().all(|&hit| child_with(corpus, parent, hit).is_some());
    let Some(parent) = first.lineage().skip(1).find(holds_all) else { return Vec::new() };
    let watched = found.iter().inspect(|_| parent.job().check());
    let children: Vec<usize> = watched.filter_map(|&hit| child_with(corpus, parent, hit)).collect();
    let mut counts: Vec<(usize, usize)> =
        children.chunk_by(usize::eq).map(|run| (run[0], run.len())).collect();
    let level = parent.children();
    if counts.len() < 2 {
        return Vec::new();
    }
    if level.traits().is_data && !level.is_assembled() && level.label(counts[0].0).step == Some(Step::Item) {
        let records: Vec<Section> = counts.iter().map(|&(child, _)| level.sections[child].clone()).collect();
        let digest = parent
            .job()
            .stoppable(|deadline| digest_until(&level.source.text, &level.parent, &records, deadline));
        // The first note on a table is the names of its columns.
        let notes = digest.notes.into_iter().skip(usize::from(level.traits().rows_need_header));
        let facts: Vec<String> = digest.summary.into_iter().chain(notes).collect();
        let mut line = String::new();
        for fact in facts {
            if line.len() + fact.len() <= LIST_BYTES {
                line.extend([if line.is_empty() { "They are in " } else { "; " }, &fact]);
            }
        }
        return vec![line];
    }
    counts.sort_by_key(|&(_, hits)| Reverse(hits));
    if parent.child(counts[0].0).name().is_empty() {
        return Vec::new();
    }
    let name = |child: Node<'_>| {
        if child.name().is_empty() { format!("[{}]", child.cite()) } else { child.name().into() }
    };
    vec![format!(
        "By section: {}",
        listed(counts.into_iter().map(|(child, hits)| (name(parent.child(child)), hits)))
    )]
}

/// Which child of `parent` holds a hit.
fn child_with(corpus: &Corpus, parent: &Node<'_>, hit: Found) -> Option<usize> {
    let anchor = corpus.anchor_of(hit.unit);
    let level = parent.children();
    if !Arc::ptr_eq(&level.source, &anchor.source) {
        return anchor.id.steps().strip_prefix(parent.id().steps())?.first().copied();
    }
    let start = corpus.units[hit.unit].range.start;
    level.holder_of(&(start..start + 1))
}

/// `a ×12, b ×3, c, +40 more`, as far as there is room.
fn listed(mut counts: impl ExactSizeIterator<Item = (String, usize)>) -> String {
    let mut list = String::new();
    while list.len() + NAME_BYTES < LIST_BYTES {
        let Some((name, hits)) = counts.next() else { break };
        list.extend([if list.is_empty() { "" } else { ", " }, &clip(&name, NAME_BYTES)]);
        if hits > 1 {
            list.extend([" ×", &thousands(hits)]);
        }
    }
    if counts.len() > 0 {
        list.extend([", +", &thousands(counts.len()), " more"]);
    }
    list
}
