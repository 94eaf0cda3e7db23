//! Looks for any of a few phrases in a sentence.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

pub struct Phrases {
    list: &'static [&'static str],
    searcher: OnceLock<AhoCorasick>,
}

impl Phrases {
    pub const fn new(list: &'static [&'static str]) -> Self {
        Self { list, searcher: OnceLock::new() }
    }

    /// Whether one of the phrases starts at a word of `text`, in any case.
    pub fn are_in(&self, text: &str) -> bool {
        let searcher = self.searcher.get_or_init(|| {
            let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(self.list);
            searcher.expect("a few short phrases are within the searcher's limits")
        });
        let mut starts = searcher.find_overlapping_iter(text).map(|found| found.start());
        starts.any(|start| start == 0 || text.as_bytes()[start - 1] == b' ')
    }
}
