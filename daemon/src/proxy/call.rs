//! A call to a server's tool: its `section` parameter, its result, and the task that may bring that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use foldout_mcp::json::{self, Object};
use foldout_mcp::{Caller, Kind, Message, Upstream};
use foldout_stages::{Error, Query};

use super::backend::Target;
use super::catalog::{Facts, SECTION, SPARE_SECTION, SectionOwner};
use super::fold::{Folded, Folding, Shape, hints};
use super::own::{tool_error, tool_result};
use super::recent::Recent;
use super::shown::{Shown, shortened};
use super::{Generation, Session, fingerprint};
use crate::app::App;
use crate::journal::{Event, FinishedCall, Outcome};
use crate::platform::runtime::offload;
use crate::tools::ToolsetName;
use crate::tools::read::{self, CLIENT_ARGUMENT, READ_SECTION};

/// A longer result is not looked into on the relay's thread, and is recorded by its size if it is not folded.
pub const READ_ON_RELAY: usize = 256 << 10;

/// The handle of the latest folded result of each call.
pub type LatestResults = Recent<blake3::Hash, String>;

/// A call that is on its way, or whose task is.
pub struct Call {
    pub target: Target,
    /// The name that the client used.
    listed_name: String,
    /// The request as the server got it.
    request: Message,
    /// Absent if the result is to be left as it is.
    model: Option<String>,
    section: Option<String>,
    started: (SystemTime, Instant),
    /// A task's result can be fetched many times, and is recorded once.
    is_recorded: AtomicBool,
}

impl Call {
    fn arguments(&self) -> &str {
        self.request.find(&["arguments"]).filter(|arguments| arguments.starts_with('{')).unwrap_or("{}")
    }

    /// The same for every repeat of this call.
    fn key(&self) -> blake3::Hash {
        let (server, tool) =
            (json::quote(&self.target.upstream.server().name), json::quote(&self.target.name));
        fingerprint(&json::array([server, tool, json::without(self.arguments(), &[CLIENT_ARGUMENT])]))
    }
}

/// How far a reply to `tools/call` has taken the call.
enum Progress {
    Done,
    /// The result will come through the task with this id.
    Task(String),
    /// The client has to make the call again, with more input.
    Interim,
}

impl Progress {
    fn of(reply: &Message) -> Self {
        // Only a result is this long. Anything else that is has no text, and so is left as it is.
        let short = Some(reply.body()).filter(|body| body.len() <= READ_ON_RELAY);
        let Some(result) = short.and_then(Object::parse) else { return Self::Done };
        let task = match result.text("resultType").as_deref() {
            Some("task") => result.text("taskId"),
            Some("complete") => None,
            Some(_) => return Self::Interim,
            None => result.get("task").and_then(|task| json::find_text(task, &["taskId"])),
        };
        task.map_or(Self::Done, |task| Self::Task(task.into_owned()))
    }
}

/// The proxy model for `target`, unless it is one that does not fold.
pub fn folding_model<'a>(app: &'a App, target: &Target) -> Option<&'a str> {
    let model = app.config.model_for(&target.upstream.server().name, &target.name);
    app.engine.folds(model).unwrap_or(false).then_some(model)
}

/// Whether `request` lets its result be folded.
pub fn allows_folding(request: &Message) -> bool {
    request.find(&["_meta", "foldout/fold"]) != Some("false")
}

