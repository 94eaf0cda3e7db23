//! One client's conversation with its servers: sends each request its way, by method.

use std::sync::Arc;

use async_trait::async_trait;
use foldout_detectors::clip;
use foldout_mcp::revision::SERVER_INFO;
use foldout_mcp::{Caller, Client, Kind, Message, json};

use super::content::{Location, Shape};
use super::context::{Context, LatestResults, SessionState, quirks_named_in};
use super::fold::Folding;
use super::relay::{Handler, Requester};
use super::tasks::Task;
use super::{pipeline, policy, tool_list};
use crate::app::CurrentApp;
use crate::folder::Project;
use crate::journal::Journal;
use crate::servers::Backend;

/// How much is kept of the name that a server gives itself.
const MAX_SERVER_NAME_BYTES: usize = 80;

pub struct Session {
    app: CurrentApp,
    state: Arc<SessionState>,
}

impl Session {
    pub fn new(
        app: CurrentApp,
        journal: Journal,
        owner: &str,
        backend: Box<dyn Backend>,
        project: Project,
        latest: Arc<LatestResults>,
    ) -> Arc<Self> {
        Arc::new(Self { app, state: Arc::new(SessionState::new(owner, backend, journal, project, latest)) })
    }

    /// Takes on a new config, and tells `client` that its lists may have changed.
    pub fn reconfigure(&self, client: Option<&Client>) {
        let changed = self.state.backend.reconfigure();
        if let Some(client) = client {
            for list in changed {
                client.offer(list.changed());
            }
        }
    }

    fn context(&self) -> Context {
        Context { session: self.state.clone(), app: self.app.get() }
    }
}

#[async_trait]
impl Handler for Session {
    async fn respond(&self, request: Message, requester: &Requester) -> Option<Message> {
        if let Some(refusal) = self.state.backend.refusal(&request) {
            return Some(refusal);
        }
        let context = self.context();
        match request.method() {
            "tools/call" => pipeline::call_tool(&context, request, requester).await,
            // Boxed, so that the future of a tool call is no larger for it.
            _ => Box::pin(respond_to_other(&context, request, requester)).await,
        }
    }

    async fn notify(&self, notification: Message) {
        self.state.backend.notify(notification).await;
    }

    fn must_prepare(&self, message: &Message) -> bool {
        let is_status = message.method() == "notifications/tasks";
        is_status && (has_result(message, Location::TaskStatus) || has_failed(message))
    }

    /// Folds the result in a notification that a task has ended.
    async fn prepare(&self, notice: Message) -> Message {
        let context = self.context();
        match task_of(&context, &notice) {
            Some(task) => deliver_task(&context, &task, notice, Location::TaskStatus).await,
            None => notice,
        }
    }
}

async fn respond_to_other(context: &Context, request: Message, requester: &Requester) -> Option<Message> {
    let config = &context.app.config;
    let caller = &requester.caller;
    match request.method() {
        "initialize" | "server/discover" => handshake(context, request, caller).await,
        "tools/list" => tool_list::respond(context, request, caller).await,
        "resources/read" if config.fold_resources => {
            fetch(context, request, Shape::Resource, requester).await
        }
        "prompts/get" if config.fold_prompts => fetch(context, request, Shape::Prompt, requester).await,
        "tasks/result" => about_task(context, request, Location::Body, requester).await,
        "tasks/get" | "tasks/cancel" | "tasks/update" => {
            about_task(context, request, Location::TaskStatus, requester).await
        }
        _ => context.session.backend.reply_to(&context.app, request, caller).await,
    }
}

/// Learns who the two ends are, and offers tools if only foldout has any.
async fn handshake(context: &Context, request: Message, caller: &Caller) -> Option<Message> {
    let Context { session, app } = context;
    if request.method() == "initialize" {
        *session.quirks.lock() = quirks_named_in(&request);
    }
    let reply = session.backend.reply_to(app, request, caller).await?;
    let info = reply.find(&["serverInfo"]).or(reply.find(&["_meta", SERVER_INFO]));
    if let Some(name) = info.and_then(|info| json::find_text(info, &["name"])) {
        session.server_name.get_or_init(|| clip(&name, MAX_SERVER_NAME_BYTES).into_owned());
    }
    let lacks_tools = reply.kind() == Kind::Result && reply.find(&["capabilities", "tools"]).is_none();
    if lacks_tools && tool_list::is_always_needed(&app.config) {
        return Some(reply.with(&["capabilities", "tools"], "{}"));
    }
    Some(reply)
}

/// Reads a resource or gets a prompt, and folds it if need be.
async fn fetch(context: &Context, request: Message, shape: Shape, requester: &Requester) -> Option<Message> {
    let reply = context.session.backend.reply_to(&context.app, request.clone(), &requester.caller).await?;
    let Some(model) = policy::for_resource_or_prompt(context, &request, &reply).await else {
        return Some(reply);
    };
    let folding = Folding::of_reply(context, &request, model, shape);
    Some(requester.unless_gone(folding.apply(reply)).await?.message)
}

/// Passes on a request about a task, whose reply may have the task's result at `location`.
async fn about_task(
    context: &Context,
    request: Message,
    location: Location,
    requester: &Requester,
) -> Option<Message> {
    let task = task_of(context, &request);
    let server = task.as_ref().and_then(|task| task.server());
    let reply = context.session.backend.reply_about_task(request, server, &requester.caller).await?;
    match task {
        Some(task) => requester.unless_gone(deliver_task(context, &task, reply, location)).await,
        None => Some(reply),
    }
}

/// The task that `message` is about, if it began in this session.
fn task_of(context: &Context, message: &Message) -> Option<Arc<Task>> {
    context.session.tasks.get(&message.find_text(&["taskId"])?)
}

/// `message`, with the result of `task` folded if it has that at `location`.
async fn deliver_task(context: &Context, task: &Task, message: Message, location: Location) -> Message {
    if has_result(&message, location) {
        task.mark_ended();
        return pipeline::deliver(context, &task.call, &task.record, message, location).await;
    }
    if has_failed(&message) {
        task.mark_ended();
    }
    message
}

fn has_result(message: &Message, location: Location) -> bool {
    location.find(message).is_some()
}

/// Whether `status` says that its task has ended, and has no result to fetch.
fn has_failed(status: &Message) -> bool {
    matches!(status.find_text(&["status"]).as_deref(), Some("failed" | "cancelled"))
}
