//! What goes to the LLM, and what of its answers an agent sees.

use foldout_test_support::{LlmResponse, MockLlm, sandbox, wait_for};
use serde_json::{Value, json};

use crate::{GIST, fold, llm, manual, paragraph, sandbox_with};

#[test]
fn prose_goes_to_the_llm_once_and_then_to_the_cache() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({}));
    let first = fold(&sandbox, &mut sandbox.wrap(&[]), "manual.md", &manual());
    assert!(first.body().contains(GIST), "{}", first.text);
    let prompts = mock.prompts();
    assert_eq!(prompts.iter().filter(|prompt| prompt.contains("south-green")).count(), 1);
    assert!(mock.requests().iter().all(|request| request.body["max_tokens"] == 200));

    let in_a_new_process = fold(&sandbox, &mut sandbox.wrap(&[]), "manual.md", &manual());
    assert_eq!((in_a_new_process.text, mock.prompts().len()), (first.text, prompts.len()));
}

#[test]
fn structured_content_causes_no_call() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({}));
    let mut client = sandbox.wrap(&[]);
    let each = |line: fn(usize, &str) -> String| -> String {
        (0..20).map(|n| line(n, paragraph("inner", 2_000).trim())).collect()
    };
    let records: Value = (0..20).map(|n| json!({"id": n, "body": paragraph("inner", 2_000)})).collect();
    for (name, text) in [
        ("records.json", records.to_string()),
        ("list.yaml", each(|n, text| format!("- id: {n}\n  body: {text}\n"))),
        ("feed.xml", format!("<feed>{}</feed>", each(|n, text| format!("<item id='{n}'>{text}</item>")))),
        ("jobs.py", each(|n, text| format!("def job_{n}():\n    \"\"\"{text}\"\"\"\n\n"))),
    ] {
        fold(&sandbox, &mut client, name, &text);
        assert!(mock.requests().is_empty(), "{name} reached the LLM");
    }
}

#[test]
fn html_goes_to_the_llm_without_its_markup() {
    let section =
        |n| format!("<h2 class='mark'>Part {n}</h2><p class='mark'>{}</p>", paragraph("web", 3_000));
    let page =
        format!("<!doctype html><html><body>{}</body></html>", (0..8).map(section).collect::<String>());
    let prompts = prompts_for(&page, json!({})).concat();
    assert!(prompts.contains("The web queue") && !prompts.contains("class="), "{prompts}");
}

#[test]
fn calls_are_kept_for_the_sections_that_an_outline_shows() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({"maxCallsPerResult": 12}));
    let section = |n| format!("## Part {n}\n\n{}", paragraph(&format!("part{n}"), 1_500));
    let mut client = sandbox.wrap(&[]);
    let outline = fold(&sandbox, &mut client, "long.md", &(0..600).map(section).collect::<String>());
    assert!(
        mock.requests().is_empty(),
        "no line could have been summarised within the cap: {}",
        outline.text
    );

    let closer = client.read(outline.handle(), json!({"section": "501-520"}));
    assert_eq!((closer.body().matches(GIST).count(), mock.requests().len()), (12, 12), "{}", closer.text);
}

/// The prompts that it takes to outline `text` with this `summarize-tree` config.
fn prompts_for(text: &str, config: Value) -> Vec<String> {
    let (mock, sandbox) = (MockLlm::saying(GIST), sandbox!());
    let stages = json!([{"type": "section-split"}, {"type": "summarize-tree", "config": config}]);
    let llm = llm(&mock, json!({"contextTokens": 32_000}));
    sandbox.configure(json!({"llm": llm, "model": "mine", "models": {"mine": stages}}));
    fold(&sandbox, &mut sandbox.wrap(&[]), "text", text);
    mock.prompts()
}

fn read_together(prompts: &[String], first: &str, second: &str) -> bool {
    prompts.iter().any(|prompt| prompt.contains(first) && prompt.contains(second))
}

#[test]
fn the_split_starts_above_5000_characters() {
    let chapter = |name: &str, chars: usize| {
        let [head, tail] = ["head", "tail"].map(|end| paragraph(&format!("{name}-{end}"), 2_400));
        let text = format!("## {name}\n\n### Head\n\n{head}### Tail\n\n{tail}");
        format!("{text}{}.\n\n", "x".repeat(chars - text.len() - 3))
    };
    let chapters = [("under", 4_995), ("over", 5_005), ("third", 5_500), ("fourth", 5_500)];
    let prompts = prompts_for(&chapters.map(|(name, chars)| chapter(name, chars)).concat(), json!({}));
    assert!(read_together(&prompts, "under-head", "under-tail"));
    assert!(prompts.concat().contains("over-tail") && !read_together(&prompts, "over-head", "over-tail"));
}

