//! Lossless, Bounded and Deterministic, over generated documents and damaged ones.

use foldout_stages::Query;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::documents::{issues, log, manual, python, records};
use crate::{Folded, OWNER, header, ids, section, top};

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().expect("a runtime").block_on(future)
}

fn whole_document() -> impl Strategy<Value = String> {
    prop_oneof![
        (1..150_usize).prop_map(issues),
        (1..5_usize).prop_map(manual),
        (1..40_usize).prop_map(python),
        (1..400_usize).prop_map(|lines| log(0..lines)),
        (1..4_usize).prop_map(|size| json!({"page": manual(size), "rows": issues(size * 20)}).to_string()),
        (1..90_usize).prop_map(|size| records(size).iter().map(|row| format!("{row}\r\n")).collect()),
        "[a-c é漢🙂\n\t#{}\",:<>-]{0,3000}",
    ]
}

/// Some have odd text put in at any place.
fn document() -> impl Strategy<Value = String> {
    (whole_document(), prop::collection::vec((any::<usize>(), "[\n\"{}<`#\\\\é🙂\u{1b}]{1,4}"), 0..3))
        .prop_map(|(mut text, damage)| {
            for (at, odd) in damage {
                text.insert_str(text.floor_char_boundary(at % (text.len() + 1)), &odd);
            }
            text
        })
}

fn query() -> impl Strategy<Value = Query> {
    let section = prop::option::of(
        "raw|requirements|[1-3](\\.[1-3]){0,2}(-[2-9]0?)?(,[12]){0,2}|L-?[0-9]{1,3}|/items/[0-9]|load|[é漢 a]{1,600}",
    );
    let search = prop::option::weighted(0.4, "ledger|the cache 7|\"each\"|/\\./|/\\^\\$/|/e\\*/|漢|é a");
    (section, search, prop::option::weighted(0.3, 1..4_usize), 500..4000_usize).prop_map(
        |(section, search, page, bytes)| Query { section, search, page, max_bytes: Some(bytes), ..top() },
    )
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn raw_pages_give_back_every_byte(text in document(), max_bytes in 500..9000_usize) {
        prop_assert_eq!(block_on(async { Folded::new(&text).await.pages("raw", max_bytes).await }), text);
    }

    #[test]
    fn children_lie_in_order_and_outside_data_leave_out_only_white_space(text in document()) {
        block_on(async {
            let folded = Folded::new(&text).await;
            let (count, _) = folded.engine.children(OWNER, &folded.handle, None, 0..0).await.expect("children");
            let kind = header(&folded.ask(top()).await, "type").map(str::to_owned);
            let is_text = matches!(kind.as_deref(), Some("markdown" | "code" | "log" | "prose"));
            let mut rest = text.as_str();
            for child in 1..=count {
                let reply = folded.ask(Query { all: true, ..section(&child.to_string()) }).await;
                if header(&reply, "decoded").is_none() {
                    let (gap, after) = rest.split_once(&reply.body).expect("a range of the original, in order");
                    assert!(!is_text || gap.trim().is_empty(), "{gap:?} is left out");
                    rest = after;
                }
            }
            assert!(!is_text || count == 0 || rest.trim().is_empty(), "{rest:?} is left out");
        });
    }

    #[test]
    fn no_reply_or_error_is_longer_than_its_limit(text in document(), queries in prop::collection::vec(query(), 8)) {
        block_on(async {
            let folded = Folded::new(&text).await;
            for query in queries {
                let reply = folded.engine.read(OWNER, &folded.handle, &query).await;
                assert!(!matches!(reply, Err(foldout_stages::Error::Failed(_))), "{query:?}: {reply:?}");
                let reply = reply.map_or_else(|error| error.to_string(), |reply| reply.to_string());
                assert!(Some(reply.len()) <= query.max_bytes, "{query:?}: {reply}");
            }
        });
    }

    #[test]
    fn an_outline_is_within_its_budget_repeatable_and_all_its_ids_can_be_read(text in document(), limit in 500..6000_usize) {
        block_on(async {
            let (folded, query) = (Folded::new(&text).await, Query { reply_limit: Some(limit), ..top() });
            let reply = folded.ask(query.clone()).await;
            if header(&reply, "view") == Some("outline") {
                assert!(reply.to_string().len() <= limit.min(4000).min(text.len() / 3), "{reply}");
                for id in ids(&reply.body) {
                    folded.ask(section(id)).await;
                }
            }
            assert_eq!(folded.shown(query.clone()).await, Folded::new(&text).await.shown(query).await);
        });
    }
}
