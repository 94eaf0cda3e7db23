//! Whether a section is one unit of a corpus or several, and the name that it ranks by.

use foldout_detectors::internal::{SearchUnit, Traits, traits};
use foldout_detectors::{Role, Section, bare_label};

use super::clean::cleaned;
use crate::tree::{Level, Node, Source};

/// A longer section is searched by its parts.
pub(super) const MAX_UNIT_BYTES: usize = 6000;
/// A record stays whole for longer, so that words in different fields count together.
pub(super) const MAX_RECORD_BYTES: usize = 32_000;
/// The items of a list count as records only if there are more than this.
const FEW_ITEMS: usize = 8;

/// The child at `index`, if it is too long for one unit or has definitions or headings of its own.
pub(super) fn searched_by_parts<'d>(parent: &Node<'d>, index: usize, traits: &Traits) -> Option<Node<'d>> {
    let level = parent.children();
    let section = &level.sections[index];
    let is_record = traits.search_unit == SearchUnit::Records && section.lead == 0 && level.len() > FEW_ITEMS;
    let max_bytes = if is_record { MAX_RECORD_BYTES } else { MAX_UNIT_BYTES };
    if section.range.len() > max_bytes {
        return Some(parent.child(index));
    }
    let known_children = section.known.as_ref().and_then(|known| known.children.as_ref());
    if !traits.has_headings && known_children.is_none_or(Vec::is_empty) {
        return None;
    }
    Some(parent.child(index)).filter(|child| has_named_sections(child.children()))
}

fn has_named_sections(level: &Level) -> bool {
    let mut known = level.sections.iter().filter_map(|section| section.known.as_deref());
    let has_definitions = known.any(|known| {
        known.children.is_some() || known.label.as_ref().is_some_and(|label| label.role == Role::Named)
    });
    // Text before the first heading has no name, so the last section is asked.
    let has_headings = || {
        level.len() > 1
            && bare_label(&level.source.text, &level.sections[level.len() - 1]).role == Role::Named
    };
    has_definitions || has_headings()
}

/// The name that a child of `parent` ranks by. Records come by the thousand, so they have none here, and
/// their titles are looked at only when they rank high.
pub(super) fn title(parent: &Node<'_>, section: &Section, traits: &Traits) -> String {
    let source = &parent.children().source;
    if section.lead > 0 {
        return cleaned(source.slice(&(section.outer_start()..section.range.start)), true).into_owned();
    }
    if !traits.has_named_sections {
        return String::new();
    }
    match bare_name(source, section) {
        (Role::Named, name) => name,
        (Role::Lead, _) if parent.depth() > 0 => bare_name(parent.source(), parent.section()).1,
        _ => String::new(),
    }
}

/// As [`Node::name`], without the cost of a summary.
fn bare_name(source: &Source, section: &Section) -> (Role, String) {
    let label = bare_label(&source.text, section);
    let symbol = label.names.into_iter().next().filter(|_| traits(&section.format).has_symbols);
    (label.role, symbol.unwrap_or(label.title))
}

/// A long string of YAML or TOML is searched as its content, whose lines may differ with no escape to show it.
pub(super) fn may_have_refolded_string(section: &Section) -> bool {
    section.range.len() > MAX_UNIT_BYTES && traits(&section.format).items_span_lines
}
