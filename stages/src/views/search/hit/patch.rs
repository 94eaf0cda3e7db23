//! Which line of its file a line of a diff is.

use foldout_base::ansi;
use foldout_base::lines::{head, lines};

use super::row::Row;
use crate::tree::{Id, Node};

/// Enough of a line to see what it is.
const LINE_START_BYTES: usize = 80;

/// Counts its way through a hunk. It goes on from the last hit, so that a long hunk is read once.
#[derive(Default)]
pub(super) struct FileLines {
    hunk: Id,
    /// The start of the next line, and its numbers in the old and the new file.
    at: usize,
    old: usize,
    new: usize,
}

impl FileLines {
    /// Remarks on the row that holds `focus`.
    pub fn annotate(&mut self, node: &Node<'_>, rows: &mut [Row], focus: usize) {
        let Some((hunk, starts)) = node.lineage().find_map(|node| Some((node, first_lines(node.text())?)))
        else {
            return;
        };
        // A long hunk's first stretch starts as the hunk does.
        let hunk = hunk
            .parent()
            .filter(|parent| parent.section().range.start == hunk.section().range.start && parent.depth() > 0)
            .unwrap_or(hunk);
        let (source, content) = hunk.content();
        let Some(header) = lines(&source.text, content.range.clone()).next() else { return };
        let Some(row) = rows
            .iter_mut()
            .rev()
            .find(|row| row.start().is_some_and(|start| (header.end..=focus).contains(&start)))
        else {
            return;
        };
        let start = row.start().unwrap_or(focus);
        if self.hunk != *hunk.id() || self.at > start || self.at < header.end {
            *self = Self { hunk: hunk.id().clone(), at: header.end, old: starts.0, new: starts.1 };
        }
        for line in lines(&source.text, self.at..content.range.end) {
            hunk.job().check();
            let mark = ansi::strip(head(line.text, LINE_START_BYTES)).bytes().next();
            if line.end > start {
                row.remark = match mark {
                    Some(b'-') => format!("old line {}", self.old),
                    Some(b'+' | b' ') => format!("line {}", self.new),
                    _ => String::new(),
                };
                return;
            }
            self.old += usize::from(!matches!(mark, Some(b'+' | b'\\')));
            self.new += usize::from(!matches!(mark, Some(b'-' | b'\\')));
            self.at = line.end;
        }
    }
}

/// The two first lines in `@@ -12,5 +14,7 @@`, if `text` starts with that.
fn first_lines(text: &str) -> Option<(usize, usize)> {
    let header = ansi::strip(head(text, LINE_START_BYTES));
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" +")?;
    let number = |span: &str| span.split([',', ' ']).next()?.parse::<u32>().ok();
    Some((number(old)? as usize, number(new)? as usize))
}
