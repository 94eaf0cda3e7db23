//! What a section of a table is, and how that is stored.

use super::layout::{Layout, TableStyle};
use crate::{Format, Kind, Section};

const HEADER: &str = "header";

// A row is stored as its separator or one of these styles, whether there is a header, and the range of
// the table: `,h0-120`, `a-14-96`.
const RULED: char = 'r';
const ALIGNED: char = 'a';
const WITH_HEADER: char = 'h';
const WITHOUT_HEADER: char = '-';

#[derive(PartialEq, Eq)]
pub enum TableNode {
    Header,
    Row(Layout),
}

impl TableNode {
    /// `None` for a whole table, and for text among the rows.
    pub fn of(section: &Section) -> Option<Self> {
        match section.format.dialect.as_str() {
            HEADER => Some(Self::Header),
            row => read_layout(row).map(Self::Row),
        }
    }

    pub fn format(&self) -> Format {
        let Self::Row(layout) = self else { return Format::constant(Kind::Csv, HEADER) };
        let style = match layout.style {
            TableStyle::Delimited(separator) => char::from(separator),
            TableStyle::Ruled => RULED,
            TableStyle::Aligned => ALIGNED,
        };
        let header = if layout.has_header { WITH_HEADER } else { WITHOUT_HEADER };
        Format::new(Kind::Csv, format!("{style}{header}{}-{}", layout.body.start, layout.body.end))
    }

    pub fn into_layout(self) -> Option<Layout> {
        match self {
            Self::Header => None,
            Self::Row(layout) => Some(layout),
        }
    }
}

fn read_layout(dialect: &str) -> Option<Layout> {
    let mut characters = dialect.chars();
    let style = match characters.next()? {
        RULED => TableStyle::Ruled,
        ALIGNED => TableStyle::Aligned,
        separator => TableStyle::Delimited(u8::try_from(separator).ok().filter(u8::is_ascii)?),
    };
    let has_header = characters.next()? == WITH_HEADER;
    let (start, end) = characters.as_str().split_once('-')?;
    Some(Layout { style, body: start.parse().ok()?..end.parse().ok()?, has_header })
}
