//! What the other foldout crates use beyond the released interface. It may change in any release.

use std::ops::Range;

use crate::{Block, Engine, Error, Query, Reply};

/// Who a reply is written for.
#[derive(Clone, Debug)]
pub struct Reader {
    /// Whose results may be read.
    pub owner: String,
    /// How this reader asks for more, which an outline's footer names.
    pub follow_up: FollowUp,
    /// The most bytes in a reply, in place of [`crate::Settings::max_reply_bytes`].
    pub limit: Option<usize>,
}

/// How a reader asks for more of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FollowUp {
    /// With the tool of this name, usually `read_section`.
    Tool(String),
    /// With `foldout read`.
    Shell,
    /// Only by repeating the call with its `section` parameter.
    SectionParameter,
}

/// What a reader asks for. Empty strings and zeros mean absent.
#[derive(Clone, Debug, Default)]
pub struct Request {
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
    /// The whole body however long, never an outline or a page.
    pub all: bool,
    /// The handle of the previous result of the same call, to mark what changed since.
    pub since: Option<String>,
}

/// A result to be stored.
#[derive(Clone, Debug)]
pub struct NewResult {
    /// All of its text.
    pub text: String,
    /// The blocks that the text was joined from.
    pub blocks: Vec<Block>,
    /// The name of the proxy model.
    pub model: String,
}

/// A reply, and what it shows.
#[derive(Clone, Debug)]
pub struct Shown {
    /// What the reader is sent.
    pub reply: Reply,
    /// The header's `view`.
    pub view: &'static str,
    /// The bytes of the stored text that the reply quotes.
    pub ranges: Vec<Range<usize>>,
}

/// Text taken out of a stored result, for use by a program.
#[derive(Clone, Debug)]
pub struct Extract {
    /// The text, with no header.
    pub text: String,
    /// Whether its server marked it as untrusted. Whatever is shown of it must say so.
    pub is_untrusted: bool,
}

fn query(reader: &Reader, request: &Request) -> Query {
    let Request { section, search, jq, page, max_bytes, all, since } = request.clone();
    let shell = reader.follow_up == FollowUp::Shell;
    Query { section, search, jq, page, max_bytes, all, since, reply_limit: reader.limit, shell }
}

fn shown(reply: Reply) -> Shown {
    let views = ["outline", "matches", "values"];
    let view = views.into_iter().find(|view| reply.header.contains(&format!(" view={view}")));
    Shown { reply, view: view.unwrap_or("text"), ranges: Vec::new() }
}

#[doc(hidden)]
impl Engine {
    /// A view of a stored result, written for `reader`. Dropping the future stops its work.
    pub async fn show(&self, reader: &Reader, handle: &str, request: &Request) -> Result<Shown, Error> {
        self.read(&reader.owner, handle, &query(reader, request)).await.map(shown)
    }

    /// Stores a result and gives its handle, with the first view of it. Dropping the future stops its work.
    pub async fn put_and_show(
        &self,
        reader: &Reader,
        result: NewResult,
        request: &Request,
    ) -> Result<(String, Result<Shown, Error>), Error> {
        let query = query(reader, request);
        let (handle, reply) =
            self.put_and_read(&reader.owner, result.text, result.blocks, &result.model, &query).await?;
        Ok((handle, reply.map(shown)))
    }

    /// As [`Engine::records`], with what is known of their origin.
    pub async fn extract_records(
        &self,
        owner: &str,
        handle: &str,
        section: Option<&str>,
    ) -> Result<Extract, Error> {
        let text = self.records(owner, handle, section).await?;
        let top = self.read(owner, handle, &Query::default()).await?;
        Ok(Extract { text, is_untrusted: top.header.contains(" untrusted=") })
    }
}
