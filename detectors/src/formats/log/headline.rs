//! What to quote of an entry: its first line and, from a trace or a report, the lines that give the cause.

use std::collections::BTreeMap;

use foldout_base::lines::{head_lines, non_blank_lines, tail_lines};

use super::entries::is_traceback;
use super::level::{Severity, severity, stated};
use super::line::LogLine;
use super::reports::report;
use super::tools::{is_frame, is_panic, is_quoted_source, planned_change};
use super::wording::names_a_cause;
use crate::clip;
use crate::text::excerpt::collapse;
use crate::text::lines::{leading_digits, starts_with_any};

/// The most that is quoted of one line, and of a line that only adds detail.
const LINE_BYTES: usize = 280;
const DETAIL_BYTES: usize = 160;
/// A line is not cut to less than this to make it fit.
const MIN_CUT_BYTES: usize = 70;
/// How much of the start and of the end of an entry is searched for its cause.
const START_BYTES: usize = 16_000;
const END_BYTES: usize = 4_000;
/// A panic has its place, its message, and the two sides of a failed comparison.
const PANIC_LINES: usize = 4;
/// How many lines under a title may name the test, or go on with the message.
const OPENING_LINES: usize = 4;
/// What is kept of a path that makes its line too long.
const PATH_STEPS: usize = 3;

pub const SEPARATOR: &str = " … ";
const COMPARISONS: &[&str] =
    &["Expected", "Received", "expected:", "actual", "got:", "Got:", "want:", "but was:", "Messages:"];
/// Frames in these are not the user's.
const LIBRARIES: &[&str] = &[
    "node_modules",
    "node:internal",
    "/_pytest/",
    "/pluggy/",
    "java.base/",
    "org.junit.",
    "/rustc/",
    "/.cargo/",
];

/// One line, as an outline shows it.
pub fn quote(line: &LogLine) -> String {
    shortened(line.output().trim_matches(['_', '=', ' ']), line, LINE_BYTES)
}

/// The lines of `entry` that tell most, in their order, in about `max_bytes`.
pub fn headline(entry: &str, max_bytes: usize) -> String {
    let start = head_lines(entry, START_BYTES);
    let ending = tail_lines(&entry[start.len()..], END_BYTES);
    let read = non_blank_lines(start).chain(non_blank_lines(ending)).map(LogLine::read);
    let lines: Vec<LogLine> = read.filter(|line| !line.trimmed().is_empty()).collect();
    let Some(first) = lines.first() else { return String::new() };
    let mut chosen = BTreeMap::from([(0, quote(first))]);
    if lines.len() > 1 {
        let causes = causes(&lines).into_iter().map(|index| (index, LINE_BYTES));
        for (index, most) in causes.chain(details(&lines).into_iter().map(|index| (index, DETAIL_BYTES))) {
            let taken: usize = chosen.values().map(|text| text.len() + SEPARATOR.len()).sum();
            // Whatever the room, a title is no use without a cause.
            let room = max_bytes.saturating_sub(taken).max(if chosen.len() == 1 { DETAIL_BYTES } else { 0 });
            let line = &lines[index];
            let text = shortened(line.trimmed(), line, most.min(room));
            let is_new = !chosen.keys().any(|&known: &usize| lines[known].trimmed().contains(line.trimmed()));
            if is_new && (room >= MIN_CUT_BYTES || line.trimmed().len() <= room) {
                chosen.entry(index).or_insert(text);
            }
        }
    }
    chosen.into_values().collect::<Vec<_>>().join(SEPARATOR)
}

/// The indexes after the first line for which `test` holds.
fn matching<'a>(
    lines: &'a [LogLine],
    test: impl Fn(&LogLine) -> bool + 'a,
) -> impl DoubleEndedIterator<Item = usize> + 'a {
    (1..lines.len()).filter(move |&index| test(&lines[index]))
}

