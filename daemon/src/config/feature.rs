//! The parts of the config that a call can do without.

/// An optional feature. It is disabled, with a warning, when a variable or key file that it needs is missing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Llm,
    Embeddings,
    StoreUrl,
}

impl Feature {
    /// The one that the value at `path` belongs to.
    pub(super) fn at(path: &[String]) -> Option<Self> {
        match path {
            [block, ..] if block == "llm" => Some(Self::Llm),
            [block, ..] if block == "embeddings" => Some(Self::Embeddings),
            [block, key] if block == "store" && key == "url" => Some(Self::StoreUrl),
            _ => None,
        }
    }

    /// How foldout goes on when it is disabled.
    pub fn fallback(self) -> &'static str {
        match self {
            Self::Llm => "without the LLM",
            Self::Embeddings => "without embeddings",
            Self::StoreUrl => "with the local store",
        }
    }
}
