//! The figures in outlines of records.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use serde_json::{Value, json};

use crate::{Folded, section, top};

#[derive(Clone, Debug)]
struct Job {
    number: i64,
    name: String,
    state: &'static str,
    plan: &'static str,
    cost: i64,
    day: String,
    note: Option<String>,
    exit_code: u8,
}

#[derive(Clone, Copy, Debug)]
enum Syntax {
    Json,
    JsonInMap,
    JsonLines,
    Yaml,
    YamlDocuments,
    Xml,
}

/// Jobs that are nearly in order, of which a few are odd in one way or another.
fn jobs() -> impl Strategy<Value = Vec<Job>> {
    let traits = prop::collection::vec((0..3_usize, -50..900_i64), 60..400);
    let oddities = prop::collection::vec((any::<prop::sample::Index>(), 0..6), 0..9);
    (traits, oddities, any::<bool>()).prop_map(|(traits, oddities, is_falling)| {
        let job = |(at, (state, cost)): (usize, (usize, i64))| Job {
            number: if is_falling { 5000 - at as i64 } else { 1000 + at as i64 },
            name: format!("job{}x{at}", cost.rem_euclid(26)),
            state: ["done", "queued", "held"][state],
            plan: "basic",
            cost,
            day: format!("2026-{:02}-{:02}", 1 + at / 40, 1 + at % 40 / 2),
            note: None,
            exit_code: 0,
        };
        let mut jobs: Vec<Job> = traits.into_iter().enumerate().map(job).collect();
        for (index, oddity) in oddities {
            let job = index.get_mut(&mut jobs);
            match oddity {
                0 => job.number += 7000,
                1 => job.plan = "gold",
                2 => job.note = Some(format!("ask {}", job.cost)),
                3 => job.day = "2019-05-05".into(),
                _ => job.exit_code = 137,
            }
        }
        jobs
    })
}

fn as_json(job: &Job) -> Value {
    json!({
        "number": job.number, "name": job.name, "state": job.state, "plan": job.plan, "cost": job.cost,
        "day": job.day, "note": job.note, "steps": [{"name": "build", "run": {"exitCode": job.exit_code}}],
    })
}

fn as_yaml(job: &Job) -> String {
    let Job { number, name, state, plan, cost, day, note, exit_code } = job;
    let note = note.as_deref().unwrap_or("~");
    format!(
        "number: {number}\nname: {name}\nstate: {state}\nplan: '{plan}'\ncost: {cost}\nday: {day}\nnote: {note}\n\
         steps:\n- name: build\n  run:\n    exitCode: {exit_code}"
    )
}

fn as_xml(job: &Job) -> String {
    let Job { number, name, state, plan, cost, day, note, exit_code } = job;
    let note = note.as_deref().unwrap_or_default();
    format!(
        "<job number=\"{number}\" name=\"{name}\" state=\"{state}\"><plan>{plan}</plan><cost>{cost}</cost>\
         <day>{day}</day><note>{note}</note><step name=\"build\"><run exitCode=\"{exit_code}\"/></step></job>\n"
    )
}

fn write(jobs: &[Job], syntax: Syntax) -> String {
    let values = || jobs.iter().map(as_json).collect::<Value>();
    let each = |write: fn(&Job) -> String| jobs.iter().map(write).collect::<String>();
    match syntax {
        Syntax::Json => format!("{:#}", values()),
        Syntax::JsonInMap => json!({"jobs": values()}).to_string(),
        Syntax::JsonLines => each(|job| format!("{}\n", as_json(job))),
        Syntax::Yaml => each(|job| format!("- {}\n", as_yaml(job).replace('\n', "\n  "))),
        Syntax::YamlDocuments => each(|job| format!("---\n{}\n", as_yaml(job))),
        Syntax::Xml => format!("<?xml version=\"1.0\"?>\n<jobs>\n{}</jobs>\n", each(as_xml)),
    }
}

/// The groups of each match of `pattern`.
fn matches<'t>(pattern: &str, text: &'t str) -> Vec<Vec<&'t str>> {
    let pattern = Regex::new(pattern).expect("a valid pattern");
    let groups = |found: regex::Captures<'t>| {
        found.iter().skip(1).map(|group| group.map_or("", |group| group.as_str())).collect()
    };
    pattern.captures_iter(text).map(groups).collect()
}

fn number(text: &str) -> usize {
    text.replace(',', "").parse().expect("a count")
}

