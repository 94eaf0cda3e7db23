//! Where a parse went wrong, and what that spoils.

use std::ops::Range;

use foldout_base::lines::non_blank_lines;
use tree_sitter::Node;

use crate::budget::Budget;

/// What a parser that lost its way had to make up.
const CLOSERS: [&str; 5] = ["}", "end", "fi", "done", "esac"];

#[derive(Default)]
pub struct Flaws {
    /// How many lines have something that the grammar has no place for.
    pub lines: usize,
    /// The errors that may hide a definition or run two together, in order and apart.
    gaps: Vec<Range<usize>>,
}

impl Flaws {
    /// For a text that was not parsed, in which any definition may have been missed.
    pub fn throughout(code: &str) -> Self {
        Self { lines: 0, gaps: std::iter::once(0..code.len()).collect() }
    }

    pub fn of(root: Node, code: &str, budget: &Budget) -> Self {
        let mut flaws = Self::default();
        let mut last_row = None;
        // Each node, and whether the grammar passed over it.
        let mut pending = vec![(root, false)];
        while let Some((node, is_skipped)) = pending.pop()
            && budget.spend(0).is_ok()
        {
            let row = node.start_position().row;
            if (is_skipped || node.is_error() || node.is_missing()) && last_row.replace(row) != Some(row) {
                flaws.lines += 1;
            }
            if node.is_error() {
                flaws.lines += unread_lines(node, code).saturating_sub(1);
            }
            if is_gap(node) && flaws.gaps.last().is_none_or(|last| last.end <= node.start_byte()) {
                flaws.gaps.push(node.byte_range());
            }
            if node.has_error() {
                let first = pending.len();
                let is_token = |child: Node| child.child_count() == 0 && !child.is_extra();
                let children = node.children(&mut node.walk()).collect::<Vec<_>>();
                pending.extend(children.into_iter().map(|child| (child, node.is_error() && is_token(child))));
                pending[first..].reverse();
            }
        }
        flaws
    }

    pub fn gap_bytes(&self) -> usize {
        self.gaps.iter().map(Range::len).sum()
    }

    /// Whether the definitions in `range` may be more or fewer than were found.
    pub fn spoil(&self, range: &Range<usize>) -> bool {
        let next = self.gaps.partition_point(|gap| gap.end < range.start);
        self.gaps.get(next).is_some_and(|gap| gap.start <= range.end)
    }
}

/// How many lines of an error are in none of its children, since not even a token was found there.
fn unread_lines(error: Node, code: &str) -> usize {
    let lines = |range: Range<usize>| non_blank_lines(code.get(range).unwrap_or_default()).count();
    let (mut unread, mut at) = (0, error.start_byte());
    for child in error.children(&mut error.walk()) {
        unread += lines(at..child.start_byte());
        at = child.end_byte();
    }
    unread + lines(at..error.end_byte())
}

/// An unknown word, such as a macro, leaves the definitions around it as they are.
fn is_gap(node: Node) -> bool {
    if node.is_missing() {
        return CLOSERS.contains(&node.kind());
    }
    let is_one_word = node.child_count() <= 1
        && node.child(0).is_none_or(|only| only.is_named())
        && node.start_position().row == node.end_position().row;
    node.is_error() && !is_one_word
}
