//! Calls the list and get tools that the config names, and finds the records in their results.

use foldout_detectors::clip;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::caller::Caller;
use crate::domain::{GetTool, ListTool, Pointer};
use crate::error::{Result, error};
use crate::records::json;

/// How deep records are looked for when the config does not say where they are.
const SEARCH_DEPTH: usize = 4;
const QUOTED_BYTES: usize = 300;

/// The server that a model's tools are on.
#[derive(Clone, Copy)]
pub(super) struct Upstream<'a> {
    pub caller: &'a dyn Caller,
    pub server: Option<&'a str>,
}

impl Upstream<'_> {
    /// The JSON of a tool's result. JSON Lines come as an array.
    pub async fn call(self, tool: &str, arguments: Map<String, Value>) -> Result<String> {
        let texts = self.caller.call_tool(self.server, tool, arguments.into()).await;
        let texts = texts.map_err(|cause| error!("`{tool}` failed: {}", clip(&cause, QUOTED_BYTES)))?;
        if texts.is_empty() {
            // Some SDKs send an empty list as no content at all.
            return Ok("[]".into());
        }
        texts
            .iter()
            .find_map(|text| as_json(text))
            .ok_or_else(|| error!("`{tool}` gave no JSON, but: {}", clip(&texts[0], QUOTED_BYTES)))
    }

    /// One record.
    pub async fn get(self, get: &GetTool, id: Value, user: Option<&Value>) -> Result<String> {
        let mut arguments = get.arguments.clone();
        arguments.insert(get.argument.clone().unwrap_or_else(|| "id".into()), id);
        arguments.extend(get.user_argument.clone().zip(user.cloned()));
        let result = self.call(&get.tool, arguments).await?;
        let record = json::at(&result, get.record.as_ref().map_or("", |pointer| &pointer.0));
        let record = record.filter(|record| record.starts_with('{'));
        record.map(str::to_owned).ok_or_else(|| error!("`{}` gave no record; check `get.record`", get.tool))
    }
}

fn as_json(text: &str) -> Option<String> {
    let values =
        serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<&RawValue>();
    match values.collect::<Result<Vec<_>, _>>().ok()?.as_slice() {
        [only] => Some(only.get().to_owned()),
        lines => Some(json::array(lines.iter().map(|line| line.get()))),
    }
}

impl ListTool {
    /// The arguments that the agent chose, with which every page is asked for.
    pub(super) fn chosen_arguments(
        &self,
        filters: &Map<String, Value>,
        user: Option<&Value>,
    ) -> Result<Map<String, Value>> {
        let mut arguments = match &self.filters_argument {
            Some(name) if !filters.is_empty() => Map::from_iter([(name.clone(), filters.clone().into())]),
            _ => filters.clone(),
        };
        if let Some(fixed) = self.arguments.keys().find(|name| arguments.contains_key(*name)) {
            return Err(error!("`filters` cannot set `{fixed}`, which the config fixes for `{}`", self.tool));
        }
        if let Some(user) = user {
            let name = self.user_argument.clone();
            let name = name
                .ok_or_else(|| error!("`user_id` needs `userArgument` for `{}` in the config", self.tool))?;
            arguments.insert(name, user.clone());
        }
        Ok(arguments)
    }

    /// The array of records in a result.
    pub(super) fn records_in<'a>(&self, result: &'a str) -> Result<&'a str> {
        let found = match &self.records {
            _ if result == "[]" => Some(result),
            Some(Pointer(pointer)) => {
                json::at(result, pointer).map(|value| if value == "null" { "[]" } else { value })
            }
            None => longest_array(result, SEARCH_DEPTH),
        };
        found.filter(|value| value.starts_with('[')).ok_or_else(|| {
            let start = clip(result, QUOTED_BYTES);
            error!(
                "`{}` gave no array of records; check `records` in the config. It gave: {start}",
                self.tool
            )
        })
    }
}

fn longest_array(value: &str, depth: usize) -> Option<&str> {
    if let Some(elements) = value.strip_prefix('[') {
        return elements.trim_start().starts_with(['{', ']']).then_some(value);
    }
    let deeper = depth.checked_sub(1)?;
    json::members(value)
        .filter_map(|(_, member)| longest_array(member, deeper))
        .max_by_key(|array| array.len())
}
