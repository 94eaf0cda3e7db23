//! `read_section`.

use anyhow::{Context, bail};
use async_trait::async_trait;
use foldout_stages::{Query, Reply};
use serde_json::{Map, Value, json};

use super::{CallContext, ToolReply, Toolset};
use crate::config::suggest;
use crate::journal::{Event, SectionRead};

/// The name of the tool.
pub const READ_SECTION: &str = "read_section";
const ARGUMENTS: [&str; 6] = ["result", "section", "search", "jq", "page", "max_bytes"];
/// Gemini CLI adds this argument to every tool, for its own use.
pub const CLIENT_ARGUMENT: &str = "wait_for_previous";

pub struct ReadTools;

#[async_trait]
impl Toolset for ReadTools {
    fn tools(&self) -> Vec<Value> {
        let text = |description| json!({"type": "string", "description": description});
        vec![json!({
            "name": READ_SECTION,
            "description": "Read from a large result that came as a [foldout result=…] outline, without \
                re-running the tool. Use search to find a fact, jq to count, filter or pick fields.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "result": text("Handle from the header"),
                    "section": text("Ids (3.2, 3.1-40, 1,4), lines (L10-50), JSON Pointer, heading or symbol name, or raw for all"),
                    "search": text("Words, \"a phrase\" or /regex/"),
                    "jq": text("jq program; plain text is an array of lines"),
                    "page": {"type": "integer"},
                    "max_bytes": {"type": "integer", "description": "500-200000"},
                },
                "required": ["result"],
            },
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        })]
    }

    async fn call(&self, _tool: &str, arguments: &str, context: &CallContext) -> anyhow::Result<ToolReply> {
        let arguments: Map<String, Value> =
            serde_json::from_str(arguments).context("the arguments must be a JSON object")?;
        let is_known = |name: &str| ARGUMENTS.contains(&name) || name == CLIENT_ARGUMENT;
        if let Some((name, _)) =
            arguments.iter().find(|(name, value)| !is_known(name) && given(value).is_some())
        {
            bail!("{READ_SECTION} has no argument `{name}`{}", suggest(name, ARGUMENTS));
        }
        let text = |name: &str| arguments.get(name).and_then(given);
        let number = |name: &str| text(name).map(|text| whole_number(name, &text)).transpose();
        let handle =
            text("result").context("`result` is required: the handle in the header, [foldout result=…]")?;
        let query = Query {
            section: text("section"),
            search: text("search"),
            jq: text("jq"),
            page: number("page")?.filter(|&page| page > 0),
            max_bytes: number("max_bytes")?.filter(|&bytes| bytes > 0),
            ..Query::default()
        };
        Ok(read(context, handle.trim(), query).await?.into())
    }
}

impl From<Reply> for ToolReply {
    fn from(reply: Reply) -> Self {
        Self { text: reply.to_string(), image: reply.image, ..Self::default() }
    }
}

/// Reads from a stored result for the caller, and records that.
pub async fn read(context: &CallContext, handle: &str, query: Query) -> Result<Reply, foldout_stages::Error> {
    let CallContext { app, owner, .. } = context;
    let query = Query { reply_limit: Some(context.reply_limit), ..query };
    let reply = app.engine.read(owner, handle, &query).await;
    let read = SectionRead::new(owner, handle, &query, reply.as_ref().ok());
    context.journal.push(app, Event::Read(read));
    reply
}

/// An argument as text. Models in strict mode must fill in every argument, and write `""`, `null` or `0`
/// for those they do not want.
pub fn given(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Number(number) if number.as_f64() == Some(0.0) => None,
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        Value::Array(ids) if ids.is_empty() => None,
        Value::Array(ids) => Some(ids.iter().filter_map(given).collect::<Vec<_>>().join(",")),
        other => Some(other.to_string()),
    }
}

fn whole_number(name: &str, text: &str) -> anyhow::Result<usize> {
    let digits = text.trim();
    let number = digits.strip_suffix(".0").unwrap_or(digits).parse();
    number.ok().with_context(|| format!("`{name}` must be a positive whole number, not {text}"))
}
