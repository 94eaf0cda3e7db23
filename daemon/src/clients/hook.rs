//! A client's hook on its built-in tools.

pub struct Hook {
    /// The event that the client sends after a tool has run.
    pub event: &'static str,
    /// The tools whose output may be folded.
    pub tools: &'static [HookedTool],
    pub saved_output: SavedOutput,
}

pub struct HookedTool {
    pub name: &'static str,
    /// The fields of its response that the model reads.
    pub text_fields: &'static [&'static str],
}

/// Where a response says that the client cut a text and saved the whole in a file.
pub struct SavedOutput {
    /// The field that was cut.
    pub text_field: &'static str,
    /// The field that has the file's path.
    pub path_field: &'static str,
    /// The field that has the file's size.
    pub size_field: &'static str,
}

impl Hook {
    /// The fields to fold in a response of `tool`. There are none if it is to be left alone.
    pub fn text_fields(&self, tool: &str) -> &'static [&'static str] {
        self.tools.iter().find(|hooked| hooked.name == tool).map_or(&[], |hooked| hooked.text_fields)
    }
}
