//! The analysis tools, and their part of the config.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use async_trait::async_trait;
use foldout_analysis::{Analyses, Caller, Settings, Strategies, Tool};
use foldout_cache::Store;
use foldout_llm::{EmbedError, Embedder};
use foldout_stages::Engine;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use super::read::CLIENT_ARGUMENT;
use super::{CallContext, ToolReply, Toolset};
use crate::app::App;
use crate::config::paths::Paths;
use crate::config::{Config, Extra};

/// The folder beside the config whose strategies need no mention in it.
const STRATEGIES_FOLDER: &str = "strategies";

/// Where `foldout models pull` puts the embedding model.
pub fn model_folder(paths: &Paths) -> PathBuf {
    paths.state.join("models").join(foldout_llm::LOCAL_MODEL)
}

/// Puts `domain`, `embeddings` and `strategies` to work. Their paths start at the config's folder.
pub fn analyses(
    paths: &Paths,
    config: &mut Config,
    store: Arc<dyn Store>,
    engine: Engine,
) -> anyhow::Result<Analyses> {
    let folder = paths.config.parent().unwrap_or(Path::new(""));
    let mut strategies = Strategies::default();
    let mut sources: Vec<_> = config.strategies.iter().map(|path| folder.join(path)).collect();
    let usual = folder.join(STRATEGIES_FOLDER);
    if usual.is_dir() {
        sources.retain(|path| *path != usual && path.parent() != Some(&usual));
        sources.insert(0, usual);
    }
    sources.iter().try_for_each(|path| strategies.load(path))?;

    let mut embeddings = config.embeddings.clone();
    embeddings.folder = embeddings.folder.map(|path| folder.join(path));
    let embedder =
        config.set_up(Extra::Embeddings, |_| foldout_llm::embedder(&embeddings, &model_folder(paths)));
    let missing =
        || Arc::new(NoEmbedder(EmbedError(config.lacking[&Extra::Embeddings].clone()))) as Arc<dyn Embedder>;
    let embedder = embedder.context("embeddings")?.unwrap_or_else(missing);
    let embed_time = Duration::from_millis(embeddings.wait_ms);
    Ok(Analyses::new(
        store,
        engine,
        embedder,
        Settings { domain: config.domain.clone(), strategies, embed_time },
    )?)
}

/// Stands in for an embedder that is left out, and says why.
struct NoEmbedder(EmbedError);

#[async_trait]
impl Embedder for NoEmbedder {
    fn name(&self) -> &str {
        "none"
    }

    fn ready(&self) -> Result<(), EmbedError> {
        Err(self.0.clone())
    }

    async fn embed(&self, _texts: Vec<String>) -> Result<Vec<Vec<f32>>, EmbedError> {
        Err(self.0.clone())
    }
}

pub struct AnalysisTools(Vec<Tool>);

impl AnalysisTools {
    pub fn new(app: &App) -> Self {
        Self(app.analyses.tools())
    }
}

#[async_trait]
impl Toolset for AnalysisTools {
    fn tools(&self) -> Vec<Value> {
        let definition = |tool: &Tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters,
                "annotations": {"readOnlyHint": tool.read_only, "destructiveHint": tool.destructive},
            })
        };
        self.0.iter().map(definition).collect()
    }

    async fn call(&self, tool: &str, arguments: &str, context: &CallContext) -> anyhow::Result<ToolReply> {
        let mut arguments: Map<String, Value> =
            serde_json::from_str(arguments).context("the arguments must be a JSON object")?;
        arguments.remove(CLIENT_ARGUMENT);
        let agent = Agent { context, steps: AtomicU32::new(0), upstream_tools: OnceCell::new() };
        Ok(context.app.analyses.call(tool, arguments, &agent).await?.into())
    }
}

/// The client that called, and the servers behind its session.
struct Agent<'a> {
    context: &'a CallContext,
    steps: AtomicU32,
    upstream_tools: OnceCell<Vec<Value>>,
}

#[async_trait]
impl Caller for Agent<'_> {
    fn owner(&self) -> &str {
        &self.context.owner
    }

    /// Pages and batches of vectors are both steps, so their total is not known.
    fn progress(&self, message: &str) {
        let done = self.steps.fetch_add(1, Ordering::Relaxed) + 1;
        self.context.session.progress(done.into(), None, message);
    }

    async fn call_tool(
        &self,
        server: Option<&str>,
        tool: &str,
        arguments: Value,
    ) -> Result<Vec<String>, String> {
        let call = async {
            let tools = self.upstream_tools.get_or_try_init(|| self.context.session.upstream_tools()).await?;
            let name = listed_name(tools, server, tool)?;
            texts(&self.context.session.call_upstream(name, &arguments.to_string()).await?)
        };
        call.await.map_err(|error| format!("{error:#}"))
    }
}

/// The name that this session knows a configured tool by. The merged endpoint puts `server__` before it.
fn listed_name<'a>(tools: &'a [Value], server: Option<&str>, tool: &str) -> anyhow::Result<&'a str> {
    let names = || tools.iter().filter_map(|listed| listed["name"].as_str());
    let is_merged = |name: &&str| {
        let prefix = name.strip_suffix(tool).and_then(|prefix| prefix.strip_suffix("__"));
        prefix.is_some_and(|prefix| server.is_none_or(|server| server == prefix))
    };
    if let Some(name) = names().find(|name| *name == tool) {
        return Ok(name);
    }
    match names().filter(is_merged).collect::<Vec<_>>().as_slice() {
        [name] => Ok(name),
        [] => bail!("no server of this session has that tool{}", crate::config::suggest(tool, names())),
        names => bail!("it could be {}; set the model's `server` in the config", names.join(" or ")),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    #[serde(default)]
    content: Vec<Value>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

/// Where a result may hold its JSON: in its blocks together, as structured content, or in one block.
fn texts(result: &str) -> anyhow::Result<Vec<String>> {
    let result: ToolResult = serde_json::from_str(result).context("its result is malformed")?;
    let blocks = result
        .content
        .iter()
        .filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()));
    let mut blocks: Vec<_> = blocks.map(str::to_owned).collect();
    let joined = blocks.join("\n");
    ensure!(result.is_error != Some(true), "{joined}");
    if blocks.len() == 1 {
        blocks.clear();
    }
    let structured = result.structured_content.map(|json| json.get().to_owned());
    Ok([joined].into_iter().chain(structured).chain(blocks).filter(|text| !text.trim().is_empty()).collect())
}
