//! A server at the other end of a byte stream, which carries lines as stdio does.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Incoming, TransportEnd};
use crate::budget::Throttle;
use crate::{Failure, Frame, Kind, Lines, Message, Server, write_line};

/// How long the other end has to close the stream after this one has: enough to stop a stubborn process.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// Opens a stream, or says why it cannot.
pub type Dial = Arc<dyn Fn() -> BoxFuture<'static, Result<Box<dyn Duplex>, String>> + Send + Sync>;

pub(super) fn start(dial: Dial, mut end: TransportEnd) {
    tokio::spawn(async move {
        let stop = end.stop.clone();
        if let Some(Some((stream, first))) = stop.run_until_cancelled(open(&dial, &mut end)).await {
            converse(stream, first, &mut end).await;
        }
        end.outgoing.close();
        while let Some(unsent) = end.outgoing.recv().await {
            fail(&unsent, Failure::NotSent, &end.incoming).await;
        }
        end.incoming.send(Incoming::Ended("its connection closed".to_owned())).await.ok();
    });
}

/// Dials for each message until that succeeds, and gives the stream and the message.
async fn open(dial: &Dial, end: &mut TransportEnd) -> Option<(Box<dyn Duplex>, Message)> {
    loop {
        let message = end.outgoing.recv().await?;
        match dial().await {
            Ok(stream) => return Some((stream, message)),
            Err(reason) => fail(&message, Failure::Unavailable(reason), &end.incoming).await,
        }
    }
}

async fn fail(message: &Message, failure: Failure, incoming: &Sender<Incoming>) {
    if message.kind() == Kind::Request {
        incoming.send(Incoming::Failed(message.id().to_owned(), failure)).await.ok();
    }
}

/// Carries messages both ways until the other end closes the stream.
async fn converse(stream: Box<dyn Duplex>, first: Message, end: &mut TransportEnd) {
    let (input, output) = tokio::io::split(stream);
    let closing = end.stop.child_token();
    let writing = async {
        write(output, first, &mut end.outgoing, &closing).await;
        std::future::pending().await
    };
    let overdue = async {
        end.stop.cancelled().await;
        sleep(CLOSE_TIMEOUT).await;
    };
    tokio::select! {
        biased;
        () = read(Lines::new(input, end.message_bytes), &end.throttle, &end.incoming, &closing) => {}
        () = writing => {}
        () = overdue => {}
    }
}

async fn read(
    mut lines: Lines<impl AsyncRead + Unpin>,
    throttle: &Throttle,
    incoming: &Sender<Incoming>,
    closing: &CancellationToken,
) {
    while let Some(line) = lines.next_throttled(throttle).await {
        match line.into_frame().await {
            Frame::Single(notice) if notice.method() == Server::CLOSING => closing.cancel(),
            frame => drop(incoming.send(Incoming::Frame(frame, None)).await),
        }
    }
}

/// After `closing`, what is queued is still sent, and later requests go to a new connection.
async fn write(
    mut output: impl AsyncWrite + Unpin,
    first: Message,
    outgoing: &mut Receiver<Message>,
    closing: &CancellationToken,
) {
    let mut next = Some(first);
    while let Some(message) = next
        && write_line(&mut output, message.into_line()).await.is_ok()
    {
        next = match closing.run_until_cancelled(outgoing.recv()).await {
            Some(next) => next,
            None => {
                outgoing.close();
                outgoing.recv().await
            }
        };
    }
    outgoing.close();
    output.shutdown().await.ok();
}
