//! What a client shows its model of a long result, when left to itself.

#[derive(Clone, Copy)]
pub struct Cut {
    /// A result of up to this many bytes arrives whole.
    pub whole_bytes: usize,
    /// How much is shown of a longer one.
    pub kept_bytes: usize,
    /// Whether this is only a guess, for a client that is not known.
    pub is_assumed: bool,
}

impl Cut {
    /// The most that any known client shows of a tool's result.
    pub const ASSUMED: Self = Self { is_assumed: true, ..Self::at(50_000) };

    /// A longer result is cut to this length.
    pub const fn at(bytes: usize) -> Self {
        Self { whole_bytes: bytes, kept_bytes: bytes, is_assumed: false }
    }

    /// How much is shown of a result of this size.
    pub fn apply(self, bytes: usize) -> usize {
        if bytes <= self.whole_bytes { bytes } else { self.kept_bytes.min(bytes) }
    }
}