impl Session {
    /// Answers `tools/call`.
    pub(super) async fn call_tool(
        self: &Arc<Self>,
        generation: &Generation,
        request: Message,
        caller: &Caller,
    ) -> Option<Message> {
        let app = &generation.app;
        let Some(listed_name) = request.find_text(&["name"]).map(String::from) else {
            return Box::pin(self.backend.reply_to(app, request, caller)).await;
        };
        if let Some(tool) = self.own_tool(generation, &listed_name, &request).await {
            return Box::pin(self.call_own(app, tool, request, caller)).await;
        }
        let target = match self.backend.tool(app, &listed_name, &request).await {
            Ok(target) => target,
            Err(error) => return Some(*error),
        };
        let mut call = Call {
            request: if target.name == listed_name {
                request
            } else {
                request.with(&["name"], &json::quote(&target.name))
            },
            model: folding_model(app, &target).map(str::to_owned),
            target,
            listed_name,
            section: None,
            started: (SystemTime::now(), Instant::now()),
            is_recorded: AtomicBool::new(false),
        };
        let names_section =
            [SECTION, SPARE_SECTION].iter().any(|name| json::find(call.arguments(), &[name]).is_some());
        if call.model.is_some()
            && names_section
            && let Some(reply) = Box::pin(self.take_section(generation, &mut call, caller)).await
        {
            return Some(reply);
        }
        let Some(reply) = call.target.upstream.reply_to(call.request.clone(), caller).await else {
            self.record(app, &call, Outcome::Cancelled, Shown::default());
            return None;
        };
        match Progress::of(&reply) {
            Progress::Done => return Some(self.finish(generation, &call, reply, &[]).await),
            Progress::Task(task) => self.tasks.insert(task, Arc::new(call)),
            Progress::Interim => {}
        }
        Some(reply)
    }

    /// Takes our parameter out of `call`. Gives the reply if the tool is then not to be run.
    async fn take_section(
        self: &Arc<Self>,
        generation: &Generation,
        call: &mut Call,
        caller: &Caller,
    ) -> Option<Message> {
        let facts = self.facts(generation, &call.listed_name, &call.request).await.unwrap_or_default();
        if facts.has_ui {
            return None;
        }
        self.strip_section(call, &facts);
        let section = call.section.clone()?;
        if let Some(handle) = self.latest.get(&call.key()) {
            let context = self.context(&generation.app, &call.request, caller);
            let query = Query { section: Some(section), ..Query::default() };
            let reply = match offload(async move { read::read(&context, &handle, query).await }).await {
                Ok(Ok(reply)) => Some(reply.into()),
                Ok(Err(Error::UnknownResult(_))) => None,
                Ok(Err(error)) => Some(tool_error(&error.to_string())),
                Err(error) => Some(tool_error(&format!("{error:#}"))),
            };
            if let Some(reply) = reply {
                return Some(call.request.answer(&tool_result(reply)));
            }
        }
        let advice = format!(
            "No result of this call is stored, and the tool was not run, since it may change things. \
            Call it without `{}` to run it.",
            if facts.section == SectionOwner::Tool { SPARE_SECTION } else { SECTION }
        );
        (!facts.is_read_only).then(|| call.request.answer(&tool_result(tool_error(&advice))))
    }

    fn strip_section(&self, call: &mut Call, facts: &Facts) {
        let original = call.request.clone();
        let Some(mut arguments) = original.find(&["arguments"]).and_then(Object::parse) else { return };
        let spare = (!facts.has_spare_section).then(|| arguments.remove(SPARE_SECTION)).flatten();
        let keeping_section = original.with(&["arguments"], &arguments.to_json());
        let mut section = (facts.section != SectionOwner::Tool).then(|| arguments.remove(SECTION)).flatten();
        call.request = original.with(&["arguments"], &arguments.to_json());
        if facts.section == SectionOwner::Unlisted && self.latest.get(&call.key()).is_none() {
            (call.request, section) = (keeping_section, None);
        }
        call.section =
            spare.iter().chain(&section).find_map(|value| read::given(&serde_json::from_str(value).ok()?));
    }

    /// The server that has the task which `request` is about, if it began in this session.
    pub(super) fn task_server(&self, request: &Message) -> Option<Arc<Upstream>> {
        Some(self.tasks.get(request.find_text(&["taskId"])?.as_ref())?.target.upstream.clone())
    }

