//! The requests and responses of one connection to a remote server.

use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use parking_lot::Mutex;
use reqwest::Response;
use tokio::sync::mpsc::Sender;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Remote;
use super::events::{Bookmark, Events};
use super::http::Http;
use super::refusal::Refusal;
use crate::budget::Throttle;
use crate::headers::{self, ParamHeaders};
use crate::message::id_key;
use crate::transport::{Incoming, Variables};
use crate::{Capped, Failure, Frame, Kind, Message, code, json};

const EVENT_STREAM: &str = "text/event-stream";
const USUAL_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// Enough to take the usual pause past the longest.
const MAX_DOUBLINGS: u32 = 6;
/// How long a legacy server has to say where messages go.
const ENDPOINT_TIME: Duration = Duration::from_secs(10);

pub struct Exchange {
    http: Http,
    url: Url,
    is_legacy: bool,
    incoming: Sender<Incoming>,
    stop: CancellationToken,
    throttle: Throttle,
    message_bytes: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The session's id and revision.
    session: HeaderMap,
    has_expired: bool,
    /// Where a legacy server takes messages.
    legacy_endpoint: Option<Url>,
    params: ParamHeaders,
}

/// What is remembered of a request while its reply is awaited.
struct Awaited {
    id: String,
    method: String,
}

impl Awaited {
    fn of(message: &Message) -> Option<Self> {
        (message.kind() == Kind::Request)
            .then(|| Self { id: message.id().into(), method: message.method().into() })
    }
}

impl Exchange {
    pub fn new(
        remote: &Remote,
        inherited: Option<&Variables>,
        incoming: Sender<Incoming>,
        stop: CancellationToken,
        throttle: Throttle,
        message_bytes: usize,
    ) -> Result<Self, String> {
        Ok(Self {
            http: Http::new(remote, inherited)?,
            url: remote.url.clone(),
            is_legacy: remote.legacy,
            incoming,
            stop,
            throttle,
            message_bytes,
            state: Mutex::default(),
        })
    }

    pub fn has_expired(&self) -> bool {
        self.state.lock().has_expired
    }

    /// Sends `initialize`. Gives the stream of all the server's messages if it proves to be a legacy one.
    pub async fn open_session(&self, initialize: Message) -> Option<Events> {
        let awaited = Awaited::of(&initialize)?;
        self.state.lock().session.clear();
        let mut refusal = Failure::Unavailable("it does not speak HTTP+SSE".to_owned());
        if !self.is_legacy {
            let response = self.send(initialize.clone()).await;
            let status = response.as_ref().map(Response::status).ok();
            let outcome = self.receive(response, &awaited).await;
            match (outcome, status.map(|status| status.as_u16())) {
                (Err(failure), Some(400 | 404 | 405)) => refusal = failure,
                (outcome, _) => {
                    self.conclude(outcome, awaited).await;
                    return None;
                }
            }
        }
        let outcome = match timeout(ENDPOINT_TIME, self.open_legacy()).await {
            Ok(Ok(Some(events))) => {
                self.post(initialize).await;
                return Some(events);
            }
            Ok(Err(failure)) => Err(failure),
            _ => Err(refusal),
        };
        self.conclude(outcome, awaited).await;
        None
    }

    /// Sends a message and, if it is a request, passes on all that comes back.
    pub async fn post(&self, message: Message) {
        let awaited = Awaited::of(&message);
        let response = self.send(message).await;
        match (awaited, response) {
            (Some(awaited), response) => self.conclude(self.receive(response, &awaited).await, awaited).await,
            (None, Ok(response)) if response.status().is_success() => {}
            (None, Ok(response)) => tracing::debug!("a server refused a message: {}", response.status()),
            (None, Err(failure)) => tracing::debug!("a message was not delivered: {failure}"),
        }
    }

    /// Deals with a message that was still waiting when the connection began to close.
    pub async fn post_late(&self, message: Message) {
        match Awaited::of(&message) {
            Some(awaited) => self.conclude(Err(Failure::NotSent), awaited).await,
            None => self.post(message).await,
        }
    }

    /// Passes on what the server sends outside any request, for as long as it offers that.
    pub async fn listen(&self) {
        let mut bookmark = Bookmark::default();
        let mut failures = 0;
        while self.state.lock().legacy_endpoint.is_none() {
            let mut asked_pause = Duration::ZERO;
            match self.get(&bookmark).await {
                Ok(response) if is_event_stream(&response) => {
                    failures = 0;
                    self.read_stream(response, None, &mut bookmark).await;
                }
                Ok(response) if !is_passing(response.status()) => return,
                Ok(response) => {
                    failures += 1;
                    asked_pause = Refusal::of(&response).pause().unwrap_or_default();
                }
                Err(_) => failures += 1,
            }
            let pause = bookmark
                .retry
                .unwrap_or(USUAL_RETRY)
                .max(USUAL_RETRY)
                .saturating_mul(1 << failures.min(MAX_DOUBLINGS));
            self.stop.run_until_cancelled(sleep(pause.min(LONGEST_RETRY).max(asked_pause))).await;
            if self.stop.is_cancelled() {
                return;
            }
        }
    }

