//! The one way to fold a text, and the one way to read a stored one. Every front end comes through here.
//!
//! Await these futures on the workers. Dropping one stops its work.

mod files;
mod recent;

use std::sync::Arc;

pub use files::{keep_file, remove_orphans};
use foldout_detectors::clip;
pub use foldout_stages::internal::{Baseline, FollowUp, Reader, Request, Shown};
use foldout_stages::internal::{NewResult, in_file};
use foldout_stages::{Block, Error, Hints};
pub use recent::Project;
use recent::{Recent, names_several};
use serde_json::Value;

use crate::app::{App, LOCAL_OWNER};
use crate::clients::{self, Cut};
use crate::journal::{
    CallDetails, Delivered, Destination, Event, Journal, OpenCall, Outcome, SHELL_SERVER, SectionRead,
};
use crate::platform::allocator;

/// No foldout writes a reply this long, so such a text only looks like one.
const MAX_REPLY_BYTES: usize = 1 << 20;
/// An error may quote what the agent sent, and no explanation needs more than this.
const MAX_ERROR_BYTES: usize = 4000;

/// A text to fold, and what is known of it.
#[derive(Default)]
pub struct Source {
    pub text: String,
    /// The blocks that the text was joined from. None means one block without hints.
    pub blocks: Vec<Block>,
    /// The name of the proxy model.
    pub model: String,
    /// The view to give first. By default, the outline.
    pub request: Request,
    /// The reader asked for a fold, so a short text is folded too.
    pub is_requested: bool,
    /// The text is that of a tool error.
    pub is_error: bool,
    /// The text quotes data that a server marked as untrusted.
    pub is_untrusted: bool,
    /// The call that gave the text. If the text is folded, the call's end is recorded.
    pub call: Option<OpenCall>,
    /// A line that the front end has to say after the reply.
    pub postscript: Option<String>,
}

impl Source {
    /// The output of a command of foldout's, or of a client's built-in `tool`. `file_name` is a hint of its type.
    pub fn from_shell(
        tool: &str,
        arguments: &Value,
        text: String,
        file_name: Option<String>,
        model: &str,
    ) -> Self {
        let block = Block { range: 0..text.len(), title: None, hints: Hints { mime: None, file_name } };
        let details = CallDetails::local(LOCAL_OWNER, SHELL_SERVER, tool);
        let call = OpenCall::new(CallDetails {
            arguments: arguments.to_string(),
            cut: clients::shell_cut(false),
            ..details
        });
        Self { text, blocks: vec![block], model: model.to_owned(), call: Some(call), ..Self::default() }
    }

    /// The same, for a client that would have shown `cut` of it.
    pub fn cut_by(self, cut: Cut) -> Self {
        if let Some(call) = &self.call {
            call.set_cut(cut);
        }
        self
    }
}

/// What became of a [`Source`].
pub enum Fold {
    /// It is not to be folded. This is its text.
    Whole(String),
    Folded(Folded),
}

impl Fold {
    /// The text that the reader gets.
    pub fn into_text(self) -> String {
        match self {
            Self::Whole(text) => text,
            Self::Folded(folded) => folded.answer.text,
        }
    }
}

/// A text that has been stored, and what the reader gets in its place.
pub struct Folded {
    pub handle: String,
    pub answer: Answer,
}

/// What foldout itself says to a reader.
#[derive(Debug, Default)]
pub struct Answer {
    pub text: String,
    /// The MIME type and base64 of an image to send after the text.
    pub image: Option<(String, String)>,
    pub is_error: bool,
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<Shown> for Answer {
    fn from(Shown { reply, .. }: Shown) -> Self {
        Self { text: reply.to_string(), image: reply.image, is_error: false }
    }
}

/// The user of this machine, who reads on with `foldout read`.
pub fn shell_reader() -> Reader {
    Reader::new(LOCAL_OWNER, FollowUp::Shell)
}

/// Folds and reads under one config, and records that in a journal.
#[derive(Clone)]
pub struct Folder {
    app: Arc<App>,
    journal: Journal,
    project: Project,
}

impl Folder {
    pub fn new(app: Arc<App>, journal: Journal, project: Project) -> Self {
        Self { app, journal, project }
    }

    /// A folder with a journal of its own, for a command. [`close`](Self::close) it before exiting.
    pub fn for_command(app: Arc<App>) -> Self {
        Self::new(app, Journal::default(), Project::of_process())
    }

    /// Writes all that is still only in memory.
    pub async fn close(&self) {
        self.journal.close(&self.app).await;
    }

