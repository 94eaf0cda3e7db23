//! A client's hook on its built-in tools.

use std::ops::Range;

use super::files::UserFile;

pub struct Hook {
    /// The event that the client sends after a tool has run.
    pub event: &'static str,
    /// The tools whose output may be folded.
    pub tools: &'static [HookedTool],
    pub saved_output: Option<SavedOutput>,
    pub replacement: Replacement,
    pub registration: Registration,
    pub permission: ShellPermission,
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
    /// The field that has the file's size, if there is one.
    pub size_field: Option<&'static str>,
}

/// How the hook's answer replaces a tool's output.
pub enum Replacement {
    /// It is the whole response, with other texts.
    Response,
    /// It denies the output, and the model gets its reason instead, as an error.
    Denial(Frame),
}

/// What a client writes around a command's output, in the same text. That is kept as it is.
pub struct Frame {
    /// The output starts after the first of this.
    pub opening: &'static str,
    /// How each of the lines after the output starts.
    pub closing_lines: &'static [&'static str],
    /// What would end the frame early, and how the client escapes it.
    pub escape: (&'static str, &'static str),
}

/// How the client learns of the hook.
pub enum Registration {
    /// From an entry under `hooks.EVENT` in this file.
    Settings(UserFile),
    /// From a JavaScript plugin in this file.
    Plugin(UserFile),
}

/// How the agent is allowed a shell command without being asked.
pub enum ShellPermission {
    /// By `Bash(COMMAND:*)` under `permissions.allow`, in the file that has the hook.
    Listed,
    /// By a rule in this policy file, which is foldout's own.
    Policy(UserFile),
    /// By a pattern under `permission.bash`. Without rules, every command is allowed.
    Pattern,
}

impl Hook {
    /// The fields to fold in a response of `tool`. There are none if it is to be left alone.
    pub fn text_fields(&self, tool: &str) -> &'static [&'static str] {
        self.tools.iter().find(|hooked| hooked.name == tool).map_or(&[], |hooked| hooked.text_fields)
    }
}

impl Frame {
    /// Where the output is in `text`. `None` if the text is of another form, as after a timeout.
    pub fn output_in(&self, text: &str) -> Option<Range<usize>> {
        let first_lines: usize = text.split_inclusive('\n').take(2).map(str::len).sum();
        let start = text[..first_lines].find(self.opening)? + self.opening.len();
        let mut output = &text[start..];
        for closing in self.closing_lines.iter().rev() {
            if let Some((rest, _)) = output.rsplit_once('\n').filter(|(_, last)| last.starts_with(closing)) {
                output = rest;
            }
        }
        Some(start..start + output.len())
    }
}