    /// Passes on all that a legacy server sends. Its session lasts as long as this stream.
    pub async fn read_legacy(&self, mut events: Events) {
        while let Some(event) = events.next(&mut Bookmark::default()).await {
            if event.name.is_empty() {
                self.deliver(event.data.into_frame().await, None).await;
            }
        }
        self.stop.cancel();
    }

    pub async fn end_session(&self) {
        let session = self.state.lock().session.clone();
        if session.contains_key(headers::SESSION) && !self.has_expired() {
            self.http.send(Method::DELETE, &self.url, session, String::new()).await.ok();
        }
    }

    async fn open_legacy(&self) -> Result<Option<Events>, Failure> {
        let response = self.get(&Bookmark::default()).await?;
        if self.is_legacy && !response.status().is_success() {
            return Err(Failure::Unavailable(self.http.reason(response).await));
        }
        if !is_event_stream(&response) {
            return Ok(None);
        }
        let mut events = Events::new(response, self.message_bytes, self.throttle.clone());
        let first = events.next(&mut Bookmark::default()).await.filter(|event| event.name == "endpoint");
        let endpoint =
            first.and_then(|event| self.url.join(&String::from_utf8_lossy(event.data.bytes())).ok());
        // Another origin would be sent this one's headers.
        let Some(endpoint) = endpoint.filter(|url| url.origin() == self.url.origin()) else {
            return Ok(None);
        };
        self.state.lock().legacy_endpoint = Some(endpoint);
        Ok(Some(events))
    }

    async fn get(&self, bookmark: &Bookmark) -> Result<Response, Failure> {
        let mut headers = self.state.lock().session.clone();
        headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
        if let Some(Ok(id)) = bookmark.last_id.as_ref().map(|id| id.parse()) {
            headers.insert("last-event-id", id);
        }
        self.http.send(Method::GET, &self.url, headers, String::new()).await
    }

    async fn send(&self, message: Message) -> Result<Response, Failure> {
        let (url, mut headers) = {
            let state = self.state.lock();
            let mut headers = headers::of(&message, &state.params);
            if !message.is_stateless() {
                headers.extend(state.session.clone());
            }
            (state.legacy_endpoint.clone().unwrap_or_else(|| self.url.clone()), headers)
        };
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let in_session = headers.contains_key(headers::SESSION);
        let is_initialize = message.method() == "initialize";
        let response = self.http.send(Method::POST, &url, headers, message.into_line()).await?;
        if in_session && response.status() == StatusCode::NOT_FOUND {
            return Err(self.expire());
        }
        if let Some(id) = response.headers().get(headers::SESSION).filter(|_| is_initialize) {
            self.state.lock().session.insert(headers::SESSION, id.clone());
        }
        Ok(response)
    }

    fn expire(&self) -> Failure {
        self.state.lock().has_expired = true;
        Failure::NotSent
    }

    fn disowns_session(&self, error: &Message) -> bool {
        self.state.lock().session.contains_key(headers::SESSION)
            && error.error_code() == Some(code::SERVER_ERROR)
            && error.find_text(&["message"]).is_some_and(|text| text.to_lowercase().contains("session"))
    }

    /// Passes on the reply to a request, and all that comes before it.
    async fn receive(&self, response: Result<Response, Failure>, awaited: &Awaited) -> Result<(), Failure> {
        let response = response?;
        let status = response.status();
        if is_event_stream(&response) {
            return self.follow_stream(response, awaited).await;
        }
        let is_legacy = self.state.lock().legacy_endpoint.is_some();
        if status == StatusCode::ACCEPTED || (status.is_success() && is_legacy) {
            return Ok(());
        }
        let refusal = (!status.is_success()).then(|| Refusal::of(&response));
        let frame = match self.read_body(response).await? {
            // The official examples answer 400, and not 404, for a session that they have forgotten.
            Frame::Single(error) if status == StatusCode::BAD_REQUEST && self.disowns_session(&error) => {
                return Err(self.expire());
            }
            // A refusal often has no id, since the server did not read that far.
            Frame::Single(error)
                if is_rpc_error(&error, status) && !may_be_legacy(awaited, status, &error) =>
            {
                Frame::Single(with_retry_note(error, refusal.as_ref()).with_id(&awaited.id))
            }
            Frame::TooLong { .. } => Frame::TooLong { id: Some(awaited.id.clone()), has_method: false },
            frame if let Some(refusal) = &refusal => {
                let reason = self.http.reason_with_body(refusal, text_of(&frame)).await;
                let may_have_run = status.is_server_error();
                return Err(if may_have_run {
                    Failure::NoReply(reason)
                } else {
                    Failure::Unavailable(reason)
                });
            }
            frame => frame,
        };
        let is_answered = self.deliver(frame, Some(awaited)).await;
        is_answered.then_some(()).ok_or_else(|| Failure::NoReply("its answer is no MCP reply".to_owned()))
    }

