//! Ids and ranges: `3`, `3.12`, `3.1-400`.

use crate::error::Error;
use crate::tree::{Node, Span};

/// Positions from 1, as they were written.
pub(super) struct Path {
    parents: Vec<usize>,
    first: usize,
    last: usize,
}

/// Also takes `[3.1]`, `3.1-3.400` and the open-ended `3.401-`.
pub(super) fn parse(text: &str) -> Option<Path> {
    let text = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    let (start, end) = text.split_once(['-', '–']).map_or((text, None), |(start, end)| (start, Some(end)));
    let mut parents = numbers(start)?;
    let first = parents.pop()?;
    let last = match end {
        None => first,
        Some("") => usize::MAX,
        Some(end) => {
            let mut end = numbers(end)?;
            end.pop().filter(|_| end.is_empty() || end == parents)?
        }
    };
    Some(Path { parents, first, last })
}

fn numbers(dotted: &str) -> Option<Vec<usize>> {
    dotted.trim().split('.').map(|step| step.parse().ok().filter(|_| !step.starts_with('+'))).collect()
}

pub(super) fn resolve<'d>(root: &Node<'d>, path: &Path) -> Result<Span<'d>, Error> {
    let mut parent = root.clone();
    for &position in &path.parents {
        parent = parent.child(index(&parent, position)?);
    }
    let start = index(&parent, path.first)?;
    if path.last < path.first {
        let forwards = parent.id().of_run(&(path.last.saturating_sub(1)..path.first));
        return Err(Error::BadQuery(format!("That range runs backwards. Use {forwards}.")));
    }
    Ok(Span::run(&parent, start..path.last.min(parent.children().len())))
}

/// The index of the child at `position`, which counts from 1.
fn index(parent: &Node<'_>, position: usize) -> Result<usize, Error> {
    let exists = (1..=parent.children().len()).contains(&position);
    if exists { Ok(position - 1) } else { Err(no_such(parent, position)) }
}

fn no_such(parent: &Node<'_>, position: usize) -> Error {
    parent.cite_children();
    let name = parent.id().to_string();
    let count = parent.children().len();
    let asked = if name.is_empty() { position.to_string() } else { format!("{name}.{position}") };
    let advice = match count {
        0 if name.is_empty() => "This result has no sections: read it with page, or use search.".into(),
        0 => format!("Section {name} has no parts: read {name} itself."),
        _ => format!("The sections there are {}.", parent.id().of_run(&(0..count))),
    };
    Error::BadQuery(format!("No section {asked}. {advice}"))
}
