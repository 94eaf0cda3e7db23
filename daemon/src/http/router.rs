//! Checks each HTTP request, and finds what answers it.

use std::sync::Arc;

use bytes::Bytes;
use foldout_base::suggest::did_you_mean;
use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Request, StatusCode};
use hyper::body::Incoming;
use percent_encoding::percent_decode_str;

use super::daemon::Daemon;
use super::inspector::{self, Api};
use super::response::{self, Response};
use super::sessions::Route;
use super::{address, mcp, metrics, stream, upgrade};
use crate::folder::{Folder, Project};
use crate::platform::runtime::offload;

/// What a path leads to, besides `/healthz`.
enum Page {
    /// MCP for the server of this name; for all of them, merged, if there is none.
    Mcp(Option<String>),
    Metrics,
    InspectorHealth,
    InspectorTry,
    InspectorApi,
    /// These hold no data, and so need no token.
    InspectorFiles,
    Unknown,
}

impl Page {
    fn at(path: &str) -> Self {
        if let Some(rest) = path.strip_prefix("/mcp")
            && (rest.is_empty() || rest.starts_with('/'))
        {
            let name = percent_decode_str(rest.trim_matches('/')).decode_utf8_lossy();
            return Self::Mcp((!name.is_empty()).then(|| name.into_owned()));
        }
        match path {
            "/metrics" => Self::Metrics,
            inspector::HEALTH_PATH => Self::InspectorHealth,
            inspector::TRY_PATH => Self::InspectorTry,
            "/" | "/ui" => Self::InspectorFiles,
            _ if path.starts_with(inspector::API_PATH) => Self::InspectorApi,
            _ if path.starts_with(inspector::PATH) => Self::InspectorFiles,
            _ => Self::Unknown,
        }
    }
}

pub async fn respond(daemon: &Arc<Daemon>, request: Request<Incoming>) -> Response {
    // Probes come by any name, and learn nothing here.
    if request.uri().path() == "/healthz" {
        return response::json(StatusCode::OK, address::health());
    }
    let access = daemon.access.lock().clone();
    if !access.admits(request.headers()) {
        return response::refusal(StatusCode::FORBIDDEN, "this Host or Origin is not in allowedHosts");
    }
    let owner = access.bearer(request.headers()).map(str::to_owned);
    match (Page::at(request.uri().path()), owner) {
        (Page::Unknown, _) => {
            response::refusal(StatusCode::NOT_FOUND, "MCP is served at /mcp and /mcp/<server>")
        }
        (Page::InspectorFiles, _) => {
            inspector::respond_with_file(request.method(), request.uri()).map(response::whole)
        }
        (_, None) => unauthorized(),
        (Page::Mcp(Some(name)), _) if daemon.pool.server(&name).is_none() => unknown_server(daemon, &name),
        (Page::Mcp(server), Some(owner)) if upgrade::is_wanted(request.headers()) => {
            stream::respond(daemon, Route { owner, server }, request).unwrap_or_else(|refusal| *refusal)
        }
        (Page::Mcp(server), Some(owner)) => mcp::respond(daemon, &Route { owner, server }, request).await,
        (Page::Metrics, _) => {
            with_fresh_records(daemon, metrics::respond(daemon.app.get(), daemon.status())).await
        }
        (Page::InspectorHealth, Some(owner)) => {
            let page = inspector::respond_with_health(request.method().clone(), daemon.clone(), owner);
            with_fresh_records(daemon, page).await
        }
        (Page::InspectorTry, _) => {
            let (head, _) = request.into_parts();
            inspector::respond_to_try(&head.method, &head.uri, daemon).await.map(response::whole)
        }
        (Page::InspectorApi, Some(owner)) => {
            let app = daemon.app.get();
            let folder = Folder::new(app.clone(), daemon.journal.clone(), Project::stateless());
            let api = Api { app, folder, owner };
            let (head, _) = request.into_parts();
            with_fresh_records(daemon, inspector::respond_with_data(head.method, head.uri, api)).await
        }
    }
}

/// Makes `page` on the workers, once the calls so far are on record.
async fn with_fresh_records(
    daemon: &Daemon,
    page: impl Future<Output = http::Response<Bytes>> + Send + 'static,
) -> Response {
    daemon.journal.flush().await;
    match offload(page).await {
        Ok(page) => page.map(response::whole),
        Err(error) => response::refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
    }
}

fn unauthorized() -> Response {
    let text = "send `Authorization: Bearer <token>`: one of `tokens` in the config or, if it has none, \
        the file `token` in foldout's state directory";
    let mut response = response::refusal(StatusCode::UNAUTHORIZED, text);
    response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response
}

fn unknown_server(daemon: &Daemon, name: &str) -> Response {
    let servers = daemon.pool.servers();
    let hint = did_you_mean(name, servers.iter().map(|server| server.name.as_str()));
    response::refusal(StatusCode::NOT_FOUND, &format!("there is no server `{name}`{hint}"))
}
