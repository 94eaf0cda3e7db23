//! API keys, and where they come from.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use url::Url;

use crate::ConfigError;

/// The usual variable for each provider's key. It is read only for that provider's own hosts.
const KEY_VARIABLES: [(&str, &str); 5] = [
    ("openai.com", "OPENAI_API_KEY"),
    ("anthropic.com", "ANTHROPIC_API_KEY"),
    ("nvidia.com", "NVIDIA_API_KEY"),
    ("cerebras.ai", "CEREBRAS_API_KEY"),
    ("cloudflare.com", "CLOUDFLARE_API_KEY"),
];

/// Shorter keys are placeholders such as `none`, and hiding them would garble ordinary words.
const SHORTEST_REAL_KEY: usize = 8;

/// Text that must not be shown. Its `Debug` hides it, and it has no `Display`.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// The text itself, trimmed.
    pub fn expose(&self) -> &str {
        self.0.trim_start_matches('\u{feff}').trim()
    }

    /// `text` without this secret in it. Servers quote keys in their errors.
    pub(crate) fn hide_in(&self, text: String) -> String {
        match self.expose() {
            key if key.len() >= SHORTEST_REAL_KEY && text.contains(key) => text.replace(key, "***"),
            _ => text,
        }
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

/// The first key that is not blank: the one given, the file's, or the host's own variable.
pub(crate) fn find(
    url: &Url,
    given: Option<&Secret>,
    file: Option<&Path>,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Secret>, ConfigError> {
    match (given.filter(|key| !key.expose().is_empty()), file) {
        (Some(key), _) => checked(key.clone()),
        (None, Some(path)) => read(path).and_then(checked).map_err(ConfigError::in_key_file),
        (None, None) => variable_for(url).and_then(variable).map(Secret).map_or(Ok(None), checked),
    }
}

fn checked(key: Secret) -> Result<Option<Secret>, ConfigError> {
    match key.expose() {
        "" => Ok(None),
        text if text.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(key)),
        _ => Err(ConfigError::new("the API key must be one word of ASCII, with nothing else beside it")),
    }
}

fn read(path: &Path) -> Result<Secret, ConfigError> {
    let path: PathBuf = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    };
    std::fs::read_to_string(&path)
        .map(Secret)
        .map_err(|error| ConfigError::new(format!("cannot read `apiKeyFile` {}: {error}", path.display())))
}

fn variable_for(url: &Url) -> Option<&'static str> {
    let host = url.domain().filter(|_| url.scheme() == "https")?;
    let is_within =
        |domain: &str| host.strip_suffix(domain).is_some_and(|s| s.is_empty() || s.ends_with('.'));
    KEY_VARIABLES.iter().find(|(domain, _)| is_within(domain)).map(|(_, variable)| *variable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key_for(url: &str, given: Option<&str>) -> Option<String> {
        let given = given.map(|key| Secret(key.into()));
        let key = find(&url.parse().unwrap(), given.as_ref(), None, |name| Some(format!("from-{name}")));
        key.unwrap().map(|key| key.expose().to_owned())
    }

    #[test]
    fn a_variable_is_read_only_for_its_own_host_over_https() {
        assert_eq!(key_for("https://api.openai.com/v1", None).unwrap(), "from-OPENAI_API_KEY");
        assert_eq!(key_for("https://api.anthropic.com", Some(" ")).unwrap(), "from-ANTHROPIC_API_KEY");
        for url in [
            "http://api.openai.com/v1",
            "https://notopenai.com/v1",
            "https://api.openai.com.example/v1",
            "https://api.openai.com@llm.example/v1",
            "http://127.0.0.1:11434/v1",
        ] {
            assert_eq!(key_for(url, None), None, "{url}");
        }
    }

    #[test]
    fn a_given_key_outranks_the_environment() {
        assert_eq!(key_for("https://api.openai.com/v1", Some("\u{feff}mine\r\n")).unwrap(), "mine");
    }
}
