//! The table of content types. To add one, add a row here and a module to `formats`.
//!
//! The module has a short `EXAMPLE`, a `sniff` function that puts the type forward, an `explains` function
//! that gives the share of a [`Sample`] that can be of the type, and a `Detector`. That must read its lines
//! through the `Budget`, so that a split can be stopped.
//!
//! The header's `type` values are fixed, so a new row is a [`StoredAs::SubType`] of one of them, and its
//! `is_prose` and `is_data` traits must agree with that type's. The tests take up a new row by themselves:
//! they check that its example is detected, splits without loss, and can be cancelled.
//!
//! Raise `DETECTORS_VERSION` in `foldout-stages` whenever some text is split differently than before.

use std::borrow::Cow;

use super::{ContentType, Evidence, HintRule, SearchUnit, StoredAs, Traits};
use crate::Kind;
use crate::document::Document;
use crate::formats::*;
use crate::text::sample::{Sample, Share};

/// For plain text, and for a type whose clue has already made sure that it is most of the text.
fn all(_: &Sample) -> Share {
    Share::ALL
}

/// Of two types with the same [`Evidence`] and about the same score, the earlier row wins.
pub static TYPES: &[ContentType] = &[
    ContentType {
        name: "json",
        stored_as: StoredAs::Main(Kind::Json),
        extensions: &["json", "jsonc", "json5", "geojson", "ipynb", "har", "webmanifest"],
        mime_types: &["application/json"],
        hints: HintRule::Confirmed(json::confirm),
        clues: &[Evidence::Syntax.clue(json::sniff)],
        explains: all,
        detector: &json::Json,
        traits: Traits::RECORDS,
        example: json::EXAMPLE,
    },
    // The clue of JSON tells the two apart.
    ContentType {
        name: "jsonl",
        stored_as: StoredAs::Main(Kind::Jsonl),
        extensions: &["jsonl", "ndjson", "jsonlines"],
        mime_types: &["application/jsonl", "application/x-ndjson"],
        hints: HintRule::Confirmed(jsonl::confirm),
        clues: &[],
        explains: jsonl::explains,
        detector: &jsonl::JsonLines,
        traits: Traits::RECORDS,
        example: jsonl::EXAMPLE,
    },
    ContentType {
        name: "joined",
        stored_as: StoredAs::Envelope(joined::DIALECT),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[Evidence::Syntax.clue(joined::sniff)],
        explains: all,
        detector: &joined::Joined,
        traits: Traits::NONE,
        example: joined::EXAMPLE,
    },
    ContentType {
        name: "blob",
        stored_as: StoredAs::Main(Kind::Blob),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[Evidence::Syntax.clue(blob::sniff)],
        explains: all,
        detector: &blob::Blob,
        traits: Traits { is_opaque: true, may_be_image: true, ..Traits::NONE },
        example: blob::EXAMPLE,
    },
    // These two can look like a table or like YAML.
    ContentType {
        name: "blame",
        stored_as: StoredAs::SubType(Kind::Log, commits::blame::DIALECT_PREFIX),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[Evidence::Syntax.clue(commits::blame::sniff)],
        explains: commits::blame::explains,
        detector: &commits::blame::Blame,
        traits: Traits::LOG,
        example: commits::blame::EXAMPLE,
    },
    ContentType {
        name: "commits",
        stored_as: StoredAs::SubType(Kind::Log, commits::DIALECT_PREFIX),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[Evidence::Syntax.clue(commits::sniff), Evidence::Layout.clue(commits::sniff)],
        explains: commits::explains,
        detector: &commits::Commits,
        traits: Traits { byline: Some(commits::byline), ..Traits::LOG },
        example: commits::EXAMPLE,
    },
    // Its extensions are in the table of languages.
    ContentType {
        name: "code",
        stored_as: StoredAs::Main(Kind::Code),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Custom(code::by_file_name),
        clues: &[
            Evidence::Syntax.clue(code::sniff_marked),
            Evidence::Keywords.clue(code::sniff),
            Evidence::Punctuation.clue(code::guess),
        ],
        explains: code::explains,
        detector: &code::Code,
        traits: Traits {
            is_parsed_in_worker: true,
            has_symbols: true,
            has_named_sections: true,
            ..Traits::NONE
        },
        example: code::EXAMPLE,
    },
    ContentType {
        name: "xml",
        stored_as: StoredAs::Main(Kind::Xml),
        extensions: &["xml", "xsd", "xsl", "xslt", "svg", "rss", "atom", "wsdl", "plist", "csproj"],
        mime_types: &["application/xml", "text/xml"],
        hints: HintRule::Confirmed(xml::confirm),
        clues: &[Evidence::Syntax.clue(xml::sniff)],
        explains: all,
        detector: &xml::Xml,
        traits: Traits { items_span_lines: true, may_hold_requirements: true, ..Traits::NONE },
        example: xml::EXAMPLE,
    },
    ContentType {
        name: "toml",
        stored_as: StoredAs::Main(Kind::Toml),
        extensions: &["toml"],
        mime_types: &["application/toml"],
        hints: HintRule::Confirmed(toml::confirm),
        clues: &[Evidence::Syntax.clue(toml::sniff)],
        explains: toml::explains,
        detector: &toml::Toml,
        traits: Traits::SETTINGS,
        example: toml::EXAMPLE,
    },
    ContentType {
        name: "wrapped",
        stored_as: StoredAs::Envelope(wrapped::DIALECT),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[
            Evidence::Markers.clue(wrapped::sniff_markers),
            Evidence::Syntax.clue(wrapped::sniff_preamble),
        ],
        explains: all,
        detector: &wrapped::Wrapped,
        traits: Traits::NONE,
        example: wrapped::EXAMPLE,
    },
    ContentType {
        name: "yaml",
        stored_as: StoredAs::Main(Kind::Yaml),
        extensions: &["yaml", "yml"],
        mime_types: &["application/yaml"],
        hints: HintRule::Confirmed(yaml::confirm),
        clues: &[Evidence::Syntax.clue(yaml::sniff)],
        explains: yaml::explains,
        detector: &yaml::Yaml,
        traits: Traits::SETTINGS,
        example: yaml::EXAMPLE,
    },
    ContentType {
        name: "diff",
        stored_as: StoredAs::Main(Kind::Diff),
        extensions: &["diff", "patch"],
        mime_types: &["text/x-diff", "text/x-patch"],
        hints: HintRule::Trusted,
        clues: &[Evidence::Layout.clue(diff::sniff)],
        explains: diff::explains,
        detector: &diff::Diff,
        traits: Traits {
            has_named_sections: true,
            has_paragraphs: true,
            is_patch: true,
            may_quote_errors: true,
            ..Traits::NONE
        },
        example: diff::EXAMPLE,
    },
    // Hits can have a table's separators.
    ContentType {
        name: "listing",
        stored_as: StoredAs::SubType(Kind::Tree, listing::DIALECT_PREFIX),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[Evidence::Syntax.clue(listing::sniff_hits), Evidence::Layout.clue(listing::sniff)],
        explains: listing::explains,
        detector: &listing::Listing,
        traits: Traits::TREE,
        example: listing::EXAMPLE,
    },
    ContentType {
        name: "csv",
        stored_as: StoredAs::Main(Kind::Csv),
        extensions: &["csv", "tsv", "tab", "psv", "tab-separated-values"],
        mime_types: &["text/csv", "text/tab-separated-values"],
        hints: HintRule::Confirmed(table::confirm),
        clues: &[Evidence::Syntax.clue(table::sniff_header), Evidence::Columns.clue(table::sniff_columns)],
        explains: table::explains,
        detector: &table::Table,
        traits: Traits {
            search_unit: SearchUnit::Lines,
            is_data: true,
            rows_need_header: true,
            ..Traits::NONE
        },
        example: table::EXAMPLE,
    },
    ContentType {
        name: "html",
        stored_as: StoredAs::Main(Kind::Html),
        extensions: &["html", "htm", "xhtml"],
        mime_types: &["text/html", "application/xhtml+xml"],
        hints: HintRule::Trusted,
        clues: &[Evidence::Layout.clue(html::sniff_page), Evidence::Tags.clue(html::sniff_fragment)],
        explains: html::explains,
        detector: &Document(html::Html),
        traits: Traits {
            readable_text: |text| Cow::Owned(html::html_text(text)),
            readable_blocks: Some(html::readable_blocks),
            ..Traits::DOCUMENT
        },
        example: html::EXAMPLE,
    },
    ContentType {
        name: "markdown",
        stored_as: StoredAs::Main(Kind::Markdown),
        extensions: &["md", "markdown", "mdx", "mdown", "mkd"],
        mime_types: &["text/markdown", "text/x-markdown"],
        hints: HintRule::Trusted,
        clues: &[Evidence::Layout.clue(markdown::sniff), Evidence::Markup.clue(markdown::guess)],
        explains: markdown::explains,
        detector: &Document(markdown::Markdown),
        traits: Traits::DOCUMENT,
        example: markdown::EXAMPLE,
    },
    ContentType {
        name: "rst",
        stored_as: StoredAs::Main(Kind::Rst),
        extensions: &["rst", "rest"],
        mime_types: &["text/x-rst", "text/prs.fallenstein.rst"],
        hints: HintRule::Trusted,
        clues: &[Evidence::Layout.clue(rst::sniff), Evidence::Directives.clue(rst::guess)],
        explains: markdown::explains,
        detector: &Document(rst::RST),
        traits: Traits::DOCUMENT,
        example: rst::EXAMPLE,
    },
    ContentType {
        name: "tree",
        stored_as: StoredAs::Main(Kind::Tree),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Trusted,
        clues: &[Evidence::Layout.clue(tree::sniff), Evidence::Indentation.clue(tree::guess)],
        explains: tree::explains,
        detector: &tree::Tree,
        traits: Traits::TREE,
        example: tree::EXAMPLE,
    },
    ContentType {
        name: "log",
        stored_as: StoredAs::Main(Kind::Log),
        extensions: &["log"],
        mime_types: &["text/x-log"],
        hints: HintRule::Trusted,
        clues: &[Evidence::Layout.clue(log::sniff), Evidence::Repetition.clue(log::guess)],
        explains: log::explains,
        detector: &log::Log,
        traits: Traits::LOG,
        example: log::EXAMPLE,
    },
    // `.txt` and `text/plain` could be anything, so they are no hint.
    ContentType {
        name: "prose",
        stored_as: StoredAs::Main(Kind::Prose),
        extensions: &[],
        mime_types: &[],
        hints: HintRule::Custom(plain::by_file_name),
        clues: &[
            Evidence::Syntax.clue(plain::sniff_markup),
            Evidence::Punctuation.clue(plain::sniff_unknown_code),
        ],
        explains: all,
        detector: &Document(plain::PROSE),
        traits: Traits::PROSE,
        example: plain::EXAMPLE,
    },
];
