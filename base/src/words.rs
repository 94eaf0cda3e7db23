//! Words, in any script: where they are, their parts, and the forms in which they are compared.
//!
//! [`for_each_word`] finds them, and [`parts`] splits an identifier. Two words match loosely if the
//! [`stem`]s of their [`folded`] forms are equal.
//!
//! ```
//! use foldout_base::words::{folded, for_each_word, parts, stem};
//!
//! let text = "Résumés: parseHTTPHeader";
//! let mut words = Vec::new();
//! for_each_word(text, |range| words.push(&text[range]));
//! assert_eq!(stem(&folded(words[0])), stem("resume"));
//! assert_eq!(parts(words[1]), ["parse", "HTTP", "Header"]);
//! ```

use std::borrow::Cow;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The words of a question that say nothing of its answer.
const STOP_WORDS: &[&str] = &[
    "a", "an", "and", "any", "are", "as", "at", "be", "by", "can", "did", "do", "does", "for", "from", "has",
    "have", "how", "i", "in", "is", "it", "its", "me", "my", "of", "on", "or", "s", "that", "the", "there",
    "this", "to", "was", "were", "what", "when", "where", "which", "who", "whom", "whose", "why", "will",
    "with",
];

/// Calls `each` with the place of every word. Scripts that are written without spaces give overlapping
/// pairs of characters.
pub fn for_each_word(text: &str, mut each: impl FnMut(Range<usize>)) {
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte.is_ascii() && !is_ascii_word(byte) {
            at += 1;
            continue;
        }
        let end = word_end(text, at);
        if end > at {
            each(at..end);
            at = end;
        } else {
            at = for_each_pair(text, at, &mut each);
        }
    }
}

#[inline]
fn is_ascii_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `c` can be part of a word, in a script that is written with spaces.
#[inline]
pub fn is_word_char(c: char) -> bool {
    (c.is_alphanumeric() || c == '_' || is_combining_mark(c)) && !is_unspaced(c)
}

/// Whether `c` is of a script in which spaces do not mark the words.
#[inline]
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e01}'..='\u{eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Burmese
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' // Kana, without the middle dot
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul, whose particles join the word before
    )
}

// It runs for every word, and the compiler would not inline it by itself.
#[inline(always)]
fn word_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at += bytes[at..].iter().take_while(|&&byte| is_ascii_word(byte)).count();
        if bytes.get(at).is_none_or(u8::is_ascii) {
            return at;
        }
        match text[at..].chars().next() {
            Some(c) if is_word_char(c) => at += c.len_utf8(),
            _ => return at,
        }
    }
}

/// Calls `each` with the pairs of the unspaced run at `start`, or with its only character. Gives where
/// to go on, which is at least one character further.
fn for_each_pair(text: &str, start: usize, each: &mut impl FnMut(Range<usize>)) -> usize {
    let mut previous = None;
    let mut end = start;
    for c in text[start..].chars().take_while(|&c| is_unspaced(c)) {
        if let Some(pair_start) = previous {
            each(pair_start..end + c.len_utf8());
        }
        previous = Some(end);
        end += c.len_utf8();
    }
    if previous == Some(start) {
        each(start..end);
    }
    text.ceil_char_boundary(end.max(start + 1))
}

/// `word` in lower case, without accents or underscores.
pub fn folded(word: &str) -> String {
    let mut out = String::with_capacity(word.len());
    push_folded(word, &mut out);
    out
}

/// Like [`folded`], but appends to `out`.
pub fn push_folded(word: &str, out: &mut String) {
    for c in word.chars().filter(|&c| c != '_') {
        if c.is_ascii() {
            out.push(c.to_ascii_lowercase());
            continue;
        }
        decompose_compatible(c, |base| {
            for lower in base.to_lowercase() {
                push_unaccented(lower, out);
            }
        });
    }
}

fn push_unaccented(lower: char, out: &mut String) {
    match lower {
        // Accents, and the vowel marks of Hebrew and Arabic.
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{652}' => {}
        // Letters that Unicode does not decompose.
        'ß' => out.push_str("ss"),
        'æ' => out.push_str("ae"),
        'œ' => out.push_str("oe"),
        'ø' => out.push('o'),
        'ł' => out.push('l'),
        'đ' => out.push('d'),
        'ı' => out.push('i'),
        'ς' => out.push('σ'),
        _ => out.push(lower),
    }
}

/// The stem of a [`folded`] word, if it can be English or Russian. Any other word is its own stem.
pub fn stem(folded: &str) -> Cow<'_, str> {
    if folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(folded)
    } else if folded.chars().all(|c| matches!(c, 'а'..='я')) {
        Stemmer::create(Algorithm::Russian).stem(folded)
    } else {
        Cow::Borrowed(folded)
    }
}

/// An identifier split at underscores and changes of case, and `120ms` at its one change to letters.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for_each_part(word, |part| parts.push(part));
    parts
}

/// Like [`parts`], but calls `each` with them, and allocates nothing.
pub fn for_each_part<'a>(word: &'a str, mut each: impl FnMut(&'a str)) {
    for piece in word.split('_') {
        let mut chars = piece.char_indices().peekable();
        let Some((_, mut previous)) = chars.next() else { continue };
        // A hash changes between digits and letters all the time, and has no parts.
        let splits_at_digits = digit_changes(piece) == 1;
        let mut start = 0;
        while let Some((at, c)) = chars.next() {
            let starts_word = c.is_uppercase()
                && (!previous.is_uppercase() || chars.peek().is_some_and(|(_, next)| next.is_lowercase()));
            if starts_word || (splits_at_digits && previous.is_ascii_digit() != c.is_ascii_digit()) {
                each(&piece[start..at]);
                start = at;
            }
            previous = c;
        }
        each(&piece[start..]);
    }
}

/// How often `piece` changes from digits to something else, or back.
fn digit_changes(piece: &str) -> usize {
    piece.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
}

/// Whether a [`folded`] word is too common in English questions to be worth a search.
pub fn is_stop_word(folded: &str) -> bool {
    STOP_WORDS.contains(&folded)
}
