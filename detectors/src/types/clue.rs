//! The clues by which a text's content gives its type away, and the order in which they count.

use crate::Format;

/// One test of a text. It looks at a bounded sample, however long the text is.
#[derive(Clone, Copy)]
pub struct Clue {
    pub evidence: Evidence,
    pub test: fn(&str) -> Option<Format>,
}

/// What a clue goes by, the surest first. The first clue that fires decides the type.
///
/// Clues with the same evidence are tried in the order of their rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Tags that call the content untrusted. Only these outrank a hint.
    Markers,
    /// It follows a strict grammar: JSON, base64, numbered code, XML, TOML, YAML, a table's header.
    Syntax,
    /// Its lines are laid out as those of one type only: commits, hunks, headings, nodes, paths, entries.
    Layout,
    /// Most of its tags are those of HTML.
    Tags,
    /// Its lines are typical of a programming language.
    Keywords,
    /// It has steady columns, but no header.
    Columns,
    /// Many lines end as code does. Code that no grammar claimed is better off as plain text than guessed at.
    Punctuation,
    /// It has some of the directives and roles of reStructuredText.
    Directives,
    /// It has some of the fences, headings, links and lists of Markdown.
    Markup,
    /// It says a few things over and over, or it ends as a log.
    Repetition,
    /// It is short lines at many depths.
    Indentation,
}

impl Evidence {
    /// The clue that `test` is, given that it goes by this.
    pub const fn clue(self, test: fn(&str) -> Option<Format>) -> Clue {
        Clue { evidence: self, test }
    }
}
