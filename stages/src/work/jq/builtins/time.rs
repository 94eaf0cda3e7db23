//! Dates. jq's "broken-down time" is `[year, month from 0, day, hours, minutes, seconds, weekday, day of year]`.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::{Builtin, builtin, string};
use crate::work::jq::value::{Error, Outcome, Value};

/// What C's `strptime` leaves in the fields that a format does not name, but for the time of day.
const UNSET_YEAR: i16 = 1900;
const UNSET_WEEKDAY: f64 = 8.0;
const UNSET_DAY_OF_YEAR: f64 = 367.0;

pub(super) fn builtins() -> Vec<Builtin> {
    vec![
        builtin!("gmtime", |input| broken_down(&input, TimeZone::UTC)),
        builtin!("localtime", |input| broken_down(&input, TimeZone::system())),
        builtin!("mktime", |input| {
            let time = TimeZone::UTC.to_timestamp(date_time(&input)?).map_err(Error::str)?;
            Ok((time.as_second() as f64).into())
        }),
        builtin!("strftime", |input, format| write(&input, &format, TimeZone::UTC)),
        builtin!("strflocaltime", |input, format| write(&input, &format, TimeZone::system())),
        builtin!("strptime", |input, format| {
            let (text, format) = (string(&input, "strptime")?, string(&format, "strptime")?);
            read(text, format)
                .ok_or_else(|| Error::str(format!("date \"{text}\" does not match format \"{format}\"")))
        }),
    ]
}

fn timestamp(seconds: f64) -> Outcome<Timestamp> {
    Timestamp::from_second(seconds as i64).map_err(|_| Value::from(seconds).error("is no time in seconds"))
}

fn broken_down(input: &Value, zone: TimeZone) -> Outcome {
    let seconds = input.as_f64().ok_or_else(|| input.error("is no time in seconds"))?;
    let mut fields = fields(zone.to_datetime(timestamp(seconds)?));
    fields[5] += seconds - seconds.floor();
    Ok(fields.into_iter().map(Value::from).collect())
}

fn fields(time: DateTime) -> [f64; 8] {
    [
        time.year().into(),
        (time.month() - 1).into(),
        time.day().into(),
        time.hour().into(),
        time.minute().into(),
        time.second().into(),
        time.weekday().to_sunday_zero_offset().into(),
        (time.day_of_year() - 1).into(),
    ]
}

/// Fields may be missing at the end, and out of their range: the day 0 is the last of the month before.
fn date_time(input: &Value) -> Outcome<DateTime> {
    let problem = || input.error("is no broken-down time");
    let given = input.as_array().ok_or_else(problem)?;
    let mut fields = [UNSET_YEAR.into(), 0, 0, 0, 0, 0];
    for (field, value) in fields.iter_mut().zip(given) {
        *field = i64::from(value.as_f64().filter(|number| !number.is_nan()).ok_or_else(problem)? as i32);
    }
    let [year, month, day, hours, minutes, seconds] = fields;
    let months = Span::new().try_months(month);
    let seconds = Span::new().try_seconds((((day - 1) * 24 + hours) * 60 + minutes) * 60 + seconds);
    let new_year = Date::new(i16::try_from(year).map_err(|_| problem())?, 1, 1);
    (|| DateTime::from(new_year?).checked_add(months?)?.checked_add(seconds?))().map_err(|_| problem())
}

fn write(input: &Value, format: &Value, zone: TimeZone) -> Outcome {
    let time = match input.as_f64() {
        Some(seconds) => timestamp(seconds)?.to_zoned(zone),
        None => zone.to_zoned(date_time(input)?).map_err(Error::str)?,
    };
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    let written = BrokenDownTime::from(&time).to_string_with_config(&config, string(format, "strftime")?);
    written.map(Value::from).map_err(Error::str)
}

/// As in jq, an offset is read and not applied, and text after a blank is given as a last item.
fn read(text: &str, format: &str) -> Option<Value> {
    let (format, has_zone_name) = format.strip_suffix("%Z").map_or((format, false), |rest| (rest, true));
    let (parsed, length) = parse(text, format)?;
    let mut rest = text.get(length..)?;
    if has_zone_name {
        rest = rest.trim_start_matches(|c: char| !c.is_whitespace());
    }
    if rest.starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let fields = match parsed.timestamp() {
        Some(timestamp) => fields(TimeZone::UTC.to_datetime(timestamp)),
        None => parsed_fields(&parsed)?,
    };
    Some(fields.into_iter().map(Value::from).chain((!rest.is_empty()).then(|| rest.into())).collect())
}

/// C's `%z` also takes `Z` and `+02:00`, for which jiff has other names.
fn parse(text: &str, format: &str) -> Option<(BrokenDownTime, usize)> {
    let parse = |offset| BrokenDownTime::parse_prefix(format.replace("%z", offset), text).ok();
    ["%z", "%:z", "Z", "%:::z"].into_iter().find_map(parse)
}

fn parsed_fields(parsed: &BrokenDownTime) -> Option<[f64; 8]> {
    let given = [
        parsed.year().unwrap_or(UNSET_YEAR).into(),
        parsed.month().map_or(0, |month| month - 1).into(),
        parsed.day().unwrap_or(0).into(),
        parsed.hour().unwrap_or(0).into(),
        parsed.minute().unwrap_or(0).into(),
        parsed.second().unwrap_or(0).into(),
        UNSET_WEEKDAY,
        UNSET_DAY_OF_YEAR,
    ];
    if parsed.year().is_none() && parsed.month().is_none() && parsed.day().is_none() {
        return Some(given);
    }
    if let Ok(date) = parsed.to_date() {
        return Some(fields(date.to_datetime(parsed.to_time().unwrap_or_default())));
    }
    let time = date_time(&given.into_iter().map(Value::from).collect()).ok()?;
    let mut fields = fields(time);
    if f64::from(time.year()) < given[0] {
        fields[7] = -1.0;
    }
    fields[..6].copy_from_slice(&given[..6]);
    Some(fields)
}
