//! A server behind a URL: Streamable HTTP of either era, or else the legacy HTTP+SSE.

mod events;
mod exchange;
mod http;
mod oauth;
mod proxy;
mod refusal;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ::http::HeaderMap;
use tokio::sync::mpsc::Receiver;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;
use url::Url;

use super::{Incoming, TransportEnd, Variables};
use crate::message::id_key;
use crate::{Kind, Message};
use exchange::Exchange;
pub use oauth::{Login, LoginOptions};

/// How long a server has to accept a message that needs no reply. Later ones wait behind it.
const ACCEPT_TIME: Duration = Duration::from_secs(10);
/// How long it has to hear that the session is over.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// How to reach a remote server.
#[derive(Clone)]
pub struct Remote {
    /// Its endpoint.
    pub url: Url,
    /// Sent with every request.
    pub headers: HeaderMap,
    /// Whether it is known to speak HTTP+SSE. Otherwise that is tried when `initialize` is refused.
    pub legacy: bool,
    /// The file that [`Login`] keeps its tokens in. It need not exist.
    pub credentials: Option<PathBuf>,
    /// What the user should do about a 401. If it has `foldout login …` in backticks, the advice for a token
    /// that lacks scopes is that command with the scopes added.
    pub login_hint: String,
}

impl Remote {
    pub(super) fn start(&self, end: TransportEnd, inherited: Option<&Variables>) -> Result<(), String> {
        let TransportEnd { mut outgoing, incoming, stop, throttle, message_bytes } = end;
        let exchange = Arc::new(Exchange::new(
            self,
            inherited,
            incoming.clone(),
            stop.clone(),
            throttle,
            message_bytes,
        )?);
        tokio::spawn(async move {
            let mut tasks = JoinSet::new();
            stop.run_until_cancelled(send_all(&exchange, &mut outgoing, &mut tasks)).await;
            outgoing.close();
            let close_session = async {
                while let Some(message) = outgoing.recv().await {
                    exchange.post_late(message).await;
                }
                exchange.end_session().await;
            };
            timeout(CLOSE_TIMEOUT, close_session).await.ok();
            if exchange.has_expired() {
                // Each of these is about to learn that it was not run, and can then be sent again.
                timeout(CLOSE_TIMEOUT, async { while tasks.join_next().await.is_some() {} }).await.ok();
            }
            tasks.shutdown().await;
            incoming.send(Incoming::Ended("its connection closed".to_owned())).await.ok();
        });
        Ok(())
    }
}

async fn send_all(exchange: &Arc<Exchange>, outgoing: &mut Receiver<Message>, tasks: &mut JoinSet<()>) {
    // Stateless requests, which are cancelled by closing their streams.
    let mut streams: HashMap<String, AbortHandle> = HashMap::new();
    while let Some(message) = outgoing.recv().await {
        while tasks.try_join_next().is_some() {}
        streams.retain(|_, stream| !stream.is_finished());
        let exchange = exchange.clone();
        if message.method() == "initialize" {
            if let Some(events) = exchange.open_session(message).await {
                tasks.spawn(async move { exchange.read_legacy(events).await });
            }
        } else if message.kind() == Kind::Request {
            let key = message.is_stateless().then(|| id_key(message.id()).into_owned());
            let stream = tasks.spawn(async move { exchange.post(message).await });
            streams.extend(key.map(|key| (key, stream)));
        } else if let Some(stream) = cancelled(&message).and_then(|id| streams.remove(id_key(id).as_ref())) {
            stream.abort();
        } else {
            let is_ready = message.method() == "notifications/initialized";
            timeout(ACCEPT_TIME, exchange.post(message)).await.ok();
            if is_ready {
                tasks.spawn(async move { exchange.listen().await });
            }
        }
    }
}

fn cancelled(message: &Message) -> Option<&str> {
    (message.method() == "notifications/cancelled").then(|| message.find(&["requestId"]))?
}
