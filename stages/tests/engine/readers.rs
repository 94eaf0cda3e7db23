//! A reply is written for its reader, and says which bytes it shows.

use foldout_stages::internal::{FollowUp, Reader, Request, Shown};
use serde_json::json;

use crate::documents::{issues, log, paragraph};
use crate::{Folded, OWNER};

async fn show(folded: &Folded, follow_up: FollowUp, request: Request) -> Shown {
    let reader = Reader::new(OWNER, follow_up);
    folded.engine.show(&reader, &folded.handle, &request).await.expect("it is read")
}

/// The pieces of `text` that the reply to `request` says it shows.
async fn quoted(text: &str, request: Request) -> Vec<&str> {
    let shown = show(&Folded::new(text).await, FollowUp::Shell, request).await;
    assert!(shown.ranges.iter().all(|each| each.string.is_none()));
    shown.ranges.into_iter().map(|each| &text[each.range]).collect()
}

fn search(words: &str) -> Request {
    Request { search: Some(words.into()), ..Request::default() }
}

#[tokio::test]
async fn a_footer_names_only_what_its_reader_has() {
    let folded = Folded::new(&issues(300)).await;
    let ways = ["my_reader(result=", "foldout read ", "read_section"];
    for (follow_up, expected) in [
        (FollowUp::Tool("my_reader".into()), [true, false, false]),
        (FollowUp::Shell, [false, true, false]),
        (FollowUp::SectionParameter, [false, false, false]),
    ] {
        let body = show(&folded, follow_up, Request::default()).await.reply.body;
        assert_eq!(ways.map(|way| body.contains(way)), expected, "{body}");
    }
}

#[tokio::test]
async fn pages_lines_and_hits_give_the_bytes_that_they_show() {
    let text = log(0..2000);
    let second_page = Request { page: Some(2), ..Request::default() };
    let page = show(&Folded::new(&text).await, FollowUp::Shell, second_page.clone()).await.reply.body;
    assert_eq!(quoted(&text, second_page).await, [page]);
    let lines = Request { section: Some("L11-12".into()), ..Request::default() };
    assert_eq!(quoted(&text, lines).await, [log(10..12)]);
    assert_eq!(quoted(&text, search(&format!("\"{}\"", log(77..78).trim()))).await, [log(77..78).trim()]);

    let rows: Vec<_> = (0..2000).map(|id| json!({"id": id, "name": format!("n{id}")})).collect();
    assert_eq!(quoted(&json!(rows).to_string(), search("n77")).await, [rows[77].to_string()]);
}

#[tokio::test]
async fn bytes_inside_a_string_are_counted_in_its_content() {
    let content = format!("{}\n\nThe \"quota\" is 512.\n\n{}", paragraph(0, 300), paragraph(1, 300));
    let folded = Folded::new(&json!({"id": 1, "body": content}).to_string()).await;
    let shown = show(&folded, FollowUp::Shell, search("quota")).await;
    assert_eq!(shown.ranges[0].string.as_deref(), Some("2"));
    assert_eq!(&content[shown.ranges[0].range.clone()], "The \"quota\" is 512.");
}
