//! The ways to reach a server. Each gives the same [`Link`].

mod child;
mod remote;
mod stderr;
pub(crate) mod stream;
mod watchdog;

use std::ffi::OsString;
use std::sync::Arc;

use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio_util::sync::CancellationToken;

pub use child::Program;
pub use remote::{Login, LoginOptions, Remote};
pub(crate) use stderr::Stderr;

use crate::budget::Throttle;
use crate::{Failure, Frame, Message};

/// How many messages may wait in each direction. Few, since each may be large.
const QUEUE: usize = 8;

/// Where a server is.
#[derive(Clone)]
pub enum Endpoint {
    /// A program to run, which speaks on stdio.
    Program(Program),
    /// Streamable HTTP, or the legacy HTTP+SSE.
    Remote(Remote),
}

/// The whole environment of a process.
pub(crate) type Variables = Arc<[(OsString, OsString)]>;

/// What a connection is opened to.
pub(crate) enum Destination {
    /// With the environment to use in place of this process's.
    Endpoint(Box<Endpoint>, Option<Variables>),
    Stream(stream::Dial),
}

/// What a transport reports.
pub(crate) enum Incoming {
    /// A frame, and the id of the request on whose stream it came.
    Frame(Frame, Option<String>),
    /// The request with this id will get no reply.
    Failed(String, Failure),
    /// Why the connection is over. Nothing follows.
    Ended(String),
}

/// An open connection.
pub(crate) struct Link {
    pub outgoing: Sender<Message>,
    /// It closes once all that the transport started is gone.
    pub incoming: Receiver<Incoming>,
    /// Cancel it to end the connection in good order.
    pub stop: CancellationToken,
    pub throttle: Throttle,
    /// Set for a program.
    pub stderr: Option<Arc<Stderr>>,
}

/// The transport's side of a [`Link`].
struct TransportEnd {
    outgoing: Receiver<Message>,
    incoming: Sender<Incoming>,
    stop: CancellationToken,
    throttle: Throttle,
    message_bytes: usize,
}

impl Destination {
    pub(crate) fn open(&self, message_bytes: usize) -> Result<Link, String> {
        let (outgoing, from_us) = mpsc::channel(QUEUE);
        let (to_us, incoming) = mpsc::channel(QUEUE);
        let throttle = Throttle::default();
        let stop = CancellationToken::new();
        let end = TransportEnd {
            outgoing: from_us,
            incoming: to_us,
            stop: stop.clone(),
            throttle: throttle.clone(),
            message_bytes,
        };
        let mut stderr = None;
        match self {
            Self::Endpoint(endpoint, inherited) => match &**endpoint {
                Endpoint::Program(program) => stderr = Some(program.start(end, inherited.as_ref())?),
                Endpoint::Remote(remote) => remote.start(end, inherited.as_ref())?,
            },
            Self::Stream(dial) => stream::start(dial.clone(), end),
        }
        Ok(Link { outgoing, incoming, stop, throttle, stderr })
    }
}
