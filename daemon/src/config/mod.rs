//! `config.yaml`. Every key is optional, and an unknown one is an error.

mod blocks;
mod feature;
pub mod paths;
mod server;
mod tool_rules;
mod toolset;
mod variables;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use foldout_analysis::Domain;
use foldout_base::suggest::did_you_mean;
use foldout_cache::StoreConfig;
use foldout_llm::{ConfigError, EmbeddingsConfig, LlmConfig};
use foldout_stages::internal::DEFAULT_SEARCH_TIME;
use foldout_stages::{Settings, StageConfig};
use indexmap::IndexMap;
use serde::Deserialize;

use blocks::or_default;
pub use feature::Feature;
use paths::Paths;
pub use server::ServerConfig;
use tool_rules::ToolSettings;
pub use tool_rules::{FoldMode, ToolRules};
pub use toolset::Toolset;
use variables::{Expanded, Unset};
pub use variables::{expand_if_set, expand_value};

/// A shorter reply has no room for a header, a footer and something between them.
const MIN_REPLY_BYTES: usize = 500;
/// A lower limit would refuse an ordinary handshake.
const MIN_MESSAGE_BYTES: usize = 1024;

/// Where the daemon listens unless it is told otherwise.
pub const USUAL_ADDRESS: &str = "127.0.0.1:7411";

/// The whole config. It holds secrets, so it has no `Debug`.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// Absent: the engine's default, or less for a client known to cut replies early.
    pub max_reply_bytes: Option<usize>,
    pub max_outline_bytes: usize,
    pub fold: FoldMode,
    pub model: String,
    /// Absent: all of them on the daemon's `/mcp`, and `read` elsewhere.
    pub toolsets: Option<Vec<Toolset>>,
    pub inject_find: bool,
    /// Off, neither parameter is listed.
    pub inject_section: bool,
    /// Whether `{{foldout …}}` arguments are replaced.
    pub references: bool,
    pub fold_resources: bool,
    pub fold_prompts: bool,
    /// Settings for tools of any server.
    pub tools: ToolRules,
    #[serde(alias = "mcpServers", deserialize_with = "or_default")]
    pub servers: IndexMap<String, ServerConfig>,
    #[serde(deserialize_with = "or_default")]
    pub models: BTreeMap<String, Vec<StageConfig>>,
    #[serde(deserialize_with = "or_default")]
    pub llm: LlmConfig,
    #[serde(deserialize_with = "or_default")]
    pub embeddings: EmbeddingsConfig,
    pub domain: Domain,
    /// Files and folders of custom strategies.
    pub strategies: Vec<PathBuf>,
    #[serde(deserialize_with = "or_default")]
    pub store: StoreConfig,
    #[serde(deserialize_with = "or_default")]
    pub limits: Limits,
    /// The daemon's address.
    pub listen: String,
    /// The daemon's bearer tokens, by name.
    #[serde(deserialize_with = "or_default")]
    pub tokens: IndexMap<String, String>,
    pub allowed_hosts: Vec<String>,
    /// The optional features that are disabled, and why.
    #[serde(skip)]
    pub disabled: BTreeMap<Feature, String>,
    #[serde(skip)]
    unset: Vec<Unset>,
    /// The text that it was parsed from.
    #[serde(skip)]
    source: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_reply_bytes: None,
            max_outline_bytes: Settings::default().max_outline_bytes,
            fold: FoldMode::default(),
            model: "tree".to_owned(),
            toolsets: None,
            inject_find: true,
            inject_section: true,
            references: true,
            fold_resources: false,
            fold_prompts: false,
            tools: ToolRules::default(),
            servers: IndexMap::new(),
            models: BTreeMap::new(),
            llm: LlmConfig::default(),
            embeddings: EmbeddingsConfig::default(),
            domain: Domain::default(),
            strategies: Vec::new(),
            store: StoreConfig::default(),
            limits: Limits::default(),
            listen: USUAL_ADDRESS.to_owned(),
            tokens: IndexMap::new(),
            allowed_hosts: Vec::new(),
            disabled: BTreeMap::new(),
            unset: Vec::new(),
            source: String::new(),
        }
    }
}

