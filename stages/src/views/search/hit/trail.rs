//! Says whose a hit is, in names.

use foldout_detectors::{Role, Step, clip, one_line};

use super::row::CUT_MARK;
use crate::tree::Node;

pub(super) const NAME_BYTES: usize = 70;
const POINTER_BYTES: usize = 160;
const SEPARATOR: &str = " > ";

/// The names that lead to `node`, in at most `max_bytes`. In data that is its JSON Pointer, and the names of
/// the records that it is in. With `has_own`, the name of a record that is `node` itself is among them.
pub(super) fn of(node: &Node<'_>, has_own: bool, max_bytes: usize) -> String {
    let mut names = Vec::new();
    let has_place = |section: &&Node<'_>| {
        section.depth() > 0 && !(section.outer_traits().rows_need_header && section.label().step.is_some())
    };
    let mut sections = node.lineage().filter(has_place).peekable();
    while let Some(section) = sections.next_if(|section| section.label().step.is_none()) {
        names.extend(name(section, node));
    }
    if let Some(data) = sections.next() {
        names.push(in_data(data, has_own || data.id() != node.id()));
    }
    names.extend(file_of_lone_patch(node));
    names.dedup();
    names.reverse();
    shortened(names, max_bytes)
}

fn name(section: &Node<'_>, hit: &Node<'_>) -> Option<String> {
    let traits = section.outer_traits();
    let name = section.name();
    if section.label().role == Role::Lead || name.is_empty() {
        return None;
    }
    if let Some(byline) =
        traits.byline.map(|byline| byline(section.text())).filter(|byline| !byline.is_empty())
    {
        return Some(format!("{} ({byline})", clip(name, NAME_BYTES)));
    }
    let repeats_text = traits.titles_repeat_text && section.id() == hit.id();
    let is_stretch_of_code = traits.has_symbols && section.label().names.is_empty();
    let is_wrapper =
        is_stretch_of_code || traits.is_hierarchy && name.starts_with("generic ") && !name.contains('"');
    let is_root_element = traits.items_span_lines
        && section.depth() == 1
        && section.id() != hit.id()
        && section.bytes() * 2 > section.document().bytes();
    // Of the header of a hunk, only the definition that it names says anything.
    let name = name
        .strip_prefix("@@")
        .filter(|_| traits.is_patch)
        .map_or(name, |header| header.split_once("@@").map_or("", |(_, place)| place.trim()));
    (!repeats_text && !is_wrapper && !is_root_element && !name.is_empty())
        .then(|| clip(name, NAME_BYTES).into_owned())
}

/// `/38/spec/size in Volume`, or `/38 Volume` for the record itself.
fn in_data(node: &Node<'_>, has_own: bool) -> String {
    let is_record = |section: &&Node<'_>| {
        section.depth() > 0 && section.label().step == Some(Step::Item) && !section.label().title.is_empty()
    };
    let title = |record: &Node<'_>| clip(&record.label().title, NAME_BYTES).into_owned();
    let mut text = keep_ends(&node.pointer().unwrap_or_default());
    // A pointer escapes these, and the key may be what matched.
    if let Some(Step::Key(key)) = &node.label().step
        && key.contains(['/', '~'])
    {
        text.extend([" \"", &clip(key, POINTER_BYTES), "\""]);
    }
    if has_own && is_record(&node) {
        text.extend([" ", &title(node)]);
    }
    let mut records: Vec<String> = node.lineage().skip(1).filter(is_record).map(title).collect();
    records.reverse();
    if !records.is_empty() {
        text.extend([" in ", &records.join(SEPARATOR)]);
    }
    text
}

/// A diff of one file has its hunks at the top, beside the header that names the file.
fn file_of_lone_patch(node: &Node<'_>) -> Option<String> {
    let patch = node.lineage().take_while(|section| section.traits().is_patch).last()?;
    let header = (patch.children().len() > 0).then(|| patch.children().label(0))?;
    (header.role == Role::Lead && header.title != patch.name()).then_some(header.title)
}

fn keep_ends(pointer: &str) -> String {
    if pointer.len() <= POINTER_BYTES {
        return pointer.into();
    }
    let start = &pointer[..pointer.floor_char_boundary(POINTER_BYTES / 2)];
    let end = &pointer[pointer.ceil_char_boundary(pointer.len() - POINTER_BYTES / 2)..];
    let start = start.rfind('/').filter(|&at| at > 0).map_or(start, |at| &start[..=at]);
    [start, CUT_MARK, end.find('/').map_or(end, |at| &end[at..])].concat()
}

/// Names in the middle make way first.
fn shortened(mut names: Vec<String>, max_bytes: usize) -> String {
    let length = |names: &[String]| names.iter().map(|name| name.len() + SEPARATOR.len()).sum::<usize>();
    if length(&names) > max_bytes && names.len() > 2 {
        names[1] = CUT_MARK.into();
        while length(&names) > max_bytes && names.len() > 3 {
            names.remove(2);
        }
    }
    clip(&one_line(&names.join(SEPARATOR)), max_bytes).trim_end().to_owned()
}
