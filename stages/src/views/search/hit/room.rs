//! How long a hit may be.

#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// The text around a match is shown while the hit stays within this.
    pub wish: usize,
    /// The sentence, statement or record that matches is shown whole up to this.
    pub most: usize,
}

impl Room {
    /// With a smaller wish, the hit is one of a list, and shows only what matches.
    pub const MIN_FOR_CONTEXT: usize = 150;

    pub(super) fn less(self, bytes: usize) -> Self {
        let most = self.most.saturating_sub(bytes);
        Self { wish: self.wish.min(most), most }
    }

    pub(super) fn is_brief(self) -> bool {
        self.wish < Self::MIN_FOR_CONTEXT
    }

    /// For the text around a match, of which a hit in a list has none.
    pub(super) fn context(self) -> usize {
        if self.is_brief() { 0 } else { self.wish }
    }

    /// The wish, but no less than `bytes` if there is room for that.
    pub(super) fn at_least(self, bytes: usize) -> usize {
        self.wish.max(bytes).min(self.most)
    }
}
