//! The outline of a call that was made before.

use foldout_stages::Query;
use insta::assert_snapshot;
use serde_json::json;

use crate::documents::{issues, log, manual, records};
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
