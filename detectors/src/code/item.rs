//! What a reader finds in source code, before it is laid out as sections.

use std::ops::Range;

/// The noun of a run of definitions that has no name of its own, such as Go's `const (…)`.
pub(super) const GROUP: &str = "group";

/// Items lie in order and do not overlap. Whatever is between them is plain statements.
pub(super) struct Item {
    pub(super) range: Range<usize>,
    pub(super) kind: ItemKind,
}

pub(super) enum ItemKind {
    Comment,
    /// A decorator or annotation, which goes with what follows.
    Attribute,
    Import,
    Licence,
    Definition(Box<Definition>),
}

#[derive(Default)]
pub(super) struct Definition {
    /// `function`, `class`, `table`.
    pub(super) noun: &'static str,
    /// The bare name, then qualified ones.
    pub(super) names: Vec<String>,
    pub(super) title: String,
    /// What it says of itself, which outranks a comment above it.
    pub(super) doc: Option<String>,
    /// Where the signature ends.
    pub(super) head_end: usize,
    pub(super) members: Vec<Item>,
}

impl Item {
    pub(super) fn definition(range: Range<usize>, definition: Definition) -> Self {
        Self { range, kind: ItemKind::Definition(Box::new(definition)) }
    }

    pub(super) fn is_definition(&self) -> bool {
        matches!(self.kind, ItemKind::Definition(_))
    }

    pub(super) fn is_lead_in(&self) -> bool {
        matches!(self.kind, ItemKind::Comment | ItemKind::Attribute)
    }
}

/// Whether the noun is of something that holds a value, and so is not worth naming when it is local.
pub(super) fn is_value(noun: &str) -> bool {
    matches!(noun, "variable" | "constant" | "field")
}

/// Whether the noun is of something whose members are listed however small it is.
pub(super) fn is_container(noun: &str) -> bool {
    matches!(noun, "class" | "interface" | "impl" | "trait" | "module" | "block" | GROUP)
}

/// `at`, moved back over the keywords before it (`export const`, `template`), but not past `floor`.
pub(super) fn statement_start(code: &str, floor: usize, at: usize) -> usize {
    let is_keyword_byte =
        |byte: &&u8| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'\t' | b'-' | b'_');
    let before = code.as_bytes().get(floor..at).unwrap_or_default();
    at - before.iter().rev().take(200).take_while(is_keyword_byte).count()
}
