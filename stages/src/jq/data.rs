//! Finds the data in a section, wherever it sits, as JSON.

use std::borrow::Cow;

use foldout_detectors::{Kind, Role, Step, to_json};

use super::Input;
use crate::tree::{Document, Node, Span};
use crate::{Error, address};

/// What jq runs over: `span`, or the data that makes up most of it.
pub(super) fn subject<'d>(span: &Span<'d>) -> Span<'d> {
    let start = match span {
        Span::Node(node) => node,
        Span::Text { within, name, .. } if name == "raw" => within,
        _ => return span.clone(),
    };
    dominant_line(start).find(is_data).map_or_else(|| span.clone(), Span::Node)
}

/// The data inside the string that makes up most of `span`.
pub(super) fn inside_string<'d>(span: &Span<'d>) -> Option<Span<'d>> {
    let Span::Node(node) = span else { return None };
    dominant_line(node).skip(1).skip_while(|node| !node.is_string()).find(is_data).map(Span::Node)
}

pub(super) fn input<'a>(span: &'a Span<'_>) -> Input<'a> {
    json(span).map_or_else(|| Input::Lines(Cow::Borrowed(span.text())), Input::Json)
}

/// The array of objects or the table at `section`, or the largest one inside it.
pub(crate) fn records(document: &Document, section: Option<&str>) -> Result<String, Error> {
    let span = address::one(document, section.filter(|&section| section != "raw"))?;
    let list = match &span {
        Span::Node(node) => largest_list(node, 0).map(Span::Node),
        _ => Some(span.clone()),
    };
    list.as_ref().and_then(json).map(Cow::into_owned).ok_or_else(|| {
        Error::BadQuery(
            "There is no array of objects or table there. Give the section that holds one.".into(),
        )
    })
}

fn largest_list<'d>(node: &Node<'d>, depth: usize) -> Option<Node<'d>> {
    let level = node.children();
    let is_record =
        |index| to_json(&level.source.text, &level.sections[index]).is_some_and(|json| json.starts_with('{'));
    if is_data(node) && level.item(0).is_some_and(is_record) {
        return Some(node.clone());
    }
    let mut largest: Vec<usize> = (0..level.len()).filter(|_| depth < 8).collect();
    largest.sort_by_key(|&index| std::cmp::Reverse(level.sections[index].range.len()));
    largest.into_iter().take(4).find_map(|index| largest_list(&node.child(index), depth + 1))
}

/// `node`, its dominant child, that one's, and so on.
fn dominant_line<'d>(node: &Node<'d>) -> impl Iterator<Item = Node<'d>> {
    let (mut first, mut last) = (Some(node.clone()), node.clone());
    // Not `successors`, which would split the section that ends the search as well.
    std::iter::from_fn(move || {
        last = first.take().or_else(|| last.dominant_child().filter(|_| last.kind() != Kind::Code))?;
        Some(last.clone())
    })
}

fn is_data(node: &Node<'_>) -> bool {
    let is_wrapper = || {
        let level = node.children();
        let holds_data = |child: Node<'_>| child.kind().is_data() && child.label().step.is_none();
        level.is_assembled() || (level.len() < 16 && node.dominant_child().is_some_and(holds_data))
    };
    node.kind().is_data() && (node.label().step.is_some() && !node.is_string() || !is_wrapper())
}

fn json<'a>(span: &'a Span<'_>) -> Option<Cow<'a, str>> {
    match span {
        Span::Node(node) => {
            let (source, section) = node.content();
            let is_one_line_string = || node.is_string() && !node.text().contains('\n');
            let as_string = || is_one_line_string().then(|| to_json(&node.source().text, node.section()))?;
            section.format.kind.is_data().then(|| to_json(&source.text, section)).flatten().or_else(as_string)
        }
        Span::Run(parent, run) => {
            let level = parent.children();
            let is_value = |&index: &usize| {
                let is_edge = index < 2 || index + 2 >= level.len();
                let is_header = || matches!(level.label(index), label if label.role == Role::Lead && label.step != Some(Step::Item));
                !(is_edge && is_header())
            };
            let values = run
                .clone()
                .filter(is_value)
                .filter_map(|index| to_json(&level.source.text, &level.sections[index]));
            level.kind().is_data().then(|| format!("[{}]", values.collect::<Vec<_>>().join(",")).into())
        }
        Span::Text { .. } => None,
    }
}
