//! A `tools` block: settings by the name of a tool, or by a pattern with `*` and `?`.

use globset::{Glob, GlobMatcher};
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Which long results are folded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FoldMode {
    #[default]
    Auto,
    /// Only those of calls with `find` or `section`.
    Asked,
}

/// What a rule may set. What it leaves out comes from the next rule that applies.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ToolSettings {
    pub model: Option<String>,
    pub max_reply_bytes: Option<usize>,
    pub fold: Option<FoldMode>,
    pub hidden: Option<bool>,
}

#[derive(Clone, Default, PartialEq)]
pub struct ToolRules(Vec<ToolRule>);

impl ToolRules {
    /// The settings that apply to `tool`: those for its exact name, then those of the patterns in order.
    pub(super) fn matching(&self, tool: &str) -> impl Iterator<Item = &ToolSettings> {
        let exact = self.0.iter().filter(move |rule| rule.pattern.glob().glob() == tool);
        let by_pattern = self.0.iter().filter(move |rule| rule.pattern.is_match(tool));
        exact.chain(by_pattern).map(|rule| &rule.settings)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &ToolSettings> {
        self.0.iter().map(|rule| &rule.settings)
    }

    pub(super) fn models(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|settings| settings.model.as_deref())
    }
}

#[derive(Clone)]
struct ToolRule {
    pattern: GlobMatcher,
    settings: ToolSettings,
}

impl PartialEq for ToolRule {
    fn eq(&self, other: &Self) -> bool {
        self.pattern.glob() == other.pattern.glob() && self.settings == other.settings
    }
}

impl<'de> Deserialize<'de> for ToolRules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RulesVisitor)
    }
}

struct RulesVisitor;

impl<'de> Visitor<'de> for RulesVisitor {
    type Value = ToolRules;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("tool names or patterns, each with settings such as `model`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ToolRules, A::Error> {
        let mut rules = Vec::new();
        while let Some((pattern, settings)) = map.next_entry::<String, _>()? {
            let pattern = Glob::new(&pattern).map_err(A::Error::custom)?.compile_matcher();
            rules.push(ToolRule { pattern, settings });
        }
        Ok(ToolRules(rules))
    }

    fn visit_unit<E: Error>(self) -> Result<ToolRules, E> {
        Ok(ToolRules::default())
    }

    /// Some clients keep a list of allowed tools under this key.
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<ToolRules, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| ToolRules::default())
    }
}
