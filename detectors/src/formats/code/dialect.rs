//! What a section of code is, and how that is stored.
//!
//! A dialect is a language's name, and for a definition its noun too: `rust` or `rust:function`. The name is
//! empty if the language is not known. A `?` at the end marks a doubt.

use smol_str::format_smolstr;

use crate::{Format, Kind};

const DOUBT: &str = "?";

#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub language: &'a str,
    /// What a definition is, such as `function`. `None` for other sections.
    pub noun: Option<&'a str>,
    /// Of a whole text: its language is a guess, which a parse must bear out.
    /// Of a definition: others beside it may have been missed, so they must not be counted.
    pub is_doubtful: bool,
}

impl<'a> Dialect<'a> {
    pub fn plain(language: &'a str) -> Self {
        Self { language, noun: None, is_doubtful: false }
    }

    pub fn of(format: &'a Format) -> Self {
        let sure = format.dialect.trim_end_matches(DOUBT);
        let (language, noun) = sure.split_once(':').map_or((sure, None), |(name, noun)| (name, Some(noun)));
        Self { language, noun, is_doubtful: sure.len() < format.dialect.len() }
    }

    pub fn format(self) -> Format {
        let Self { language, noun, is_doubtful } = self;
        let doubt = if is_doubtful { DOUBT } else { "" };
        match noun {
            Some(noun) => Format::new(Kind::Code, format_smolstr!("{language}:{noun}{doubt}")),
            None => Format::new(Kind::Code, format_smolstr!("{language}{doubt}")),
        }
    }
}

/// The language of a section of code, if that is known.
pub fn language(format: &Format) -> Option<&str> {
    Some(Dialect::of(format).language).filter(|name| format.kind == Kind::Code && !name.is_empty())
}

/// Whether the language of `format` is a guess, so that the language of its children is the one to report.
pub fn is_guessed_language(format: &Format) -> bool {
    format.kind == Kind::Code && matches!(Dialect::of(format), Dialect { noun: None, is_doubtful: true, .. })
}
