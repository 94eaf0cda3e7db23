//! What a record is called.

use super::columns::Columns;
use super::fields::{Path, fields};
use crate::clip;
use crate::data::value::{Value, ValueType};

const PART_BYTES: usize = 80;
/// How much of a string is read for its first line, and how many items of a list of lines.
const FIRST_LINE_BYTES: usize = 1024;
const FIRST_LINE_ITEMS: usize = 4;
/// A longer id is a hash or the like, and so is one of half this length in mixed case.
const MAX_READABLE_ID_BYTES: usize = 16;

#[derive(Default)]
pub struct Title {
    pub text: String,
    /// What the record is found by, the best first.
    pub names: Vec<String>,
    /// The places of those among its fields.
    pub fields: Vec<usize>,
}

impl Title {
    /// Its id and its name, and then whatever its list needs to tell it from the others.
    pub fn of(fields: &[(Path, Value<'_>)], columns: Option<&Columns>) -> Self {
        let added = columns.iter().flat_map(|columns| &columns.title).filter_map(|wanted| {
            let at = fields.iter().position(|(path, _)| path == wanted)?;
            Some((at, first_words(fields[at].1)?))
        });
        let mut own = identity(fields);
        let added: Vec<_> = added.filter(|part| !own.contains(part)).collect();
        let is_nameless = columns.is_some_and(|columns| columns.is_nameless);
        own.retain(|(_, name)| !added.iter().any(|(_, part)| is_nameless || has_word(part, name)));
        let parts: Vec<_> = own.iter().rev().chain(&added).map(|(_, part)| clip(part, PART_BYTES)).collect();
        let text = parts.join(" ");
        let (fields, names) = own.into_iter().chain(added).unzip();
        Self { text, names, fields }
    }
}

/// The id and the name of a map.
pub fn text(map: Value<'_>) -> Option<String> {
    Some(Title::of(&fields(map), None).text).filter(|text| !text.is_empty())
}

/// The name of a map, or else its id.
pub fn name(map: Value<'_>) -> Option<String> {
    identity(&fields(map)).into_iter().next().map(|(_, name)| name)
}

/// The name of a record and then its id, as far as it has them, each with its place among `fields`.
pub fn identity(fields: &[(Path, Value<'_>)]) -> Vec<(usize, String)> {
    let best = |rank: &dyn Fn(&Path, Value<'_>) -> Option<usize>| {
        let ranked = fields
            .iter()
            .enumerate()
            .filter_map(|(at, (path, value))| Some((rank(path, *value)?, at, first_words(*value)?)));
        ranked.min()
    };
    let id = best(&|path, value| path.id_rank().filter(|_| !value.is_container()));
    let own_text = best(&|path, value| (value.value_type() == ValueType::Text).then(|| path.distance()));
    // The name of some other thing, such as the author, is a last resort.
    let has_own = id.is_some() || own_text.as_ref().is_some_and(|(distance, ..)| *distance == 0);
    let name = best(&|path, value| {
        path.name_rank()
            .filter(|_| value.value_type() != ValueType::Number && !(has_own && path.distance() > 0))
    });
    let id = id
        .filter(|(_, _, id)| name.as_ref().is_none_or(|(_, _, name)| !has_word(name, id) && !is_opaque(id)));
    let found: Vec<_> = name.into_iter().chain(id).map(|(_, at, text)| (at, text)).collect();
    if !found.is_empty() {
        return found;
    }
    own_text.map(|(_, at, text)| (at, text)).into_iter().collect()
}

/// A UUID, a hash or random letters, which say nothing that a name does not.
pub fn is_opaque(id: &str) -> bool {
    let has_both_cases = id.contains(char::is_lowercase) && id.chars().skip(1).any(char::is_uppercase);
    id.len() > MAX_READABLE_ID_BYTES || id.len() >= MAX_READABLE_ID_BYTES / 2 && has_both_cases
}

/// The first line of a string, or of a list of lines, or a number.
pub fn first_words(value: Value<'_>) -> Option<String> {
    let line = |value: Value<'_>| {
        let text = value.head(FIRST_LINE_BYTES).text();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let first = lines.next()?;
        Some(if lines.next().is_some() { format!("{first}…") } else { first.to_owned() })
    };
    match value.value_type() {
        ValueType::Text | ValueType::Number => line(value),
        ValueType::List => value
            .items()
            .take(FIRST_LINE_ITEMS)
            .filter(|item| item.value_type() == ValueType::Text)
            .find_map(line),
        _ => None,
    }
}

/// Whether `name` says `id` already, as `#107` says `107`.
pub fn has_word(name: &str, id: &str) -> bool {
    name.match_indices(id).any(|(at, _)| {
        !name[..at].ends_with(char::is_alphanumeric)
            && !name[at + id.len()..].starts_with(char::is_alphanumeric)
    })
}
