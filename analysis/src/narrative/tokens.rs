//! How many tokens a text may take, without the model's tokenizer.

use std::borrow::Cow;

/// Marks a cut.
const CUT: &str = "…";
/// A longer run of letters is no word, and no tokenizer knows its parts.
const LONGEST_WORD: usize = 16;

/// A way to count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counting {
    /// A lowercase word is a token, and one more for every two letters. Each other byte is a token. Records
    /// are full of hashes, times and JSON, where the usual three or four bytes a token are far too few.
    Cautious,
    /// Each byte is a token, which no tokenizer exceeds.
    Bytes,
}

impl Counting {
    pub fn count(self, text: &str) -> usize {
        if self == Self::Bytes {
            return text.len();
        }
        // A space belongs to the word that follows it.
        let runs =
            text.as_bytes().chunk_by(|a, b| (a.is_ascii_lowercase() || *a == b' ') && b.is_ascii_lowercase());
        runs.map(tokens_of_run).sum()
    }

    /// The start of `text`, in at most `tokens`, with a mark if it is cut.
    pub fn clip(self, text: &str, tokens: usize) -> Cow<'_, str> {
        if self.count(text) <= tokens {
            return text.into();
        }
        let Some(tokens) = tokens.checked_sub(self.count(CUT)) else { return "".into() };
        let start = |bytes| &text[..text.floor_char_boundary(bytes)];
        // No token stands for more than two bytes.
        let ends: Vec<usize> = (1..text.len().min(2 * tokens + 1)).collect();
        let bytes = ends.partition_point(|end| self.count(start(*end)) <= tokens);
        format!("{}{CUT}", start(bytes)).into()
    }
}

fn tokens_of_run(run: &[u8]) -> usize {
    match run.trim_ascii_start().len() {
        letters @ ..=LONGEST_WORD => 1 + letters / 2,
        letters => letters,
    }
}
