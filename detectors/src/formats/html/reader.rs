//! Feeds the tokenizer, which has no other way to be stopped inside a long script or text.

use html5gum::{Readable, Reader, StringReader};

use crate::Fallback;
use crate::budget::Budget;

/// Reads a text, and fails once the work must stop.
pub struct BudgetedReader<'a> {
    text: StringReader<'a>,
    budget: &'a Budget<'a>,
}

impl<'a> BudgetedReader<'a> {
    pub fn new(text: &'a str, budget: &'a Budget<'a>) -> Self {
        Self { text: text.to_reader(), budget }
    }
}

impl Reader for BudgetedReader<'_> {
    type Error = Fallback;

    #[inline]
    fn read_byte(&mut self) -> Result<Option<u8>, Fallback> {
        let Ok(byte) = self.text.read_byte();
        Ok(byte)
    }

    #[inline]
    fn try_read_string(&mut self, expected: &[u8], is_case_sensitive: bool) -> Result<bool, Fallback> {
        let Ok(is_there) = self.text.try_read_string(expected, is_case_sensitive);
        Ok(is_there)
    }

    /// The tokenizer comes here between any two tags, so single bytes need not be counted.
    #[inline]
    fn read_until<'b>(
        &'b mut self,
        stops: &[u8],
        buffer: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>, Fallback> {
        let Ok(chunk) = self.text.read_until(stops, buffer);
        self.budget.spend(chunk.map_or(0, <[u8]>::len))?;
        Ok(chunk)
    }
}
