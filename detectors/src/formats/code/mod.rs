//! Source code, by definition.
//!
//! [`bare_code`] takes off line numbers, [`syntax`] finds the [`item`]s in what is left, and [`layout`] turns
//! those into sections that cover the whole text. One split gives the whole tree. Where there is no grammar,
//! or it fails, [`sql`], [`css`] or [`top_level`] finds the items.

mod bare_code;
mod blocks;
mod clues;
mod css;
mod describe;
mod dialect;
mod flaws;
mod item;
mod languages;
mod layout;
mod macros;
mod other_languages;
pub mod skim;
mod sniff;
mod sql;
mod syntax;
mod top_level;
mod verdict;
mod wording;

use std::ops::Range;

use foldout_base::lines::head;

use crate::budget::Budget;
use crate::detector::Detector;
use crate::{Digest, Fallback, Label, Section};
use bare_code::BareCode;
use dialect::Dialect;
use flaws::Flaws;
use languages::{Language, Parsing};
use other_languages::{ANY, UNKNOWN};

pub use dialect::{is_guessed_language, language};
pub use sniff::{by_file_name, explains, guess, is_source_file, sniff, sniff_marked};
pub use top_level::heads::{Head, definition_on};

pub const EXAMPLE: &str = "use std::fmt;\n\npub struct Shelf;\n\npub fn open() -> Shelf {\n    Shelf\n}\n";

/// How much is read for the first line of a text.
const LABEL_WINDOW_BYTES: usize = 2_000;
/// A syntax tree takes some 27 times its source, so a longer source is cut into windows first.
const WHOLE_BYTES: usize = 2 << 20;
const WINDOW_BYTES: Range<usize> = (256 << 10)..(512 << 10);

pub struct Code;

impl Detector for Code {
    fn split(&self, source: &str, section: &Section, budget: &Budget) -> Result<Vec<Section>, Fallback> {
        let dialect = Dialect::of(&section.format);
        let mut language = Language::named(dialect.language);
        budget.check_depth()?;
        let text = section.text(source);
        let bare = BareCode::new(text, section.range.start, language.preamble_for(text), budget);
        if text.len() > WHOLE_BYTES {
            return Ok(windows(&bare, dialect, budget));
        }
        let code = match language.parsing {
            Parsing::GrammarWithMacros(_) => &macros::hidden(bare.code()),
            _ => bare.code(),
        };
        let by_blocks = |lexicon| (top_level::items(code, lexicon, budget), Flaws::throughout(code));
        let (items, flaws) = match &language.parsing {
            Parsing::Grammar(_) | Parsing::GrammarWithMacros(_) => {
                match verdict::parse(code, language, dialect.is_doubtful, budget)? {
                    Some(parse) => {
                        language = parse.language;
                        (parse.items, parse.flaws)
                    }
                    None => {
                        language = if dialect.is_doubtful { &UNKNOWN } else { language };
                        by_blocks(&ANY)
                    }
                }
            }
            Parsing::Sql => (sql::items(code, budget), Flaws::default()),
            Parsing::Blocks(lexicon) => by_blocks(lexicon),
            Parsing::Css => (css::items(code, budget), Flaws::throughout(code)),
        };
        budget.spend(code.len())?;
        Ok(layout::sections(&bare, code, language, items, &flaws))
    }

    fn label(&self, source: &str, section: &Section, _: &Budget) -> Label {
        let start = BareCode::of_sample(head(section.text(source), LABEL_WINDOW_BYTES));
        let first_line = wording::first_line(start.code());
        match language(&section.format).filter(|_| !is_guessed_language(&section.format)) {
            Some(language) => Label::new("", format!("{language} code: {first_line}")),
            None => Label::new("", format!("code: {first_line}")),
        }
    }

    fn digest(&self, _source: &str, parent: &Section, children: &[Section], _: &Budget) -> Digest {
        let is_definition = Dialect::of(&parent.format).noun.is_some();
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
fn windows(bare: &BareCode, dialect: Dialect, budget: &Budget) -> Vec<Section> {
    let code = bare.code();
    let window = |range: Range<usize>| {
        let label = Label::new(wording::first_to_last_line(&code[range.clone()]), "");
        Some(
            Section::new(bare.source_range(range)?, Dialect { noun: None, ..dialect }.format())
                .with_label(label),
        )
    };
    budget.watch(blocks::cut(code, 0..code.len(), WINDOW_BYTES), Range::len).filter_map(window).collect()
}
