//! The ways in which programs measure text when they pad it to a column.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub enum Measure {
    /// As a terminal shows it: `京` takes two places, and an accent none.
    Width,
    Characters,
    Bytes,
}

impl Measure {
    /// Those that may differ for `text`, the likeliest last.
    pub fn all_for(text: &str) -> &'static [Self] {
        if text.is_ascii() { &[Self::Bytes] } else { &[Self::Bytes, Self::Characters, Self::Width] }
    }

    pub fn of(self, text: &str) -> usize {
        match self {
            Self::Width if !text.is_ascii() => text.width(),
            Self::Characters => text.chars().count(),
            Self::Width | Self::Bytes => text.len(),
        }
    }
}
