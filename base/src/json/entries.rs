//! Walks the members of one object, or the items of one array.

use std::marker::PhantomData;
use std::ops::Range;

use super::dialect::Dialect;
use super::scan::{skip_blank, value_end};

/// A member of an object or an item of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Where it starts, or a comment before it does.
    pub lead: usize,
    /// With its quotes. `None` in an array, and in a Python set.
    pub key: Option<Range<usize>>,
    /// A lenient value that is cut off runs to the end of the text.
    pub value: Range<usize>,
}

/// Why a container has no more entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Its closing bracket ends at this position.
    Closed(usize),
    /// The text ends inside it.
    Cut,
    /// What follows is not JSON.
    Broken,
}

/// The entries of one container. What follows its closing bracket is not looked at.
pub struct Entries<'a, D> {
    text: &'a [u8],
    is_object: bool,
    is_first: bool,
    dialect: PhantomData<D>,
    /// The end of the last entry given.
    pub at: usize,
    /// Set once there are no more.
    pub stop: Option<Stop>,
}

impl<'a, D: Dialect> Entries<'a, D> {
    /// The entries of the container whose bracket is at `open`.
    pub fn new(text: &'a [u8], open: usize) -> Self {
        let is_object = text.get(open) == Some(&b'{');
        Self { text, is_object, is_first: true, dialect: PhantomData, at: open + 1, stop: None }
    }

    /// The entries of the value that `text` starts with, if that opens with `bracket`.
    pub fn opened_by(text: &'a [u8], bracket: u8) -> Option<Self> {
        let open = skip_blank::<D>(text, 0);
        (text.get(open) == Some(&bracket)).then(|| Self::new(text, open))
    }

    /// The next entry. `find_end` gets its key and the start of its value, and does the work of
    /// [`value_end`]. So a caller that looks inside the value scans it only once.
    #[inline]
    pub fn next_with(
        &mut self,
        find_end: impl FnOnce(Option<Range<usize>>, usize) -> Option<usize>,
    ) -> Option<Entry> {
        if self.stop.is_some() {
            return None;
        }
        match self.read(find_end) {
            Ok(entry) => Some(entry),
            Err(stop) => {
                self.stop = Some(stop);
                None
            }
        }
    }

    /// Where the value of the next member with a wanted key starts. That value is not scanned, so it
    /// may be cut off.
    pub fn seek(mut self, mut is_wanted: impl FnMut(Range<usize>) -> bool) -> Option<usize> {
        loop {
            let start = self.entry_start().ok()?;
            let (key, value_start) = self.key_and_value_start(start).ok()?;
            if key.is_some_and(&mut is_wanted) {
                return Some(value_start);
            }
            self.pass_value(value_start, value_end::<D>(self.text, value_start)).ok()?;
        }
    }

    /// Whether the walk has reached the closing bracket, and only blanks follow that.
    pub fn is_whole_text(&self) -> bool {
        matches!(self.stop, Some(Stop::Closed(end)) if skip_blank::<D>(self.text, end) == self.text.len())
    }

    #[inline]
    fn read(
        &mut self,
        find_end: impl FnOnce(Option<Range<usize>>, usize) -> Option<usize>,
    ) -> Result<Entry, Stop> {
        let start = self.entry_start()?;
        let lead = if D::IS_LENIENT { self.comment_start(start) } else { start };
        let (key, value_start) = self.key_and_value_start(start)?;
        let end = find_end(key.clone(), value_start);
        let value = self.pass_value(value_start, end)?;
        Ok(Entry { lead, key, value })
    }

    /// Where the next entry starts, after any comma.
    #[inline]
    fn entry_start(&self) -> Result<usize, Stop> {
        let mut start = skip_blank::<D>(self.text, self.at);
        let has_comma = self.text.get(start) == Some(&b',');
        if has_comma {
            start = skip_blank::<D>(self.text, start + 1);
        }
        let close = if self.is_object { b'}' } else { b']' };
        match self.text.get(start) {
            None => Err(Stop::Cut),
            Some(b']' | b'}' | b')') if D::IS_LENIENT => Err(Stop::Closed(start + 1)),
            Some(&byte) if byte == close && !has_comma => Err(Stop::Closed(start + 1)),
            Some(_) if has_comma == self.is_first => Err(Stop::Broken),
            Some(_) => Ok(start),
        }
    }

    /// Where the comments before the entry at `start` begin, or `start` if there are none.
    #[inline]
    fn comment_start(&self, start: usize) -> usize {
        let gap = self.text[self.at..start].iter();
        self.at + gap.take_while(|&&byte| byte == b',' || byte.is_ascii_whitespace()).count()
    }

    #[inline]
    fn key_and_value_start(&self, start: usize) -> Result<(Option<Range<usize>>, usize), Stop> {
        if !self.is_object {
            return Ok((None, start));
        }
        if !D::IS_LENIENT && self.text[start] != b'"' {
            return Err(Stop::Broken);
        }
        let key_end = value_end::<D>(self.text, start).ok_or(Stop::Cut)?;
        let after = skip_blank::<D>(self.text, key_end);
        match self.text.get(after) {
            Some(b':') => Ok((Some(start..key_end), skip_blank::<D>(self.text, after + 1))),
            // A Python set has braces and no keys.
            Some(b',' | b'}') if D::IS_LENIENT => Ok((None, start)),
            Some(_) => Err(Stop::Broken),
            None => Err(Stop::Cut),
        }
    }

    /// Moves past the value at `start`, which has no `end` if it is cut off.
    #[inline]
    fn pass_value(&mut self, start: usize, end: Option<usize>) -> Result<Range<usize>, Stop> {
        let end = match end {
            Some(end) => end,
            None if D::IS_LENIENT => self.text.trim_ascii_end().len().max(start),
            None => return Err(Stop::Cut),
        };
        if end == start {
            return Err(if start == self.text.len() { Stop::Cut } else { Stop::Broken });
        }
        self.at = end;
        self.is_first = false;
        Ok(start..end)
    }
}

impl<D: Dialect> Iterator for Entries<'_, D> {
    type Item = Entry;

    #[inline]
    fn next(&mut self) -> Option<Entry> {
        let text = self.text;
        self.next_with(|_, start| value_end::<D>(text, start))
    }
}
