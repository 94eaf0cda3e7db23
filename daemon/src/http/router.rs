//! Checks each HTTP request, and finds what answers it.

use std::sync::Arc;

use foldout_mcp::{Health, Server};
use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;

use super::Daemon;
use super::mcp::Asker;
use super::response::{self, Response};
use super::routes::{Audience, Routes, ServerHealth, ServerState, Visit};
use crate::config::suggest;
use crate::platform::runtime::offload;
use crate::proxy::lock;

/// The most that a request to a page may hold.
const PAGE_BODY_BYTES: usize = 1 << 20;

impl Daemon {
    pub(super) async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Response {
        let (path, access) = (request.uri().path(), lock(&self.access).clone());
        // Probes come by any name, and learn nothing here.
        if path == "/healthz" {
            return response::json(StatusCode::OK, super::address::health());
        }
        if !access.admits(request.headers()) {
            return response::refusal(StatusCode::FORBIDDEN, "this Host or Origin is not in allowedHosts");
        }
        let owner = access.bearer(request.headers()).map(str::to_owned);
        let server = path.strip_prefix("/mcp").filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let page = self.routes.iter().find_map(|routes| Some((routes.clone(), routes.claims(path)?)));
        match (server, page, owner) {
            (Some(server), _, Some(owner)) => match self.server_named(server.trim_matches('/')) {
                Ok(server) => self.respond_to_mcp(Asker { owner, server }, request).await,
                Err(problem) => response::refusal(StatusCode::NOT_FOUND, &problem),
            },
            (None, Some((routes, audience)), owner) if audience == Audience::Anyone || owner.is_some() => {
                self.show_page(routes, request, owner).await
            }
            (None, None, _) => {
                response::refusal(StatusCode::NOT_FOUND, "MCP is served at /mcp and /mcp/<server>")
            }
            _ => {
                let text = "send `Authorization: Bearer <token>`: one of `tokens` in the config or, if it has none, \
                    the file `token` in foldout's state directory";
                let mut response = response::refusal(StatusCode::UNAUTHORIZED, text);
                response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
                response
            }
        }
    }

    /// The server that a path names, or `None` for all of them.
    fn server_named(&self, encoded: &str) -> Result<Option<String>, String> {
        if encoded.is_empty() {
            return Ok(None);
        }
        // The decoder is that of forms, where these three mean more than in a path.
        let escaped = encoded.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
        let name: String = url::form_urlencoded::parse(escaped.as_bytes()).map(|(name, _)| name).collect();
        if self.pool.server(&name).is_some() {
            return Ok(Some(name));
        }
        let servers = self.pool.servers();
        Err(format!(
            "there is no server `{name}`{}",
            suggest(&name, servers.iter().map(|server| server.name.as_str()))
        ))
    }

    async fn show_page(
        &self,
        routes: Arc<dyn Routes>,
        request: Request<Incoming>,
        owner: Option<String>,
    ) -> Response {
        let (head, body) = request.into_parts();
        let Ok(body) = Limited::new(body, PAGE_BODY_BYTES).collect().await else {
            return response::refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                "the request is too long, or was cut off",
            );
        };
        let visit = Visit {
            app: self.hub.app(),
            owner,
            servers: self.pool.servers().iter().map(|server| health(server)).collect(),
            sessions: self.sessions.count(),
        };
        self.hub.flush().await;
        match offload(async move { routes.respond(Request::from_parts(head, body.to_bytes()), visit).await })
            .await
        {
            Ok(page) => page.map(response::whole),
            Err(error) => response::refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
        }
    }
}

fn health(server: &Server) -> ServerHealth {
    let Health { running, starts, failures, failures_in_a_row, last_error, .. } = server.health();
    let state = match (failures_in_a_row, running) {
        (0, 0) => ServerState::Idle,
        (_, 0) => ServerState::Failing,
        _ => ServerState::Running,
    };
    ServerHealth { name: server.name.clone(), state, running, starts, failures, last_error }
}
