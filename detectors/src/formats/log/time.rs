//! Finds the date and time that a line of a log was written at.

use std::ops::Range;

use foldout_base::lines::head;

use crate::text::lines::leading_digits;

/// A time further into the line than this is part of the message. A file name or an address may come first.
const REACH: usize = 128;
const REACH_WITHOUT_DATE: usize = 48;
/// After this many ordinary words, a time is part of a sentence.
const SENTENCE_WORDS: usize = 2;

/// The kernel's time is in microseconds, and has its closing bracket within this many bytes.
const UPTIME_DECIMALS: usize = 6;
const UPTIME_BYTES: usize = 16;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const HOUR: i64 = 3_600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Date {
    Absent,
    /// The time counts from when the machine started.
    Uptime,
    Yearless {
        month: i64,
        day: i64,
    },
    Full {
        year: i64,
        month: i64,
        day: i64,
    },
    /// Three numbers whose order the line does not tell, as in `04/05/26`.
    Unordered([i64; 3]),
}

#[derive(Clone)]
pub struct Timestamp {
    /// All of it, with any fraction of a second and any zone.
    pub range: Range<usize>,
    /// The hours, minutes and seconds.
    pub clock: Range<usize>,
    /// The digits of the fraction, with the mark before them.
    pub fraction: Range<usize>,
    /// Where the zone starts, if it ends the timestamp.
    pub zone_start: usize,
    pub date: Date,
    /// Since midnight.
    pub seconds: i64,
    /// How many seconds the zone is ahead of UTC.
    pub offset: i64,
}

/// The first time in `line` that is neither part of a name nor of its message.
pub fn timestamp(line: &str) -> Option<Timestamp> {
    let anywhere =
        || memchr::memchr_iter(b':', head(line, REACH).as_bytes()).find_map(|colon| around(line, colon));
    leading_iso(line).or_else(anywhere).or_else(|| compact(line)).or_else(|| uptime(line))
}

/// `2026-03-04T10:00:01` at the very start. Most logs write that, and it is read several times quicker so.
fn leading_iso(line: &str) -> Option<Timestamp> {
    let bytes: &[u8; 19] = line.as_bytes().first_chunk()?;
    if !matches!((bytes[4], bytes[7], bytes[10], bytes[13], bytes[16]), (b'-', b'-', b'T' | b' ', b':', b':'))
    {
        return None;
    }
    let pair = |at: usize, most: i64| digits(&bytes[at..at + 2]).filter(|value| *value <= most);
    let date = Date::Full { year: pair(0, 20)? * 100 + pair(2, 99)?, month: pair(5, 12)?, day: pair(8, 31)? };
    Some(with_ending(line, 0, 11..19, date, pair(11, 23)? * HOUR + pair(14, 59)? * 60 + pair(17, 60)?))
}

/// The timestamp whose hour ends at `colon`.
fn around(line: &str, colon: usize) -> Option<Timestamp> {
    let start = colon - line[..colon].bytes().rev().take_while(u8::is_ascii_digit).count();
    let mut rest = &line[start..];
    let hour = take_number(&mut rest).filter(|hour| *hour < 24)?;
    rest = rest.strip_prefix(':')?;
    let minute = take_number(&mut rest).filter(|minute| *minute < 60)?;
    rest = rest.strip_prefix(':')?;
    let second = take_number(&mut rest).filter(|second| *second <= 60)?;
    let clock = start..line.len() - rest.len();

    let (date_start, date) = date_before(&line[..start]).unwrap_or((start, Date::Absent));
    let is_bare_clock = clock.len() == "hh:mm:ss".len()
        && start < REACH_WITHOUT_DATE
        && !rest.starts_with(':')
        && !line[..start].ends_with(':');
    if (date == Date::Absent && !is_bare_clock) || !may_lead_to_time(&line[..date_start]) {
        return None;
    }
    Some(with_ending(line, date_start, clock, date, hour * HOUR + minute * 60 + second))
}

