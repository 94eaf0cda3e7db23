//! Dates and times as records spell them.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;

const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const DAY: i64 = 86_400;

/// An instant. Unlike a `Timestamp` it reaches `9999-12-31`, the usual way to write "never".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(SignedDuration);

impl Moment {
    /// Whether `text` starts `YYYY-MM-DD`, be that a real day or not.
    pub fn is_shaped(text: &str) -> bool {
        let fits =
            |(byte, shape): (&u8, &u8)| if *shape == b'-' { *byte == b'-' } else { byte.is_ascii_digit() };
        text.len() >= 10 && text.as_bytes().iter().zip(b"YYYY-MM-DD").all(fits)
    }

    /// Reads a text that starts with a real day. With no offset, it is taken as UTC.
    pub fn parse(text: &str) -> Option<Self> {
        if !Self::is_shaped(text) {
            return None;
        }
        let pieces = Pieces::parse(text)
            .or_else(|_| Pieces::parse(text.trim_end_matches(" UTC")))
            .or_else(|_| Pieces::parse(&text[..10]))
            .ok()?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        let offset = pieces.to_numeric_offset().map_or(0, |offset| offset.seconds());
        Some(Self(local.duration_since(EPOCH) - SignedDuration::from_secs(offset.into())))
    }

    pub fn from_utc(time: DateTime) -> Self {
        Self(time.duration_since(EPOCH))
    }

    pub fn utc(self) -> DateTime {
        EPOCH.saturating_add(self.0)
    }

    /// The UTC day, counted from 1970-01-01.
    pub fn day(self) -> i64 {
        self.0.as_nanos().div_euclid(i128::from(DAY) * 1_000_000_000) as i64
    }

    /// The date of a day as [`Self::day`] counts it.
    pub fn date_of(day: i64) -> Date {
        Self(SignedDuration::from_secs(day * DAY)).utc().date()
    }

    pub fn seconds_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0).as_secs()
    }
}
