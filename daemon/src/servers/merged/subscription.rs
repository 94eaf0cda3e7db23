//! Joins one subscription to each server into a stateless client's one.

use std::sync::Arc;

use foldout_mcp::revision::SUBSCRIPTION;
use foldout_mcp::{Caller, Message, Upstream};
use futures_util::future::join_all;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::sync::mpsc::{self, Receiver};

use crate::servers::list::List;

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
/// How many changes may wait for one listener.
const MAX_WAITING_CHANGES: usize = 64;

/// Serves `subscriptions/listen` until the client cancels it. It has no reply.
pub async fn listen(
    upstreams: &[Arc<Upstream>],
    late_lists: broadcast::Receiver<List>,
    request: &Message,
    caller: &Caller,
) {
    let acknowledged = Message::notification(ACKNOWLEDGED, "{}")
        .with(&["notifications"], request.find(&["notifications"]).unwrap_or("{}"))
        .with(&["_meta", SUBSCRIPTION], request.id());
    if caller.outlet().send(acknowledged).await.is_err() {
        return;
    }
    let (outlet, changes) = mpsc::channel(MAX_WAITING_CHANGES);
    let subscriber = caller.through(outlet);
    tokio::select! {
        () = subscribe(upstreams, request, &subscriber) => {}
        () = pass_on(changes, caller) => {}
        () = announce(late_lists, request, caller) => {}
    }
}

/// Tells of each list that came late and differed, if the subscription is for that.
async fn announce(mut late_lists: broadcast::Receiver<List>, request: &Message, caller: &Caller) {
    loop {
        let list = match late_lists.recv().await {
            Ok(list) => list,
            Err(RecvError::Lagged(_)) => continue,
            Err(RecvError::Closed) => return,
        };
        if request.find(&["notifications", &format!("{}ListChanged", list.subject())]) == Some("true") {
            caller.outlet().send(list.changed().with(&["_meta", SUBSCRIPTION], request.id())).await.ok();
        }
    }
}

async fn subscribe(upstreams: &[Arc<Upstream>], request: &Message, subscriber: &Caller) {
    join_all(upstreams.iter().map(|upstream| upstream.request(request.clone(), subscriber))).await;
    subscriber.cancelled().await;
}

/// The start and end of one server's subscription are not those of the client's.
async fn pass_on(mut changes: Receiver<Message>, caller: &Caller) {
    while let Some(change) = changes.recv().await {
        if !matches!(change.method(), ACKNOWLEDGED | "notifications/cancelled") {
            caller.outlet().send(change).await.ok();
        }
    }
}
