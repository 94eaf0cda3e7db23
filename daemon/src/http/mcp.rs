//! Streamable HTTP at `/mcp`, for clients with sessions and stateless ones.

use std::sync::Arc;

use foldout_mcp::revision::{STATELESS, WITH_SESSIONS};
use foldout_mcp::{Caller, Capped, Client, Frame, Kind, Message, code, headers, json};
use futures_util::{StreamExt, stream};
use http::header::{ACCEPT, ALLOW};
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::sync::mpsc::{self, Receiver};

use super::Daemon;
use super::response::{self, KEEP_ALIVE, Response};
use super::sessions::Open;
use crate::proxy::{Session, invalid};

/// How many messages about one POST may wait for its client to read them.
const QUEUE: usize = 256;

/// Whose request it is, and for which server. `None` is all of them, merged.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Asker {
    pub owner: String,
    pub server: Option<String>,
}

/// An answer, or a refusal that came before any server saw the request.
type Answer = Result<Response, Box<Response>>;

fn refuse(status: StatusCode, text: &str) -> Box<Response> {
    Box::new(response::refusal(status, text))
}

fn reject(request: &Message, code: i64, text: &str) -> Box<Response> {
    Box::new(response::message(StatusCode::BAD_REQUEST, Message::error(request.id(), code, text)))
}

