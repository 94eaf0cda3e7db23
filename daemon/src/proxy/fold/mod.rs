//! Folds one result. Whatever goes wrong here, the result can still be passed on whole.

mod content;
pub mod hints;

use std::sync::Arc;

use foldout_mcp::{Message, json};
use foldout_stages::{Error, Query, Reply};

use super::own::PREFIX;
use crate::app::App;
use crate::platform::runtime::offload;
use crate::tools::read::READ_SECTION;
pub use content::{Content, Shape};

/// No foldout writes a reply this long, so such a text only looks like one.
const LONGEST_REPLY: usize = 1 << 20;

/// How to fold a result.
#[derive(Clone)]
pub struct Folding {
    pub app: Arc<App>,
    pub owner: String,
    pub model: String,
    pub shape: Shape,
    /// A longer text is folded.
    pub limit: usize,
    pub file_name: Option<String>,
    /// The section to show in place of the top.
    pub section: Option<String>,
    /// The handle of the same call's previous result.
    pub since: Option<String>,
    /// Whether `read_section` is listed under another name.
    pub is_reader_renamed: bool,
}

/// What became of a result that was folded.
pub struct Folded {
    pub handle: String,
    pub result_bytes: usize,
    pub shown: String,
    pub is_error: bool,
}

impl Folding {
    /// `message`, with the result at `path` in its body folded if that is too long.
    pub async fn apply(self, message: Message, path: &'static [&'static str]) -> (Message, Option<Folded>) {
        if message.body().len() <= self.limit {
            return (message, None);
        }
        let message = Arc::new(message);
        let original = message.clone();
        let outcome = offload(async move {
            let Some((result, folded)) = self.fold(original.find(path).unwrap_or_default()).await? else {
                return Ok(None);
            };
            anyhow::Ok(Some((original.with(path, &result), folded)))
        });
        match outcome.await.flatten() {
            Ok(Some((folded_message, folded))) => return (folded_message, Some(folded)),
            Ok(None) => {}
            Err(error) => tracing::warn!("a result is passed on whole, since folding it failed: {error:#}"),
        }
        (Arc::unwrap_or_clone(message), None)
    }

    async fn fold(&self, result: &str) -> anyhow::Result<Option<(String, Folded)>> {
        let Some(content) = Content::parse(self.shape, result) else { return Ok(None) };
        let (mut text, mut blocks) = content.text(self.file_name.as_deref());
        content.add_structured(&mut text, &mut blocks);
        let result_bytes = text.len();
        if result_bytes <= self.limit || (result_bytes < LONGEST_REPLY && foldout_stages::is_reply(&text)) {
            return Ok(None);
        }
        let blocks = content::as_records(&text, blocks);
        let query = Query {
            reply_limit: Some(self.limit),
            section: self.section.clone(),
            since: self.since.clone().filter(|_| self.section.is_none()),
            ..Query::default()
        };
        let (handle, read) =
            self.app.engine.put_and_read(&self.owner, text, blocks, &self.model, &query).await?;
        let (reply, is_wrong_section) = self.shown(&handle, read)?;
        let folded = Folded { handle, result_bytes, shown: reply.to_string(), is_error: content.is_error() };
        let result = content.replaced_by(&reply);
        Ok(Some((if is_wrong_section { json::with(&result, &["isError"], "true") } else { result }, folded)))
    }

    /// What the agent is shown, and whether that is an error about the section that it asked for.
    fn shown(&self, handle: &str, read: Result<Reply, Error>) -> Result<(Reply, bool), Error> {
        if self.section.is_some() {
            return match read {
                Err(Error::BadQuery(problem)) => {
                    let header = format!("The call ran, and its result is kept as {handle}.");
                    Ok((Reply { header, body: problem, image: None, sections: Vec::new() }, true))
                }
                outcome => Ok((outcome?, false)),
            };
        }
        let mut reply = read?;
        let mention = reply.body.rfind(&format!("{READ_SECTION}(result=\"{handle}\""));
        if let Some(at) = mention.filter(|_| self.is_reader_renamed) {
            reply.body.insert_str(at, PREFIX);
        }
        Ok((reply, false))
    }
}
