//! Words, in any script: where they are, their parts, and the forms in which they are compared.

use std::borrow::Cow;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Calls `each` with every word. Scripts that are written without spaces give overlapping pairs of characters.
pub(super) fn for_each_word(text: &str, mut each: impl FnMut(Range<usize>)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii() && !is_ascii_word(byte) {
            at += 1;
            continue;
        }
        let end = word_end(text, at);
        if end > at {
            each(at..end);
            at = end;
        } else {
            at = pairs(text, at, &mut each);
        }
    }
}

fn is_ascii_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn is_word_char(c: char) -> bool {
    (c.is_alphanumeric() || c == '_' || is_combining_mark(c)) && !is_unspaced(c)
}

/// Thai, Lao, Burmese, Khmer, kana, Han and Hangul, whose particles join the word before.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3041}'..='\u{30fa}'
        | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{2ffff}')
}

fn word_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at += bytes[at..].iter().take_while(|&&byte| is_ascii_word(byte)).count();
        let next = bytes.get(at).filter(|byte| !byte.is_ascii()).and_then(|_| text[at..].chars().next());
        match next.filter(|&c| is_word_char(c)) {
            Some(c) => at += c.len_utf8(),
            None => return at,
        }
    }
}

/// Gives the pairs of the unspaced run at `start`, and where to go on; always past one character.
fn pairs(text: &str, start: usize, each: &mut impl FnMut(Range<usize>)) -> usize {
    let (mut end, mut previous, mut count) = (start, start, 0);
    for c in text[start..].chars().take_while(|&c| is_unspaced(c)) {
        if count > 0 {
            each(previous..end + c.len_utf8());
        }
        (previous, end, count) = (end, end + c.len_utf8(), count + 1);
    }
    if count == 1 {
        each(start..end);
    }
    text.ceil_char_boundary(end.max(start + 1))
}

/// Appends `word` in lower case, without accents or underscores.
pub(super) fn push_folded(word: &str, out: &mut String) {
    for c in word.chars().filter(|&c| c != '_') {
        if c.is_ascii() {
            out.push(c.to_ascii_lowercase());
            continue;
        }
        decompose_compatible(c, |base| {
            for lower in base.to_lowercase() {
                match lower {
                    '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{652}' => {}
                    'ß' => out.push_str("ss"),
                    'æ' => out.push_str("ae"),
                    'œ' => out.push_str("oe"),
                    'ø' => out.push('o'),
                    'ł' => out.push('l'),
                    'đ' => out.push('d'),
                    'ı' => out.push('i'),
                    'ς' => out.push('σ'),
                    lower => out.push(lower),
                }
            }
        });
    }
}

pub(super) fn folded(word: &str) -> String {
    let mut out = String::with_capacity(word.len());
    push_folded(word, &mut out);
    out
}

pub(super) fn stem(folded: &str) -> Cow<'_, str> {
    if folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(folded)
    } else if folded.chars().all(|c| matches!(c, 'а'..='я')) {
        Stemmer::create(Algorithm::Russian).stem(folded)
    } else {
        folded.into()
    }
}

/// An identifier split at underscores and changes of case, and `120ms` at its one change to letters.
pub(super) fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let chars: Vec<(usize, char)> = piece.char_indices().collect();
        let crosses = |pair: &[(usize, char)]| pair[0].1.is_ascii_digit() != pair[1].1.is_ascii_digit();
        // A hash changes between digits and letters all the time, and has no parts.
        let splits_at_digits = chars.windows(2).filter(|pair| crosses(pair)).count() == 1;
        let mut start = 0;
        for (at, pair) in chars.windows(2).enumerate() {
            let ends_acronym =
                pair[0].1.is_uppercase() && chars.get(at + 2).is_some_and(|(_, next)| next.is_lowercase());
            let starts_word = pair[1].1.is_uppercase() && (!pair[0].1.is_uppercase() || ends_acronym);
            if starts_word || (splits_at_digits && crosses(pair)) {
                parts.push(&piece[start..pair[1].0]);
                start = pair[1].0;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// The words of a question that say nothing of its answer.
pub(super) fn is_filler(folded: &str) -> bool {
    const FILLERS: &str = "a an and any are as at be by can did do does for from has have how i in is it its me my of on \
        or s that the there this to was were what when where which who whom whose why will with";
    FILLERS.split(' ').any(|filler| filler == folded)
}