fn too_many_sessions() -> Box<Response> {
    refuse(StatusCode::TOO_MANY_REQUESTS, "this token has as many sessions in use as limits.sessions allows")
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

impl Daemon {
    pub(super) async fn respond_to_mcp(&self, asker: Asker, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let answer = match (head.method, text(&head.headers, headers::SESSION)) {
            (Method::POST, _) => self.post(&asker, &head.headers, body).await,
            (Method::GET, Some(_)) => self.session(&asker, &head.headers).map(listen),
            (Method::DELETE, Some(id)) => self.session(&asker, &head.headers).map(|_| {
                self.sessions.close(&asker, id);
                response::empty(StatusCode::OK)
            }),
            _ => {
                let mut refusal =
                    refuse(StatusCode::METHOD_NOT_ALLOWED, "without a session, only POST is served");
                refusal.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
                Err(refusal)
            }
        };
        answer.unwrap_or_else(|refusal| *refusal)
    }

    fn session(&self, asker: &Asker, headers: &HeaderMap) -> Result<Arc<Open>, Box<Response>> {
        let id = text(headers, headers::SESSION);
        let id = id.ok_or_else(|| {
            refuse(StatusCode::BAD_REQUEST, "send `initialize` first, and then its Mcp-Session-Id")
        })?;
        let open = self.sessions.find(asker, id);
        let open = open.ok_or_else(|| {
            refuse(StatusCode::NOT_FOUND, "there is no such session; send `initialize` again")
        })?;
        match text(headers, headers::VERSION) {
            Some(version) if !WITH_SESSIONS.contains(&version) && version != "2024-10-07" => Err(refuse(
                StatusCode::BAD_REQUEST,
                "no revision with sessions has this MCP-Protocol-Version",
            )),
            _ => Ok(open),
        }
    }

    async fn post(&self, asker: &Asker, headers: &HeaderMap, body: Incoming) -> Answer {
        let cap = self.hub.app().config.limits.message_bytes;
        match read(body, cap).await? {
            Frame::Single(message) if is_stateless(&message, headers) => {
                self.post_stateless(asker, headers, message).await
            }
            Frame::Single(message) if message.method() == "initialize" => {
                self.initialize(asker, headers, message).await
            }
            Frame::Single(message) => {
                Ok(self.begin(self.session(asker, headers)?, vec![message], headers)?.respond(false).await)
            }
            Frame::Batch(messages) => {
                let messages = messages.into_iter().collect::<Option<_>>();
                let messages = messages
                    .ok_or_else(|| refuse(StatusCode::BAD_REQUEST, "an item of the batch is no message"))?;
                Ok(self.begin(self.session(asker, headers)?, messages, headers)?.respond(true).await)
            }
            Frame::Invalid(text) => Ok(response::message(StatusCode::BAD_REQUEST, invalid(&text))),
            Frame::TooLong { id, .. } => {
                let text = format!("foldout: the message is longer than limits.messageBytes ({cap} bytes)");
                let error = Message::error(id.as_deref().unwrap_or("null"), code::INVALID_REQUEST, &text);
                Ok(response::message(StatusCode::PAYLOAD_TOO_LARGE, error))
            }
        }
    }

    async fn initialize(&self, asker: &Asker, headers: &HeaderMap, initialize: Message) -> Answer {
        let (id, open) = self.open_session(asker, &initialize).ok_or_else(too_many_sessions)?;
        let mut exchange = self.begin(open, vec![initialize], headers)?;
        exchange.gather().await;
        let has_failed = exchange.gathered.iter().any(|reply| reply.kind() == Kind::Error);
        let mut response = exchange.into_response(false);
        if has_failed {
            self.sessions.close(asker, &id);
        } else if let Ok(id) = id.parse() {
            response.headers_mut().insert(headers::SESSION, id);
        }
        Ok(response)
    }

    async fn post_stateless(&self, asker: &Asker, headers: &HeaderMap, request: Message) -> Answer {
        // Any other message would be about another POST, which may be another client's.
        if request.kind() != Kind::Request {
            return Ok(response::empty(StatusCode::ACCEPTED));
        }
        let has_capabilities = request.client_capabilities().is_some_and(|value| value.starts_with('{'));
        if request.stateless_version().is_none() || !has_capabilities {
            let text = "`_meta` needs io.modelcontextprotocol/protocolVersion and …/clientCapabilities";
            return Err(reject(&request, code::INVALID_PARAMS, text));
        }
        headers::check(&request, headers)
            .map_err(|problem| reject(&request, code::HEADER_MISMATCH, &problem))?;
        if request.method() == "initialize" {
            let error = Message::error(
                request.id(),
                code::METHOD_NOT_FOUND,
                "a stateless client sends no `initialize`",
            );
            return Ok(response::message(StatusCode::NOT_FOUND, error));
        }
        let open = self.stateless_session(asker, &request).ok_or_else(too_many_sessions)?;
        Ok(self.begin(open, vec![request], headers)?.respond(false).await)
    }

    /// Hands `messages` to their session.
    fn begin(
        &self,
        open: Arc<Open>,
        messages: Vec<Message>,
        headers: &HeaderMap,
    ) -> Result<Exchange, Box<Response>> {
        let awaited = messages.iter().filter(|message| message.kind() == Kind::Request).count();
        if awaited > 0 && self.calls.is_closed() {
            return Err(refuse(StatusCode::SERVICE_UNAVAILABLE, "the daemon is stopping"));
        }
        let room = u32::try_from(messages.len())
            .ok()
            .and_then(|count| self.room.clone().try_acquire_many_owned(count).ok());
        let room = Arc::new(
            room.ok_or_else(|| refuse(StatusCode::SERVICE_UNAVAILABLE, "too many requests are in flight"))?,
        );
        let takes_events = text(headers, ACCEPT.as_str())
            .is_none_or(|kinds| kinds.contains("event-stream") || kinds.contains('*'));
        let (replies, outgoing) = mpsc::channel(QUEUE);
        let outlet = if takes_events { replies.clone() } else { mpsc::channel(1).0 };
        let client = open.client.clone().unwrap_or_else(|| Client::with_mailbox(outlet.clone()));
        let mut exchange =
            Exchange { open, outgoing, awaited, takes_events, gathered: Vec::new(), cancel: None };
        for message in messages {
            let caller = Caller::new(client.clone(), outlet.clone());
            if exchange.open.client.is_none() {
                exchange.cancel = Some(Cancel(caller.through(mpsc::channel(1).0)));
            }
            let is_endless = message.method() == "subscriptions/listen";
            let reply = exchange.open.session.accept(headers::absorb(message, headers), caller);
            let (replies, room) = (replies.clone(), room.clone());
            let work = async move {
                if let Some(reply) = reply.await {
                    replies.send(reply).await.ok();
                }
                drop(room);
            };
            if is_endless {
                tokio::spawn(work)
            } else {
                self.calls.spawn(work)
            };
        }
        Ok(exchange)
    }
}

fn is_stateless(message: &Message, headers: &HeaderMap) -> bool {
    let says_so = text(headers, headers::VERSION).is_some_and(|version| version >= STATELESS);
    message.is_stateless()
        || (says_so && !headers.contains_key(headers::SESSION) && message.method() != "initialize")
}

async fn read(mut body: Incoming, cap: usize) -> Result<Frame, Box<Response>> {
    let mut bytes = Capped::new(cap);
    while let Some(chunk) = body.frame().await {
        let chunk = chunk.map_err(|_| refuse(StatusCode::BAD_REQUEST, "the request was cut off"))?;
        bytes.push(chunk.data_ref().map_or(&[], |data| data));
    }
    Ok(bytes.into_frame().await)
}

/// The stream of what a session's servers say outside any request.
fn listen(open: Arc<Open>) -> Response {
    response::events(stream::unfold(open, |open| async {
        let message =
            open.ended.run_until_cancelled(async { open.mailbox.lock().await.recv().await }).await??;
        Some((message, open))
    }))
}

/// Cancels a stateless request when its client closes the connection.
struct Cancel(Caller);

impl Drop for Cancel {
    fn drop(&mut self) {
        self.0.cancel(None);
    }
}

/// One POST, and all that goes back in answer to it.
struct Exchange {
    open: Arc<Open>,
    outgoing: Receiver<Message>,
    /// How many replies are still to come.
    awaited: usize,
    takes_events: bool,
    gathered: Vec<Message>,
    cancel: Option<Cancel>,
}

impl Exchange {
    async fn respond(mut self, is_batch: bool) -> Response {
        if self.awaited == 0 {
            return response::empty(StatusCode::ACCEPTED);
        }
        self.gather().await;
        self.into_response(is_batch)
    }

    async fn next(&mut self) -> Option<Message> {
        if self.awaited == 0 {
            return None;
        }
        let message = tokio::select! {
            biased;
            message = self.outgoing.recv() => message?,
            () = self.open.ended.cancelled() => return None,
        };
        self.awaited -= usize::from(message.is_reply());
        Some(message)
    }

    /// Waits for the replies, or until it is clear that they need a stream.
    async fn gather(&mut self) {
        let patience = if self.takes_events { KEEP_ALIVE } else { std::time::Duration::MAX };
        while self.gathered.last().is_none_or(Message::is_reply)
            && let Ok(Some(message)) = tokio::time::timeout(patience, self.next()).await
        {
            self.gathered.push(message);
        }
    }

    fn into_response(mut self, is_batch: bool) -> Response {
        let mut gathered = std::mem::take(&mut self.gathered);
        if self.awaited > 0 {
            let session = self.open.session.clone();
            let rest =
                stream::unfold(self, |mut exchange| async { Some((exchange.next().await?, exchange)) });
            return response::events(stream::iter(gathered).chain(rest).then(move |message| {
                let session = session.clone();
                async move {
                    if Session::may_hold_result(&message) {
                        session.fold_notice(message).await
                    } else {
                        message
                    }
                }
            }));
        }
        match gathered.pop_if(|_| !is_batch) {
            Some(reply) if self.cancel.is_some() => response::message(stateless_status(&reply), reply),
            Some(reply) => response::message(StatusCode::OK, reply),
            None => response::json(StatusCode::OK, json::array(gathered.iter().map(Message::as_str))),
        }
    }
}

fn stateless_status(reply: &Message) -> StatusCode {
    match reply.error_code() {
        Some(code::METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Some(code::HEADER_MISMATCH | code::MISSING_CAPABILITY | code::UNSUPPORTED_VERSION) => {
            StatusCode::BAD_REQUEST
        }
        _ => StatusCode::OK,
    }
}
