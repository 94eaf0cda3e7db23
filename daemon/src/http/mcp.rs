//! Streamable HTTP at `/mcp`, for clients with sessions and stateless ones.

use std::sync::Arc;

use foldout_mcp::revision::{STATELESS, WITH_SESSIONS};
use foldout_mcp::{Capped, Frame, Kind, Message, code, headers};
use futures_util::stream;
use http::header::ALLOW;
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;

use super::daemon::Daemon;
use super::exchange::Exchange;
use super::response::{self, Refusal, Response, refuse};
use super::sessions::{OpenSession, Route, too_many_sessions};
use crate::proxy::{invalid, too_long};

/// A draft from before the first revision, which some clients still name.
const DRAFT_REVISION: &str = "2024-10-07";

pub async fn respond(daemon: &Daemon, route: &Route, request: Request<Incoming>) -> Response {
    let (head, body) = request.into_parts();
    let request = McpRequest { daemon, route, headers: &head.headers };
    let answer = match (head.method, request.header(headers::SESSION)) {
        (Method::POST, _) => request.post(body).await,
        (Method::GET, Some(_)) => request.listen(),
        (Method::DELETE, Some(id)) => request.delete(id),
        _ => Err(only_post()),
    };
    answer.unwrap_or_else(|refusal| *refusal)
}

/// An HTTP request whose token and server have been checked.
struct McpRequest<'a> {
    daemon: &'a Daemon,
    route: &'a Route,
    headers: &'a HeaderMap,
}

impl McpRequest<'_> {
    async fn post(&self, body: Incoming) -> Result<Response, Refusal> {
        let message_bytes = self.daemon.app.get().config.limits.message_bytes;
        match read(body, message_bytes).await? {
            Frame::Single(message) if self.is_stateless(&message) => self.post_stateless(message).await,
            Frame::Single(message) if message.method() == "initialize" => self.initialize(message).await,
            Frame::Single(message) => Ok(self.begin(self.session()?, vec![message])?.respond().await),
            Frame::Batch(messages) => {
                let Some(messages) = messages.into_iter().collect() else {
                    return Err(refuse(StatusCode::BAD_REQUEST, "an item of the batch is no message"));
                };
                Ok(self.begin(self.session()?, messages)?.respond_to_batch().await)
            }
            Frame::Invalid(text) => Ok(response::message(StatusCode::BAD_REQUEST, invalid(&text))),
            Frame::TooLong { id, .. } => {
                Ok(response::message(StatusCode::PAYLOAD_TOO_LARGE, too_long(id.as_deref(), message_bytes)))
            }
        }
    }

    async fn initialize(&self, initialize: Message) -> Result<Response, Refusal> {
        let sessions = &self.daemon.sessions;
        let (id, session) = sessions.start(self.route, &initialize).ok_or_else(too_many_sessions)?;
        let mut exchange = self.begin(session, vec![initialize])?;
        exchange.gather().await;
        let has_failed = exchange.has_failed();
        let mut response = exchange.into_response();
        if has_failed {
            sessions.close(self.route, &id);
        } else if let Ok(id) = id.parse() {
            response.headers_mut().insert(headers::SESSION, id);
        }
        Ok(response)
    }

    async fn post_stateless(&self, request: Message) -> Result<Response, Refusal> {
        // Any other message would be about another POST, which may be another client's.
        if request.kind() != Kind::Request {
            return Ok(response::empty(StatusCode::ACCEPTED));
        }
        let has_capabilities = request.client_capabilities().is_some_and(|value| value.starts_with('{'));
        if request.stateless_version().is_none() || !has_capabilities {
            let text = "`_meta` needs io.modelcontextprotocol/protocolVersion and …/clientCapabilities";
            return Err(reject(&request, code::INVALID_PARAMS, text));
        }
        headers::check(&request, self.headers)
            .map_err(|problem| reject(&request, code::HEADER_MISMATCH, &problem))?;
        if request.method() == "initialize" {
            let text = "a stateless client sends no `initialize`";
            let error = Message::error(request.id(), code::METHOD_NOT_FOUND, text);
            return Ok(response::message(StatusCode::NOT_FOUND, error));
        }
        let session = self.daemon.sessions.stateless(self.route, &request).ok_or_else(too_many_sessions)?;
        Ok(self.begin(session, vec![request])?.respond().await)
    }

    /// The stream of what a session's servers say outside any request.
    fn listen(&self) -> Result<Response, Refusal> {
        let session = self.session()?;
        let relay = session.relay.clone();
        let mail = stream::unfold(session, |session| async { Some((session.next_mail().await?, session)) });
        Ok(response::events(relay, mail))
    }

    fn delete(&self, id: &str) -> Result<Response, Refusal> {
        self.session()?;
        self.daemon.sessions.close(self.route, id);
        Ok(response::empty(StatusCode::OK))
    }

    fn begin(&self, session: Arc<OpenSession>, messages: Vec<Message>) -> Result<Exchange, Refusal> {
        Exchange::begin(self.daemon, session, messages, self.headers)
    }

    /// The session that the request names.
    fn session(&self) -> Result<Arc<OpenSession>, Refusal> {
        let Some(id) = self.header(headers::SESSION) else {
            return Err(refuse(
                StatusCode::BAD_REQUEST,
                "send `initialize` first, and then its Mcp-Session-Id",
            ));
        };
        let Some(session) = self.daemon.sessions.find(self.route, id) else {
            return Err(refuse(StatusCode::NOT_FOUND, "there is no such session; send `initialize` again"));
        };
        let version = self.header(headers::VERSION);
        if version.is_some_and(|version| !WITH_SESSIONS.contains(&version) && version != DRAFT_REVISION) {
            return Err(refuse(
                StatusCode::BAD_REQUEST,
                "no revision with sessions has this MCP-Protocol-Version",
            ));
        }
        Ok(session)
    }

    fn is_stateless(&self, message: &Message) -> bool {
        let header_says_so = self.header(headers::VERSION).is_some_and(|version| version >= STATELESS);
        let wants_session = self.headers.contains_key(headers::SESSION) || message.method() == "initialize";
        message.is_stateless() || (header_says_so && !wants_session)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

async fn read(mut body: Incoming, max_bytes: usize) -> Result<Frame, Refusal> {
    let mut bytes = Capped::new(max_bytes);
    while let Some(chunk) = body.frame().await {
        let chunk = chunk.map_err(|_| refuse(StatusCode::BAD_REQUEST, "the request was cut off"))?;
        bytes.push(chunk.data_ref().map_or(&[], |data| data));
    }
    Ok(bytes.into_frame().await)
}

fn reject(request: &Message, code: i64, text: &str) -> Refusal {
    Box::new(response::message(StatusCode::BAD_REQUEST, Message::error(request.id(), code, text)))
}

fn only_post() -> Refusal {
    let mut refusal = refuse(StatusCode::METHOD_NOT_ALLOWED, "without a session, only POST is served");
    refusal.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    refusal
}
