//! The earliest and the latest time of a log's entries, in whatever order they come.

use std::mem::{Discriminant, discriminant};

use super::line::LogLine;
use super::time::{Date, Timestamp};

const DAY: i64 = 86_400;
/// A year of twelve long months, which is enough to order dates without one.
const ROUND_YEAR: i64 = 12 * 31 * DAY;
/// Times written in other ways are taken for parts of messages, up to one in this many.
const TIMES_PER_STRAY: usize = 20;

/// The ends of the times that are written in one way, by one reading of them.
#[derive(Clone, Copy)]
struct Ends<'a> {
    earliest: (i64, &'a str),
    latest: (i64, &'a str),
    is_sorted: bool,
}

impl<'a> Ends<'a> {
    fn add(&mut self, moment: i64, raw: &'a str) {
        if moment >= self.latest.0 {
            self.latest = (moment, raw);
            return;
        }
        self.is_sorted = false;
        if moment < self.earliest.0 {
            self.earliest = (moment, raw);
        }
    }

    fn length(&self) -> i64 {
        self.latest.0 - self.earliest.0
    }
}

struct Form<'a> {
    date: Date,
    count: usize,
    /// `None` once a time has made no sense by that reading.
    readings: [Option<Ends<'a>>; 3],
}

#[derive(Default)]
pub struct TimeSpan<'a> {
    forms: Vec<(Discriminant<Date>, Form<'a>)>,
    entries: usize,
}

impl<'a> TimeSpan<'a> {
    /// Counts an entry by its first line, `raw`, which was read as `line`.
    pub fn add(&mut self, raw: &'a str, line: &LogLine) {
        self.entries += 1;
        // A comment, such as the `#Date:` of IIS, is no entry.
        let Some(time) = line.time().filter(|_| !line.text().starts_with('#')) else { return };
        let moments = readings(time);
        let kind = discriminant(&time.date);
        let Some((_, form)) = self.forms.iter_mut().find(|(known, _)| *known == kind) else {
            let ends = |moment| Ends { earliest: (moment, raw), latest: (moment, raw), is_sorted: true };
            let readings = moments.map(|moment| moment.map(ends));
            return self.forms.push((kind, Form { date: time.date, count: 1, readings }));
        };
        form.count += 1;
        for (reading, moment) in form.readings.iter_mut().zip(moments) {
            match (&mut *reading, moment) {
                (Some(ends), Some(moment)) => ends.add(moment, raw),
                _ => *reading = None,
            }
        }
    }

    /// Both ends as the log writes them, or nothing if they are in doubt. The second leaves out a date that
    /// is the same.
    pub fn describe(&self) -> String {
        self.ends().and_then(|ends| written(ends.earliest.1, ends.latest.1)).unwrap_or_default()
    }

    fn ends(&self) -> Option<Ends<'a>> {
        let (_, form) = self.forms.iter().max_by_key(|(_, form)| form.count)?;
        let strays = self.forms.iter().map(|(_, form)| form.count).sum::<usize>() - form.count;
        if form.count * 2 <= self.entries || strays * TIMES_PER_STRAY > form.count {
            return None;
        }
        let ends = form.readings.into_iter().flatten().min_by_key(|ends| (!ends.is_sorted, ends.length()))?;
        // Times that fill a day or a year may have gone round it.
        let round = match form.date {
            Date::Absent => DAY,
            Date::Yearless { .. } => ROUND_YEAR,
            _ => return Some(ends),
        };
        (ends.is_sorted || ends.length() * 2 < round).then_some(ends)
    }
}

/// The moment that `time` stands for, by each way to read it.
fn readings(time: &Timestamp) -> [Option<i64>; 3] {
    let seconds = time.seconds - time.offset;
    // A log may run past midnight, or past the end of the year.
    let round = |moment: i64, round: i64| [Some(moment), Some((moment + round / 2).rem_euclid(round)), None];
    let on = |year: i64, month, day| {
        let is_valid = (1..=12).contains(&month) && (1..=31).contains(&day);
        is_valid.then(|| day_number(year, month, day) * DAY + seconds)
    };
    match time.date {
        Date::Uptime => [Some(seconds), None, None],
        Date::Absent => round(seconds, DAY),
        Date::Yearless { month, day } => round(((month - 1) * 31 + day - 1) * DAY + seconds, ROUND_YEAR),
        Date::Full { year, month, day } => [on(year, month, day), None, None],
        Date::Unordered([a, b, c]) => [on(a, b, c), on(c, b, a), on(c, a, b)],
    }
}

/// Counts years from March, so that a leap day comes last.
fn day_number(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5 + day
}

fn written(earliest: &str, latest: &str) -> Option<String> {
    let lines = [earliest, latest].map(LogLine::read);
    let times = [lines[0].time()?, lines[1].time()?];
    let [(first_date, first), (last_date, last)] = [0, 1].map(|end| {
        let (text, time) = (lines[end].text(), times[end]);
        let ending = if times[0].offset == times[1].offset { time.zone_start } else { time.range.end };
        // Fractions of a second help no one choose.
        let clock = [&text[time.clock.clone()], &text[time.fraction.end..ending]].concat();
        (&text[time.range.start..time.clock.start], clock)
    });
    Some(match (first_date == last_date, first == last) {
        (true, true) => format!("{first_date}{first}"),
        (true, false) => format!("{first_date}{first}…{last}"),
        (false, _) => format!("{first_date}{first}…{last_date}{last}"),
    })
}