    /// Whether [`fold`](Self::fold) would fold `source`. An error if its model is unknown.
    pub fn would_fold(&self, reader: &Reader, source: &Source) -> Result<bool, Error> {
        let bytes = source.text.len();
        let is_wanted = source.is_requested || bytes > self.longest_whole(reader, source);
        let is_folded_already = bytes < MAX_REPLY_BYTES && foldout_stages::is_reply(&source.text);
        Ok(self.app.engine.folds(&source.model)? && is_wanted && !is_folded_already)
    }

    /// Stores `source` and gives the first view of it, if it is to be folded.
    pub async fn fold(&self, reader: &Reader, source: Source) -> Result<Fold, Error> {
        if !self.would_fold(reader, &source)? {
            return Ok(Fold::Whole(source.text));
        }
        let result_bytes = source.text.len();
        let may_come_whole = result_bytes <= self.limit(reader) && source.request.section.is_some();
        let whole = may_come_whole.then(|| source.text.clone());
        let result = NewResult {
            text: source.text,
            blocks: source.blocks,
            model: source.model,
            is_untrusted: source.is_untrusted,
        };
        let (handle, shown) = self.app.engine.put_and_show(reader, result, &source.request).await?;
        allocator::trim_after(result_bytes);
        self.ensure_readable(reader).await?;
        let (tool, arguments) =
            source.call.as_ref().and_then(OpenCall::tool_and_arguments).unwrap_or_default();
        self.remember(reader, &handle, &tool, &arguments).await;
        let (mut read, mut answer) = match shown {
            Ok(shown) => (SectionRead::of_one(&reader.owner, &handle, &source.request, &shown), shown.into()),
            Err(Error::BadQuery(problem)) if source.request.section.is_some() => {
                if let Some(whole) = whole {
                    return Ok(Fold::Whole(whole));
                }
                let error = self
                    .error(reader, &format!("The call ran, and its result is kept as {handle}.\n{problem}"));
                (SectionRead::failed(&reader.owner, &handle, &source.request, &error.text), error)
            }
            Err(error) => return Err(error),
        };
        if let Some(postscript) = &source.postscript {
            answer.text.extend(["\n", postscript]);
            read.set_text(&answer.text);
        }
        if let Some(call) = &source.call {
            let delivered = Delivered {
                result_bytes,
                shown_bytes: answer.text.len(),
                text: answer.text.clone(),
                handle: Some(handle.clone()),
                read: Some(Box::new(read)),
            };
            self.journal.end_call(&self.app, call, Outcome::of_result(source.is_error), delivered);
        }
        Ok(Fold::Folded(Folded { handle, answer }))
    }

    /// A view of `result`, which is a handle, several with commas, or `*`. It is recorded as a read by the agent.
    pub async fn read(&self, reader: &Reader, result: &str, request: &Request) -> Result<Shown, Error> {
        let shown = self.preview(reader, result, request).await;
        if let Ok(Shown { new_result: Some(handle), .. }) = &shown {
            let arguments = serde_json::json!({"result": result, "jq": request.jq});
            self.remember(reader, handle, "jq", &arguments.to_string()).await;
        }
        match &shown {
            Ok(shown) => self.record_shown(reader, result, request, shown),
            // That reply may be another's to give: a foldout behind this one, or the tool when it is run again.
            Err(Error::UnknownResult(_)) => {
                self.record(SectionRead::failed(&reader.owner, result, request, ""))
            }
            Err(error) => {
                let text = self.error(reader, &error.to_string()).text;
                self.record(SectionRead::failed(&reader.owner, result, request, &text));
            }
        }
        shown
    }

    /// What [`read`](Self::read) would give, for a person who looks on or for a program. Nothing is recorded.
    pub async fn preview(&self, reader: &Reader, result: &str, request: &Request) -> Result<Shown, Error> {
        let result = result.trim();
        if !names_several(result) {
            return self.app.engine.show(reader, result, request).await;
        }
        let selection = self.recent(reader).select(result).await?;
        self.app.engine.show_several(reader, &selection, request).await
    }

    /// Writes all of a view to a file, and gives the reply that names it.
    pub async fn write_file(
        &self,
        reader: &Reader,
        result: &str,
        request: &Request,
    ) -> anyhow::Result<Shown> {
        anyhow::ensure!(
            reader.owner == LOCAL_OWNER,
            "to_file is only for the user who runs foldout, since the file is on that machine. Read in pages instead."
        );
        // The file of several results goes with the first.
        let first = result.split(',').map(str::trim).find(|handle| !handle.is_empty()).unwrap_or_default();
        anyhow::ensure!(!first.is_empty() && !names_several(first), "to_file takes handles, and not *.");
        let whole_request = Request { all: true, raw: true, page: None, max_bytes: None, ..request.clone() };
        let whole = self.preview(reader, result, &whole_request).await?;
        let (whole, path) = files::write(&self.app, first, whole).await?;
        let shown = in_file(whole, &path.to_string_lossy());
        self.record_shown(reader, result, request, &shown);
        Ok(shown)
    }

