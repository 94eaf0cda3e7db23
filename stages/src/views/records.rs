//! The record set in a result, as JSON, for analysis.

use std::cmp::Reverse;

use foldout_detectors::internal::{SearchUnit, to_json_until};

use super::context::Context;
use super::data::{self, CONVERTED_IN_PLACE_BYTES, is_data};
use super::table_notes::TableNotes;
use crate::address;
use crate::error::Error;
use crate::tree::{Node, RAW, Span};
use crate::work::jq::{Json, join_sentences};

/// How many levels down a list is looked for, and in how many of the largest children of each.
const MAX_DEPTH: usize = 8;
const MAX_CHILDREN_TRIED: usize = 4;
/// A list is one of records if one of its first items is, since the very first may have a flaw.
const ITEMS_TRIED: usize = 3;

/// Text taken out of a stored result, for use by a program.
#[derive(Clone, Debug)]
pub struct Extract {
    /// The text, with no header.
    pub text: String,
    /// Whether its server marked it as untrusted. Whatever is shown of it must say so.
    pub is_untrusted: bool,
    /// What jq would say of the same data: its flaws, and what is not among its rows.
    pub note: Option<String>,
}

/// The array of objects or the table at `section`, or the largest one inside it.
pub(crate) fn extract(context: &Context<'_>, section: Option<&str>) -> Result<Extract, Error> {
    let asked = address::one(context.tree, section.filter(|&section| section != RAW))?;
    let list = match &asked {
        Span::Node(node) => largest_list(node, 0).map(Span::Node),
        span => Some(span.clone()),
    };
    let data = list.as_ref().and_then(data::of).or_else(|| data::passing_for_text(&asked));
    let data = data.ok_or_else(no_records)?;
    let span = list.as_ref().unwrap_or(&asked);
    // Records that are JSON already cost only a copy.
    let is_cheap = span.traits().search_unit == SearchUnit::Records;
    let (text, caveat) = if is_cheap || data.bytes() <= CONVERTED_IN_PLACE_BYTES {
        data.read().map(Json::into_parts).map_err(Error::BadQuery)?
    } else {
        context.workers.to_json(context.tree.job, &data)?
    };
    let TableNotes { caveat: left_out, remark } = TableNotes::of(&asked, span, |_| true);
    let note = join_sentences([caveat, left_out, remark].into_iter().flatten());
    Ok(Extract { text, is_untrusted: span.is_untrusted(), note })
}

fn no_records() -> Error {
    Error::BadQuery("There is no array of objects or table there. Give the section that holds one.".into())
}

fn largest_list<'d>(node: &Node<'d>, depth: usize) -> Option<Node<'d>> {
    let level = node.children();
    let is_record = |index: usize| {
        let item = &level.sections[index];
        let json = node.job().stoppable(|deadline| to_json_until(&level.source.text, item, deadline));
        json.is_some_and(|json| json.starts_with('{'))
    };
    if is_data(node) && (0..ITEMS_TRIED).map_while(|item| level.item(item)).any(is_record) {
        return Some(node.clone());
    }
    if depth == MAX_DEPTH {
        return None;
    }
    let mut by_size: Vec<usize> = node.all_children().collect();
    by_size.sort_by_key(|&index| Reverse(level.sections[index].range.len()));
    by_size.into_iter().take(MAX_CHILDREN_TRIED).find_map(|index| largest_list(&node.child(index), depth + 1))
}
