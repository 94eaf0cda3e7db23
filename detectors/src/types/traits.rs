//! What the layers above may ask about a content type, so that they never ask which type it is.

use std::borrow::Cow;
use std::ops::Range;

/// How outlines, search and jq should treat the sections of one content type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Traits {
    /// What search cuts a section without parts into.
    pub search_unit: SearchUnit,
    /// It is running text, which an LLM may summarise.
    pub is_prose: bool,
    /// jq sees it as values and not as lines.
    pub is_data: bool,
    /// It is not worth reading, so one line about it serves better than its first page.
    pub is_opaque: bool,
    /// Its text may be an image, which [`image_type`](crate::image_type) tells.
    pub may_be_image: bool,
    /// Its parser is slow and may stall. It runs in a worker process, and only when its parts are needed.
    pub is_parsed_in_worker: bool,
    /// Its sections are definitions. The first of a label's names is the symbol, and readers go by line numbers.
    pub has_symbols: bool,
    /// It has headings, so even a short section may have named parts.
    pub has_headings: bool,
    /// A section may have a name that is worth indexing: a heading, a symbol or a path.
    pub has_named_sections: bool,
    /// Its untitled sections are stretches of text, which tell little when they are listed.
    pub has_paragraphs: bool,
    /// Its text may state requirements, which [`requirements`](crate::requirements) finds.
    pub may_hold_requirements: bool,
    /// It is neither a log, nor data, nor code, but a tool's errors may stand among its lines.
    pub(crate) may_quote_errors: bool,
    /// A row means little without the header, and has no name of its own.
    pub rows_need_header: bool,
    /// An item of a list runs over many lines, so one of them does not show which item it is in.
    pub items_span_lines: bool,
    /// A section's title repeats its text, so it adds nothing beside a quotation of that text.
    pub titles_repeat_text: bool,
    /// A section's first line stands for all that is under it, and its summary only names its children.
    pub is_hierarchy: bool,
    /// A section's text as a person would read it, without markup that only gets in the way.
    pub readable_text: fn(&str) -> Cow<'_, str>,
    /// For markup that search shows as its text: where each block is, and what a person would read of it.
    pub readable_blocks: Option<fn(&str) -> ReadableBlocks>,
    /// Who wrote a section and when, if its text says so.
    pub byline: Option<fn(&str) -> String>,
    /// Its lines are those of other files, and the header of each hunk says which.
    pub is_patch: bool,
}

type ReadableBlocks = Vec<(Range<usize>, String)>;

/// The piece of a section that search ranks and shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchUnit {
    /// Each line stands alone.
    Lines,
    /// A value is kept whole, unless it is very long.
    Records,
    /// Lines are read together with those around them.
    Passages,
}

impl Traits {
    /// Claims nothing. Every other set of traits says how it differs from this one.
    pub(crate) const NONE: Self = Self {
        search_unit: SearchUnit::Passages,
        is_prose: false,
        is_data: false,
        is_opaque: false,
        may_be_image: false,
        is_parsed_in_worker: false,
        has_symbols: false,
        has_headings: false,
        has_named_sections: false,
        has_paragraphs: false,
        may_hold_requirements: false,
        may_quote_errors: false,
        rows_need_header: false,
        items_span_lines: false,
        titles_repeat_text: false,
        is_hierarchy: false,
        readable_text: as_written,
        readable_blocks: None,
        byline: None,
        is_patch: false,
    };

    pub(crate) const PROSE: Self = Self {
        is_prose: true,
        has_named_sections: true,
        has_paragraphs: true,
        may_hold_requirements: true,
        may_quote_errors: true,
        ..Self::NONE
    };

    /// Prose with markup for its headings.
    pub(crate) const DOCUMENT: Self = Self { has_headings: true, ..Self::PROSE };

    /// Data in which a record is compact enough to be shown whole.
    pub(crate) const RECORDS: Self = Self { search_unit: SearchUnit::Records, is_data: true, ..Self::NONE };

    /// Data with a key or an item on each line.
    pub(crate) const SETTINGS: Self = Self { is_data: true, items_span_lines: true, ..Self::NONE };

    pub(crate) const LOG: Self =
        Self { search_unit: SearchUnit::Lines, titles_repeat_text: true, ..Self::NONE };

    pub(crate) const TREE: Self =
        Self { may_hold_requirements: true, may_quote_errors: true, is_hierarchy: true, ..Self::LOG };
}

fn as_written(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}
