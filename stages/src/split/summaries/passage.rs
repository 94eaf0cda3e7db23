//! What is to be summarised.

/// A stretch of prose to summarise.
#[derive(Clone)]
pub(crate) struct Passage {
    /// Set if its own summary is wanted. Without one, it is only read for the passage above it.
    pub id: Option<String>,
    pub title: String,
    pub body: Body,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// Of any length.
    Text(String),
    /// Its prose children, if it is longer than `splitChars` and within `maxDepth`. They may be many and tiny.
    Parts(Vec<Passage>),
}

impl Body {
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Parts(parts) => parts.into_iter().map(|part| part.body.into_text() + "\n").collect(),
        }
    }
}
