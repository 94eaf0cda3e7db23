//! Who a reply is written for.

/// Who a reply is written for.
#[derive(Clone, Debug)]
pub struct Reader {
    /// Whose results may be read.
    pub owner: String,
    /// How this reader asks for more, which an outline's footer names.
    pub follow_up: FollowUp,
    /// The most bytes in a reply, in place of [`crate::Settings::max_reply_bytes`].
    pub limit: Option<usize>,
    /// The most that it can show, which caps `max_bytes`.
    pub ceiling: Option<usize>,
    /// What the `section` parameter is called, on a tool that has a `section` of its own.
    pub renamed_section: Option<&'static str>,
}

impl Reader {
    /// A reader with no limits of its own.
    pub fn new(owner: &str, follow_up: FollowUp) -> Self {
        Self { owner: owner.into(), follow_up, limit: None, ceiling: None, renamed_section: None }
    }
}

/// How a reader asks for more of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FollowUp {
    /// With the tool of this name, usually `read_section`.
    Tool(String),
    /// With `foldout read`.
    Shell,
    /// Only by repeating the call with its `section` parameter.
    SectionParameter,
}
