//! Source code, by definition.
//!
//! A [`listing`] takes off line numbers, [`syntax`] (or [`sql`]) finds the [`item`]s in what is left, and
//! [`layout`] turns those into sections that cover the whole text. One split gives the whole tree.
//!
//! A dialect is a language's name, and for a definition its noun too: `rust` or `rust:function`.

mod blocks;
mod clues;
mod describe;
mod item;
mod languages;
mod layout;
mod listing;
mod macros;
mod sniff;
mod sql;
mod syntax;
mod wording;

use std::ops::Range;

use crate::detector::Detector;
use crate::{Digest, Fallback, Format, Kind, Label, Limits, Section};
use languages::{Language, Reader};
use listing::Listing;

pub(crate) use sniff::{by_file_name, sniff, sniff_listing};

/// A syntax tree takes some 27 times its source, so a longer source is cut into windows first.
const WHOLE_BYTES: usize = 2 << 20;
const WINDOW_BYTES: Range<usize> = (256 << 10)..(512 << 10);

pub(crate) struct Code;

impl Detector for Code {
    fn split(&self, source: &str, section: &Section, limits: &Limits) -> Result<Vec<Section>, Fallback> {
        let name = language(&section.format);
        let language =
            Language::named(name).ok_or_else(|| Fallback::Syntax(format!("no grammar for `{name}`")))?;
        if limits.depth == 0 {
            return Err(Fallback::TooDeep);
        }
        let text = section.text(source);
        let listing = Listing::new(text, section.range.start, language.preamble_for(text));
        if text.len() > WHOLE_BYTES {
            return Ok(windows(&listing, language));
        }
        let code = match language.reader {
            Reader::GrammarWithMacros(_) => &macros::hidden(listing.code()),
            _ => listing.code(),
        };
        let items = match &language.reader {
            Reader::Grammar(grammar) | Reader::GrammarWithMacros(grammar) => {
                syntax::items(code, grammar, limits)?
            }
            Reader::Sql => sql::items(code),
        };
        Ok(layout::sections(&listing, code, language, items))
    }

    fn label(&self, source: &str, section: &Section) -> Label {
        let text = section.text(source);
        let head = Listing::new(&text[..text.floor_char_boundary(2_000)], 0, "");
        Label::new("", format!("{} code: {}", language(&section.format), wording::first_line(head.code())))
    }

    fn digest(&self, _source: &str, parent: &Section, children: &[Section]) -> Digest {
        let is_definition = noun(&parent.format).is_some();
        Digest { summary: describe::census(children).filter(|_| !is_definition), ..Digest::default() }
    }

    fn describe_runs(
        &self,
        _: &str,
        _: &Section,
        children: &[Section],
        runs: &[Range<usize>],
    ) -> Vec<String> {
        runs.iter().map(|run| describe::span(children.get(run.clone()).unwrap_or_default())).collect()
    }
}

/// Pieces that are parsed one by one, when they are asked for.
fn windows(listing: &Listing, language: &Language) -> Vec<Section> {
    let code = listing.code();
    let window = |range: Range<usize>| {
        let label = Label::new(wording::first_to_last_line(&code[range.clone()]), "");
        Some(Section::new(listing.source_range(range)?, format(language, None)).with_label(label))
    };
    blocks::cut(code, 0..code.len(), WINDOW_BYTES).into_iter().filter_map(window).collect()
}

fn format(language: &Language, noun: Option<&str>) -> Format {
    match noun {
        Some(noun) => Format::new(Kind::Code, smol_str::format_smolstr!("{}:{noun}", language.name)),
        None => Format::new(Kind::Code, language.name),
    }
}

pub(crate) fn language(format: &Format) -> &str {
    format.dialect.split_once(':').map_or(&format.dialect, |(language, _)| language)
}

fn noun(format: &Format) -> Option<&str> {
    format.dialect.split_once(':').map(|(_, noun)| noun)
}