fn check_spreads(body: &str, jobs: &[Job]) {
    let spreads = matches(r"(?m)(?:; |→ )(state|plan): (.*)$", body);
    for spread in &spreads {
        let mut truth = BTreeMap::new();
        for job in jobs {
            *truth.entry(if spread[0] == "state" { job.state } else { job.plan }).or_insert(0) += 1;
        }
        let counts = matches(r"(?:^|, )([a-z]+) (\d+)", spread[1]);
        let said: BTreeMap<_, _> = counts.iter().map(|count| (count[0], number(count[1]))).collect();
        assert_eq!(said, truth, "{body}");
    }
    let has_rare_plan = jobs.iter().filter(|job| job.plan == "gold").count() == 1;
    assert!(spreads.iter().any(|spread| spread[0] == "state"), "{body}");
    assert!(!has_rare_plan || spreads.iter().any(|spread| spread[0] == "plan"), "{body}");
}

fn check_notes(body: &str, jobs: &[Job]) {
    let notes: Vec<_> = jobs.iter().filter_map(|job| job.note.as_deref()).collect();
    let said = matches(r#"note: only in (\d+) of (\d+)[^"]*"([^"]*)""#, body);
    for said in &said {
        assert_eq!(
            (number(said[0]), number(said[1]), said[2]),
            (notes.len(), jobs.len(), notes[0]),
            "{body}"
        );
    }
    assert!(notes.len() != 1 || !said.is_empty(), "{body}");
}

/// Gives how many there are. `jobs[0]` has the position `first`.
fn check_spans(body: &str, jobs: &[Job], first: usize) -> usize {
    let mut checked = 0;
    for line in body.lines() {
        let run = matches(r"^ *\[(?:1\.)?(\d+)-(\d+)\]", line);
        let jobs = run.first().map_or(jobs, |run| &jobs[number(run[0]) - first..=number(run[1]) - first]);
        for span in matches(r"\b(number|cost|day) ([-\d]+)…([-\d]+)(…?)", line) {
            let key = |job: &Job| match span[0] {
                "number" => (job.number, job.number.to_string()),
                "cost" => (job.cost, job.cost.to_string()),
                _ => (0, job.day.clone()),
            };
            let (least, greatest) = (jobs.iter().map(key).min(), jobs.iter().map(key).max());
            let mut truth = [least, greatest].map(|end| end.expect("a run has jobs").1);
            let mut said = [span[1], span[2]];
            truth.sort();
            said.sort_unstable();
            assert_eq!(said, truth, "{line}\n{body}");
            checked += 1;
        }
    }
    checked
}

fn check_failures(body: &str, jobs: &[Job], first: usize) {
    let failed: Vec<_> = jobs.iter().filter(|job| job.exit_code != 0).map(|job| job.name.as_str()).collect();
    let mut named = Vec::new();
    for line in matches(r"(?m)^\[(?:1\.)?(\d+)[.\d]*\] ! (.*)$", body) {
        let names: Vec<_> = matches(r"(job\d+x\d+)", line[1]).into_iter().map(|name| name[0]).collect();
        assert_eq!(names.first(), Some(&jobs[number(line[0]) - first].name.as_str()), "{body}");
        named.extend(names);
    }
    assert_eq!(named, failed, "{body}");
    for total in matches(r"(\d+) failed records", body) {
        assert_eq!(number(total[0]), failed.len(), "{body}");
    }
}

fn check(body: &str, jobs: &[Job], first: usize) {
    let counts = matches(r"([\d,]+) (?:records|documents|<job> elements)", body);
    assert!(!counts.is_empty() && counts.iter().all(|count| number(count[0]) == jobs.len()), "{body}");
    check_spreads(body, jobs);
    check_notes(body, jobs);
    assert!(check_spans(body, jobs, first) > 0, "{body}");
    check_failures(body, jobs, first);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(16), ..ProptestConfig::default() })]

    #[test]
    fn every_figure_about_records_is_true(jobs in jobs()) {
        use Syntax::*;
        let runtime = tokio::runtime::Runtime::new().expect("a runtime");
        for syntax in [Json, JsonInMap, JsonLines, Yaml, YamlDocuments, Xml] {
            runtime.block_on(async {
                let folded = Folded::new(&write(&jobs, syntax)).await;
                let small = |query| foldout_stages::Query { max_bytes: Some(7000), ..query };
                check(&folded.body(small(top())).await, &jobs, 1);

                let parent = if matches!(syntax, JsonInMap) { "1." } else { "" };
                let run = section(&format!("{parent}4-{}", jobs.len()));
                check(&folded.body(small(run)).await, &jobs[3..], 4);
            });
        }
    }
}
