//! What the page asks for; `page/api.js` has the shapes. Nothing here counts as a read by the agent.

use std::sync::Arc;

use foldout_stages::internal::{TextQuery, header_value};
use http::StatusCode;
use serde_json::{Map, Value, json};

use super::error::ApiError;
use super::history::History;
use crate::app::App;
use crate::folder::{Folder, FollowUp, Reader, Request};
use crate::journal::usage::folds::Fold;
use crate::journal::usage::report::Report;
use crate::journal::usage::{KEEP_DAYS, folds, reads};
use crate::tools::read_section;

/// How many results the page lists at first.
const RECENT_RESULTS: usize = 200;
/// How many rows of the tree the page gets at once.
const CHILDREN_AT_ONCE: usize = 100;
/// The size of a page in the viewer, whatever limit the agent has.
const PAGE_BYTES: usize = 20_000;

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

    fn required(&self, name: &str) -> Result<&str, ApiError> {
        self.text(name).ok_or_else(|| ApiError::bad_request(format!("`{name}` is required")))
    }

    fn handle(&self) -> Result<&str, ApiError> {
        self.required("result")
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
            "results" => self.results(&query).await,
            "result" => self.result(&query).await,
            "reply" => self.reply(&query).await,
            "marks" => self.marks(&query).await,
            "text" => self.text(&query).await,
            "children" => self.children(&query).await,
            "read" => self.read(&query).await,
            "usage" => self.usage(&query).await,
            _ => Err(ApiError(StatusCode::NOT_FOUND, "no such page".to_owned())),
        }
    }

    /// The most recently used results that have every word of `filter`.
    async fn results(&self, query: &Query) -> Result<Value, ApiError> {
        let limit = query.number("limit")?.map_or(RECENT_RESULTS, |limit| limit as usize);
        let filter = query.text("filter").unwrap_or_default().to_lowercase();
        let is_wanted = |result: &folds::Listed| {
            let description = description(result);
            filter.split_whitespace().all(|word| description.contains(word))
        };
        let results = if filter.is_empty() {
            folds::recent(&*self.app.store, &self.owner, limit).await?
        } else {
            folds::recent_where(&*self.app.store, &self.owner, limit, is_wanted).await?
        };
        Ok(results.iter().map(result_row).collect())
    }

    /// Null if nothing has been recorded since the version that the page has as `known`.
    async fn result(&self, query: &Query) -> Result<Value, ApiError> {
        let handle = query.handle()?;
        let history = self.history(handle).await?;
        if query.number("known")?.is_some_and(|known| known as usize == history.version()) {
            return Ok(Value::Null);
        }
        let fold = folds::fold(&*self.app.store, &self.owner, handle).await?;
        // The engine may still have in memory what another process has removed, records and all.
        if fold.is_none() && self.app.store.result(&self.owner, handle).await?.is_none() {
            return Err(ApiError(StatusCode::NOT_FOUND, format!("No stored result \"{handle}\".")));
        }
        let mut report = history.report(fold.as_ref()).await?;
        report["call"] = fold.map_or(Value::Null, |Fold { server, tool, arguments, time, source, .. }| {
            json!({"server": server, "tool": tool, "arguments": arguments, "time": time, "source": source})
        });
        Ok(report)
    }

    async fn reply(&self, query: &Query) -> Result<Value, ApiError> {
        let text = reads::reply(&*self.app.store, &self.owner, query.required("key")?).await?;
        let gone =
            || ApiError(StatusCode::NOT_FOUND, "The store's limits have removed this reply.".to_owned());
        Ok(json!({"text": text.ok_or_else(gone)?}))
    }

    async fn marks(&self, query: &Query) -> Result<Value, ApiError> {
        let (handle, ids) = (query.handle()?, query.required("ids")?.to_owned());
        let seen = self.history(handle).await?.seen().await;
        Ok(json!(self.app.engine.marks(&self.owner, handle, ids, seen).await?))
    }

    async fn text(&self, query: &Query) -> Result<Value, ApiError> {
        let handle = query.handle()?;
        let wanted = TextQuery {
            section: query.text("section").map(str::to_owned),
            page: query.number("page")?.map(|page| page as usize),
            search: query.text("match").map(str::to_owned),
        };
        let seen = self.history(handle).await?.seen().await;
        Ok(json!(self.app.engine.marked_text(&self.owner, handle, wanted, seen).await?))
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
        let request = Request { raw: query.text("raw").is_some(), ..arguments.request() };
        let reply = self.folder.preview(&reader, &arguments.result, &request).await?.reply;
        Ok(json!({"header": reply.header, "body": reply.body}))
    }

    async fn usage(&self, query: &Query) -> Result<Value, ApiError> {
        let days = query.number("days")?.unwrap_or(KEEP_DAYS).clamp(1, KEEP_DAYS);
        Ok(json!(Report::new(&self.app, &self.owner, days).await?))
    }

    async fn history<'a>(&'a self, handle: &'a str) -> Result<History<'a>, ApiError> {
        History::load(&self.app, &self.folder, self.reader(None), handle).await
    }

    /// The page shows replies as an agent with `read_section` would get them.
    fn reader(&self, limit: Option<usize>) -> Reader {
        Reader { limit, ..Reader::new(&self.owner, FollowUp::Tool(read_section::NAME.to_owned())) }
    }
}

/// What a filter looks in: the handle, the call and the type, in lower case.
fn description(result: &folds::Listed) -> String {
    let Some(fold) = &result.fold else { return result.handle.clone() };
    let header = fold.outline.lines().next().unwrap_or_default();
    let kind = header_value(header, "type").unwrap_or_default();
    [&result.handle, &fold.server, &fold.tool, &fold.arguments, kind].join(" ").to_lowercase()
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
        "source": fold.and_then(|fold| fold.source.as_ref()),
        "header": fold.and_then(|fold| fold.outline.lines().next()),
    })
}
