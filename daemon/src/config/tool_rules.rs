//! A `tools` block: settings by the name of a tool, or by a pattern with `*` and `?`.

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

/// Which long results are folded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FoldMode {
    #[default]
    Auto,
    /// Only those of calls with `find` or `section`.
    Asked,
}

/// What a rule may set. What it leaves out comes from the next rule that applies.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ToolSettings {
    pub model: Option<String>,
    pub max_reply_bytes: Option<usize>,
    pub fold: Option<FoldMode>,
    pub hidden: Option<bool>,
}

impl ToolSettings {
    /// As YAML on one line. JSON's strings are YAML's too, whatever they hold.
    fn written(&self) -> String {
        let Value::Object(fields) = json!(self) else { return String::new() };
        let set = fields.iter().filter(|(_, value)| !value.is_null());
        format!("{{{}}}", Vec::from_iter(set.map(|(key, value)| format!("{key}: {value}"))).join(", "))
    }
}

#[derive(Clone, Default)]
pub struct ToolRules {
    rules: Vec<ToolRule>,
    is_written: bool,
}

impl PartialEq for ToolRules {
    fn eq(&self, other: &Self) -> bool {
        self.rules == other.rules
    }
}

impl ToolRules {
    /// The settings that apply to `tool`: those for its exact name, then those of the patterns in order.
    pub(super) fn matching(&self, tool: &str) -> impl Iterator<Item = &ToolSettings> {
        let exact = self.rules.iter().filter(move |rule| rule.pattern.glob().glob() == tool);
        let by_pattern = self.rules.iter().filter(move |rule| rule.pattern.is_match(tool));
        exact.chain(by_pattern).map(|rule| &rule.settings)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &ToolSettings> {
        self.rules.iter().map(|rule| &rule.settings)
    }

    pub(super) fn models(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|settings| settings.model.as_deref())
    }

    /// Whether the config has this key, even if it holds no rule.
    pub fn is_written(&self) -> bool {
        self.is_written
    }

    /// These rules as YAML on one line, changed so that `tools` have `model`.
    pub fn written_with_model<'a>(&self, tools: impl Iterator<Item = &'a str>, model: &str) -> String {
        let old =
            self.rules.iter().map(|rule| (rule.pattern.glob().glob().to_owned(), rule.settings.clone()));
        let mut old: IndexMap<_, _> = old.collect();
        // They come first, since an escaped name is a pattern, and of patterns the first one holds.
        let mut new = IndexMap::<_, ToolSettings>::new();
        for pattern in tools.map(globset::escape) {
            let settings = old.shift_remove(&pattern).unwrap_or_default();
            new.entry(pattern).or_insert(settings).model = Some(model.to_owned());
        }
        let rules = new.iter().chain(&old);
        let rules = rules.map(|(pattern, settings)| format!("{}: {}", json!(pattern), settings.written()));
        format!("{{{}}}", Vec::from_iter(rules).join(", "))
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
        Ok(Self { rules: deserializer.deserialize_any(RulesVisitor)?, is_written: true })
    }
}

struct RulesVisitor;

impl<'de> Visitor<'de> for RulesVisitor {
    type Value = Vec<ToolRule>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("tool names or patterns, each with settings such as `model`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut rules = Vec::new();
        while let Some((pattern, settings)) = map.next_entry::<String, _>()? {
            let pattern = Glob::new(&pattern).map_err(A::Error::custom)?.compile_matcher();
            rules.push(ToolRule { pattern, settings });
        }
        Ok(rules)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    /// Some clients keep a list of allowed tools under this key.
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| Vec::new())
    }
}
