//! The outline of a call that was made before.

use foldout_stages::Query;
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::documents::{issues, log, manual, paragraph, records, word};
use crate::promises::block_on;
use crate::{Folded, ids, section, top};

async fn second_call(before: &str, after: &str) -> (Folded, String) {
    let first = Folded::new(before).await;
    let second = Folded::with(first.engine, after, Vec::new(), "tree").await;
    let outline = second.shown(Query { since: Some(first.handle), ..top() }).await;
    (second, outline)
}

#[tokio::test]
async fn no_change_is_said_and_the_outline_stays_complete() {
    let (folded, outline) = second_call(&issues(300), &issues(300)).await;
    assert_eq!(outline.replace("→ Nothing changed since the last call.\n", ""), folded.shown(top()).await);
    assert!(outline.contains("Nothing changed"));
}

#[tokio::test]
async fn records_that_are_new_changed_or_gone_are_named() {
    let (before, mut after) = (records(300), records(302));
    after[40]["state"] = json!("merged");
    after.remove(7);
    assert_snapshot!(second_call(&json!(before).to_string(), &json!(after).to_string()).await.1);
}

#[tokio::test]
async fn an_edit_marks_its_headings_and_no_others() {
    let edited = manual(6).replace("### Topic 4.2\n", "### Topic 4.2\n\nOne more line.\n");
    let (_, outline) = second_call(&manual(6), &edited).await;
    let marked: Vec<&str> = outline.lines().filter(|line| line.contains("changed)")).collect();
    assert!(
        marked.len() == 2 && marked[0].contains("Chapter 4") && marked[1].contains("Topic 4.2"),
        "{outline}"
    );
    assert!(outline.contains("One more line."), "{outline}");
}

#[tokio::test]
async fn the_new_end_of_a_moving_log_is_one_read_away() {
    let (folded, outline) = second_call(&log(0..2000), &log(30..2030)).await;
    let new = outline.lines().find(|line| line.contains("] new: ")).unwrap_or_else(|| panic!("{outline}"));
    assert_eq!(folded.body(section(ids(new)[0])).await.trim_end(), log(2000..2030).trim_end());
}

fn change_lines(outline: &str) -> Vec<&str> {
    outline
        .lines()
        .filter(|line| ["changed: ", "new: ", "gone: "].iter().any(|word| line.contains(word)))
        .collect()
}

/// A table of 90 rows on a page, whose refs count from `first_ref`.
fn page(first_ref: usize, suspended: Option<usize>, above: &str) -> String {
    let row = |at: usize| {
        let state = if suspended == Some(at) { "Suspended".into() } else { "Active".to_owned() };
        let cells = (0..8).map(|column| word(at * 8 + column)).chain([state]);
        let cells: String = cells.map(|cell| format!("      - cell \"{cell}\" [ref=REF]\n")).collect();
        format!("    - row [ref=REF]:\n{cells}")
    };
    let rows: String = (0..90).map(row).collect();
    let page = format!("- main [ref=REF]:\n{above}  - table [ref=REF]:\n{rows}");
    let mut pieces = page.split("REF");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(first_ref..).fold(start, |page, (piece, number)| format!("{page}e{number}{piece}"))
}

#[tokio::test]
async fn a_changed_cell_is_shown_with_its_row_and_new_refs_are_no_change() {
    let (_, outline) = second_call(&page(1, None, ""), &page(5000, Some(61), "")).await;
    let lines = change_lines(&outline);
    assert!(lines.len() == 1 && lines[0].contains("{Active → Suspended}"), "{outline}");
    assert!(lines[0].contains(&word(61 * 8)) && outline.contains("new refs"), "{outline}");
    let (_, outline) = second_call(&page(1, None, ""), &page(5000, None, "")).await;
    assert!(change_lines(&outline).is_empty() && outline.contains("only refs"), "{outline}");
}

#[tokio::test]
async fn an_element_beside_a_table_leaves_its_rows_unchanged() {
    let (plain, with_alert) = (page(1, None, ""), page(1, None, "  - alert [ref=REF]: Saved\n"));
    for (before, after) in [(&plain, &with_alert), (&with_alert, &plain)] {
        let (_, outline) = second_call(before, after).await;
        let lines = change_lines(&outline);
        assert!(lines.len() == 1 && lines[0].contains("Saved"), "{outline}");
    }
}

#[tokio::test]
async fn a_rare_change_comes_before_one_that_every_row_has() {
    let pods = |status: &str, age: usize| -> String {
        let width = status.len() + 3;
        let row = |name: &str, status: &str, age: &str| format!("{name:20}{status:width$}{age}\n");
        let pod =
            |at| row(&word(at), if at == 600 { status } else { "Running" }, &format!("{}m", age + at % 9));
        row("NAME", "STATUS", "AGE") + &(0..700).map(pod).collect::<String>()
    };
    let (_, outline) = second_call(&pods("Running", 1), &pods("CrashLoopBackOff", 2)).await;
    let lines = change_lines(&outline);
    assert!(lines.len() < 6 && lines[0].contains("STATUS: Running → CrashLoopBackOff"), "{outline}");
    let (_, outline) = second_call(&pods("Running", 1), &pods("CrashLoopBackOff", 1)).await;
    assert!(outline.contains(": 1 changed."), "wider columns are no change: {outline}");
}

#[tokio::test]
async fn edits_far_into_a_long_line_are_shown() {
    let text = |days: usize, who: &str| {
        let (first, second) = (paragraph(1, 12), paragraph(2, 12));
        format!("{}## Terms\n\n{first} Pay in {days} days. {second} Ask {who}.\n", manual(4))
    };
    let (_, outline) = second_call(&text(30, "José"), &text(45, "Josè")).await;
    let lines = change_lines(&outline).concat();
    assert!(lines.contains("Pay in {30 → 45} days") && lines.contains("{José → Josè}"), "{outline}");
}

#[tokio::test]
async fn a_long_insertion_is_not_said_to_remove_anything() {
    let inserted: String = (0..1200).map(|at| word(at) + " ").collect();
    let list = |middle: &str| {
        let mut list = records(300);
        list[9]["body"] = json!(format!("{} {middle}{}", paragraph(0, 9), paragraph(3, 9)));
        json!(list).to_string()
    };
    let (_, outline) = second_call(&list(""), &list(&inserted)).await;
    let lines = change_lines(&outline);
    assert!(lines.len() == 1 && lines[0].contains(&format!("{{+ {}", word(0))), "{outline}");
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_edit_gives_an_outline_within_its_budget(
        kind in 0..4_usize,
        edits in prop::collection::vec((any::<usize>(), 0..40_usize, "[a é漢🙂\n\"{:.]{0,12}"), 1..4),
        limit in 700..5000_usize,
    ) {
        let before = [issues(40), manual(2), log(0..200), page(1, None, "")][kind].clone();
        let mut after = before.clone();
        for (at, length, text) in edits {
            let start = after.floor_char_boundary(at % after.len());
            after.replace_range(start..after.floor_char_boundary(start + length), &text);
        }
        let reply = block_on(async {
            let first = Folded::new(&before).await;
            let second = Folded::with(first.engine, &after, Vec::new(), "tree").await;
            second.ask(Query { since: Some(first.handle), reply_limit: Some(limit), ..top() }).await
        });
        prop_assert!(reply.to_string().len() <= limit, "{reply}");
        prop_assert_eq!(reply.body.contains("Nothing changed"), before == after, "{}", reply);
    }
}
