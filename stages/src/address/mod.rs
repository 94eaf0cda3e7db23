//! From a `section` argument to what it stands for.

mod cursor;
mod directory;
mod ids;
mod lines;
mod names;
mod nearest;
mod pointer;

pub(crate) use cursor::Cursor;

use crate::error::{Error, quoted};
use crate::tree::{Node, RAW, Span, Tree};

const MAX_LISTED: usize = 200;

/// The sections that `section` names: one, or several with commas. Absent: the top.
pub(crate) fn all<'d>(tree: Tree<'d>, section: Option<&str>) -> Result<Vec<Span<'d>>, Error> {
    let root = tree.root();
    let Some(section) = section.map(str::trim).filter(|section| !section.is_empty()) else {
        return Ok(vec![Span::Node(root)]);
    };
    let listed: Vec<&str> = section.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    if listed.len() > MAX_LISTED {
        return Err(Error::BadQuery(format!(
            "section lists at most {MAX_LISTED} ids. Use ranges, such as 3.1-400."
        )));
    }
    let each = || {
        listed.iter().map(|part| spans_of(&root, part)).collect::<Result<Vec<_>, _>>().map(|all| all.concat())
    };
    if !listed.is_empty() && listed.iter().all(|part| ids::parse(part).is_some()) {
        return each();
    }
    // A comma may belong to a heading or key.
    match spans_of(&root, section) {
        Err(error) if listed.len() > 1 => each().map_err(|_| error),
        resolved => resolved,
    }
}

/// What one id or name stands for. Only the files of a directory can be in several places.
fn spans_of<'d>(root: &Node<'d>, section: &str) -> Result<Vec<Span<'d>>, Error> {
    let resolved = resolve(root, section);
    let may_be_directory = match &resolved {
        Ok(span) => matches!(span, Span::Node(node) if node.outer_traits().is_patch),
        Err(_) => true,
    };
    let files = if may_be_directory && !is_tied_to_result(section) {
        directory::resolve(root, section)
    } else {
        Vec::new()
    };
    if (1..=MAX_LISTED).contains(&files.len()) { Ok(files) } else { resolved.map(|span| vec![span]) }
}

/// Like [`all`], where a list makes no sense.
pub(crate) fn one<'d>(tree: Tree<'d>, section: Option<&str>) -> Result<Span<'d>, Error> {
    let mut spans = all(tree, section)?;
    if spans.len() != 1 {
        let section = quoted(section.unwrap_or_default());
        return Err(Error::BadQuery(format!("Give one section or one range here, not the list {section}.")));
    }
    Ok(spans.remove(0))
}

/// Whether `section` is ids, `raw` or the `next` of a header. These have a meaning only in the result that
/// showed them, while a name, a pointer or lines have one in a later result too.
pub fn is_tied_to_result(section: &str) -> bool {
    let mut listed = section.split(',').map(str::trim).filter(|part| !part.is_empty());
    listed.all(|part| part == RAW || ids::parse(part).is_some() || Cursor::parse(part).is_some())
}

fn resolve<'d>(root: &Node<'d>, section: &str) -> Result<Span<'d>, Error> {
    if section == RAW {
        return Ok(Span::raw(root.tree()));
    }
    if let Some(cursor) = Cursor::parse(section) {
        let rest = one(root.tree(), Some(cursor.section)).and_then(|whole| cursor.rest_of(&whole));
        return rest.or_else(|error| names::exact(root, section).map(Span::Node).ok_or(error));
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