fn starting<'a>(lines: &'a [LogLine], prefixes: &'a [&str]) -> impl DoubleEndedIterator<Item = usize> + 'a {
    matching(lines, |line| starts_with_any(line.trimmed(), prefixes))
}

/// The lines that say what went wrong, the most telling first.
fn causes(lines: &[LogLine]) -> Vec<usize> {
    let title = lines[0].trimmed();
    if planned_change(title).is_some() {
        let is_reason = |line: &LogLine| {
            line.trimmed().starts_with("# (") || line.trimmed().ends_with("# forces replacement")
        };
        return matching(lines, is_reason)
            .filter(|&index| !lines[index].trimmed().ends_with("hidden)"))
            .collect();
    }
    let mut found = Vec::new();
    let panic = lines.iter().position(|line| is_panic(line.trimmed()));
    if let Some(at) = panic {
        let is_told =
            |index: &usize| !starts_with_any(lines[*index].trimmed(), &["note: ", "stack backtrace"]);
        found.extend((at..lines.len()).take_while(is_told).take(PANIC_LINES));
    }
    found.extend(starting(lines, &["E  "]).next());
    found.extend(starting(lines, &["Caused by: "]).next_back());
    found.extend(starting(lines, &["--> "]).next());
    found.extend(go_failure(lines).into_iter().flatten());

    let is_error = |line: &LogLine| {
        let text = line.trimmed();
        let is_code = is_traceback(text)
            || is_frame(text)
            || starts_with_any(text, &["raise ", "except ", "E  ", ">", "error: |"]);
        !is_code
            && !text.ends_with(':')
            && (stated(line) > Some(Severity::Exit)
                || severity(line) == Severity::Suspect && names_a_cause(text))
    };
    let errors: Vec<usize> = matching(lines, is_error).collect();
    let exceptions =
        || matching(lines, |line| !is_frame(line.trimmed())).filter(|&index| ends_traceback(lines, index));
    // Of a chain of exceptions, the first is the root, and the last is the one that ended the program.
    found.extend(exceptions().next().into_iter().chain(exceptions().next_back()));
    found.extend(errors.first());
    // In TAP, the message is under its key.
    found.extend(starting(lines, &["error: |"]).next().map(|key| key + 1).filter(|&next| next < lines.len()));

    let is_title_alone =
        report(lines[0].message()).is_some() || title.ends_with(':') || !title.contains(": ");
    if is_title_alone && panic != Some(0) && !is_traceback(title) && !title.starts_with(['_', '=']) {
        let is_told = |line: &LogLine| {
            let text = line.trimmed();
            !(is_frame(text)
                || is_traceback(text)
                || text.contains(": note: ")
                || (is_quoted_source(text) && leading_digits(text) > 0))
        };
        let opening = (1..lines.len()).take_while(|&index| is_told(&lines[index]));
        found.extend(
            opening
                .filter(|&index| {
                    has_words(&lines[index])
                        && !starts_with_any(lines[index].trimmed(), &["---", "duration_ms: "])
                })
                .take(OPENING_LINES),
        );
    }
    found
        .extend(starting(lines, COMPARISONS).filter(|&index| !lines[index].trimmed().ends_with(':')).take(2));
    found.extend(errors.get(1));
    found
}

/// The innermost Go test that failed, and what it said: after its verdict or, with `-v`, after its start.
fn go_failure(lines: &[LogLine]) -> Option<Vec<usize>> {
    let verdict = lines.iter().rposition(|line| line.trimmed().starts_with("--- FAIL: "))?;
    let name = lines[verdict].trimmed().split(' ').nth(2)?;
    let is_said = |index: &usize| lines.get(*index).is_some_and(|line| line.trimmed().contains(".go:"));
    let starts = (0..verdict)
        .filter(|&index| lines[index].trimmed().strip_suffix(name).is_some_and(|rest| rest.ends_with(' ')));
    let said = [verdict].into_iter().chain(starts.rev()).map(|index| index + 1).find(is_said);
    Some([verdict].into_iter().chain(said).collect())
}

