//! One entry of `servers`.

use std::path::PathBuf;

use anyhow::ensure;
use indexmap::IndexMap;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor, value};
use serde::{Deserialize, Deserializer};

use super::blocks::or_default;
use super::tool_rules::ToolRules;

/// Keys that clients put in their `mcpServers` blocks and that mean nothing to a proxy.
const CLIENT_KEYS: &[&str] = &[
    "alwaysAllow",
    "alwaysLoad",
    "auth",
    "authProviderType",
    "autoApprove",
    "description",
    "dev",
    "disabledTools",
    "disabled_tools",
    "enabled_tools",
    "env_vars",
    "excludeTools",
    "gallery",
    "headersHelper",
    "icon",
    "includeTools",
    "name",
    "oauth",
    "required",
    "sandbox",
    "sandboxEnabled",
    "source",
    "startup_timeout_sec",
    "targetAudience",
    "targetServiceAccount",
    "timeout",
    "tool_timeout_sec",
    "trust",
    "version",
    "watchPaths",
];

/// How to reach a server, and how to treat its results. It holds secrets, so it has no `Debug`.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ServerConfig {
    pub command: Option<String>,
    pub args: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub env: IndexMap<String, String>,
    /// A file of `NAME=value` lines, which `env` overrides.
    pub env_file: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    #[serde(alias = "httpUrl", alias = "serverUrl")]
    pub url: Option<String>,
    #[serde(alias = "http_headers", deserialize_with = "or_default")]
    pub headers: IndexMap<String, String>,
    /// The variable that holds a bearer token.
    #[serde(alias = "bearer_token_env_var")]
    pub bearer_token_env_var: Option<String>,
    /// `sse` goes straight to the legacy transport. Any other value is a client's own.
    #[serde(rename = "type", alias = "transport", alias = "transportType")]
    pub transport: Option<String>,
    /// One process for all clients.
    pub shared: bool,
    pub disabled: bool,
    pub enabled: Option<bool>,
    pub model: Option<String>,
    pub tools: ToolRules,
}

impl ServerConfig {
    pub fn is_enabled(&self) -> bool {
        !self.disabled && self.enabled != Some(false) && (self.command.is_some() || self.url.is_some())
    }

    pub(super) fn models(&self) -> impl Iterator<Item = &str> {
        self.tools.models().chain(self.model.as_deref())
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        ensure!(self.command.is_none() || self.url.is_none(), "it has both `command` and `url`; keep one");
        let is_for_wrap = self.model.is_some() || self.tools.all().next().is_some();
        ensure!(
            self.command.is_some() || self.url.is_some() || is_for_wrap,
            "it needs a `command` or a `url`"
        );
        Ok(())
    }
}

impl<'de> Deserialize<'de> for ServerConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entry;
        impl<'de> Visitor<'de> for Entry {
            type Value = ServerConfig;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a server, with `command` or `url`")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ServerConfig, A::Error> {
                ServerConfig::deserialize(value::MapAccessDeserializer::new(WithoutClientKeys(map)))
            }
        }
        deserializer.deserialize_map(Entry)
    }
}

struct WithoutClientKeys<A>(A);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for WithoutClientKeys<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.0.next_key::<String>()? {
            if !CLIENT_KEYS.contains(&key.as_str()) {
                return seed.deserialize(value::StringDeserializer::new(key)).map(Some);
            }
            self.0.next_value::<IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}
