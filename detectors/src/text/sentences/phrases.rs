//! Looks for any of a few phrases in a sentence, in one pass and with nothing to compile.

pub(super) struct Phrases {
    /// In lower case.
    list: &'static [&'static str],
    /// A bit for the first two letters of each phrase, which rules out most words at once.
    openings: u128,
}

impl Phrases {
    pub const fn new(list: &'static [&'static str]) -> Self {
        let (mut openings, mut index) = (0, 0);
        while index < list.len() {
            openings |= opening(list[index].as_bytes()[0], list[index].as_bytes()[1]);
            index += 1;
        }
        Self { list, openings }
    }

    /// Whether one of the phrases starts at a word of `text`, in any case.
    pub fn are_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        let word_starts = [0].into_iter().chain(memchr::memchr_iter(b' ', bytes).map(|space| space + 1));
        word_starts.map(|start| &bytes[start..]).any(|rest| {
            let is_next = |phrase: &&str| {
                rest.get(..phrase.len()).is_some_and(|next| next.eq_ignore_ascii_case(phrase.as_bytes()))
            };
            matches!(rest, [first, second, ..] if self.openings & opening(*first, *second) != 0)
                && self.list.iter().any(is_next)
        })
    }
}

const fn opening(first: u8, second: u8) -> u128 {
    1 << ((first.to_ascii_lowercase() as u32 * 31 + second.to_ascii_lowercase() as u32) % 128)
}