/// Whether the line at `index` is the exception under the last frame of a Python traceback.
fn ends_traceback(lines: &[LogLine], index: usize) -> bool {
    let depth = |index: usize| lines[index].message().len() - lines[index].message().trim_ascii_start().len();
    let frame = (index.saturating_sub(OPENING_LINES)..index)
        .rfind(|&above| lines[above].trimmed().starts_with("File \""));
    frame.is_some_and(|frame| {
        depth(index) < depth(frame) && (frame..index).all(|between| depth(between) >= depth(frame))
    })
}

/// The lines that say where it went wrong, or on what.
fn details(lines: &[LogLine]) -> Vec<usize> {
    let text = |index: usize| lines[index].trimmed();
    let is_own_frame = |line: &LogLine| {
        is_frame(line.trimmed()) && !LIBRARIES.iter().any(|name| line.trimmed().contains(name))
    };
    let mut found = Vec::new();
    if let Some(exception) = (1..lines.len()).find(|&index| ends_traceback(lines, index)) {
        // Python has the innermost frame last, with its source under it.
        let frame = (1..exception).rfind(|&index| is_frame(text(index)));
        found.extend(frame.into_iter().flat_map(|frame| frame..exception.min(frame + 2)));
    } else {
        let in_test = matching(lines, is_own_frame).find(|&index| text(index).contains("test"));
        found.extend(matching(lines, is_own_frame).next().into_iter().chain(in_test));
    }
    // pytest ends a report with the place and the kind of its failure.
    found.extend(matching(lines, |line| is_place(line.trimmed())).next_back());
    if stated(&lines[0]) >= Some(Severity::Error)
        && report(lines[0].message()).is_none()
        && !lines[0].has_own_time()
        && !is_frame(text(1))
        && !text(1).contains("note: ")
        && has_words(&lines[1])
    {
        found.push(1);
    }
    let is_change = |line: &LogLine, sign| {
        line.trimmed().starts_with(sign) && has_words(line) && !is_diff_key(line.trimmed())
    };
    if report(lines[0].message()).is_some() {
        found.extend(
            ["- ", "+ "]
                .into_iter()
                .filter_map(|sign| matching(lines, move |line| is_change(line, sign)).next()),
        );
    }

    found
}

/// Jest's `- Snapshot  - 3`, which only says which side is which.
fn is_diff_key(text: &str) -> bool {
    starts_with_any(
        text.get(2..).unwrap_or_default(),
        &["Snapshot", "Received", "Expected", "expected", "actual"],
    )
}

/// `tests/test_queue.py:14: AssertionError`.
fn is_place(text: &str) -> bool {
    let place = text
        .split_once(": ")
        .filter(|(place, kind)| !place.contains(' ') && (!kind.contains(' ') || kind.starts_with("in ")));
    place.and_then(|(place, _)| place.rsplit_once(':')).is_some_and(|(_, line)| line.parse::<u32>().is_ok())
}

fn has_words(line: &LogLine) -> bool {
    line.trimmed().contains(char::is_alphabetic)
}

/// `text`, a part of `line`, in at most `max_bytes`. The starts of long paths go first, and each cut is marked.
fn shortened(text: &str, line: &LogLine, max_bytes: usize) -> String {
    let mut text = collapse(text);
    if text.len() > max_bytes {
        let without_start = |word: &str| {
            let cut = word
                .rmatch_indices(['/', '\\'])
                .nth(PATH_STEPS - 1)
                .filter(|(at, _)| *at > "…".len() && !word.contains("://"));
            cut.map_or_else(|| word.to_owned(), |(at, _)| format!("…{}", &word[at..]))
        };
        text = text.split(' ').map(without_start).collect::<Vec<_>>().join(" ");
    }
    if line.is_cut() {
        text.push('…');
    }
    clip(&text, max_bytes).into_owned()
}