    /// Reads a request's stream, and takes it up again for as long as the server makes that possible.
    async fn follow_stream(&self, mut response: Response, awaited: &Awaited) -> Result<(), Failure> {
        let mut bookmark = Bookmark::default();
        while !self.read_stream(response, Some(awaited), &mut bookmark).await {
            let ended = || Failure::NoReply("its stream ended before the reply".to_owned());
            bookmark.last_id.as_ref().ok_or_else(ended)?;
            sleep(bookmark.retry.unwrap_or(USUAL_RETRY).min(LONGEST_RETRY)).await;
            response = self.get(&bookmark).await.ok().filter(is_event_stream).ok_or_else(ended)?;
        }
        Ok(())
    }

    /// Says whether the awaited reply came.
    async fn read_stream(
        &self,
        response: Response,
        awaited: Option<&Awaited>,
        bookmark: &mut Bookmark,
    ) -> bool {
        let mut events = Events::new(response, self.message_bytes, self.throttle.clone());
        while let Some(event) = events.next(bookmark).await {
            if event.name.is_empty() && self.deliver(event.data.into_frame().await, awaited).await {
                // A connection can serve the next request only if this response is read to its end.
                timeout(USUAL_RETRY, events.next(bookmark)).await.ok();
                return true;
            }
        }
        false
    }

    async fn read_body(&self, mut response: Response) -> Result<Frame, Failure> {
        let mut body = Capped::new(self.message_bytes);
        let broken = |_| Failure::NoReply("the connection broke during the reply".to_owned());
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            body.push(&chunk);
            body.wait_for_room(&self.throttle).await;
        }
        Ok(body.into_frame().await)
    }

    /// Passes a frame on, and says whether it holds the awaited reply.
    async fn deliver(&self, frame: Frame, awaited: Option<&Awaited>) -> bool {
        let is_answered = awaited.is_some_and(|awaited| match &frame {
            Frame::Single(message) => self.learn_from(message, awaited),
            Frame::Batch(messages) => {
                messages.iter().flatten().any(|message| self.learn_from(message, awaited))
            }
            Frame::TooLong { id, has_method } => !has_method && id.as_ref() == Some(&awaited.id),
            Frame::Invalid(_) => false,
        });
        self.incoming.send(Incoming::Frame(frame, awaited.map(|awaited| awaited.id.clone()))).await.ok();
        is_answered
    }

    /// Says whether `message` is the awaited reply, and takes from it what later headers need.
    fn learn_from(&self, message: &Message, awaited: &Awaited) -> bool {
        if !message.is_reply() || id_key(message.id()) != id_key(&awaited.id) {
            return false;
        }
        if awaited.method == "tools/list" {
            self.state.lock().params.learn(message);
        } else if awaited.method == "initialize"
            && let Some(Ok(version)) = message.find_text(&["protocolVersion"]).map(|version| version.parse())
        {
            self.state.lock().session.insert(headers::VERSION, version);
        }
        true
    }

    async fn conclude(&self, outcome: Result<(), Failure>, awaited: Awaited) {
        let Err(failure) = outcome else { return };
        if self.has_expired() {
            self.stop.cancel();
        }
        self.incoming.send(Incoming::Failed(awaited.id, failure)).await.ok();
    }
}

fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes).unwrap_or_default();
    response.status().is_success() && kind.starts_with(EVENT_STREAM.as_bytes())
}

/// Whether the same request may succeed later.
fn is_passing(status: StatusCode) -> bool {
    status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
}

/// A gateway's refusal may have an `id` and an `error` too, and a client would drop it as malformed.
fn is_rpc_error(message: &Message, status: StatusCode) -> bool {
    message.kind() == Kind::Error && (message.error_code().is_some() || status.is_success())
}

/// A client on stdio sees no headers, so `Retry-After` goes into the server's own message.
fn with_retry_note(error: Message, refusal: Option<&Refusal>) -> Message {
    let note = refusal.map(Refusal::retry_note).unwrap_or_default();
    if note.is_empty() {
        return error;
    }
    let text = format!("{}{note}", error.find_text(&["message"]).unwrap_or_default());
    error.with(&["message"], &json::quote(&text))
}

fn text_of(frame: &Frame) -> &str {
    match frame {
        Frame::Single(message) => message.as_str(),
        Frame::Invalid(text) => text,
        Frame::Batch(_) | Frame::TooLong { .. } => "",
    }
}

/// Whether `error` is a legacy server's way of saying that it takes no POST here.
fn may_be_legacy(awaited: &Awaited, status: StatusCode, error: &Message) -> bool {
    awaited.method == "initialize"
        && matches!(status, StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED)
        && error.error_code() != Some(code::METHOD_NOT_FOUND)
}
