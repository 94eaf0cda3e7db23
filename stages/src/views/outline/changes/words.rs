//! The words in which two texts differ, each among its neighbours: `cell "{Active → Suspended}"`.

use std::ops::Range;

use foldout_base::ansi;
use foldout_base::lines::{head, single_spaced};
use foldout_base::words::is_unspaced;
use foldout_detectors::clip;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::likeness::shared_ends;
use super::refs::without_refs;

/// Each of these is a word by itself.
const PUNCTUATION: &str = "\"'`,;()[]{}<>|=/&?";
/// A longer word is taken in pieces, so that the piece which differs can be shown.
const MAX_WORD_BYTES: usize = 48;
/// So much of each text is compared, from a little before the first difference.
const COMPARED_BYTES: usize = 8000;
const MARGIN_BYTES: usize = 200;
/// Where the comparison stops short, an edit is believed only if so much after it is the same.
const ANCHOR_BYTES: usize = 40;
/// Edits with no more than this between them are one.
const JOINED_GAP_BYTES: usize = 4;
/// How much is shown of the line before and after an edit, and of what it removes or adds.
const BEFORE_BYTES: usize = 32;
const AFTER_BYTES: usize = 20;
const EDIT_BYTES: usize = 100;
const CUT_MARK: &str = "…";

/// The bytes that were replaced, and those in their place.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

/// In order. Colours, refs and white space make no difference. A last `…` stands for what was not compared.
pub(super) fn differences(old: &str, new: &str) -> Vec<String> {
    let (old, new) = (ansi::strip(old), ansi::strip(new));
    let (old, new) = (without_refs(&old), without_refs(&new));
    let (start, end) = shared_ends(&old, &new);
    let whole = Edit { old: start..old.len() - end, new: start..new.len() - end };
    let start = new.floor_char_boundary(start.saturating_sub(MARGIN_BYTES));
    let compared = |text: &str| start..text.ceil_char_boundary(text.len() - end.saturating_sub(MARGIN_BYTES));
    let (old_range, new_range) = (compared(&old), compared(&new));
    let is_cut = old_range.len().max(new_range.len()) > COMPARED_BYTES;
    let (old_words, new_words) = (words(&old, old_range), words(&new, new_range));

    let mut edits = edits((&old, &old_words), (&new, &new_words));
    let mut is_partial = false;
    if is_cut {
        edits.truncate(anchored(&edits, new_words.last().map_or(0, |last| last.end)));
        is_partial = !edits.is_empty();
        edits.extend((!is_partial).then_some(whole));
    }
    let mut shown = Vec::new();
    for (at, edit) in edits.iter().enumerate() {
        let from = at.checked_sub(1).map_or(0, |before| edits[before].new.end);
        let to = edits.get(at + 1).map_or(new.len(), |next| next.new.start);
        let (before, after) = (before(&new[from..edit.new.start]), after(&new[edit.new.end..to]));
        let marked = match (quoted(&old[edit.old.clone()]), quoted(&new[edit.new.clone()])) {
            (removed, added) if removed.is_empty() => format!("{{+ {added}}}"),
            (removed, added) if added.is_empty() => format!("{{- {removed}}}"),
            (removed, added) => format!("{{{removed} → {added}}}"),
        };
        shown.push(format!("{before}{marked}{after}"));
    }
    shown.extend(is_partial.then(|| CUT_MARK.to_owned()));
    shown
}

fn words(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut is_in_word = false;
    for (offset, c) in head(&text[range.clone()], COMPARED_BYTES).char_indices() {
        let own = range.start + offset..range.start + offset + c.len_utf8();
        let ends_phrase = matches!(c, '.' | ':') && !text[own.end..].starts_with(char::is_alphanumeric);
        let stands_alone = PUNCTUATION.contains(c) || is_unspaced(c) || ends_phrase;
        match words.last_mut() {
            _ if c.is_whitespace() => {}
            Some(word) if is_in_word && !stands_alone && word.len() < MAX_WORD_BYTES => word.end = own.end,
            _ => words.push(own),
        }
        is_in_word = !c.is_whitespace() && !stands_alone;
    }
    words
}

fn edits(old: (&str, &[Range<usize>]), new: (&str, &[Range<usize>])) -> Vec<Edit> {
    fn spelt<'a>((text, words): (&'a str, &[Range<usize>])) -> Vec<&'a str> {
        words.iter().map(|word| &text[word.clone()]).collect()
    }
    let bytes = |words: &[Range<usize>], run: Range<usize>| {
        let start = words.get(run.start).map_or(words.last().map_or(0, |last| last.end), |first| first.start);
        start..words[run].last().map_or(start, |last| last.end)
    };
    let mut edits: Vec<Edit> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for operation in capture_diff_slices(Algorithm::Myers, &spelt(old), &spelt(new)) {
        let (old_run, new_run) =
            (old_at..old_at + operation.old_range().len(), new_at..new_at + operation.new_range().len());
        (old_at, new_at) = (old_run.end, new_run.end);
        if operation.tag() == DiffTag::Equal {
            continue;
        }
        let edit = Edit { old: bytes(old.1, old_run), new: bytes(new.1, new_run) };
        match edits.last_mut() {
            Some(last) if edit.new.start <= last.new.end + JOINED_GAP_BYTES => {
                (last.old.end, last.new.end) = (edit.old.end, edit.new.end);
            }
            _ => edits.push(edit),
        }
    }
    edits
}

/// How many of `edits` come before the last long stretch that is the same. `end` is where comparing stopped.
fn anchored(edits: &[Edit], end: usize) -> usize {
    let next_start = |at: usize| edits.get(at + 1).map_or(end, |next| next.new.start);
    (0..edits.len()).rfind(|&at| edits[at].new.end + ANCHOR_BYTES <= next_start(at)).map_or(0, |at| at + 1)
}

fn quoted(text: &str) -> String {
    clip(&single_spaced(text), EDIT_BYTES).into_owned()
}

/// The last words on the last line of `text`.
fn before(text: &str) -> String {
    let line = text.rsplit('\n').next().unwrap_or_default().trim_start();
    if line.len() <= BEFORE_BYTES {
        return line.to_owned();
    }
    let end = &line[line.ceil_char_boundary(line.len() - BEFORE_BYTES)..];
    format!("{CUT_MARK}{}", end.trim_end().find(' ').map_or(end, |space| end[space..].trim_start()))
}

/// The first words on the first line of `text`.
fn after(text: &str) -> String {
    clip(text.split('\n').next().unwrap_or_default().trim_end(), AFTER_BYTES).into_owned()
}
