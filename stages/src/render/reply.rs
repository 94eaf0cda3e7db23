//! A written reply, and what it shows.

use std::fmt::{self, Display};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::header::{Header, header_value};
use crate::error::Error;
use crate::tree::{Id, Manifest, Place};

/// A view of a result. Its `Display` is the text block: header line, newline, body.
#[derive(Clone, Debug)]
pub struct Reply {
    /// `[foldout result=… view=…]`.
    pub header: String,
    /// What follows the header line.
    pub body: String,
    /// MIME type and base64 of an image block to send after the text.
    pub image: Option<(String, String)>,
    /// The ids of the sections whose text this shows.
    pub sections: Vec<String>,
}

impl Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.header, self.body)
    }
}

/// A reply, and what it shows.
#[derive(Clone, Debug)]
pub struct Shown {
    /// What the reader is sent.
    pub reply: Reply,
    /// The bytes of the result that the reply quotes. Titles, summaries and jq values are not counted.
    pub ranges: Vec<ShownRange>,
    /// For a reply about several results: the handle of each that it tells of, and what it quotes of that.
    pub ranges_by_result: Vec<(String, Vec<ShownRange>)>,
    /// What jq did not get, of data with a flaw. The body ends with it too, unless all of that was asked for.
    pub caveat: Option<String>,
    /// The handle under which a long answer was stored, as a result of its own.
    pub new_result: Option<String>,
}

/// Bytes that a reply quotes. Records of reads are stored in this form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownRange {
    /// The id of the escaped string in whose content they are. `None` for the stored text itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub string: Option<String>,
    /// Where they are.
    pub range: Range<usize>,
    /// They came as the text of a section or of lines, and not in a hit or an outline.
    pub is_text: bool,
}

impl Shown {
    pub(super) fn new(header: &Header, body: String) -> Self {
        let reply = Reply { header: header.to_string(), body, image: None, sections: Vec::new() };
        Self { reply, ranges: Vec::new(), ranges_by_result: Vec::new(), caveat: None, new_result: None }
    }

    /// The value of `key` in the header, as it is written there.
    pub fn header_value(&self, key: &str) -> Option<&str> {
        header_value(&self.reply.header, key)
    }

    /// Adds `pairs`, each with a space before it, at the end of the header.
    pub(super) fn extend_header(&mut self, pairs: &str) {
        let closing_bracket = self.reply.header.len() - 1;
        self.reply.header.insert_str(closing_bracket, pairs);
    }

    /// Notes that the reply is the text of `place`.
    pub(super) fn add_text(&mut self, place: &Place) {
        self.add_range(place, true);
    }

    /// Notes that a hit or a line of an outline quotes `place`.
    pub(super) fn add_quote(&mut self, place: &Place) {
        self.add_range(place, false);
    }

    fn add_range(&mut self, place: &Place, is_text: bool) {
        let string = place.source.string.as_ref().map(Id::to_string);
        self.ranges.push(ShownRange { string, range: place.range.clone(), is_text });
    }

    /// Whether the reply quotes the start of `place`.
    pub(super) fn quotes(&self, place: &Place) -> bool {
        let string = place.source.string.as_ref().map(Id::to_string);
        self.ranges.iter().any(|shown| shown.string == string && shown.range.contains(&place.range.start))
    }

    pub(super) fn bytes(&self) -> usize {
        self.reply.header.len() + 1 + self.reply.body.len()
    }
}

pub(crate) enum Rendered {
    Shown(Shown),
    /// An answer that must be stored and folded as a result of its own.
    TooLong {
        text: String,
        manifest: Manifest,
        caveat: Option<String>,
    },
}

impl Rendered {
    /// For a view that is never too long: an outline, a page, or hits.
    pub fn into_shown(self) -> Result<Shown, Error> {
        match self {
            Self::Shown(shown) => Ok(shown),
            Self::TooLong { .. } => Err(Error::Failed("The answer is too long. Give page=1.".into())),
        }
    }
}
