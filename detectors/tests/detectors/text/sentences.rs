use foldout_detectors::{Kind, Section, extract, requirements};

use super::sample;

fn summary(kind: Kind, text: &str, max_bytes: usize) -> String {
    extract(text, &Section::new(0..text.len(), kind), max_bytes)
}

fn required(text: &str) -> Vec<&str> {
    requirements(text, 0..text.len()).into_iter().map(|range| &text[range]).collect()
}

#[test]
fn a_summary_passes_over_badges_links_and_boilerplate() {
    let text = "# Kettle\n\n[![ci](a.svg)](b) ![size](c.svg)\n\n<p align=\"center\"><a href=\"/\">Home</a></p>\n\n\
                Copyright 2026 the Kettle authors.\n\n- [Install](#a)\n- [Use](#b)\n\nSee the wiki.\n\n\
                Kettle is a **durable** [queue](q) for\n`Job` values.\n";
    assert_eq!(summary(Kind::Markdown, text, 200), "Kettle is a durable queue for `Job` values.");
}

#[test]
fn a_summary_reads_on_past_a_long_run_of_badges() {
    let text =
        format!("{}\n\nKettle keeps each job safe.", "[![ci](https://example.com/a.svg)](b)\n".repeat(200));
    assert_eq!(summary(Kind::Markdown, &text, 200), "Kettle keeps each job safe.");
}

#[test]
fn a_description_outranks_the_parameters_before_it() {
    let parameters = "* `lease` {number} How long a worker may hold the job.\n".repeat(80);
    let text = format!("{parameters}\nAdds one job to the end of the queue.\n");
    assert_eq!(summary(Kind::Markdown, &text, 100), "Adds one job to the end of the queue.");
}

#[test]
fn a_summary_marks_what_it_leaves_out_and_keeps_to_its_size() {
    let text = "A lease gives one worker a job. See below.\n\nEach lease lasts thirty seconds.";
    assert_eq!(
        summary(Kind::Prose, text, 200),
        "A lease gives one worker a job. … Each lease lasts thirty seconds."
    );
    assert_eq!(summary(Kind::Prose, text, 40), "A lease gives one worker a job.");
    assert_eq!(summary(Kind::Prose, text, 22), "A lease gives one…");
    for max_bytes in 0..100 {
        assert!(summary(Kind::Markdown, sample("guide.md"), max_bytes).len() <= max_bytes);
    }
}

#[test]
fn a_requirement_is_its_whole_sentence_and_no_more() {
    let cases = [
        (
            "Hi there. A client MUST send it, e.g. in v1.2 of\nthe API. Bye.",
            "A client MUST send it, e.g. in v1.2 of\nthe API.",
        ),
        ("## Rules\nServers **SHALL NOT** retry\n\nMore.", "Servers **SHALL NOT** retry"),
        (
            "- first\n- ids MUST be unique and SHOULD be short\n- last",
            "ids MUST be unique and SHOULD be short",
        ),
        ("| a | b |\n| id | REQUIRED. The id. |\n| c | d |", "| id | REQUIRED. The id. |"),
        ("scope\n   REQUIRED.  What is asked for.  More.", "scope\n   REQUIRED.  What is asked for."),
        ("<ul><li>One</li><li>It <em>MUST</em> end</li></ul>", "It <em>MUST</em> end"),
        ("これは例です。送信は MUST です。以上。", "送信は MUST です。"),
    ];
    for (text, sentence) in cases {
        assert_eq!(required(text), [sentence]);
    }
    assert_eq!(required(sample("spec.txt")), ["A worker MUST NOT\n   hold more than ten leases."]);
}

#[test]
fn code_mentions_and_disclaimers_are_not_requirements() {
    let texts = [
        "```\n// It MUST be set.\n```",
        "<pre>it MUST be set</pre>",
        "Set `mode: REQUIRED here` or MUST_USE, or Level.REQUIRED for MUSTARD.",
        "The word \"MUST\" marks a rule.",
        "The key words MUST, SHALL and SHOULD are to be interpreted as in RFC 2119.",
        "IN NO EVENT SHALL THE MAKERS OF THIS KETTLE ANSWER FOR ANY BURN, SPILL OR OTHER HARM THAT COMES OF BOILING WATER IN IT.",
        "You must be tired.",
    ];
    for text in texts {
        assert_eq!(required(text), [""; 0], "{text}");
    }
}

#[test]
fn requirements_are_placed_in_the_source_and_kept_to_the_range() {
    let text = "A MUST go. B MUST stay.";
    let found = requirements(text, 11..text.len());
    assert_eq!(found.iter().map(|range| &text[range.clone()]).collect::<Vec<_>>(), ["B MUST stay."]);
}
