//! Indented trees, by subtree: browser snapshots, design nodes and the output of `tree`.

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;

use super::lines::{Line, excerpt, filled_lines, first_line, head, head_lines, line_count, lines};
use super::tiles::{Clock, Tiles, format};
use crate::detector::Detector;
use crate::{
    Digest, Fallback, Format, Highlight, Kind, Label, Limits, Role, Section, clip, count, thousands,
};

/// A line with all that is indented under it.
const NODE: &str = "node";
/// A node's own line, and those of the wrappers that are all it holds.
const STEM: &str = "stem";

/// How much of a subtree is read to name what is in it.
const SAMPLE: usize = 12_000;
const MAX_HIGHLIGHTS: usize = 5;

/// Roles that say nothing of what a subtree is for.
const FILLER_ROLES: &[&str] =
    &["generic", "text", "StaticText", "InlineTextBox", "none", "paragraph", "ignored", ""];

pub(super) struct Tree;

impl Detector for Tree {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let mut clock = Clock::start(limits)?;
        if section.format.dialect == STEM {
            return Ok(Vec::new());
        }
        let nodes = || lines(source, section.range.clone()).filter(|line| !line.is_blank());
        let stem = stem_length(nodes().map(|line| depth(line.text)), &mut clock)?;
        let mut tiles = Tiles::new(section.range.clone());
        if stem > 0 {
            tiles.cut(section.range.start, format(Kind::Tree, STEM));
        }
        let mut outer = usize::MAX;
        for line in nodes().skip(stem) {
            clock.tick()?;
            let depth = depth(line.text);
            if depth <= outer {
                outer = depth;
                tiles.cut(line.start, format(Kind::Tree, NODE));
            }
        }
        Ok(tiles.several())
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let text = section.text(source);
        let own = first_line(text);
        let title = excerpt(node(own), 160);
        match section.format.dialect.as_str() {
            STEM => {
                let mut wrappers = filled_lines(head_lines(text, SAMPLE));
                let names = wrappers.clone().skip(1).filter_map(reference).map(str::to_owned).collect();
                let named = wrappers.by_ref().skip(1).filter(|line| name(line).is_some() || !is_filler(line));
                let path: Vec<String> = named.take(4).map(|line| excerpt(node(line), 80)).collect();
                let role =
                    if path.is_empty() && section.range.start > 0 { Role::Lead } else { Role::Content };
                Label { names, role, ..Label::new(title, path.join(" > ")) }
            }
            NODE => {
                let key = node(own).split_once(": ").map(|(key, _)| key).filter(|key| !key.contains(' '));
                let names =
                    [reference(own), name(own), key].into_iter().flatten().map(|name| excerpt(name, 160));
                // A long name must not push the ref off the line.
                let title = match reference(own) {
                    Some(reference) if !title.contains(reference) => {
                        format!("{} {reference}", clip(&title, 140))
                    }
                    _ => title,
                };
                Label { names: names.collect(), ..Label::new(title, contents(text, 1)) }
            }
            _ => Label::new("", contents(text, 0)),
        }
    }

    fn digest(&self, source: &str, parent: &Section, children: &[Section]) -> Digest {
        let Some((first, last)) = children.first().zip(children.last()) else { return Digest::default() };
        let mut roles = IndexMap::<&str, usize, foldhash::fast::RandomState>::default();
        let mut highlights = Vec::new();
        let mut nodes = lines(source, first.range.start..last.range.end);
        while let Some(line) = nodes.next() {
            let role = role(line.text);
            if !is_filler(line.text)
                && is_element(line.text)
                && (roles.len() < 200 || roles.contains_key(role))
            {
                *roles.entry(role).or_default() += 1;
            }
            if highlights.len() < MAX_HIGHLIGHTS {
                highlights.extend(notice(line, nodes.clone()));
            }
        }
        roles.sort_by_cached_key(|_, nodes| Reverse(*nodes));
        let roles: Vec<_> =
            roles.iter().take(10).map(|(role, nodes)| format!("{role} {}", thousands(*nodes))).collect();
        let notes = (parent.format.dialect.is_empty() && !roles.is_empty()).then(|| roles.join(", "));
        let role_of = |section: &Section| role(first_line(section.text(source)));
        let uniform = children.len() > 40
            && children[1..]
                .iter()
                .all(|child| role_of(child) == role_of(last) && is_element(first_line(child.text(source))));
        Digest { notes: notes.into_iter().collect(), highlights, uniform, ..Digest::default() }
    }

    fn describe_runs(
        &self,
        source: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        let end = |section: Option<&Section>| {
            let text = section.map_or("", |section| section.text(source));
            let named = telling_lines(text, 0).into_iter().next().unwrap_or(first_line(text));
            let words = name(named)
                .map_or_else(|| excerpt(node(named), 48), |name| format!("\"{}\"", excerpt(name, 40)));
            reference(first_line(text)).map(|reference| format!("{reference} ")).unwrap_or_default() + &words
        };
        let runs = runs.iter().map(|run| children.get(run.clone()).unwrap_or_default());
        runs.map(|run| format!("{} … {}", end(run.first()), end(run.last()))).collect()
    }
}

