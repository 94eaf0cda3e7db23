//! `section="requirements"`: every normative sentence, with its id.

use std::ops::Range;
use std::sync::Arc;

use foldout_detectors::{Kind, count, one_line, requirements};

use super::{Request, paged};
use crate::reply::Header;
use crate::tree::{Document, Node, Source, Span};
use crate::{Error, Reply};

pub(super) fn view(document: &Document, request: &Request<'_>) -> Result<Reply, Error> {
    let (root, mut found) = (document.root(), Vec::new());
    collect(&root, &mut found);
    let mut body =
        format!("{}{}", count(found.len(), "requirement"), if found.is_empty() { "." } else { ":" });
    for (node, sentence) in &found {
        let id = Some(node.cite()).filter(|id| !id.is_empty()).unwrap_or("raw".into());
        body.push_str(&format!("\n[{id}] {sentence}"));
    }
    let mut header = Header::new(&document.handle, "matches");
    header.set("section", "requirements");
    header.flag("untrusted", Span::Node(root).is_untrusted());
    paged(header, &body, request.query.page, request.budget.reply)
}

fn collect<'d>(node: &Node<'d>, found: &mut Vec<(Node<'d>, String)>) {
    let (source, section) = node.content();
    let is_text = |kind: Kind| kind.is_prose() || matches!(kind, Kind::Xml | Kind::Tree);
    if is_text(node.kind()) && (node.depth() > 0 || !node.children().is_assembled()) {
        let sentence =
            |range: Range<usize>| (holder(node, source, &range), as_one_line(source.slice(&range)));
        found.extend(requirements(&source.text, section.range.clone()).into_iter().map(sentence));
    } else if node.kind().is_data() || node.children().is_assembled() {
        let level = node.children();
        let may_hold_one = |text: &str| {
            ["MUST", "SHALL", "REQUIRED", "must", "shall"].iter().any(|word| text.contains(word))
        };
        for index in
            (0..level.len()).filter(|&index| may_hold_one(level.sections[index].text(&level.source.text)))
        {
            collect(&node.child(index), found);
        }
    }
}

/// The section with the sentence and some context: not the sentence alone.
fn holder<'d>(node: &Node<'d>, source: &Arc<Source>, range: &Range<usize>) -> Node<'d> {
    let smallest = node.locate(source, range);
    let is_bare = smallest.label().title.is_empty() && smallest.depth() > node.depth() + 1;
    smallest.parent().filter(|parent| is_bare && !parent.is_large()).unwrap_or(&smallest).clone()
}

/// A sentence word for word, without the line breaks that it was wrapped at.
pub(crate) fn as_one_line(sentence: &str) -> String {
    one_line(&sentence.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}
