//! What a section of a table is, and how that is stored.

use super::columns::Columns;
use super::layout::{Layout, TableStyle};
use super::profile::ColumnType;
use crate::{Format, Kind, Section};

const HEADER: &str = "header";

// A row is stored as its separator or one of these styles, whether there is a header, the range of
// the table, and a letter for the type of each column: `,h0-120:ntt`. Older rows have no types: `a-14-96`.
const RULED: char = 'r';
const ALIGNED: char = 'a';
const WITH_HEADER: char = 'h';
const WITHOUT_HEADER: char = '-';
const TYPES: [(ColumnType, char); 7] = [
    (ColumnType::Unused, 'u'),
    (ColumnType::Text, 't'),
    (ColumnType::NumberLike, 'l'),
    (ColumnType::Number, 'n'),
    (ColumnType::MostlyNumbers, 'm'),
    (ColumnType::Grouped, 'g'),
    (ColumnType::Boolean, 'b'),
];

#[derive(PartialEq, Eq)]
pub enum TableNode {
    Header,
    Row(Layout, Vec<ColumnType>),
}

impl TableNode {
    /// `None` for a whole table, and for text among the rows.
    pub fn of(section: &Section) -> Option<Self> {
        match section.format.dialect.as_str() {
            HEADER => Some(Self::Header),
            row => read_row(row),
        }
    }

    pub fn format(&self) -> Format {
        let Self::Row(layout, types) = self else { return Format::constant(Kind::Csv, HEADER) };
        let style = match layout.style {
            TableStyle::Delimited(separator) => char::from(separator),
            TableStyle::Ruled => RULED,
            TableStyle::Aligned => ALIGNED,
        };
        let header = if layout.has_header { WITH_HEADER } else { WITHOUT_HEADER };
        let letter = |wanted| TYPES.iter().find(|(known, _)| known == wanted).map(|(_, letter)| letter);
        let types: String = types.iter().filter_map(letter).collect();
        Format::new(Kind::Csv, format!("{style}{header}{}-{}:{types}", layout.body.start, layout.body.end))
    }

    /// The columns of the first row among `sections`.
    pub fn columns(source: &str, sections: &[Section]) -> Option<Columns> {
        sections.iter().find_map(|section| match Self::of(section)? {
            Self::Header => None,
            Self::Row(layout, types) => Some(Columns::of(source, &layout, types)),
        })?
    }
}

fn read_row(dialect: &str) -> Option<TableNode> {
    let mut characters = dialect.chars();
    let style = match characters.next()? {
        RULED => TableStyle::Ruled,
        ALIGNED => TableStyle::Aligned,
        separator => TableStyle::Delimited(u8::try_from(separator).ok().filter(u8::is_ascii)?),
    };
    let has_header = characters.next()? == WITH_HEADER;
    let (range, types) = characters.as_str().split_once(':').unwrap_or((characters.as_str(), ""));
    let (start, end) = range.split_once('-')?;
    let column_type = |wanted| TYPES.iter().find(|(_, letter)| *letter == wanted).map(|(known, _)| *known);
    let layout = Layout { style, body: start.parse().ok()?..end.parse().ok()?, has_header };
    Some(TableNode::Row(layout, types.chars().map(column_type).collect::<Option<_>>()?))
}
