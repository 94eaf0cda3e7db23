//! What the page asks for; `page/api.js` has the shapes. Nothing here counts as a read by the agent.

use std::collections::HashMap;
use std::sync::Arc;

use foldout_cache::StoreError;
use http::StatusCode;
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::folder::{Folder, FollowUp, Reader, Request};
use crate::journal::usage::report::Report;
use crate::journal::usage::{KEEP_DAYS, folds};
use crate::tools::read_section;

/// How many results the page lists.
const RECENT_RESULTS: usize = 200;
/// How many reads by line number are traced to their sections.
const PLACED_READS: usize = 200;
/// How many rows of the tree the page gets at once.
const CHILDREN_AT_ONCE: usize = 100;
/// The size of a page in the viewer, whatever limit the agent has.
const PAGE_BYTES: usize = 20_000;

/// An error response: its status and text.
pub struct ApiError(pub StatusCode, pub String);

impl ApiError {
    fn bad_request(text: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, text.to_string())
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

impl From<foldout_stages::Error> for ApiError {
    fn from(error: foldout_stages::Error) -> Self {
        let status = match error {
            foldout_stages::Error::UnknownResult(_) => StatusCode::NOT_FOUND,
            foldout_stages::Error::BadQuery(_) => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}

/// The parameters in a URL's query, as JSON strings.
struct Query(Map<String, Value>);

impl Query {
    fn parse(query: &str) -> Self {
        let pairs = url::form_urlencoded::parse(query.as_bytes()).into_owned();
        Self(pairs.map(|(name, text)| (name, text.into())).collect())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    fn number(&self, name: &str) -> Result<Option<u32>, ApiError> {
        let number = self.text(name).map(str::parse).transpose();
        number.map_err(|_| ApiError::bad_request(format!("`{name}` must be a whole number")))
    }

    fn handle(&self) -> Result<&str, ApiError> {
        self.text("result").ok_or_else(|| ApiError::bad_request("`result` is required"))
    }
}

/// The API, for the holder of one token.
pub struct Api {
    pub app: Arc<App>,
    pub folder: Folder,
    pub owner: String,
}

impl Api {
    pub async fn answer(&self, name: &str, query: &str) -> Result<Value, ApiError> {
        let query = Query::parse(query);
        match name {
            "results" => self.results().await,
            "result" => self.result(query.handle()?).await,
            "children" => self.children(&query).await,
            "read" => self.read(&query).await,
            "usage" => self.usage(&query).await,
            _ => Err(ApiError(StatusCode::NOT_FOUND, "no such page".to_owned())),
        }
    }

    async fn results(&self) -> Result<Value, ApiError> {
        let results = folds::recent(&*self.app.store, &self.owner, RECENT_RESULTS).await?;
        Ok(results.iter().map(result_row).collect())
    }

    async fn result(&self, handle: &str) -> Result<Value, ApiError> {
        let fold = folds::fold(&*self.app.store, &self.owner, handle).await?;
        let outline = match &fold {
            Some(fold) => fold.outline.clone(),
            None => {
                self.folder.preview(&self.reader(None), handle, &Request::default()).await?.reply.to_string()
            }
        };
        let reads = folds::reads(&*self.app.store, &self.owner, handle).await?;
        let mut places = HashMap::new();
        let by_line = reads.iter().flat_map(|read| &read.shown).filter(|name| name.contains('L'));
        for lines in by_line.take(PLACED_READS) {
            places.insert(lines, self.app.engine.overlapping(&self.owner, handle, lines).await?);
        }
        Ok(json!({"outline": outline, "recorded": fold.is_some(), "reads": reads, "places": places}))
    }

    async fn children(&self, query: &Query) -> Result<Value, ApiError> {
        let from = query.number("from")?.unwrap_or(0) as usize;
        let window = from..from + CHILDREN_AT_ONCE;
        let (count, children) =
            self.app.engine.children(&self.owner, query.handle()?, query.text("section"), window).await?;
        Ok(json!({"count": count, "children": children}))
    }

    async fn read(&self, query: &Query) -> Result<Value, ApiError> {
        let arguments = read_section::PARAMETERS.parse_known(&query.0).map_err(ApiError::bad_request)?;
        let reader = self.reader(Some(PAGE_BYTES));
        let reply = self.folder.preview(&reader, &arguments.result, &arguments.request()).await?.reply;
        Ok(json!({"header": reply.header, "body": reply.body}))
    }

    async fn usage(&self, query: &Query) -> Result<Value, ApiError> {
        let days = query.number("days")?.unwrap_or(KEEP_DAYS).clamp(1, KEEP_DAYS);
        Ok(json!(Report::new(&self.app, &self.owner, days).await?))
    }

    /// The page shows replies as an agent with `read_section` would get them.
    fn reader(&self, limit: Option<usize>) -> Reader {
        Reader { limit, ..Reader::new(&self.owner, FollowUp::Tool(read_section::NAME.to_owned())) }
    }
}

fn result_row(result: &folds::Listed) -> Value {
    let fold = result.fold.as_ref();
    json!({
        "handle": result.handle,
        "bytes": result.bytes,
        "time": fold.map_or(result.used, |fold| fold.time),
        "server": fold.map(|fold| &fold.server),
        "tool": fold.map(|fold| &fold.tool),
        "arguments": fold.map(|fold| &fold.arguments),
        "header": fold.and_then(|fold| fold.outline.lines().next()),
    })
}