/// How many lines at the start each hold all that follows them.
fn stem_length(depths: impl Iterator<Item = usize>, clock: &mut Clock) -> Result<usize, Fallback> {
    let mut stem: Vec<usize> = Vec::new();
    let mut has_branched = false;
    for depth in depths {
        clock.tick()?;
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
    Ok(if has_branched { stem.len() } else { stem.len().saturating_sub(1) })
}

fn is_margin(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '│' | '├' | '└' | '─' | '┬')
}

/// `line` without its indent or the branches drawn before it.
fn after_margin(line: &str) -> &str {
    let rest = line.trim_ascii_start();
    if rest.as_bytes().first().is_some_and(|&byte| byte.is_ascii() && !b"|`+".contains(&byte)) {
        return rest;
    }
    let rest = rest.trim_start_matches(|c| is_margin(c) || matches!(c, '|' | '`' | '+'));
    rest.strip_prefix("-- ").unwrap_or(rest)
}

fn depth(line: &str) -> usize {
    line[..line.len() - after_margin(line).len()].chars().count()
}

/// What `line` says of its node.
fn node(line: &str) -> &str {
    let text = after_margin(line).trim_ascii_end();
    let text = text.strip_prefix("- ").unwrap_or(text);
    let text = text.strip_suffix(':').unwrap_or(text);
    text.strip_prefix('\'').and_then(|quoted| quoted.strip_suffix('\'')).unwrap_or(text)
}

/// `button`, or Figma's `FRAME`.
fn role(line: &str) -> &str {
    let text = head(node(line), 80);
    let text =
        if text.starts_with("uid=") { text.split_once(' ').map_or("", |(_, rest)| rest) } else { text };
    text.trim_start_matches(['[', '\'']).split([' ', ':', ']']).next().unwrap_or_default()
}

fn is_filler(line: &str) -> bool {
    let role = role(line);
    FILLER_ROLES.contains(&role) || role.starts_with('/')
}

/// The quoted name of an element, or the text after its ref.
fn name(line: &str) -> Option<&str> {
    let text = node(head(line, 2_000));
    let quoted = || Some(text.split_once(" \"")?.1.split('"').next().unwrap_or_default());
    let inline = || text.strip_prefix("text: ").or_else(|| text.split_once("]: ").map(|(_, text)| text));
    quoted().or_else(inline).filter(|name| name.contains(char::is_alphanumeric))
}

/// What a tool call names the element by: `e12`, `1_5` or `1:2`.
fn reference(line: &str) -> Option<&str> {
    let text = node(line);
    let rest = match text.strip_prefix("uid=") {
        Some(rest) => rest,
        None if text.starts_with('[') => text.split_once("\" #")?.1,
        None => text.rsplit_once("[ref=")?.1,
    };
    rest.split([' ', ']']).next().filter(|reference| (1..=64).contains(&reference.len()))
}

fn is_element(line: &str) -> bool {
    reference(line).is_some()
}

/// The lines that say most about a subtree: its headings, or else whatever has a name.
fn telling_lines(text: &str, skip: usize) -> Vec<&str> {
    let named = || filled_lines(head_lines(text, SAMPLE)).skip(skip).filter(|line| name(line).is_some());
    let headings: Vec<&str> = named().filter(|line| role(line) == "heading").take(6).collect();
    if headings.len() > 1 { headings } else { headings.into_iter().chain(named().take(8)).collect() }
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
            Some(reference) => format!("{} \"{}\" {reference}", role(line), excerpt(name, 60)),
            None => format!("\"{}\"", excerpt(name, 60)),
        });
    }
    if items.is_empty() {
        let below = || filled_lines(head_lines(text, SAMPLE)).skip(skip);
        let outer = below().next().map(depth);
        items.extend(
            below().filter(|line| Some(depth(line)) == outer).take(8).map(|line| excerpt(node(line), 60)),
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
    let inside = after.take(20).take_while(|below| depth(below.text) > depth(line.text));
    let words: Vec<&str> = inside.filter_map(|below| name(below.text)).take(3).collect();
    let text = [excerpt(node(line.text), 200), excerpt(&words.join(" … "), 200)].join(" ");
    let has_words = is_focused || !words.is_empty() || name(line.text).is_some();
    has_words.then(|| Highlight { range: line.start..line.end, text: text.trim_end().to_owned() })
}

/// Whether `line` is clearly a node of one of the trees that this module reads.
pub(super) fn is_node_line(line: &str) -> bool {
    let line = head(line, 1_000);
    let margin = &line[..line.len() - after_margin(line).len()];
    let is_drawn = margin.contains(['├', '└']) || margin.ends_with("|-- ") || margin.ends_with("`-- ");
    // Playwright leaves refs out of some snapshots.
    let is_aria = after_margin(line).starts_with("- ")
        && matches!(role(line), "link" | "button" | "heading" | "listitem" | "cell" | "row" | "/url")
        && (line.contains(" \"") || line.contains("/url: ") || line.ends_with("listitem:"));
    let is_marked = after_margin(line).starts_with(['-', 'u', '[']) && is_element(line);
    (is_drawn && !node(line).is_empty() && !line.ends_with(['┤', '┘'])) || is_aria || is_marked
}

pub(super) fn sniff(text: &str) -> Option<Format> {
    let lines = || filled_lines(head_lines(text, SAMPLE)).take(100);
    let nodes = lines().filter(|line| is_node_line(line)).count();
    (nodes >= 4 && nodes * 3 >= lines().count()).then(|| Kind::Tree.into())
}
