//! Finds where JSON values end, without recursion and without judging what lies inside them.
//!
//! A strict parser would refuse `NaN`, a lone surrogate or deep nesting, all of which some client accepts.

/// The first position from `at` that is not white space.
pub fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(u8::is_ascii_whitespace) {
        at += 1;
    }
    at
}

/// The end of the value that starts at `start`.
pub fn value_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes.get(start)? {
        b'"' => string_end(bytes, start),
        b'{' | b'[' => container_end(bytes, start),
        _ => {
            let is_bare = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
            let length = bytes[start..].iter().take_while(is_bare).count();
            (length > 0).then_some(start + length)
        }
    }
}

fn container_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        match bytes.get(at)? {
            b'"' => at = string_end(bytes, at)? - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The end of the string whose opening quote is at `start`.
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        let quote = at + memchr::memchr(b'"', bytes.get(at..)?)?;
        let backslashes = bytes[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count();
        if backslashes % 2 == 0 {
            return Some(quote + 1);
        }
        at = skip_escaped_quotes(bytes, quote + 1);
    }
}

/// Skips blocks in which every quote follows a lone backslash. JSON inside a string has such a quote
/// every few bytes, and this loop compiles to vector instructions.
fn skip_escaped_quotes(bytes: &[u8], mut at: usize) -> usize {
    const BLOCK: usize = 64;
    while let Some(window) = bytes[at - 2..].first_chunk::<{ BLOCK + 2 }>() {
        let (mut may_end, mut index) = (false, 0);
        while index < BLOCK {
            may_end |=
                (window[index + 2] == b'"') & ((window[index + 1] != b'\\') | (window[index] == b'\\'));
            index += 1;
        }
        if may_end {
            break;
        }
        at += BLOCK;
    }
    at
}

/// Where the first backslash of `block` is, found with no loop.
pub fn first_backslash(block: [u8; 16]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 255;
    let difference = u128::from_le_bytes(block) ^ (ONES * u128::from(b'\\'));
    // The lowest byte that is zero is the first to borrow.
    let zeros = difference.wrapping_sub(ONES) & !difference & (ONES << 7);
    (zeros != 0).then(|| zeros.trailing_zeros() as usize / 8)
}

/// Walks the members of an object or the items of an array.
pub struct Elements<'a> {
    text: &'a str,
    at: usize,
    close: u8,
    is_first: bool,
}

impl<'a> Elements<'a> {
    /// Starts on `text`, if it opens with `open`. What follows the closing bracket is not looked at.
    pub fn new(text: &'a str, open: u8) -> Option<Self> {
        let start = skip_space(text.as_bytes(), 0);
        let close = if open == b'{' { b'}' } else { b']' };
        (text.as_bytes().get(start) == Some(&open)).then_some(Self {
            text,
            at: start + 1,
            close,
            is_first: true,
        })
    }

    /// Moves to the next element. `Some(false)` at the end, and `None` if the text is malformed.
    pub fn advance(&mut self) -> Option<bool> {
        if self.take(self.close) {
            return Some(false);
        }
        (std::mem::take(&mut self.is_first) || self.take(b',')).then_some(true)
    }

    /// A member's key, with its quotes.
    pub fn key(&mut self) -> Option<&'a str> {
        self.value().filter(|key| key.starts_with('"') && self.take(b':'))
    }

    pub fn value(&mut self) -> Option<&'a str> {
        let start = skip_space(self.text.as_bytes(), self.at);
        self.at = value_end(self.text.as_bytes(), start)?;
        Some(&self.text[start..self.at])
    }

    /// All that has not been walked.
    pub fn rest(&self) -> &'a str {
        self.text[self.at..].trim_ascii_start()
    }

    fn take(&mut self, byte: u8) -> bool {
        self.at = skip_space(self.text.as_bytes(), self.at);
        let is_there = self.text.as_bytes().get(self.at) == Some(&byte);
        self.at += usize::from(is_there);
        is_there
    }
}
