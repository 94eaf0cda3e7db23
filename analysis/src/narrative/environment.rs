//! What the narrative takes from variables and from the home directory.

use std::collections::HashMap;
use std::path::PathBuf;

/// A process's variables, home directory and parent. It holds secrets, so it has no `Debug`.
#[derive(Clone, Default)]
pub struct Environment {
    variables: HashMap<String, String>,
    home: Option<PathBuf>,
    parent_id: Option<u32>,
}

impl Environment {
    /// This process's own.
    pub fn of_process() -> Self {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        #[cfg(unix)]
        let parent_id = Some(std::os::unix::process::parent_id());
        #[cfg(not(unix))]
        let parent_id = None;
        Self { variables: variables.collect(), home: std::env::home_dir(), parent_id }
    }

    #[cfg(test)]
    pub(super) fn with(variables: &[(&str, &str)], home: Option<PathBuf>) -> Self {
        let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        Self { variables: variables.collect(), home, parent_id: None }
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The trimmed value, unless it is blank.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// The trimmed text of a file under the home directory, unless it is blank.
    pub(super) fn home_file(&self, path: &str) -> Option<String> {
        let text = std::fs::read_to_string(self.home.as_ref()?.join(path)).ok()?;
        Some(text.trim_start_matches('\u{feff}').trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub(super) fn mirror(&self) -> Option<PathBuf> {
        self.path("ATRIB_RECORDS_DIR", ".atrib/records")
    }

    pub(super) fn call_log(&self) -> Option<PathBuf> {
        self.path("ATRIB_READ_PRIMITIVES_LOG", ".atrib/state/read-primitives/calls.jsonl")
    }

    fn path(&self, variable: &str, under_home: &str) -> Option<PathBuf> {
        self.get(variable).map(PathBuf::from).or_else(|| Some(self.home.as_ref()?.join(under_home)))
    }

    /// The context that the user or the agent's host has named.
    pub(super) fn context_id(&self) -> Option<String> {
        let of_session = |id: &str| Some(id.replace('-', "").to_lowercase()).filter(|id| is_context_id(id));
        let of_variable = |name| self.get(name).and_then(of_session);
        // Claude Code starts its servers before it has a session, so atrib's hook leaves the id in a file.
        let of_file = || self.home_file(&format!(".claude/state/active-session-id-{}", self.parent_id?));
        (self.get("ATRIB_CONTEXT_ID").filter(|id| is_context_id(id)).map(str::to_owned))
            .or_else(|| of_variable("CLAUDE_CODE_SESSION_ID"))
            .or_else(|| of_variable("CODEX_THREAD_ID"))
            .or_else(|| of_session(&of_file()?))
    }
}

pub(super) fn is_context_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