    /// Folds the result at `path` in `message`, if it is that of a known task.
    pub(super) async fn finish_task(
        &self,
        task: &str,
        message: Message,
        path: &'static [&'static str],
    ) -> Message {
        match self.tasks.get(task).filter(|_| message.find(path).is_some()) {
            Some(call) => self.finish(&self.hub.generation(), &call, message, path).await,
            None => message,
        }
    }

    /// Folds the result at `path` in `message` if need be, and records the call.
    async fn finish(
        &self,
        generation: &Generation,
        call: &Call,
        message: Message,
        path: &'static [&'static str],
    ) -> Message {
        let app = &generation.app;
        if message.kind() == Kind::Error {
            let shown = Shown::of_text(message.find_text(&["message"]).unwrap_or_default().into_owned());
            self.record(app, call, Outcome::Failed, shown);
            return message;
        }
        let (message, folded) = match message.body().len() > self.reply_limit(app, &call.request) {
            true => Box::pin(self.fold(generation, call, message, path)).await,
            false => (message, None),
        };
        let (shown, is_error) = match folded {
            Some(Folded { handle, result_bytes, shown, is_error }) => {
                self.latest.insert(call.key(), handle.clone());
                (
                    Shown { result_bytes, shown_bytes: shown.len(), text: shown, handle: Some(handle) },
                    is_error,
                )
            }
            None => Shown::of_result(message.find(path).unwrap_or_default()),
        };
        // An older result must not be read as if it were this one.
        if shown.handle.is_none() && !is_error && !self.latest.is_empty() {
            self.latest.remove(&call.key());
        }
        self.record(app, call, if is_error { Outcome::ToolError } else { Outcome::Succeeded }, shown);
        message
    }

    async fn fold(
        &self,
        generation: &Generation,
        call: &Call,
        message: Message,
        path: &'static [&'static str],
    ) -> (Message, Option<Folded>) {
        let Some(model) = call.model.as_deref().filter(|_| allows_folding(&call.request)) else {
            return (message, None);
        };
        if self.facts(generation, &call.listed_name, &call.request).await.is_some_and(|facts| facts.has_ui) {
            return (message, None);
        }
        let folding = Folding {
            file_name: hints::file_name(call.arguments()),
            section: call.section.clone(),
            since: self.latest.get(&call.key()).filter(|_| !call.is_recorded.load(Ordering::Relaxed)),
            ..self.folding(&generation.app, &call.request, model, Shape::Tool)
        };
        folding.apply(message, path).await
    }

    pub(super) fn folding(&self, app: &Arc<App>, request: &Message, model: &str, shape: Shape) -> Folding {
        Folding {
            app: app.clone(),
            owner: self.owner.clone(),
            model: model.to_owned(),
            shape,
            limit: self.reply_limit(app, request),
            file_name: None,
            section: None,
            since: None,
            is_reader_renamed: self.is_taken(READ_SECTION),
        }
    }

    fn record(&self, app: &Arc<App>, call: &Call, outcome: Outcome, shown: Shown) {
        if call.is_recorded.swap(true, Ordering::Relaxed) {
            return;
        }
        let finished = FinishedCall {
            owner: self.owner.clone(),
            context_id: self.context_id.clone(),
            server: self.server_label(app, &call.target.upstream),
            tool: call.target.name.clone(),
            arguments: shortened(call.arguments()),
            outcome,
            started: call.started.0,
            elapsed: call.started.1.elapsed(),
            result_bytes: shown.result_bytes,
            shown_bytes: shown.shown_bytes,
            handle: shown.handle,
            shown: shown.text,
            for_narrative: self.toolsets(app).contains(&ToolsetName::Narrative),
        };
        tracing::debug!(
            finished.server,
            finished.tool,
            ?outcome,
            finished.result_bytes,
            finished.shown_bytes,
            "called"
        );
        self.hub.journal.push(app, Event::Call(finished));
    }
}
