//! Opens a connection, and finds out which era its server speaks.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;

use super::audience::Audience;
use super::peer::Peer;
use super::{Failure, Server};
use crate::revision::{CAPABILITIES, CLIENT_INFO, IMPLEMENTATION, STATELESS, VERSION, WITH_SESSIONS};
use crate::{Caller, Kind, Message, json};

/// Long enough for `npx` to download a server.
const START_TIME: Duration = Duration::from_secs(120);
/// A server with sessions may ignore `server/discover`. After this long it is sent `initialize` too.
const PROBE_TIME: Duration = Duration::from_secs(2);

/// What a server speaks.
pub enum Era {
    /// That is between it and its client.
    Unknown,
    /// With its reply to `initialize`.
    Sessions(Message),
    /// With its reply to `server/discover`.
    Stateless(Message),
}

/// How to begin.
#[derive(Clone)]
pub enum Opening {
    /// Send nothing.
    Silent,
    /// Send this `initialize`, and failing that try the other era.
    Initialize(Message),
    /// Probe for a stateless server, and failing that send this `initialize`.
    Discover(Message),
}

impl Opening {
    /// The opening that suits the client of `request`.
    pub fn suiting(request: &Message) -> Self {
        if request.method() == "initialize" {
            return Self::Initialize(request.clone());
        }
        let params = format!(
            r#"{{"protocolVersion":"{}","capabilities":{},"clientInfo":{}}}"#,
            WITH_SESSIONS[0],
            json::without(request.client_capabilities().unwrap_or("{}"), &["extensions"]),
            request.client_info().unwrap_or(IMPLEMENTATION),
        );
        let initialize = Message::request("initialize", &params);
        if request.is_stateless() { Self::Discover(initialize) } else { Self::Initialize(initialize) }
    }

    /// The same without roots, which a server would keep and then use for all its clients.
    pub fn for_sharing(self) -> Self {
        match self {
            Self::Silent => Self::Silent,
            Self::Initialize(initialize) => Self::Initialize(without_roots(&initialize)),
            Self::Discover(initialize) => Self::Discover(without_roots(&initialize)),
        }
    }
}

fn without_roots(initialize: &Message) -> Message {
    let capabilities = json::without(initialize.client_capabilities().unwrap_or("{}"), &["roots"]);
    initialize.with(&["capabilities"], &capabilities)
}

/// `request` as a stateless client would send it, if it was the one that sent `initialize`.
pub fn as_stateless(request: Message, initialize: Option<&Message>) -> Message {
    let capabilities = initialize.and_then(Message::client_capabilities).unwrap_or("{}");
    request
        .with(&["_meta", VERSION], &json::quote(STATELESS))
        .with(&["_meta", CAPABILITIES], &json::without(capabilities, &["tasks"]))
        .with(&["_meta", CLIENT_INFO], initialize.and_then(Message::client_info).unwrap_or(IMPLEMENTATION))
}

/// An open connection. Dropping it ends it.
pub struct Connection {
    pub peer: Arc<Peer>,
    pub era: Era,
    /// The same connection from before its handshake, which would end it if it were dropped.
    _ungreeted: Option<Arc<Self>>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.peer.dismiss();
    }
}

impl Connection {
    pub fn start(server: &Arc<Server>, audience: &Arc<Audience>) -> Result<Self, Failure> {
        Ok(Self { peer: Peer::open(server, audience)?, era: Era::Unknown, _ungreeted: None })
    }

    /// Shakes hands on a connection that has so far carried only a client's probe. If that fails it is
    /// ended, since a server may keep to the era that it heard first.
    pub async fn take_over(self: Arc<Self>, opening: &Opening) -> Option<Self> {
        let greeting = async {
            match opening {
                Opening::Initialize(greeting) => initialize(&self.peer, greeting).await,
                _ => greet(&self.peer, opening).await,
            }
        };
        let Ok(Ok(era)) = timeout(START_TIME, greeting).await else {
            self.peer.dismiss();
            return None;
        };
        Some(Self { peer: self.peer.clone(), era, _ungreeted: Some(self) })
    }

