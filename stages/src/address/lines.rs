//! Lines: `L120-180`, `L5000-`, `L-50`. Those of a string's content go by its id: `3.2:L10-20`.

use foldout_detectors::count;

use super::ids;
use crate::error::Error;
use crate::tree::{Node, Span};

enum Lines {
    Between(usize, usize),
    Last(usize),
}

/// `None` if `section` is not of this form.
pub(super) fn resolve<'d>(root: &Node<'d>, section: &str) -> Option<Result<Span<'d>, Error>> {
    match section.split_once(':') {
        None => parse(section).map(|lines| select(root, &lines, false)),
        Some((id, lines)) => {
            let (path, lines) = ids::parse(id).zip(parse(lines))?;
            Some(ids::resolve(root, &path).and_then(|span| select(span.node(), &lines, true)))
        }
    }
}

/// Whether `section` is of this form.
pub(super) fn is_lines(section: &str) -> bool {
    match section.split_once(':') {
        None => parse(section).is_some(),
        Some((id, lines)) => ids::parse(id).is_some() && parse(lines).is_some(),
    }
}

fn parse(text: &str) -> Option<Lines> {
    let text = text.strip_prefix('L')?;
    let number = |text: &str| text.trim_start_matches('L').parse().ok();
    Some(match text.split_once('-') {
        None => Lines::Between(number(text)?, number(text)?),
        Some(("", last)) => Lines::Last(number(last)?),
        Some((first, "")) => Lines::Between(number(first)?, usize::MAX),
        Some((first, last)) => Lines::Between(number(first)?, number(last)?),
    })
}

fn select<'d>(node: &Node<'d>, lines: &Lines, of_content: bool) -> Result<Span<'d>, Error> {
    let source = if of_content { node.content().0 } else { node.source() }.clone();
    // Line numbers count from the start of the string, whichever section inside it was named.
    let within = node
        .lineage()
        .find(|node| (source.is_decoded() && node.is_string()) || node.depth() == 0)
        .unwrap_or(node);
    let prefix = if source.is_decoded() { format!("{}:", node.cite()) } else { String::new() };
    let total = source.line_count();
    let (first, last) = match *lines {
        Lines::Between(first, last) => (first.max(1), last.min(total)),
        Lines::Last(count) => (total.saturating_sub(count) + 1, total),
    };
    if first > last {
        let inside =
            if total == 1 { " For the lines of a string, put its id first: 3.2:L10-20." } else { "" };
        let message = format!("No such lines: it has {}, {prefix}L1-{total}.{inside}", count(total, "line"));
        return Err(Error::BadQuery(message));
    }
    let range = source.line_start(first)..source.line_start(last + 1);
    Ok(Span::Text { within: within.clone(), source, range, name: format!("{prefix}L{first}-{last}") })
}
