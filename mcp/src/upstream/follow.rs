//! An upstream that leaves the choice of an era to its client and server, and bridges only if they have
//! none in common.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::handshake::{Era, offers_stateless};
use super::{Failure, Server, Sharing, State, Upstream};
use crate::{Caller, Kind, Message};

impl Upstream {
    /// It is [`Sharing::Direct`] until the server proves not to speak its client's era, or until it is
    /// [told](Self::remember) of a handshake that the server has not seen. From then on it is
    /// [`Sharing::Dedicated`]. Internal: it may change in any release.
    #[doc(hidden)]
    pub fn following(server: Arc<Server>) -> Arc<Self> {
        let upstream = Self::new(server, Sharing::Dedicated);
        upstream.is_following.store(true, Ordering::Relaxed);
        upstream
    }

    /// Whether the server itself is stateless. `probe` is a client's `server/discover`. Internal: it may
    /// change in any release.
    #[doc(hidden)]
    pub async fn is_stateless(&self, probe: &Message) -> bool {
        if self.sharing() == Sharing::Direct {
            let reply = self.request(probe.clone(), &Caller::nobody()).await;
            return reply.is_ok_and(|reply| offers_stateless(&reply));
        }
        let _in_flight = super::InFlight::new(self);
        self.connection(probe).await.is_ok_and(|connection| matches!(connection.era, Era::Stateless(_)))
    }

    /// Sends a request that may show the era of the client or the server.
    pub(super) async fn follow(&self, request: Message, caller: &Caller) -> Result<Message, Failure> {
        match request.method() {
            "server/discover" => {
                // Requests may follow before the reply has come.
                self.state.lock().may_be_stateless = true;
                let mut probe = Probe { upstream: self, is_accepted: false };
                let reply = self.send(request, caller).await;
                probe.is_accepted = reply.as_ref().is_ok_and(offers_stateless);
                reply
            }
            "initialize" => self.initialize_or_bridge(request, caller).await,
            _ => {
                self.bridge_unless_agreed();
                self.send(request, caller).await
            }
        }
    }

    async fn initialize_or_bridge(&self, request: Message, caller: &Caller) -> Result<Message, Failure> {
        let outcome = self.send(request.clone(), caller).await;
        let is_refused = match &outcome {
            Ok(reply) => reply.kind() == Kind::Error,
            // A remote server may refuse with a status alone.
            Err(failure) => matches!(failure, Failure::Unavailable(_)),
        };
        if !is_refused || self.state.lock().greeting.is_some() {
            return outcome;
        }
        self.dismiss();
        self.take_over(&mut self.state.lock());
        self.send(request, caller).await
    }

    /// A stateless client that did not probe, or goes on though its probe was refused, needs a bridge.
    fn bridge_unless_agreed(&self) {
        let mut state = self.state.lock();
        if state.greeting.is_none() && !state.may_be_stateless {
            self.take_over(&mut state);
        }
    }

    /// Makes the handshake ours to do, on the connection that is open if there is one.
    pub(super) fn take_over(&self, state: &mut State) {
        if self.is_following.swap(false, Ordering::Relaxed) {
            state.ungreeted = state.connection.take();
        }
    }
}

/// A probe in flight. One that is given up counts as refused.
struct Probe<'a> {
    upstream: &'a Upstream,
    is_accepted: bool,
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.upstream.state.lock().may_be_stateless = self.is_accepted;
    }
}