    /// Starts the server and shakes hands. Each process is put in `latest`, so that it can be stopped.
    /// A failure goes on the server's record.
    pub async fn open(
        server: &Arc<Server>,
        audience: &Arc<Audience>,
        mut opening: Opening,
        latest: &Mutex<Option<Arc<Peer>>>,
    ) -> Result<Self, Failure> {
        loop {
            let started = Self::start(server, audience);
            let mut connection = started.inspect_err(|failure| server.failed(&failure.to_string(), None))?;
            *latest.lock() = Some(connection.peer.clone());
            // Until the handshake is over, a failure is reported here.
            connection.peer.state.lock().is_dismissed = true;
            let silent = Failure::Unavailable(format!("it did not answer within {} s", START_TIME.as_secs()));
            let era = timeout(START_TIME, greet(&connection.peer, &opening)).await.unwrap_or(Err(silent));
            let failure = match (era, opening) {
                (Ok(era), _) => {
                    connection.peer.state.lock().is_dismissed = false;
                    connection.era = era;
                    return Ok(connection);
                }
                // Some servers exit on any request that comes before `initialize`.
                (Err(Failure::NoReply(_) | Failure::NotSent), Opening::Discover(initialize)) => {
                    opening = Opening::Initialize(initialize);
                    continue;
                }
                (Err(Failure::NoReply(reason)), _) => Failure::Unavailable(reason),
                (Err(Failure::NotSent), _) => Failure::Unavailable("it ended at once".to_owned()),
                (Err(failure), _) => failure,
            };
            server.failed(&failure.to_string(), Some(&connection.peer));
            return Err(failure);
        }
    }
}

async fn greet(peer: &Peer, opening: &Opening) -> Result<Era, Failure> {
    match opening {
        Opening::Silent => Ok(Era::Unknown),
        Opening::Initialize(greeting) => match initialize(peer, greeting).await {
            Err(refusal @ (Failure::Refused(_) | Failure::Unavailable(_))) => {
                timeout(PROBE_TIME, discover(peer, greeting)).await.ok().flatten().ok_or(refusal)
            }
            outcome => outcome,
        },
        Opening::Discover(greeting) => {
            let mut probe = pin!(discover(peer, greeting));
            match timeout(PROBE_TIME, &mut probe).await {
                Ok(Some(era)) => Ok(era),
                Ok(None) => initialize(peer, greeting).await,
                // A stateless server that is only slow to start will refuse this.
                Err(_) => match initialize(peer, greeting).await {
                    Err(refusal) => timeout(PROBE_TIME, probe).await.ok().flatten().ok_or(refusal),
                    era => era,
                },
            }
        }
    }
}

async fn initialize(peer: &Peer, greeting: &Message) -> Result<Era, Failure> {
    let reply = peer.request(greeting.clone(), &Caller::nobody()).await?;
    if reply.kind() == Kind::Error {
        return Err(Failure::Refused(Box::new(reply)));
    }
    peer.notify(Message::notification("notifications/initialized", "{}")).await;
    Ok(Era::Sessions(reply))
}

async fn discover(peer: &Peer, greeting: &Message) -> Option<Era> {
    let probe = as_stateless(Message::request("server/discover", "{}"), Some(greeting));
    let reply = peer.request(probe, &Caller::nobody()).await.ok()?;
    offers_stateless(&reply).then_some(Era::Stateless(reply))
}

/// Whether `reply`, to `server/discover`, is that of a stateless server.
pub fn offers_stateless(reply: &Message) -> bool {
    let versions = reply.find(&["supportedVersions"]).and_then(json::items).unwrap_or_default();
    versions.into_iter().filter_map(json::text).any(|version| *version >= *STATELESS)
}
