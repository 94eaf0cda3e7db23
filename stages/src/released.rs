//! The methods and types that outside programs use, as thin wrappers around the engine's own.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldout_cache::Store;
use foldout_llm::Chat;

use crate::engine::{Engine, NewResult};
use crate::error::Error;
use crate::render::{FollowUp, Reader, Reply};
use crate::settings::Settings;
use crate::tree::Block;
use crate::views::Request;
use crate::views::browse::{self, Child};
use crate::work::Workload;

/// The owner of work whose caller names none.
const NO_OWNER: &str = "";

/// The arguments of `read_section`, and who is asking. Empty strings and zeros mean absent.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// `raw`, `requirements`, ids, lines, a JSON Pointer or a name.
    pub section: Option<String>,
    /// Words, `"a phrase"` or `/regex/`.
    pub search: Option<String>,
    /// A jq program.
    pub jq: Option<String>,
    /// From 1.
    pub page: Option<usize>,
    /// The limit for this reply.
    pub max_bytes: Option<usize>,
    /// The client's own limit, in place of [`Settings::max_reply_bytes`].
    pub reply_limit: Option<usize>,
    /// The whole body however long, never an outline or a page: `foldout read --all`.
    pub all: bool,
    /// The handle of the previous result of the same call, to mark what changed since.
    pub since: Option<String>,
    /// The reader has a shell and no tool, so an outline tells it to run `foldout read`.
    pub shell: bool,
}

impl Query {
    fn reader(&self, owner: &str) -> Reader {
        let follow_up = if self.shell { FollowUp::Shell } else { FollowUp::Tool("read_section".into()) };
        Reader { limit: self.reply_limit, ..Reader::new(owner, follow_up) }
    }

    fn request(&self) -> Request {
        let Self { section, search, jq, page, max_bytes, all, since, .. } = self.clone();
        Request { section, search, jq, page, max_bytes, all, since, ..Request::default() }
    }
}

impl Engine {
    /// Fails if a proxy model in `settings` is badly configured. Does no I/O.
    pub fn new(
        store: Arc<dyn Store>,
        chat: Option<Arc<dyn Chat>>,
        settings: Settings,
    ) -> Result<Self, Error> {
        Self::with_stages(store, chat, settings, &BTreeMap::new())
    }

    /// Stores `text` and gives its handle. No `blocks` means one block without hints.
    pub async fn put(
        &self,
        owner: &str,
        text: String,
        blocks: Vec<Block>,
        model: &str,
    ) -> Result<String, Error> {
        self.store(owner, NewResult { text, blocks, model: model.into(), is_untrusted: false }).await
    }

    /// A view of a stored result. The first outline is the read of an empty query.
    pub async fn read(&self, owner: &str, handle: &str, query: &Query) -> Result<Reply, Error> {
        Ok(self.show(&query.reader(owner), handle, &query.request()).await?.reply)
    }

    /// [`Engine::put`] and the first [`Engine::read`], side by side. It ends once the text is stored.
    pub async fn put_and_read(
        &self,
        owner: &str,
        text: String,
        blocks: Vec<Block>,
        model: &str,
        query: &Query,
    ) -> Result<(String, Result<Reply, Error>), Error> {
        let result = NewResult { text, blocks, model: model.into(), is_untrusted: false };
        let (handle, shown) = self.put_and_show(&query.reader(owner), result, &query.request()).await?;
        Ok((handle, shown.map(|shown| shown.reply)))
    }

    /// The number of children of `section`, and those of them in `window`.
    pub async fn children(
        &self,
        owner: &str,
        handle: &str,
        section: Option<&str>,
        window: Range<usize>,
    ) -> Result<(usize, Vec<Child>), Error> {
        let section = section.map(str::to_owned);
        self.inspect(owner, handle, Workload::Read, move |context| {
            browse::children(context.tree, section.as_deref(), &window)
        })
        .await
    }

    /// The id of the narrowest section or range of siblings that `lines`, such as `L10-50`, lie in.
    pub async fn overlapping(&self, owner: &str, handle: &str, lines: &str) -> Result<String, Error> {
        let lines = lines.to_owned();
        self.inspect(owner, handle, Workload::Read, move |context| browse::overlapping(context.tree, &lines))
            .await
    }

    /// The array of objects or the table at `section` (absent: the main one), as JSON text.
    pub async fn records(&self, owner: &str, handle: &str, section: Option<&str>) -> Result<String, Error> {
        Ok(self.extract_records(owner, handle, section).await?.text)
    }

    /// Runs a jq program over one JSON text, within the limits. Gives one compact JSON value a line.
    pub async fn jq(&self, program: &str, input: String) -> Result<String, Error> {
        self.jq_for(NO_OWNER, program, input).await
    }
}
