//! HTTP responses that carry MCP messages.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use foldout_mcp::{Message, code};
use futures_util::{Stream, StreamExt, stream};
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Frame;

use crate::proxy::Relay;

pub type Body = UnsyncBoxBody<Bytes, Infallible>;
pub type Response = http::Response<Body>;
/// The response to a request that no server has seen. Boxed, to keep a `Result` small.
pub type Refusal = Box<Response>;

/// A stream that is silent for this long gets a comment, so that nothing on the way closes it.
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub fn whole(bytes: Bytes) -> Body {
    Full::new(bytes).boxed_unsync()
}

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::new(whole(Bytes::new()));
    *response.status_mut() = status;
    response
}

pub fn json(status: StatusCode, json: String) -> Response {
    let mut response = empty(status).map(|_| whole(json.into()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub fn message(status: StatusCode, message: Message) -> Response {
    json(status, message.into_line())
}

/// The answer to a request that was not read as far as its id.
pub fn refusal(status: StatusCode, text: &str) -> Response {
    message(status, Message::error("null", code::INVALID_REQUEST, &format!("foldout: {text}")))
}

pub fn refuse(status: StatusCode, text: &str) -> Refusal {
    Box::new(refusal(status, text))
}

/// A stream of server-sent events, with what `relay` lets out for each of `messages`.
pub fn events(relay: Arc<Relay>, messages: impl Stream<Item = Message> + Send + 'static) -> Response {
    const COMMENT: Bytes = Bytes::from_static(b":\n\n");
    let messages = messages.then(move |message| relay.clone().outbound(message));
    let chunks = stream::unfold(Box::pin(messages), |mut messages| async move {
        let chunk = match tokio::time::timeout(KEEP_ALIVE, messages.next()).await {
            Ok(message) => ["event: message\ndata: ", &message?.into_line(), "\n\n"].concat().into(),
            Err(_) => COMMENT,
        };
        Some((Ok(Frame::data(chunk)), messages))
    });
    let mut response = Response::new(BodyExt::boxed_unsync(StreamBody::new(chunks)));
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}
