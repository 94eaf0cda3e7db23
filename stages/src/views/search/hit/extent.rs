//! How far the line, sentence, paragraph, statement or block around a place runs.

use std::ops::Range;

use foldout_base::lines::{Line, lines, starts_line};
use foldout_detectors::internal::sentence_ends;

use crate::views::search::passages::{blocks, next_start};
use crate::views::search::uses::is_comment;

/// A statement is followed for at most this many lines, up and down.
const STATEMENT_LINES: usize = 12;
/// A line of code with this many plain words in a row is taken for prose.
const PROSE_WORDS: usize = 5;

/// The part of a text that is looked at. No extent runs out of it.
#[derive(Clone)]
pub(super) struct Extents<'a> {
    pub text: &'a str,
    pub bounds: Range<usize>,
}

impl<'a> Extents<'a> {
    /// Looks no further than `range`.
    pub fn within(&self, range: &Range<usize>) -> Self {
        Self { text: self.text, bounds: self.clamp(range) }
    }

    pub fn clamp(&self, range: &Range<usize>) -> Range<usize> {
        let clamp = |at: usize| at.clamp(self.bounds.start, self.bounds.end);
        clamp(range.start)..clamp(range.end)
    }

    /// The whole lines that `range` touches, without the last line end.
    pub fn lines(&self, range: &Range<usize>) -> Range<usize> {
        let range = self.clamp(range);
        let end = range.start + self.text[range.clone()].trim_end_matches(['\r', '\n']).len();
        let start = self.text[self.bounds.start..range.start]
            .rfind('\n')
            .map_or(self.bounds.start, |at| self.bounds.start + at + 1);
        start..self.text[end..self.bounds.end].find('\n').map_or(self.bounds.end, |at| end + at)
    }

    /// The lines below that which holds the end of `range`.
    pub fn lines_after(&self, range: &Range<usize>) -> impl Iterator<Item = Line<'a>> + use<'a> {
        lines(self.text, (self.lines(range).end + 1).min(self.bounds.end)..self.bounds.end)
    }

    /// The lines above that which holds the start of `range`, the nearest first.
    pub fn lines_before(&self, range: &Range<usize>) -> impl Iterator<Item = Line<'a>> + use<'a> {
        lines(self.text, self.bounds.start..self.lines(range).start).collect::<Vec<_>>().into_iter().rev()
    }

    /// The paragraphs or bullets that `range` touches.
    pub fn paragraph(&self, range: &Range<usize>) -> Range<usize> {
        touched(blocks(self.text, self.bounds.clone()), range)
    }

    /// Every sentence, with the white space after it.
    pub fn all_sentences(&self) -> Vec<Range<usize>> {
        let Range { mut start, end } = self.bounds;
        let origin = start;
        let ends = sentence_ends(&self.text[origin..end]).map(|at| next_start(self.text, origin + at, end));
        let sentences = ends.chain([end]).map(|end| std::mem::replace(&mut start, end)..end);
        sentences.filter(|sentence| !sentence.is_empty()).collect()
    }

    /// The sentences that `range` touches.
    pub fn sentences(&self, range: &Range<usize>) -> Range<usize> {
        touched(self.within(&self.paragraph(range)).all_sentences().into_iter(), range)
    }

    /// The statement that `range` is in or, in a comment, the sentences.
    pub fn statement(&self, range: &Range<usize>) -> Range<usize> {
        let own = self.lines(range);
        if let Some(comment) = self.comment(range) {
            let sentences = self.within(&comment).all_sentences();
            return touched(sentences.into_iter(), range);
        }
        let start = self.statement_start(&own);
        let mut end = own.end;
        let mut open = balance(&self.text[start..end]);
        for next in self.lines_after(&own).take(STATEMENT_LINES) {
            if open <= 0 && !is_continued(&self.text[start..end], next.trimmed()) {
                break;
            }
            open += balance(next.text);
            end = next.end;
        }
        start..if open > 0 { own.end } else { end }
    }

    /// The lines of `range` with those that are indented under the first, and the bracket that closes them.
    pub fn block(&self, range: &Range<usize>) -> Range<usize> {
        let mut block = self.lines(range);
        let Some(first) = lines(self.text, block.clone()).next() else { return block };
        for line in self.lines_after(range).filter(|line| !line.is_blank()) {
            let closes = line.indent() == first.indent() && line.trimmed().starts_with([')', ']', '}']);
            if line.indent() <= first.indent() && !closes {
                break;
            }
            block.end = line.end;
        }
        block
    }

    /// The lines above `range` that it is indented under, the nearest first.
    pub fn openers(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let mut depth = lines(self.text, self.lines(range)).next().map_or(0, |line| line.indent());
        let text = self.text;
        // The bounds may cut the topmost line, which then seems not to be indented.
        let above = self.lines_before(range).filter(move |line| starts_line(text, line.start));
        let above = above.filter(|line| !line.is_blank() && !is_comment(line.text));
        above.filter_map(move |line| {
            let opens = line.indent() < depth;
            depth = depth.min(line.indent());
            opens.then_some(line.start..line.end)
        })
    }

    fn statement_start(&self, own: &Range<usize>) -> usize {
        let mut start = own.start;
        let mut below = (own.start, self.text[own.clone()].trim());
        let mut open = 0;
        for line in self.lines_before(own).take(STATEMENT_LINES) {
            let text = line.trimmed();
            if text.is_empty() || is_comment(text) || text.ends_with(['{', '}', ';', ':']) {
                break;
            }
            open += balance(text);
            if open > 0 || (start == below.0 && is_continued(text, below.1)) {
                start = line.start;
                open = open.min(0);
            }
            below = (line.start, text);
        }
        start
    }

    /// The paragraph of a comment or doc string that `range` is in, if it is in one.
    pub fn comment(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let own = &self.lines(range);
        let is_marked = is_comment(&self.text[own.clone()]);
        if !is_marked && !is_prose(&self.text[own.clone()]) {
            return None;
        }
        let is_part = |line: &Line<'_>| {
            let has_words = line.text.contains(char::is_alphanumeric);
            has_words
                && if is_marked {
                    is_comment(line.text)
                } else {
                    !line.text.contains(['=', '{', '}']) && !line.trimmed().ends_with([':', ';'])
                }
        };
        let start = self.lines_before(own).take_while(is_part).last().map_or(own.start, |line| line.start);
        Some(start..self.lines_after(own).take_while(is_part).last().map_or(own.end, |line| line.end))
    }
}

/// From the first to the last of `pieces` that `range` overlaps.
fn touched(pieces: impl Iterator<Item = Range<usize>>, range: &Range<usize>) -> Range<usize> {
    let pieces =
        pieces.skip_while(|piece| piece.end <= range.start).take_while(|piece| piece.start < range.end);
    pieces.reduce(|first, last| first.start..last.end).unwrap_or(range.clone())
}

/// How many more round and square brackets it opens than it closes.
fn balance(text: &str) -> isize {
    let step = |byte| match byte {
        b'(' | b'[' => 1,
        b')' | b']' => -1,
        _ => 0,
    };
    text.bytes().map(step).sum()
}

fn is_continued(line: &str, next: &str) -> bool {
    ["\\", "=", "&&", "||", " +"].iter().any(|end| line.trim_end().ends_with(end))
        || [".", "&&", "||", "? "].iter().any(|start| next.starts_with(start))
}

fn is_prose(line: &str) -> bool {
    let is_plain = |word: &&str| word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    let words: Vec<&str> = line.split_whitespace().collect();
    !line.contains(['=', '{', ';']) && words.split(|word| !is_plain(word)).any(|run| run.len() >= PROSE_WORDS)
}
