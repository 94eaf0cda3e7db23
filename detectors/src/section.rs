//! The plain data that detectors hand out. Sections are stored, so their meaning must not change.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// The content types of the reply header. The list is fixed: any further type is reported as one of these,
/// and told apart by [`Format::dialect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Kind {
    Json,
    Jsonl,
    Yaml,
    Xml,
    Toml,
    Csv,
    Markdown,
    Rst,
    Html,
    Code,
    Log,
    Diff,
    Tree,
    Prose,
    Blob,
}

impl Kind {
    /// The name used in the reply header.
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Jsonl => "jsonl",
            Self::Yaml => "yaml",
            Self::Xml => "xml",
            Self::Toml => "toml",
            Self::Csv => "csv",
            Self::Markdown => "markdown",
            Self::Rst => "rst",
            Self::Html => "html",
            Self::Code => "code",
            Self::Log => "log",
            Self::Diff => "diff",
            Self::Tree => "tree",
            Self::Prose => "prose",
            Self::Blob => "blob",
        }
    }

    /// Whether this is running text, which an LLM may summarise.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Markdown | Self::Rst | Self::Html | Self::Prose)
    }

    /// Whether jq sees this as values and not as lines.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Json | Self::Jsonl | Self::Yaml | Self::Toml | Self::Csv)
    }
}

/// How to read a section.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format {
    /// The content type.
    pub kind: Kind,
    /// The detector's own note, such as a separator or a language. Empty means a whole document.
    /// It is stored, so a detector must make the best of any value.
    pub dialect: SmolStr,
}

impl Format {
    /// A format with a dialect.
    pub fn new(kind: Kind, dialect: impl Into<SmolStr>) -> Self {
        Self { kind, dialect: dialect.into() }
    }

    pub(crate) const fn constant(kind: Kind, dialect: &'static str) -> Self {
        Self { kind, dialect: SmolStr::new_static(dialect) }
    }
}

impl From<Kind> for Format {
    fn from(kind: Kind) -> Self {
        Self { kind, dialect: SmolStr::default() }
    }
}

/// A byte range of a source, on character boundaries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// What reading the section gives. For a JSON member, its value.
    pub range: Range<usize>,
    /// How many bytes just before `range` go with it when a run of siblings is read: a member's key.
    pub lead: usize,
    /// How to split and describe it.
    pub format: Format,
    /// Left out for records, rows and lines, which come by the million.
    pub known: Option<Box<Known>>,
}

impl Section {
    /// A section about which nothing more is known yet.
    pub fn new(range: Range<usize>, format: impl Into<Format>) -> Self {
        Self { range, lead: 0, format: format.into(), known: None }
    }

    /// Sets the label, so that it is not worked out later.
    #[must_use]
    pub fn with_label(mut self, label: Label) -> Self {
        self.known.get_or_insert_default().label = Some(label);
        self
    }

    /// Sets the children, so that the section is not parsed again.
    #[must_use]
    pub fn with_children(mut self, children: Vec<Section>) -> Self {
        self.known.get_or_insert_default().children = Some(children);
        self
    }

    /// Where the section starts, its lead included.
    pub fn outer_start(&self) -> usize {
        self.range.start.saturating_sub(self.lead)
    }

    /// Its bytes in `source`.
    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        source.get(self.range.clone()).unwrap_or_default()
    }

    /// Whether it is a document of its own, and not a part that a split named.
    pub(crate) fn is_whole(&self) -> bool {
        self.format.dialect.is_empty()
    }

    /// The label that the split of its parent gave it.
    pub(crate) fn known_label(&self) -> Option<&Label> {
        self.known.as_ref()?.label.as_ref()
    }

    /// The children that the split of its parent gave it.
    pub(crate) fn known_children(&self) -> Option<&[Section]> {
        self.known.as_ref()?.children.as_deref()
    }
}

/// What a split found out about a section along the way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Known {
    /// Its label, where only the parent's parse can tell it.
    pub label: Option<Label>,
    /// Its children, where one parse gives the whole tree. Empty means that it has no parts.
    pub children: Option<Vec<Section>>,
    /// The text around it marks it as untrusted.
    pub untrusted: bool,
}

/// One outline line: `[id] title — summary`. Control characters are escaped when it is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The heading, key, signature or identifying field. May be empty.
    pub title: String,
    /// Facts, the most telling first, since an outline cuts it to fit.
    pub summary: String,
    /// Its step in a JSON Pointer.
    pub step: Option<Step>,
    /// What `section=` finds it by, besides its title and key: a bare symbol name, an element ref.
    pub names: Vec<String>,
    /// How an outline should treat it.
    pub role: Role,
}

impl Label {
    /// A label for ordinary content.
    pub fn new(title: impl Into<String>, summary: impl Into<String>) -> Self {
        Self { title: title.into(), summary: summary.into(), ..Self::default() }
    }
}

/// One step of a JSON Pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A member of a map.
    Key(String),
    /// An element of a list, or a row. Its index counts the earlier siblings that are items too.
    Item,
}

/// How an outline treats a section. Stored by position: add new ones at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Ordinary content.
    #[default]
    Content,
    /// The summary is the whole value, or the whole of a short text around data.
    Value,
    /// A heading, class line or table header with its lead-in, which its parent's line stands for.
    Lead,
    /// Has a name that an agent would look for: a heading or a definition.
    Named,
    /// Scripts, navigation, imports, licence headers: one line, and never opened unasked.
    Boilerplate,
}

/// What a run of children holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    /// Replaces the summary in the parent's label: `1,204 records; state: open 911, closed 293`.
    pub summary: Option<String>,
    /// Ends the line `→ 1204 sub-sections, like …`: a trimmed record, or a table's header and a row.
    pub sample: Option<String>,
    /// More lines, such as log templates with their counts. The most telling come first.
    pub notes: Vec<String>,
    /// What must be seen at once, the most urgent first: errors, cursors, totals.
    pub highlights: Vec<Highlight>,
    /// The children are alike (records, rows, log lines), so a few ranges tell more than their names.
    pub uniform: bool,
}

/// A place that an outline shows ahead of the rest, under the id of the section that holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Where it is in the source.
    pub range: Range<usize>,
    /// What to show, whole if the budget allows.
    pub text: String,
}
