//! What a section of a listing is, and how that is stored.

use smol_str::format_smolstr;

use crate::{Format, Kind, Section};

/// What every dialect of this format starts with.
pub const DIALECT_PREFIX: &str = "list-";

const HITS: &str = "list-hits";
const NUMBERED_HITS: &str = "list-numbered";
const PATHS: &str = "list-paths";
const HEADED: &str = "list-headed";
const LINE: &str = "list-line";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListingStyle {
    /// Every line is `path:text`, or context around such a line.
    Hits,
    /// The same with the numbers of the lines, as in `path:12:text` or `path(12): text`.
    NumberedHits,
    /// Every line is a path.
    Paths,
    /// A path stands above its lines, as in `rg --heading` and `ls -R`.
    Headed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListingNode {
    /// A whole listing, a directory or a file. It is stored as `list-hits`, or below the top as `list-hits 4`.
    Group {
        style: ListingStyle,
        /// How much of each path the parent has named. `None` at the top.
        named_bytes: Option<usize>,
    },
    Line,
}

impl ListingNode {
    pub fn of(section: &Section) -> Self {
        let mut words = section.format.dialect.split(' ');
        let style = match words.next() {
            Some(LINE) => return Self::Line,
            Some(HITS) => ListingStyle::Hits,
            Some(NUMBERED_HITS) => ListingStyle::NumberedHits,
            Some(HEADED) => ListingStyle::Headed,
            _ => ListingStyle::Paths,
        };
        Self::Group { style, named_bytes: words.next().map(|bytes| bytes.parse().unwrap_or_default()) }
    }

    pub fn format(self) -> Format {
        let Self::Group { style, named_bytes } = self else { return Format::constant(Kind::Tree, LINE) };
        let style = match style {
            ListingStyle::Hits => HITS,
            ListingStyle::NumberedHits => NUMBERED_HITS,
            ListingStyle::Paths => PATHS,
            ListingStyle::Headed => HEADED,
        };
        match named_bytes {
            Some(bytes) => Format::new(Kind::Tree, format_smolstr!("{style} {bytes}")),
            None => Format::constant(Kind::Tree, style),
        }
    }

    /// A single line does not record its style, and is read as a path.
    pub fn style(self) -> ListingStyle {
        match self {
            Self::Group { style, .. } => style,
            Self::Line => ListingStyle::Paths,
        }
    }
}