/// The `limits` block.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Limits {
    pub message_bytes: usize,
    pub depth: usize,
    pub parse_ms: u64,
    pub search_ms: u64,
    pub jq_ms: u64,
    pub jq_bytes: u64,
    /// How long the merged endpoint waits for one server's list.
    pub list_ms: u64,
    /// How long the daemon keeps a server that has nothing to do.
    pub idle_ms: u64,
    /// How long the daemon waits for calls in flight when it is told to stop.
    pub drain_ms: u64,
    /// The most client sessions that one token may have.
    pub sessions: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let engine = Settings::default();
        Self {
            message_bytes: 256 << 20,
            depth: engine.depth,
            parse_ms: engine.parse_time.as_millis() as u64,
            search_ms: DEFAULT_SEARCH_TIME.as_millis() as u64,
            jq_ms: engine.jq_time.as_millis() as u64,
            jq_bytes: engine.jq_bytes,
            list_ms: 8_000,
            idle_ms: 1_800_000,
            drain_ms: 30_000,
            sessions: 1_000,
        }
    }
}

impl Limits {
    /// How long to wait for one server's list.
    pub fn list_timeout(&self) -> Duration {
        Duration::from_millis(self.list_ms)
    }
}

impl Config {
    /// Reads the config file. With none at the usual place, every key has its default.
    pub fn load(paths: &Paths) -> anyhow::Result<Self> {
        let file = paths.config.display();
        match std::fs::read_to_string(&paths.config) {
            Ok(text) => Self::parse(&text).with_context(|| format!("in {file}")),
            Err(error) if is_absent(&error) && !paths.config_named => Ok(Self::default()),
            Err(error) => Err(error).with_context(|| format!("cannot read {file}")),
        }
    }

    /// Parses and checks the text of a config file, with `${VAR}` taken from the environment.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        Self::parse_with(text, |name| std::env::var(name).ok())
    }

    /// The same config, with `${VAR}` taken from `lookup`.
    pub fn with_variables(&self, lookup: impl Fn(&str) -> Option<String>) -> anyhow::Result<Self> {
        if self.source.contains("${") { Self::parse_with(&self.source, lookup) } else { Ok(self.clone()) }
    }

    fn parse_with(text: &str, lookup: impl Fn(&str) -> Option<String>) -> anyhow::Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let expanded = variables::expand(text, lookup);
        let parsed = read(&expanded).map_err(|error| anyhow!(expanded.without_values(error)))?;
        let mut config =
            Self { unset: expanded.unset, source: text.to_owned(), ..parsed.unwrap_or_default() };
        config.check()?;
        for unset in &config.unset {
            if let Some(feature) = Feature::at(&unset.path) {
                config.disabled.entry(feature).or_insert_with(|| unset.to_string());
            }
        }
        if config.disabled.contains_key(&Feature::StoreUrl) {
            config.store.url = None;
        }
        Ok(config)
    }

    /// Makes `feature`, or notes that it is disabled. A setting that is wrong anywhere is still an error.
    pub fn set_up<T>(
        &mut self,
        feature: Feature,
        make: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<Option<T>, ConfigError> {
        if self.disabled.contains_key(&feature) {
            return Ok(None);
        }
        match make(self) {
            Err(error) if error.is_in_key_file() => {
                self.disabled.insert(feature, error.to_string());
                Ok(None)
            }
            made => made.map(Some),
        }
    }

    fn check(&self) -> anyhow::Result<()> {
        self.require_variables(|path| !is_checked_on_use(path) && Feature::at(path).is_none())?;
        let minimums = [
            ("maxReplyBytes", self.reply_bytes(), MIN_REPLY_BYTES),
            ("maxOutlineBytes", self.max_outline_bytes, MIN_REPLY_BYTES),
            ("limits.messageBytes", self.limits.message_bytes, MIN_MESSAGE_BYTES),
        ];
        for (key, value, minimum) in minimums {
            ensure!(value >= minimum, "{key} must be at least {minimum}");
        }
        let tool_rules = self.servers.values().flat_map(|server| server.tools.all()).chain(self.tools.all());
        for bytes in tool_rules.filter_map(|settings| settings.max_reply_bytes) {
            ensure!(bytes >= MIN_REPLY_BYTES, "a tool's maxReplyBytes must be at least {MIN_REPLY_BYTES}");
        }
        for (name, server) in &self.servers {
            server.check().with_context(|| format!("server `{name}`"))?;
        }
        Ok(())
    }

    /// The size above which a result is folded, for a client with no limit of its own.
    pub fn reply_bytes(&self) -> usize {
        self.max_reply_bytes.unwrap_or_else(|| Settings::default().max_reply_bytes)
    }

    /// The server of this name, if all that it takes from the environment is there.
    pub fn server(&self, name: &str) -> anyhow::Result<&ServerConfig> {
        let Some(server) = self.servers.get(name) else {
            let hint = did_you_mean(name, self.servers.keys().map(String::as_str));
            bail!("there is no server `{name}` under `servers` in the config{hint}");
        };
        self.require_variables(|path| matches!(path, [block, key, ..] if is_servers(block) && key == name))?;
        Ok(server)
    }

    /// The daemon's tokens by name, if each is usable.
    pub fn checked_tokens(&self) -> anyhow::Result<&IndexMap<String, String>> {
        self.require_variables(|path| matches!(path, [block, ..] if block == "tokens"))?;
        for (at, (name, token)) in self.tokens.iter().enumerate() {
            ensure!(!token.trim().is_empty(), "the token `{name}` is empty");
            if let Some((twin, _)) = self.tokens.iter().take(at).find(|(_, other)| *other == token) {
                bail!("the tokens `{twin}` and `{name}` are the same; each needs a value of its own");
            }
        }
        Ok(&self.tokens)
    }

    /// The proxy model for a tool. A rule for the tool outranks one for its server.
    pub fn model_for(&self, server: &str, tool: &str) -> &str {
        let for_tool = self.tool_settings(server, tool).find_map(|settings| settings.model.as_deref());
        for_tool.or_else(|| self.servers.get(server)?.model.as_deref()).unwrap_or(&self.model)
    }

    /// The `maxReplyBytes` that a tool has of its own.
    pub fn reply_bytes_for(&self, server: &str, tool: &str) -> Option<usize> {
        self.tool_settings(server, tool).find_map(|settings| settings.max_reply_bytes)
    }

    pub fn fold_mode_for(&self, server: &str, tool: &str) -> FoldMode {
        self.tool_settings(server, tool).find_map(|settings| settings.fold).unwrap_or(self.fold)
    }

    /// Whether clients are kept from seeing and calling a tool.
    pub fn is_hidden(&self, server: &str, tool: &str) -> bool {
        self.tool_settings(server, tool).find_map(|settings| settings.hidden).unwrap_or(false)
    }

    /// The rules that apply to a tool, the strongest first: its server's, then those for any server.
    fn tool_settings(&self, server: &str, tool: &str) -> impl Iterator<Item = &ToolSettings> {
        let of_server = self.servers.get(server).into_iter().flat_map(|server| server.tools.matching(tool));
        of_server.chain(self.tools.matching(tool))
    }

    /// Every proxy model that the config names.
    pub fn models_in_use(&self) -> impl Iterator<Item = &str> {
        self.servers
            .values()
            .flat_map(ServerConfig::models)
            .chain(self.tools.models())
            .chain([self.model.as_str()])
    }

    fn require_variables(&self, is_needed: impl Fn(&[String]) -> bool) -> anyhow::Result<()> {
        match self.unset.iter().find(|unset| is_needed(&unset.path)) {
            Some(unset) => bail!("{unset}"),
            None => Ok(()),
        }
    }
}

