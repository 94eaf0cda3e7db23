//! The lists that a server has, and how to fetch all of one.

use std::collections::HashSet;

use anyhow::bail;
use foldout_mcp::{Caller, Kind, Message, Upstream, code, json};

/// A list with more pages than this is taken to be endless.
const MAX_PAGES: usize = 1000;

/// One kind of list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct List {
    pub method: &'static str,
    /// The member of the result that holds the items.
    pub key: &'static str,
    /// The member by which requests name an item.
    pub identity: &'static str,
}

pub const TOOLS: List = List { method: "tools/list", key: "tools", identity: "name" };
pub const PROMPTS: List = List { method: "prompts/list", key: "prompts", identity: "name" };
pub const RESOURCES: List = List { method: "resources/list", key: "resources", identity: "uri" };
pub const TEMPLATES: List =
    List { method: "resources/templates/list", key: "resourceTemplates", identity: "uriTemplate" };
pub const ALL: [List; 4] = [TOOLS, PROMPTS, RESOURCES, TEMPLATES];

impl List {
    /// What the list is of: `tools`, `prompts` or `resources`.
    pub fn subject(self) -> &'static str {
        self.method.split('/').next().unwrap_or_default()
    }

    /// The notification that this list has changed.
    pub fn changed(self) -> Message {
        Message::notification(&format!("notifications/{}/list_changed", self.subject()), "{}")
    }

    /// The items on every page, of which `request` asks for the first. A server without this list has none.
    ///
    /// An empty cursor is a cursor like any other. Some servers end a list with one all the same, and
    /// then refuse it or start again.
    pub async fn fetch_all(self, upstream: &Upstream, mut request: Message) -> anyhow::Result<Vec<String>> {
        let mut items = Vec::new();
        let mut earlier = HashSet::new();
        let mut followed = HashSet::new();
        for _ in 0..MAX_PAGES {
            let page = upstream.request(request.clone(), &Caller::nobody()).await?;
            let may_be_past_end = request.find(&["cursor"]) == Some(r#""""#);
            if page.kind() == Kind::Error
                && page.error_code() != Some(code::METHOD_NOT_FOUND)
                && !may_be_past_end
            {
                bail!("{} failed: {}", self.method, page.find_text(&["message"]).unwrap_or_default());
            }
            let mut listed = page.find(&[self.key]).and_then(json::items).unwrap_or_default();
            listed.retain(|item| !earlier.contains(self.identify(item)));
            earlier.extend(listed.iter().map(|item| self.identify(item).to_owned()));
            items.extend(listed.into_iter().map(str::to_owned));
            match page.find(&["nextCursor"]) {
                Some(cursor) if cursor != "null" && followed.insert(cursor.to_owned()) => {
                    request = request.with(&["cursor"], cursor);
                }
                _ => break,
            }
        }
        Ok(items)
    }

    fn identify(self, item: &str) -> &str {
        json::find(item, &[self.identity]).unwrap_or(item)
    }
}
