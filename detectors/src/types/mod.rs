//! The content types.

mod traits;

use std::borrow::Cow;

pub use traits::{SearchUnit, Traits};

use crate::{Format, Kind, html_text};

/// How to treat sections of `format`.
pub fn traits(format: &Format) -> &'static Traits {
    static HTML: Traits = Traits { readable_text: |html| Cow::Owned(html_text(html)), ..Traits::DOCUMENT };
    match format.kind {
        Kind::Json | Kind::Jsonl => &Traits::RECORDS,
        Kind::Yaml | Kind::Toml => &Traits::SETTINGS,
        Kind::Xml => &Traits { items_span_lines: true, may_hold_requirements: true, ..Traits::NONE },
        Kind::Csv => {
            &Traits { search_unit: SearchUnit::Lines, is_data: true, rows_need_header: true, ..Traits::NONE }
        }
        Kind::Markdown | Kind::Rst => &Traits::DOCUMENT,
        Kind::Html => &HTML,
        Kind::Code => {
            &Traits { is_parsed_in_worker: true, has_symbols: true, has_named_sections: true, ..Traits::NONE }
        }
        Kind::Log => &Traits::LOG,
        Kind::Diff => &Traits { has_named_sections: true, has_paragraphs: true, ..Traits::NONE },
        Kind::Tree => &Traits::TREE,
        Kind::Prose => &Traits::PROSE,
        Kind::Blob => &Traits { is_opaque: true, may_be_image: true, ..Traits::NONE },
    }
}

/// The format of text that nothing else explains, or that its own detector gave up on.
pub fn plain() -> Format {
    Kind::Prose.into()
}