#[test]
fn max_depth_holds() {
    let chapters = manual().replace("# Manual\n\n", "");
    let shallow = prompts_for(&chapters, json!({"maxDepth": 1}));
    assert_eq!(shallow.len(), 3);
    assert!(read_together(&shallow, "north-red", "north-blue"));
    assert_eq!(prompts_for(&chapters, json!({"maxDepth": 2})).len(), 3 * (3 + 1));
}

#[test]
fn an_edit_costs_only_its_section_and_the_ancestors() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({}));
    let mut client = sandbox.wrap(&[]);
    fold(&sandbox, &mut client, "manual.md", &manual());
    let before = mock.requests().len();
    let edited = manual().replace("south-green queue takes job 0003", "south-green queue drops job 0003");
    fold(&sandbox, &mut client, "manual.md", &edited);
    let again = &mock.prompts()[before..];
    assert!(again[0].contains("drops job") && (2..=3).contains(&again.len()), "{again:#?}");
}

#[test]
fn requirements_survive_a_careless_llm() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({}));
    let rules = ["A client MUST send its name.", "A job MUST NOT run twice.", "A timeout is REQUIRED."];
    let mut text = manual();
    for (rule, topic) in rules.iter().zip(["north-blue", "south-red", "west-green"]) {
        let sentence = format!("The {topic} queue takes job 0020");
        text = text.replace(&sentence, &format!("{rule} {sentence}"));
    }
    let mut client = sandbox.wrap(&[]);
    let outline = fold(&sandbox, &mut client, "manual.md", &text);
    let listed = client.read(outline.handle(), json!({"section": "requirements"}));
    assert!(outline.body().contains(GIST), "{}", outline.text);
    for rule in rules {
        assert!(outline.body().contains(rule), "{}", outline.text);
        assert!(
            listed.body().lines().any(|line| line.starts_with('[') && line.contains(rule)),
            "{}",
            listed.text
        );
    }
}

#[test]
fn requirements_past_the_budget_are_counted_and_listed() {
    let mock = MockLlm::saying(GIST);
    let sandbox = sandbox_with(&mock, json!({}));
    let text = manual().replace("takes job 001", "MUST take job 001").replace("and hands", "and hand");
    let mut client = sandbox.wrap(&[]);
    let outline = fold(&sandbox, &mut client, "manual.md", &text);
    let listed = client.read(outline.handle(), json!({"section": "requirements"}));
    assert!(outline.text.len() <= 4_000 && outline.body().matches("MUST take").count() < 90);
    assert!(outline.body().contains("requirements"), "{}", outline.text);
    assert_eq!(listed.body().matches("MUST take").count(), 90);
}

#[test]
fn an_invention_is_replaced_by_the_extractive_summary() {
    let plain = sandbox!();
    let extractive = fold(&plain, &mut plain.wrap(&[]), "manual.md", &manual());
    for invention in ["The cache holds 73519 entries.", "Call `flush_all` first."] {
        let mock = MockLlm::saying(invention);
        let sandbox = sandbox_with(&mock, json!({}));
        let outline = fold(&sandbox, &mut sandbox.wrap(&[]), "manual.md", &manual());
        assert!(!mock.requests().is_empty());
        assert_eq!(outline.body().replace(outline.handle(), extractive.handle()), extractive.body());
    }
}

#[test]
fn what_is_late_is_extractive_and_is_filled_in_behind() {
    let gate = std::sync::Arc::new(std::sync::OnceLock::new());
    let opened = gate.clone();
    let mock = MockLlm::start(move |_| {
        opened.wait();
        LlmResponse::text(GIST)
    });
    let sandbox = sandbox_with(&mock, json!({"waitMs": 0}));
    let mut client = sandbox.wrap(&[]);
    let outline = fold(&sandbox, &mut client, "manual.md", &manual());
    assert!(outline.body().contains("queue takes job") && !outline.body().contains(GIST), "{}", outline.text);

    gate.set(()).unwrap();
    wait_for("the calls to go on unasked", || (mock.requests().len() >= 12).then_some(()));
    wait_for("the summaries", || {
        client.read(outline.handle(), json!({})).body().contains(GIST).then_some(())
    });
}
