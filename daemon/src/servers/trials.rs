//! Starts a server only to see whether it works. The outcome goes on the server's record.

use std::collections::HashMap;
use std::sync::Arc;

use foldout_mcp::revision::{IMPLEMENTATION, WITH_SESSIONS};
use foldout_mcp::{Caller, Message, Server, Sharing, Upstream};
use futures_util::future::join_all;
use parking_lot::Mutex;

use super::launch::Launches;

/// The trials under way, by the name of their server.
#[derive(Clone, Default)]
pub struct Trials(Arc<Mutex<HashMap<String, Arc<Upstream>>>>);

impl Trials {
    /// Begins to start `server` as `launches` says, shake hands and stop it, unless that is under way.
    pub fn begin(&self, server: &Arc<Server>, launches: Launches) {
        let name = server.name.clone();
        let Some((_, launch)) = launches.0.into_iter().find(|(known, _)| *known == name) else { return };
        let mut under_way = self.0.lock();
        if under_way.contains_key(&name) {
            return;
        }
        // A variant does not wait out the pause after earlier failures.
        let upstream = Upstream::new(server.variant(launch.endpoint, None), Sharing::Dedicated);
        under_way.insert(name.clone(), upstream.clone());
        let trials = self.clone();
        tokio::spawn(async move {
            upstream.request(greeting(), &Caller::nobody()).await.ok();
            upstream.stop().await;
            trials.0.lock().remove(&name);
        });
    }

    pub fn is_under_way(&self, name: &str) -> bool {
        self.0.lock().contains_key(name)
    }

    pub async fn stop_all(&self) {
        let upstreams: Vec<_> = self.0.lock().values().cloned().collect();
        join_all(upstreams.iter().map(|upstream| upstream.stop())).await;
    }
}

fn greeting() -> Message {
    let version = WITH_SESSIONS[0];
    let params =
        format!(r#"{{"protocolVersion":"{version}","capabilities":{{}},"clientInfo":{IMPLEMENTATION}}}"#);
    Message::request("initialize", &params)
}
