//! What the other foldout crates use beyond the released interface. It may change in any release.

/// The reply of a tool, with what is known of its origin.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The reply.
    pub text: String,
    /// It quotes untrusted records. Its text says so once, so a part that is shown alone must say so too.
    pub is_untrusted: bool,
}
