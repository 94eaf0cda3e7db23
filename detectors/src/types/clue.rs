//! The clues by which a text's content gives its type away, and how much each counts.

use crate::Format;

/// One test of a text. It looks at a bounded part, however long the text is.
///
/// A clue that fires only puts its type forward. The type's score is the weight of the evidence times the
/// share of the sample that the type [explains](super::ContentType::explains).
#[derive(Clone, Copy)]
pub struct Clue {
    pub evidence: Evidence,
    pub test: fn(&str) -> Option<Format>,
}

/// What a clue goes by, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Tags that call the content untrusted. Nothing outranks these.
    Markers,
    /// A MIME type or a file name, which no row lists as a clue.
    Hint,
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
    /// It says a few things over and over.
    Repetition,
    /// It is short lines at many depths.
    Indentation,
}

impl Evidence {
    /// The clue that `test` is, given that it goes by this.
    pub const fn clue(self, test: fn(&str) -> Option<Format>) -> Clue {
        Clue { evidence: self, test }
    }

    /// Neighbours are close, so that the order decides only between types that explain about as much.
    pub const fn weight(self) -> usize {
        match self {
            Self::Markers | Self::Hint => 110,
            Self::Syntax => 100,
            Self::Layout => 90,
            Self::Tags => 80,
            Self::Keywords => 75,
            Self::Columns => 65,
            Self::Punctuation => 56,
            Self::Directives => 54,
            Self::Markup => 50,
            Self::Repetition => 46,
            Self::Indentation => 42,
        }
    }
}