    /// Records that the answer to `request` went to a tool, and not to the agent.
    pub fn record_passing(&self, reader: &Reader, result: &str, request: &Request, destination: Destination) {
        for handle in result.split(',') {
            self.record(SectionRead::passed(&reader.owner, handle, request, destination.clone()));
        }
    }

    fn record_shown(&self, reader: &Reader, result: &str, request: &Request, shown: &Shown) {
        self.record(match names_several(result.trim()) {
            true => SectionRead::of_several(&reader.owner, request, shown),
            false => SectionRead::of_one(&reader.owner, result, request, shown),
        });
    }

    fn record(&self, read: SectionRead) {
        self.journal.push(&self.app, Event::Read(read));
    }

    /// Lists a new result for `*`. Another process may ask at once, so this cannot wait in the journal.
    async fn remember(&self, reader: &Reader, handle: &str, tool: &str, arguments: &str) {
        let kind = self.app.engine.type_of(&reader.owner, handle).await.unwrap_or_default();
        let call = format!("{tool} {}", self.journal.masked(&self.app, arguments));
        if let Err(error) = self.recent(reader).add(handle, call.trim(), kind).await {
            tracing::warn!("a result is not listed among the recent ones: {error}");
        }
        // To make room for it, others may have been evicted.
        files::remove_orphans(&self.app).await;
    }

    fn recent<'a>(&'a self, reader: &'a Reader) -> Recent<'a> {
        Recent { store: &*self.app.store, owner: &reader.owner, project: &self.project }
    }

    /// An error for `reader`, cut to its limit like any other reply.
    pub fn error(&self, reader: &Reader, text: &str) -> Answer {
        let text = clip(text, self.limit(reader).min(MAX_ERROR_BYTES)).into_owned();
        Answer { text, image: None, is_error: true }
    }

    /// The longest text that is not folded. A reader who asks for a part gets that of any text that is
    /// longer than an outline, but for an error.
    pub fn longest_whole(&self, reader: &Reader, source: &Source) -> usize {
        let asks_for_part = source.request.find.is_some() || source.request.section.is_some();
        let limit = self.limit(reader);
        if asks_for_part && !source.is_error { limit.min(self.app.config.max_outline_bytes) } else { limit }
    }

    fn limit(&self, reader: &Reader) -> usize {
        reader.limit.unwrap_or_else(|| self.app.config.reply_bytes())
    }

    /// Fails if `reader` could not read what was just stored. A shell reads on in another process, which
    /// cannot see what a failing store keeps in this one's memory.
    async fn ensure_readable(&self, reader: &Reader) -> Result<(), Error> {
        if reader.follow_up != FollowUp::Shell {
            return Ok(());
        }
        let status = self.app.store.status().await;
        match status.fault {
            None => Ok(()),
            Some(fault) => Err(Error::Failed(format!(
                "the store cannot keep it: {fault}. Repair {}, or set FOLDOUT_HOME to a directory that can be written",
                status.location
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::testing;

    const LIMIT: usize = 1000;

    fn reader() -> Reader {
        Reader { limit: Some(LIMIT), ..Reader::new("owner", FollowUp::SectionParameter) }
    }

    fn source(text: String, model: &str) -> Source {
        Source { text, model: model.to_owned(), ..Source::default() }
    }

    #[test]
    fn a_text_folds_if_it_is_long_or_asked_for_and_is_no_reply() {
        let (app, _home) = testing::app("");
        let folder = Folder::for_command(app);
        let long = "x".repeat(LIMIT + 1);
        let reply = format!("[foldout result=abc view=text]\n{long}");
        let cases = [
            (source("x".repeat(LIMIT), "tree"), false),
            (source(long.clone(), "tree"), true),
            (source(long, "passthrough"), false),
            (Source { is_requested: true, ..source("x".to_owned(), "tree") }, true),
            (source(reply.clone(), "tree"), false),
            (source(reply + &"x".repeat(MAX_REPLY_BYTES), "tree"), true),
        ];
        for (number, (source, folds)) in cases.iter().enumerate() {
            assert_eq!(folder.would_fold(&reader(), source).unwrap(), *folds, "case {number}");
        }
    }

    #[test]
    fn an_error_is_cut_to_the_readers_limit() {
        let (app, _home) = testing::app("");
        let answer = Folder::for_command(app).error(&reader(), &"é".repeat(LIMIT));
        assert!(answer.is_error);
        assert!(answer.text.len() <= LIMIT);
    }
}
