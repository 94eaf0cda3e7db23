//! What the page asks for; `page/api.js` has the shapes. Nothing here counts as a read by the agent.

use std::collections::HashMap;

use foldout_cache::StoreError;
use foldout_stages::Query;
use http::StatusCode;
use serde_json::{Value, json};

use crate::app::App;
use crate::http::routes::Visit;
use crate::journal::usage::report::Report;
use crate::journal::usage::{KEEP_DAYS, folds};

const RECENT_RESULTS: usize = 200;
/// How many reads by line number are traced to their sections.
const PLACED_READS: usize = 200;
const CHILDREN_AT_ONCE: usize = 100;
const PAGE_BYTES: usize = 20_000;

pub struct Refusal(pub StatusCode, pub String);

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

impl From<foldout_stages::Error> for Refusal {
    fn from(error: foldout_stages::Error) -> Self {
        let status = match error {
            foldout_stages::Error::UnknownResult(_) => StatusCode::NOT_FOUND,
            foldout_stages::Error::BadQuery(_) => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}

struct Parameters(HashMap<String, String>);

impl Parameters {
    fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).filter(|text| !text.is_empty()).cloned()
    }

    fn number(&self, name: &str) -> Result<Option<u32>, Refusal> {
        let number = self.text(name).map(|text| text.parse()).transpose();
        number.map_err(|_| Refusal(StatusCode::BAD_REQUEST, format!("`{name}` must be a whole number")))
    }

    fn handle(&self) -> Result<String, Refusal> {
        self.text("result").ok_or_else(|| Refusal(StatusCode::BAD_REQUEST, "`result` is required".into()))
    }
}

pub async fn answer(name: &str, query: &str, visit: &Visit) -> Result<Value, Refusal> {
    let parameters = Parameters(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect());
    let app = &*visit.app;
    let Some(owner) = &visit.owner else {
        return Err(Refusal(StatusCode::UNAUTHORIZED, "a token is required".into()));
    };
    match name {
        "results" => results(app, owner).await,
        "result" => result(app, owner, &parameters.handle()?).await,
        "children" => children(app, owner, &parameters).await,
        "read" => read(app, owner, &parameters).await,
        "usage" => {
            let days = parameters.number("days")?.unwrap_or(KEEP_DAYS).clamp(1, KEEP_DAYS);
            Ok(json!(Report::new(app, owner, days).await?))
        }
        "health" => Ok(health(visit).await),
        _ => Err(Refusal(StatusCode::NOT_FOUND, "no such page".into())),
    }
}

async fn results(app: &App, owner: &str) -> Result<Value, Refusal> {
    let results = folds::recent(&*app.store, owner, RECENT_RESULTS).await?;
    let row = |result: folds::Listed| {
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
    };
    Ok(results.into_iter().map(row).collect())
}

async fn result(app: &App, owner: &str, handle: &str) -> Result<Value, Refusal> {
    let fold = folds::fold(&*app.store, owner, handle).await?;
    let outline = match &fold {
        Some(fold) => fold.outline.clone(),
        None => app.engine.read(owner, handle, &Query::default()).await?.to_string(),
    };
    let reads = folds::reads(&*app.store, owner, handle).await?;
    let mut places = HashMap::new();
    let by_line = reads.iter().flat_map(|read| &read.shown).filter(|name| name.contains('L'));
    for lines in by_line.take(PLACED_READS) {
        places.insert(lines, app.engine.overlapping(owner, handle, lines).await?);
    }
    Ok(json!({"outline": outline, "recorded": fold.is_some(), "reads": reads, "places": places}))
}

async fn children(app: &App, owner: &str, parameters: &Parameters) -> Result<Value, Refusal> {
    let (handle, section) = (parameters.handle()?, parameters.text("section"));
    let from = parameters.number("from")?.unwrap_or(0) as usize;
    let window = from..from + CHILDREN_AT_ONCE;
    let (count, children) = app.engine.children(owner, &handle, section.as_deref(), window).await?;
    Ok(json!({"count": count, "children": children}))
}

async fn read(app: &App, owner: &str, parameters: &Parameters) -> Result<Value, Refusal> {
    let query = Query {
        section: parameters.text("section"),
        search: parameters.text("search"),
        jq: parameters.text("jq"),
        page: parameters.number("page")?.filter(|&page| page > 0).map(|page| page as usize),
        reply_limit: Some(PAGE_BYTES),
        ..Query::default()
    };
    let reply = app.engine.read(owner, &parameters.handle()?, &query).await?;
    Ok(json!({"header": reply.header, "body": reply.body}))
}

async fn health(visit: &Visit) -> Value {
    let (app, store) = (&visit.app, visit.app.store.status().await);
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "sessions": visit.sessions,
        "servers": visit.servers,
        "llm": app.chat.as_ref().map(|chat| chat.health()),
        "store": {
            "location": store.location,
            "fault": store.fault,
            "results": store.held.results,
            "bytes": store.held.bytes,
            "maxBytes": app.config.store.max_bytes,
        },
    })
}
