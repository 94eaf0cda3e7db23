//! From a `section` argument to what it stands for.

mod ids;
mod lines;
mod names;
mod pointer;

use crate::Error;
use crate::error::quoted;
use crate::tree::{Document, Node, Span};

const MAX_LISTED: usize = 200;

/// The sections that `section` names: one, or several with commas. Absent: the top.
pub(crate) fn all<'d>(document: &'d Document, section: Option<&str>) -> Result<Vec<Span<'d>>, Error> {
    let root = document.root();
    let Some(section) = section.map(str::trim).filter(|section| !section.is_empty()) else {
        return Ok(vec![Span::Node(root)]);
    };
    let listed: Vec<&str> = section.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    if listed.len() > MAX_LISTED {
        return Err(Error::BadQuery(format!(
            "section lists at most {MAX_LISTED} ids. Use ranges, such as 3.1-400."
        )));
    }
    let each = || listed.iter().map(|part| resolve(&root, part)).collect::<Result<Vec<_>, _>>();
    if !listed.is_empty() && listed.iter().all(|part| ids::parse(part).is_some()) {
        return each();
    }
    // A comma may belong to a heading or key.
    match resolve(&root, section) {
        Err(error) if listed.len() > 1 => each().map_err(|_| error),
        resolved => resolved.map(|span| vec![span]),
    }
}

/// Like [`all`], where a list makes no sense.
pub(crate) fn one<'d>(document: &'d Document, section: Option<&str>) -> Result<Span<'d>, Error> {
    let mut spans = all(document, section)?;
    spans.pop().filter(|_| spans.is_empty()).ok_or_else(|| {
        let section = quoted(section.unwrap_or_default());
        Error::BadQuery(format!("Give one section or one range here, not the list {section}."))
    })
}

fn resolve<'d>(root: &Node<'d>, section: &str) -> Result<Span<'d>, Error> {
    if section == "raw" {
        return Ok(Span::raw(root.document()));
    }
    let by_form = match ids::parse(section) {
        Some(path) => Some(ids::resolve(root, &path)),
        None => lines::resolve(root, section).or_else(|| pointer::resolve(root, section)),
    };
    match by_form {
        Some(Ok(span)) => Ok(span),
        // A version number looks like an id, and a URL path like a pointer.
        Some(Err(error)) => names::exact(root, section).map(Span::Node).ok_or(error),
        None => names::resolve(root, section).map(Span::Node),
    }
}

/// The few of `candidates` that are most like `wanted`, the closest first.
fn nearest<T>(wanted: &str, candidates: impl IntoIterator<Item = (String, T)>) -> Vec<(String, T)> {
    let comparable = |name: &str| name.chars().take(80).collect::<String>().to_lowercase();
    let wanted = comparable(wanted);
    let likeness = |name: &str| {
        let name = comparable(name);
        let holds_it = wanted.len() > 2 && name.contains(&wanted);
        strsim::jaro_winkler(&wanted, &name) + if holds_it { 1.0 } else { 0.0 }
    };
    let mut scored: Vec<_> =
        candidates.into_iter().map(|(name, item)| (likeness(&name), name, item)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = foldhash::HashSet::default();
    scored
        .into_iter()
        .filter(|(_, name, _)| seen.insert(name.clone()))
        .take(5)
        .map(|(_, name, item)| (name, item))
        .collect()
}
