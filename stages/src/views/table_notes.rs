//! What goes with the rows of a table when a program reads them: the parts that it did not get, and the
//! columns that are not what they seem.

use std::ops::Range;

use foldout_detectors::internal::{are_tables, column_remarks, non_row};
use foldout_detectors::thousands;

use crate::tree::{Node, Span};
use crate::work::jq::join_sentences;

const NAMED_PARTS: usize = 3;

#[derive(Default)]
pub(super) struct TableNotes {
    /// Some of what was left out may be data, so an answer may be only a part.
    pub caveat: Option<String>,
    /// What is worth knowing, though the rows are complete.
    pub remark: Option<String>,
}

impl TableNotes {
    /// For `subject`, the data that was found in `asked`. Only the columns that `is_used` are remarked on.
    pub fn of(asked: &Span<'_>, subject: &Span<'_>, is_used: impl Fn(&str) -> bool) -> Self {
        if !subject.traits().rows_need_header {
            return Self::default();
        }
        let Some((table, run)) = subject.parts() else { return Self::default() };
        let level = table.children();
        let sections = &level.sections[run.clone()];
        let mut parts = Parts::default();
        if !are_tables(sections) {
            parts.add(&table, run, None);
        }
        if let Some(outer) = table.parent().filter(|_| table.depth() > asked.node().depth())
            && outer.traits().rows_need_header
        {
            parts.add(outer, outer.all_children(), Some(&table));
        }
        let may_be_data = parts.may_be_data;
        let left_out = parts.sentence();
        let (caveat, left_out) = if may_be_data { (left_out, None) } else { (None, left_out) };
        let columns = column_remarks(&level.source.text, sections, is_used);
        Self { caveat, remark: join_sentences(left_out.into_iter().chain(columns)) }
    }
}

/// The sections beside the rows.
#[derive(Default)]
struct Parts {
    named: Vec<String>,
    others: usize,
    may_be_data: bool,
}

impl Parts {
    fn add(&mut self, parent: &Node<'_>, run: Range<usize>, except: Option<&Node<'_>>) {
        let level = parent.children();
        for index in run {
            let Some(part) = non_row(&level.sections, index) else { continue };
            if except.is_some_and(|table| table.section().range == level.sections[index].range) {
                continue;
            }
            self.may_be_data |= part.may_be_data;
            if self.named.len() < NAMED_PARTS {
                self.named.push(format!("[{}] {}", parent.child(index).cite(), part.description));
            } else {
                self.others += 1;
            }
        }
    }

    fn sentence(mut self) -> Option<String> {
        self.named.extend((self.others > 0).then(|| format!("{} more", thousands(self.others))));
        (!self.named.is_empty()).then(|| format!("Left out of the rows: {}.", self.named.join("; ")))
    }
}
