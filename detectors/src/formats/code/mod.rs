//! Source code, by definition.
//!
//! [`bare_code`] takes off line numbers, [`syntax`] (or [`sql`]) finds the [`item`]s in what is left, and
//! [`layout`] turns those into sections that cover the whole text. One split gives the whole tree.
//!
//! A dialect is a language's name, and for a definition its noun too: `rust` or `rust:function`.

mod bare_code;
mod blocks;
mod clues;
mod describe;
mod item;
mod languages;
mod layout;
mod macros;
pub mod skim;
mod sniff;
mod sql;
mod syntax;
mod wording;

use std::ops::Range;

use foldout_base::lines::head;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Kind, Label, Section};
use bare_code::BareCode;
use languages::{Language, Parsing};

pub use sniff::{by_file_name, explains, sniff, sniff_numbered};

pub const EXAMPLE: &str = "use std::fmt;\n\npub struct Shelf;\n\npub fn open() -> Shelf {\n    Shelf\n}\n";

/// How much is read for the first line of a text.
const LABEL_WINDOW_BYTES: usize = 2_000;
/// A syntax tree takes some 27 times its source, so a longer source is cut into windows first.
const WHOLE_BYTES: usize = 2 << 20;
const WINDOW_BYTES: Range<usize> = (256 << 10)..(512 << 10);

pub struct Code;

impl Detector for Code {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        let name = language(&section.format);
        let language =
            Language::named(name).ok_or_else(|| Fallback::Syntax(format!("no grammar for `{name}`")))?;
        budget.check_depth()?;
        let text = section.text(source);
        let bare = BareCode::new(text, section.range.start, language.preamble_for(text), budget);
        if text.len() > WHOLE_BYTES {
            return Ok(windows(&bare, language, budget));
        }
        let code = match language.parsing {
            Parsing::GrammarWithMacros(_) => &macros::hidden(bare.code()),
            _ => bare.code(),
        };
        let items = match &language.parsing {
            Parsing::Grammar(grammar) | Parsing::GrammarWithMacros(grammar) => {
                syntax::items(code, grammar, budget)?
            }
            Parsing::Sql => sql::items(code, budget),
        };
        budget.spend(code.len())?;
        Ok(layout::sections(&bare, code, language, items))
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let text = section.text(source);
        let start = BareCode::of_sample(head(text, LABEL_WINDOW_BYTES));
        Label::new("", format!("{} code: {}", language(&section.format), wording::first_line(start.code())))
    }

    fn digest(&self, _source: &str, parent: &Section, children: &[Section], _: &Budget) -> Digest {
        let is_definition = noun(&parent.format).is_some();
        Digest { summary: describe::count_by_noun(children).filter(|_| !is_definition), ..Digest::default() }
    }

    fn describe_runs(
        &self,
        _: &str,
        _: &Section,
        _: &[Section],
        runs: &[&[Section]],
        _: &Budget,
    ) -> Vec<String> {
        runs.iter().map(|run| describe::span(run)).collect()
    }
}

/// Pieces that are parsed one by one, when they are asked for.
fn windows(bare: &BareCode, language: &Language, budget: &Budget) -> Vec<Section> {
    let code = bare.code();
    let window = |range: Range<usize>| {
        let label = Label::new(wording::first_to_last_line(&code[range.clone()]), "");
        Some(Section::new(bare.source_range(range)?, format(language, None)).with_label(label))
    };
    budget.watch(blocks::cut(code, 0..code.len(), WINDOW_BYTES), Range::len).filter_map(window).collect()
}

fn format(language: &Language, noun: Option<&str>) -> Format {
    match noun {
        Some(noun) => Format::new(Kind::Code, smol_str::format_smolstr!("{}:{noun}", language.name)),
        None => Format::new(Kind::Code, language.name),
    }
}

/// The language that a dialect names.
pub fn language(format: &Format) -> &str {
    format.dialect.split_once(':').map_or(&format.dialect, |(language, _)| language)
}

/// What a definition is, such as `function`. `None` for other sections.
fn noun(format: &Format) -> Option<&str> {
    format.dialect.split_once(':').map(|(_, noun)| noun)
}
