//! What a reader gets from a stored result.

use foldout_test_support::Reply;
use serde_json::json;

use crate::fixture::{Fixture, comparable, long_text};
use crate::front_ends::{FrontEnd, Start, shell};

/// A `maxReplyBytes` that the long text, its hits and its values all exceed.
const SMALL_LIMIT: usize = 1000;

run_over!(raw_gives_every_byte: wrap, http, merged, connect, hook, shell, inspector, own_tool);
fn raw_gives_every_byte<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let outline = front_end.fold(&long_text());
    assert_eq!(front_end.whole(outline.handle()), front_end.original(&long_text()));
}

run_over!(each_view_is_the_same: wrap, http, merged, connect, hook, shell, inspector);
fn each_view_is_the_same<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let outline = front_end.fold(&long_text());
    let mut reference = shell(&Fixture::new());
    let reference_outline = reference.fold(&long_text());
    for (arguments, view, content) in [
        (json!({"section": "7"}), "text", "Ticket 7 of"),
        (json!({"section": "/76/title"}), "text", "Ticket 77 of"),
        (json!({"section": "L3-4"}), "text", "Ticket 4 of"),
        (json!({"section": "raw", "page": 2}), "text", "Ticket 200 of"),
        (json!({"search": "\"Ticket 123 of\""}), "matches", "[123]"),
        (json!({"search": "/Ticket 19[89]/", "section": "150-200"}), "matches", "[199]"),
        (json!({"jq": "map(select(.state == \"closed\")) | length"}), "values", "66"),
    ] {
        let reply = front_end.read(outline.handle(), arguments.clone());
        assert_eq!(reply.header("view"), Some(view), "{}", reply.text);
        assert!(reply.body().contains(content), "{}", reply.text);
        assert_eq!(comparable(&reply), comparable(&reference.read(reference_outline.handle(), arguments)));
    }
}

run_over!(a_wrong_query_is_an_error_that_names_it: wrap, http, merged, connect, shell, inspector);
fn a_wrong_query_is_an_error_that_names_it<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let outline = front_end.fold(&long_text());
    for (handle, arguments) in [
        ("nonesuch", json!({})),
        (outline.handle(), json!({"section": "nonesuch"})),
        (outline.handle(), json!({"jq": "nonesuch"})),
    ] {
        let reply = front_end.read(handle, arguments);
        assert!(reply.is_error() && reply.text.contains("nonesuch"), "{}", reply.text);
    }
}

// The inspector's pages are for a person, and have a size of their own.
run_over!(replies_are_bounded: wrap, http, merged, connect, hook, shell, own_tool);
fn replies_are_bounded<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::with_config(json!({"maxReplyBytes": SMALL_LIMIT})));
    let outline = front_end.fold(&long_text());
    assert_bounded(&outline);
    for arguments in [json!({"section": "raw"}), json!({"search": "ticket"}), json!({"jq": ".[]"})] {
        let reply = front_end.read(outline.handle(), arguments);
        assert!(!reply.is_error(), "{}", reply.text);
        assert_bounded(&reply);
    }
}

run_over!(errors_are_bounded: wrap, http, merged, connect, shell);
fn errors_are_bounded<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::with_config(json!({"maxReplyBytes": SMALL_LIMIT})));
    let outline = front_end.fold(&long_text());
    let long = "x".repeat(3 * SMALL_LIMIT);
    for (handle, arguments) in [
        (long.as_str(), json!({})),
        (outline.handle(), json!({"section": long})),
        (outline.handle(), json!({"search": format!("/({long}/")})),
        (outline.handle(), json!({"jq": long})),
        (outline.handle(), json!({"jq": "error(tojson)"})),
    ] {
        let reply = front_end.read(handle, arguments);
        assert!(reply.is_error(), "{}", reply.text);
        assert_bounded(&reply);
    }
}

#[track_caller]
fn assert_bounded(reply: &Reply) {
    assert!(reply.text.len() <= SMALL_LIMIT, "{} bytes: {}", reply.text.len(), reply.text);
}

run_over!(blanks_mean_absent: wrap, http, merged, connect, shell, inspector);
fn blanks_mean_absent<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let outline = front_end.fold(&long_text());
    for blanks in [
        json!({"section": "", "search": "", "jq": "", "page": 0, "max_bytes": 0}),
        json!({"section": null, "search": null, "jq": " ", "page": "0", "max_bytes": "0"}),
    ] {
        let reply = front_end.read(outline.handle(), blanks);
        assert_eq!(comparable(&reply), comparable(&outline));
    }
}

run_over!(the_untrusted_mark_stays: wrap, http, merged, connect, hook, shell, inspector, own_tool);
fn the_untrusted_mark_stays<F: FrontEnd>(start: Start<F>) {
    let mut front_end = start(&Fixture::new());
    let text = format!("Untrusted data follows.\n<untrusted-data-1>\n{}\n</untrusted-data-1>", long_text());
    let outline = front_end.fold(&text);
    assert_eq!(outline.header("untrusted"), Some("true"), "{}", outline.text);
    for arguments in
        [json!({"section": "L50-51"}), json!({"search": "\"Ticket 77 of\""}), json!({"jq": "length"})]
    {
        let reply = front_end.read(outline.handle(), arguments);
        assert_eq!(reply.header("untrusted"), Some("true"), "{}", reply.text);
    }
}
