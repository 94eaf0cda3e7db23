//! What a parsing finds in source code, before it is laid out as sections.

use std::ops::Range;

/// The noun of a run of definitions that has no name of its own, such as Go's `const (…)`.
pub const GROUP: &str = "group";

/// How far back the keywords before a definition are followed.
const MAX_KEYWORDS_BYTES: usize = 200;

/// Items lie in order and do not overlap. Whatever is between them is plain statements.
pub struct Item {
    pub range: Range<usize>,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Comment,
    /// A decorator or annotation, which goes with what follows.
    Attribute,
    Import,
    Licence,
    Definition(Box<Definition>),
}

#[derive(Default)]
pub struct Definition {
    /// `function`, `class`, `table`.
    pub noun: &'static str,
    /// The bare name, then qualified ones.
    pub names: Vec<String>,
    pub title: String,
    /// What it says of itself, which outranks a comment above it.
    pub doc: Option<String>,
    /// Where the signature ends.
    pub head_end: usize,
    pub members: Vec<Item>,
}

impl Item {
    pub fn definition(range: Range<usize>, definition: Definition) -> Self {
        Self { range, kind: ItemKind::Definition(Box::new(definition)) }
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.kind, ItemKind::Definition(_))
    }

    pub fn is_lead_in(&self) -> bool {
        matches!(self.kind, ItemKind::Comment | ItemKind::Attribute)
    }
}

/// Whether the noun is of something that holds a value, and so is not worth naming when it is local.
pub fn is_value(noun: &str) -> bool {
    matches!(noun, "variable" | "constant" | "field")
}

/// Whether the noun is of something whose members are listed however small it is.
pub fn is_container(noun: &str) -> bool {
    matches!(noun, "class" | "interface" | "impl" | "trait" | "module" | "block" | GROUP)
}

/// `at`, moved back over the keywords before it (`export const`, `template`), but not past `floor`.
pub fn statement_start(code: &str, floor: usize, at: usize) -> usize {
    let is_keyword_byte =
        |byte: &&u8| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'\t' | b'-' | b'_');
    let before = code.as_bytes().get(floor..at).unwrap_or_default();
    at - before.iter().rev().take(MAX_KEYWORDS_BYTES).take_while(is_keyword_byte).count()
}
