//! The BM25 formulas. A document's score is the sum, over the terms of a query, of the term's [`idf`]
//! times its [`Bm25::term_weight`] in that document.
//!
//! ```
//! use foldout_base::bm25::{Bm25, idf};
//!
//! // A term that 3 of 100 documents have stands twice in one of 40 words. The mean is 50 words.
//! let score = idf(100, 3) * Bm25::USUAL.term_weight(2.0, 40.0 / 50.0);
//! assert!((score - 4.9).abs() < 0.1);
//! ```

/// Keeps the odds finite for a term that no document has, or that all have.
const SMOOTHING: f32 = 0.5;

/// How rare a term is that `with_term` of `documents` have. It is never negative.
#[inline]
pub fn idf(documents: usize, with_term: usize) -> f32 {
    let without_term = documents.saturating_sub(with_term);
    let odds = (without_term as f32 + SMOOTHING) / (with_term as f32 + SMOOTHING);
    odds.ln_1p()
}

/// The two parameters of BM25.
#[derive(Clone, Copy, Debug)]
pub struct Bm25 {
    /// `k1`: the higher it is, the more each repeat of a term adds.
    pub saturation: f32,
    /// `b`: how much a document's length counts against it, from 0 to 1.
    pub length_penalty: f32,
}

impl Bm25 {
    /// The values that most search engines start from.
    pub const USUAL: Self = Self { saturation: 1.2, length_penalty: 0.75 };

    /// The weight of a term with so many `occurrences` in a document. `relative_length` is the document's
    /// length over the mean length.
    #[inline]
    pub fn term_weight(self, occurrences: f32, relative_length: f32) -> f32 {
        let length_factor = 1.0 - self.length_penalty + self.length_penalty * relative_length;
        occurrences * (self.saturation + 1.0) / (occurrences + self.saturation * length_factor)
    }
}