/// Adds what may follow the clock: a fraction, the half of the day, the year as `ctime` writes it, and the zone.
fn with_ending(line: &str, start: usize, clock: Range<usize>, date: Date, seconds: i64) -> Timestamp {
    let decimals = line[clock.end..].strip_prefix(['.', ',', ':']).map_or(0, leading_digits);
    let fraction = clock.end..clock.end + decimals + usize::from(decimals > 0);
    let range = start..fraction.end;
    let mut time = Timestamp { zone_start: range.end, range, clock, fraction, date, seconds, offset: 0 };
    let mut rest = &line[time.range.end..];
    for (half, added) in [(" AM", 0), (" PM", 12 * HOUR)] {
        if let Some(after) = rest.strip_prefix(half).filter(|after| !after.starts_with(char::is_alphabetic)) {
            time.seconds = time.seconds % (12 * HOUR) + added;
            rest = after;
        }
    }
    if let Date::Yearless { month, day } = time.date
        && line[time.range.start..].starts_with(char::is_alphabetic)
        && let Some(year) = rest.strip_prefix(' ').and_then(|after| year(&after[..leading_digits(after)]))
    {
        time.date = Date::Full { year, month, day };
        rest = &rest[" yyyy".len()..];
    }
    time.zone_start = line.len() - rest.len();
    let (length, offset) = zone(rest).unwrap_or_default();
    Timestamp { range: time.range.start..time.zone_start + length, offset, ..time }
}

/// The length and the offset of the zone that starts `text`.
fn zone(text: &str) -> Option<(usize, i64)> {
    if text.starts_with('Z') {
        return Some((1, 0));
    }
    let signed = text.strip_prefix(' ').unwrap_or(text);
    let digits = signed.strip_prefix(['+', '-'])?;
    let minutes_at = if digits.get(2..3)? == ":" { 3 } else { 2 };
    let [hours, minutes] = [0, minutes_at].map(|at| number(digits.get(at..at + 2)?));
    let offset = hours? * HOUR + minutes? * 60;
    Some((text.len() - digits.len() + minutes_at + 2, if signed.starts_with('-') { -offset } else { offset }))
}

/// Whether a time that follows `before` can be the line's own.
fn may_lead_to_time(before: &str) -> bool {
    let is_klog = before.len() == 1;
    let is_in_name = before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '/'));
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    // The GitHub CLI puts the names of the job and the step first, and a tab after each.
    let is_set_off = before.ends_with(['[', '\t']);
    (is_klog || !is_in_name) && (is_set_off || before.split(' ').filter(is_word).count() < SENTENCE_WORDS)
}

/// A run of digits or of letters, where it starts, and the marks between it and what follows.
#[derive(Clone, Copy, Default)]
struct Field<'a> {
    start: usize,
    text: &'a str,
    separator: &'a str,
}

fn last_field(text: &str) -> Field<'_> {
    let end = text.trim_end_matches([' ', ',', '-', '/', '.', ':', '_']).len();
    let is_number = text[..end].ends_with(|c: char| c.is_ascii_digit());
    let is_alike = |byte: &u8| if is_number { byte.is_ascii_digit() } else { byte.is_ascii_alphabetic() };
    let start = end - text[..end].bytes().rev().take_while(is_alike).count();
    Field { start, text: &text[start..end], separator: &text[end..] }
}

