//! One value that is added to a list or a map, in a form that the ledger keeps.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Addition {
    /// The keys that lead to the list or map.
    pub path: Vec<String>,
    /// `None` in a list.
    pub key: Option<String>,
    pub value: Value,
}

impl Addition {
    pub fn item(path: &[&str], value: Value) -> Self {
        Self { path: path.iter().copied().map(str::to_owned).collect(), key: None, value }
    }

    pub fn member(path: &[&str], key: &str, value: Value) -> Self {
        Self { key: Some(key.to_owned()), ..Self::item(path, value) }
    }

    /// Where it is in its list or map, if `root` has it.
    pub fn position(&self, root: &Value) -> Option<usize> {
        let parent = self.path.iter().fold(root, |value, key| &value[key]);
        match &self.key {
            Some(key) => parent.as_object()?.iter().position(|member| member == (key, &self.value)),
            None => parent.as_array()?.iter().rposition(|item| *item == self.value),
        }
    }
}

impl fmt::Display for Addition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<_> = self.path.iter().chain(&self.key).map(String::as_str).collect();
        write!(f, "{}: {}", keys.join("."), self.value)
    }
}
