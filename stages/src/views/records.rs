//! The record set in a result, as JSON, for analysis.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldout_detectors::internal::{SearchUnit, to_json_until};

use super::context::Context;
use super::data::{self, CONVERTED_IN_PLACE_BYTES, is_data};
use crate::address;
use crate::error::Error;
use crate::tree::{Node, RAW, Span};

/// How many levels down a list is looked for, and in how many of the largest children of each.
const MAX_DEPTH: usize = 8;
const MAX_CHILDREN_TRIED: usize = 4;

/// Text taken out of a stored result, for use by a program.
#[derive(Clone, Debug)]
pub struct Extract {
    /// The text, with no header.
    pub text: String,
    /// Whether its server marked it as untrusted. Whatever is shown of it must say so.
    pub is_untrusted: bool,
}

/// The array of objects or the table at `section`, or the largest one inside it.
pub(crate) fn extract(context: &Context<'_>, section: Option<&str>) -> Result<Extract, Error> {
    let span = match address::one(context.tree, section.filter(|&section| section != RAW))? {
        Span::Node(node) => Span::Node(largest_list(&node, 0).ok_or_else(no_records)?),
        span => span,
    };
    let data = data::of(&span).ok_or_else(no_records)?;
    // Records that are JSON already cost only a copy.
    let is_cheap = span.traits().search_unit == SearchUnit::Records;
    let json = if is_cheap || data.bytes() <= CONVERTED_IN_PLACE_BYTES {
        data.to_json().map(Cow::into_owned)
    } else {
        context.workers.to_json(context.tree.job, &data)?
    };
    Ok(Extract { text: json.ok_or_else(no_records)?, is_untrusted: span.is_untrusted() })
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
    if is_data(node) && level.item(0).is_some_and(is_record) {
        return Some(node.clone());
    }
    if depth == MAX_DEPTH {
        return None;
    }
    let mut by_size: Vec<usize> = node.all_children().collect();
    by_size.sort_by_key(|&index| Reverse(level.sections[index].range.len()));
    by_size.into_iter().take(MAX_CHILDREN_TRIED).find_map(|index| largest_list(&node.child(index), depth + 1))
}
