//! The lists that a server has, and how to fetch all of one.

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
    /// The notification that this list has changed.
    pub fn changed(self) -> Message {
        let subject = self.method.split('/').next().unwrap_or_default();
        Message::notification(&format!("notifications/{subject}/list_changed"), "{}")
    }

    /// The items on every page, of which `request` asks for the first. A server without this list has none.
    pub async fn fetch_all(self, upstream: &Upstream, mut request: Message) -> anyhow::Result<Vec<String>> {
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = upstream.request(request.clone(), &Caller::nobody()).await?;
            if page.kind() == Kind::Error && page.error_code() != Some(code::METHOD_NOT_FOUND) {
                bail!("{} failed: {}", self.method, page.find_text(&["message"]).unwrap_or_default());
            }
            let listed = page.find(&[self.key]).and_then(json::items).unwrap_or_default();
            items.extend(listed.into_iter().map(str::to_owned));
            let Some(cursor) = next_cursor(&page, &request) else { break };
            request = request.with(&["cursor"], cursor);
        }
        Ok(items)
    }
}

/// The cursor of the page after `page`, as JSON. One that repeats that of `request` leads nowhere.
fn next_cursor<'a>(page: &'a Message, request: &Message) -> Option<&'a str> {
    let cursor = page.find(&["nextCursor"])?;
    let is_end = matches!(cursor, "null" | r#""""#) || request.find(&["cursor"]) == Some(cursor);
    (!is_end).then_some(cursor)
}
