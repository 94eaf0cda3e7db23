//! The clients of one upstream.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::{Client, Message};

pub struct Audience {
    /// Whether there may be several clients, which must not hear of each other.
    pub is_shared: bool,
    members: Mutex<Vec<Member>>,
}

struct Member {
    client: Weak<Client>,
    /// The resources that it has subscribed to.
    uris: HashSet<String>,
}

impl Member {
    fn is_subscribed_to(&self, uri: &str) -> bool {
        self.uris.iter().any(|subscribed| uri.starts_with(subscribed))
    }
}

impl Audience {
    pub fn new(is_shared: bool) -> Arc<Self> {
        Arc::new(Self { is_shared, members: Mutex::default() })
    }

    /// Lets `client` hear what concerns everyone, for as long as it exists.
    pub fn join(&self, client: &Arc<Client>) {
        self.with_member(client, |_| ());
    }

    pub fn set_subscribed(&self, client: &Arc<Client>, uri: &str, is_subscribed: bool) {
        self.with_member(client, |member| {
            if is_subscribed { member.uris.insert(uri.to_owned()) } else { member.uris.remove(uri) }
        });
    }

    /// The resources that anyone has subscribed to.
    pub fn uris(&self) -> HashSet<String> {
        let members = self.members.lock();
        let present = members.iter().filter(|member| member.client.strong_count() > 0);
        present.flat_map(|member| member.uris.iter().cloned()).collect()
    }

    pub fn clients(&self) -> Vec<Arc<Client>> {
        self.members.lock().iter().filter_map(|member| member.client.upgrade()).collect()
    }

    /// Tells of a change: that of a list to everyone, that of a resource to its subscribers.
    pub async fn announce(&self, change: Message) {
        if !self.is_shared {
            if let Some(client) = self.clients().pop() {
                client.send(change).await;
            }
            return;
        }
        let uri = change.find_text(&["uri"]);
        for member in self.members.lock().iter() {
            if uri.as_ref().is_none_or(|uri| member.is_subscribed_to(uri))
                && let Some(client) = member.client.upgrade()
            {
                client.offer(change.clone());
            }
        }
    }

    fn with_member<T>(&self, client: &Arc<Client>, change: impl FnOnce(&mut Member) -> T) -> T {
        let mut members = self.members.lock();
        members.retain(|member| member.client.strong_count() > 0);
        let known = members.iter().position(|member| member.client.as_ptr() == Arc::as_ptr(client));
        let at = known.unwrap_or_else(|| {
            members.push(Member { client: Arc::downgrade(client), uris: HashSet::new() });
            members.len() - 1
        });
        change(&mut members[at])
    }
}

/// Whether a notification tells of a change that any client may hear of.
pub fn is_change(method: &str) -> bool {
    method.ends_with("/list_changed") || method == "notifications/resources/updated"
}
