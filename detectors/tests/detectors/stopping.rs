//! Work that a deadline or a cancellation stops. All times are CPU time.

use std::time::Duration;

use foldout_base::deadline::{Cancellation, Deadline, Stopped};
use foldout_detectors::internal::{
    content_types, describe_run_until, digest_until, label_until, requirements_until, split_until,
    to_json_until,
};
use foldout_detectors::{Fallback, Kind, Section, split, to_json};

use crate::support::{LIMITS, children, root};

const LONG_BYTES: usize = 2 << 20;
/// More than the JSON scanner is given at once.
const HUGE_BYTES: usize = 70 << 20;
/// A cancelled split reads only its first sample, so this factor leaves a wide margin.
const MIN_SAVING: u32 = 4;

fn cancelled() -> Deadline {
    let cancellation = Cancellation::default();
    cancellation.cancel();
    Deadline::after(Duration::MAX, &cancellation)
}

fn repeated(start: &str, unit: &str, end: &str, bytes: usize) -> String {
    [start, &unit.repeat(bytes / unit.len()), end].concat()
}

/// A long text of each type that has parts, and the whole of it as a section.
fn long_examples(bytes: usize) -> impl Iterator<Item = (&'static str, String, Section)> {
    content_types().iter().filter(|row| !row.traits.is_opaque).map(move |row| {
        let text = match row.name {
            "json" => repeated("[", r#"{"id": 1},"#, "{}]", bytes),
            _ => repeated("", &format!("{}\n", row.example), "", bytes),
        };
        let whole = Section::new(0..text.len(), root(row.example, "").format);
        (row.name, text, whole)
    })
}

fn assert_stops_early(name: &str, text: &str, section: &Section) {
    let unlimited = Deadline::never();
    assert!(split_until(text, section, LIMITS.depth, &unlimited).is_ok(), "{name}");
    let whole_time = unlimited.spent();

    let deadline = cancelled();
    assert_eq!(split_until(text, section, LIMITS.depth, &deadline), Err(Fallback::TimedOut), "{name}");
    let stopped_time = deadline.spent();
    assert!(stopped_time * MIN_SAVING < whole_time, "{name}: {stopped_time:?} of {whole_time:?}");
}

#[test]
fn a_cancellation_stops_the_split_of_every_type_early() {
    for (name, text, whole) in long_examples(LONG_BYTES) {
        assert_stops_early(name, &text, &whole);
    }
}

#[test]
fn a_cancellation_stops_a_split_inside_one_long_part() {
    let cases = [
        (Kind::Xml, repeated("<a><b>", "<c/>", "</b></a>", LONG_BYTES)),
        (Kind::Html, repeated("<nav>", "<a>x</a>", "</nav>", LONG_BYTES)),
        (Kind::Html, repeated("<script>", "a<b; ", "</script>", LONG_BYTES)),
        (Kind::Csv, repeated("a,b\n", "\"x\",", "", LONG_BYTES * 4)),
        (Kind::Toml, repeated("a = [", "1, ", "]\n", LONG_BYTES)),
        (Kind::Yaml, repeated("", "# note\n", "a: 1\n", LONG_BYTES)),
        (Kind::Markdown, repeated("```\n", "x\n", "```\n", LONG_BYTES)),
        (Kind::Prose, repeated("", "word\n", "", LONG_BYTES)),
    ];
    for (kind, text) in cases {
        assert_stops_early(kind.name(), &text, &Section::new(0..text.len(), kind));
    }
}

#[test]
fn a_huge_json_value_has_its_exact_end_and_can_be_stopped() {
    let odd = r#"{"a": "]\"}", 'b': [1, '[']} /* ] */, 1/2, "}", // }"#;
    let unit = format!("{odd}\n{{\"text\": \"{}\"}},", "x".repeat(1000));
    let list = repeated("[[", &unit, "]]", HUGE_BYTES);
    let text = format!(r#"{{"list": {list}, "next": 2}}"#);
    let whole = Section::new(0..text.len(), Kind::Json);
    let members = children(&text, &whole);
    let lengths: Vec<usize> = members.iter().map(|member| member.range.len()).collect();
    assert_eq!(lengths, [list.len(), "2".len()]);
    assert_stops_early("json", &text, &whole);
}

#[test]
fn a_long_toml_array_has_its_items() {
    let items = [r#""a, ]""#, "[1, 2]", "{ b = '#' }", "1979-05-27 07:32:00"];
    let unit = format!("{}, # one, two]\n", items.join(" , "));
    let text = repeated("list = [\n", &unit, "]\n", LONG_BYTES);
    let list = children(&text, &Section::new(0..text.len(), Kind::Toml)).remove(0);
    let parts = children(&text, &list);
    assert_eq!(parts.len(), LONG_BYTES / unit.len() * items.len());
    assert_eq!(parts.iter().take(items.len()).map(|part| part.text(&text)).collect::<Vec<_>>(), items);
    assert_stops_early("toml", &text, &list);
}

#[test]
fn a_split_that_runs_out_of_time_anywhere_gives_all_or_nothing() {
    const STEPS: u32 = 8;
    for (name, text, whole) in long_examples(LONG_BYTES / 16) {
        let unlimited = Deadline::never();
        let complete = split_until(&text, &whole, LIMITS.depth, &unlimited);
        let whole_time = unlimited.spent();
        for step in 0..STEPS {
            let deadline = Deadline::after(whole_time * step / STEPS, &Cancellation::default());
            let outcome = split_until(&text, &whole, LIMITS.depth, &deadline);
            assert!(outcome == complete || outcome == Err(Fallback::TimedOut), "{name}");
        }
    }
}

#[test]
fn time_spent_waiting_does_not_count() {
    const LIMIT: Duration = Duration::from_millis(500);
    let text = repeated("[", "1,", "1]", 10_000);
    let whole = Section::new(0..text.len(), Kind::Json);
    let deadline = Deadline::after(LIMIT, &Cancellation::default());
    std::thread::sleep(LIMIT * 2);
    assert_eq!(split_until(&text, &whole, LIMITS.depth, &deadline), split(&text, &whole, &LIMITS));
}

#[test]
fn a_cancellation_stops_the_descriptions_that_read_everything() {
    for (name, text, whole) in long_examples(LONG_BYTES / 8) {
        let parts = children(&text, &whole);
        if ["json", "jsonl", "csv", "log", "commits", "diff", "tree", "listing"].contains(&name) {
            assert_eq!(digest_until(&text, &whole, &parts, &cancelled()), Err(Stopped::Cancelled), "{name}");
        }
        if ["diff", "listing"].contains(&name) {
            let runs = [0..1, 1..parts.len()];
            assert_eq!(
                describe_run_until(&text, &whole, &parts, &runs, &cancelled()),
                Err(Stopped::Cancelled)
            );
            assert_eq!(label_until(&text, &whole, &cancelled()), Err(Stopped::Cancelled), "{name}");
        }
        if ["jsonl", "yaml", "csv"].contains(&name) {
            assert_eq!(to_json_until(&text, &whole, &cancelled()), Err(Stopped::Cancelled), "{name}");
            assert_eq!(
                to_json_until(&text, &whole, &Deadline::never()),
                Ok(to_json(&text, &whole)),
                "{name}"
            );
        }
    }
    let rules = repeated("", "A client MUST retry. ", "", LONG_BYTES / 8);
    assert_eq!(requirements_until(&rules, 0..rules.len(), &cancelled()), Err(Stopped::Cancelled));
}