/// Parses the text. An unset variable where a number or a provider belongs does not parse, so on failure
/// the optional blocks that have one are emptied, and the rest is parsed again.
fn read(expanded: &Expanded) -> Result<Option<Config>, String> {
    serde_saphyr::from_str(&expanded.text).or_else(|error| {
        if matches!(error.without_snippet(), serde_saphyr::Error::SerdeUnknownField { .. }) {
            return Err(explain(&error));
        }
        let mut text = expanded.text.clone();
        for block in ["llm", "embeddings"] {
            if expanded.unset.iter().any(|unset| unset.path.first().is_some_and(|key| key == block)) {
                text = variables::emptied(&text, block);
            }
        }
        serde_saphyr::from_str(&text).map_err(|error| explain(&error))
    })
}

/// Clients pass on almost no environment, and `wrap` needs neither servers nor tokens.
fn is_checked_on_use(path: &[String]) -> bool {
    matches!(path, [block, ..] if is_servers(block) || block == "tokens")
}

fn is_servers(key: &str) -> bool {
    matches!(key, "servers" | "mcpServers")
}

fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)
}

/// The error without the lines around it, which may hold secrets.
fn explain(error: &serde_saphyr::Error) -> String {
    match error.without_snippet() {
        serde_saphyr::Error::SerdeUnknownField { field, expected, location, .. } => {
            let hint = did_you_mean(field, expected.iter().copied());
            format!("line {}: unknown key `{field}`{hint}", location.line())
        }
        serde_saphyr::Error::DuplicateMappingKey { key: Some(key), location } => {
            format!("line {}: the key `{key}` is there twice; merge the two", location.line())
        }
        serde_saphyr::Error::InvalidScalar { ty: "u16" | "u32" | "u64" | "usize", location } => format!(
            "line {}, column {}: expected a whole number in range, in digits and with no unit",
            location.line(),
            location.column()
        ),
        other => other.to_string(),
    }
}
