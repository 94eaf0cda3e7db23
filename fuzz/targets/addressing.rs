//! Any `section` or `search`, on any text, gives a reply or an error within the limit, and never a failure.
//!
//! The input is a line with the section, a line with the search, and the text.
#![no_main]

use foldout_stages::{Engine, Error, Query, Settings};

const OWNER: &str = "local";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let [section, search, text] = input.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime");
    runtime.block_on(read(section, search, text));
});

async fn read(section: &str, search: &str, text: &str) {
    let engine = Engine::new(foldout_cache::in_memory(), None, Settings::default()).expect("an engine");
    let handle = engine.put(OWNER, text.into(), Vec::new(), "tree").await.expect("room in the store");
    let max_bytes = 500 + text.len() % 7 * 150;
    let (section, search) = (Some(section.to_owned()), Some(search.to_owned()));
    let top = Query { max_bytes: Some(max_bytes), ..Query::default() };
    let queries = [
        Query { section: section.clone(), ..top.clone() },
        Query { section: section.clone(), page: Some(1 + text.len() % 3), ..top.clone() },
        Query { search: search.clone(), ..top.clone() },
        Query { section, search, ..top.clone() },
        top,
    ];
    for query in queries {
        let reply = match engine.read(OWNER, &handle, &query).await {
            Ok(reply) => reply.to_string(),
            Err(Error::BadQuery(advice)) => advice,
            Err(error) => panic!("{query:?} failed: {error}"),
        };
        assert!(reply.len() <= max_bytes, "{query:?} gave {} bytes:\n{reply}", reply.len());
    }
}