/// The date that ends `before`, and where it starts.
fn date_before(before: &str) -> Option<(usize, Date)> {
    let third = last_field(before.strip_suffix('T').unwrap_or(before));
    if third.separator.len() > " - ".len() {
        return None;
    }
    let second = last_field(&before[..third.start]);
    let first = last_field(&before[..second.start]);
    let full = |year, month, day| Some(Date::Full { year: year?, month: month?, day: day? });
    let yearless = |month, day| Some(Date::Yearless { month: month?, day: day? });
    let is_joined = |field: Field| matches!(field.separator, "-" | "/" | ".");
    let [a, b, c] = [first.text, second.text, third.text];

    let of_three = || match (month_name(a), month_name(b)) {
        (Some(month), _) => full(year(c), Some(month), day(b)),
        (_, Some(month)) => full(year(c), Some(month), day(a)).or_else(|| full(year(a), Some(month), day(c))),
        _ if !is_joined(first) || first.separator != second.separator => None,
        _ => full(year(a), month(b), day(c))
            .or_else(|| Some(Date::Unordered([number(a)?, day(b)?, number(c).or(year(c))?]))),
    };
    let of_two = || yearless(month_name(b).or(month(b).filter(|_| is_joined(second))), day(c));
    let of_one = || match c.len() {
        8 => full(year(&c[..4]), month(&c[4..6]), day(&c[6..])),
        4 if third.start == 1 => yearless(month(&c[..2]), day(&c[2..])),
        _ => None,
    };
    let at = |field: Field, date: Option<Date>| Some((field.start, date?));
    at(first, of_three()).or_else(|| at(second, of_two())).or_else(|| at(third, of_one()))
}

/// Hadoop's `081109 203615`.
fn compact(line: &str) -> Option<Timestamp> {
    let is_shaped = leading_digits(line) == 6 && line[6..].strip_prefix(' ').map(leading_digits) == Some(6);
    let pair = |at: usize| line.get(at..at + 2).filter(|_| is_shaped);
    let date = Date::Full { year: 2000 + number(pair(0)?)?, month: month(pair(2)?)?, day: day(pair(4)?)? };
    let seconds = number(pair(7)?)? * HOUR + number(pair(9)?)? * 60 + number(pair(11)?)?;
    let time =
        Timestamp { range: 0..13, clock: 7..13, fraction: 13..13, zone_start: 13, date, seconds, offset: 0 };
    (seconds < 24 * HOUR).then_some(time)
}

/// The kernel's `[   12.345678]`.
fn uptime(line: &str) -> Option<Timestamp> {
    let (inside, _) = head(line, UPTIME_BYTES).strip_prefix('[')?.split_once(']')?;
    let (whole, decimals) = inside.trim_ascii_start().split_once('.')?;
    let seconds = whole.parse::<u32>().ok().filter(|_| leading_digits(decimals) == UPTIME_DECIMALS)?.into();
    let end = 1 + inside.len();
    let range = end - inside.trim_ascii_start().len()..end;
    let fraction = end..end;
    Some(Timestamp {
        clock: range.clone(),
        range,
        fraction,
        zone_start: end,
        date: Date::Uptime,
        seconds,
        offset: 0,
    })
}

fn take_number(text: &mut &str) -> Option<i64> {
    let (digits, rest) = text.split_at(leading_digits(text));
    *text = rest;
    number(digits)
}

/// One or two digits.
fn number(text: &str) -> Option<i64> {
    digits(text.as_bytes())
}

fn digits(bytes: &[u8]) -> Option<i64> {
    match *bytes {
        [ones @ b'0'..=b'9'] => Some(i64::from(ones - b'0')),
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => Some(i64::from((tens - b'0') * 10 + ones - b'0')),
        _ => None,
    }
}

fn year(digits: &str) -> Option<i64> {
    let century = number(digits.get(..2).filter(|_| digits.len() == 4)?)
        .filter(|century| matches!(century, 19 | 20))?;
    Some(century * 100 + number(&digits[2..])?)
}

fn month(digits: &str) -> Option<i64> {
    number(digits).filter(|month| (1..=12).contains(month))
}

fn month_name(name: &str) -> Option<i64> {
    (1..).zip(MONTHS).find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(month, _)| month)
}

fn day(digits: &str) -> Option<i64> {
    number(digits).filter(|day| (1..=31).contains(day))
}
