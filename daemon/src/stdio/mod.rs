//! Serves one client on this process's stdin and stdout.

mod conversation;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use foldout_mcp::Upstream;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::app::{App, CurrentApp, LOCAL_OWNER};
use crate::folder::Project;
use crate::journal::Journal;
use crate::platform;
use crate::proxy::{Handler, Relay, Session};
use crate::servers::Single;
use crate::servers::wrapped::Recorder;
pub use conversation::{Conversation, Outbox};

/// How many messages may wait for the client to read them. Past that, the server waits.
const QUEUE: usize = 16;
/// How long requests have to finish once stdin has closed, as in `echo … | foldout wrap`.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the last records have to reach the store.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

/// Folds between the client and `upstream` until the client goes. `target` is what the server runs or
/// reaches, with no secrets.
pub async fn wrap(app: Arc<App>, upstream: Arc<Upstream>, target: String) -> anyhow::Result<()> {
    let journal = Journal::default();
    let backend = Box::new(Single::Wrapped(upstream.clone()));
    let session = Session::new(
        CurrentApp::new(app.clone()),
        journal.clone(),
        LOCAL_OWNER,
        backend,
        Project::of_process(),
        Arc::default(),
    );
    let ended = CancellationToken::new();
    let recorder = Recorder::new(app.clone(), upstream.server().clone(), target);
    let recording = tokio::spawn(recorder.follow(ended.clone()));
    let outcome = serve(session, &upstream, app.config.limits.message_bytes).await;
    ended.cancel();
    let closing = async {
        recording.await.ok();
        journal.close(&app).await;
    };
    timeout(CLOSE_TIMEOUT, closing).await.ok();
    outcome
}

/// Starts `upstream`, has `handler` answer the client until that goes, and then stops `upstream`.
pub async fn serve(
    handler: Arc<dyn Handler>,
    upstream: &Upstream,
    message_bytes: usize,
) -> anyhow::Result<()> {
    let stop_requested = platform::stop_requested().context("cannot listen for signals")?;
    let name = &upstream.server().name;
    upstream.start().with_context(|| format!("cannot start server `{name}`"))?;

    let outbox = Outbox::new(QUEUE);
    upstream.join(&outbox.client);
    let (stdin, stdout) = platform::stdio();
    let conversation = Conversation::start(Relay::new(handler), outbox, stdin, stdout, message_bytes);
    let input_is_done = async {
        conversation.end_of_input().await;
        conversation.drain(DRAIN_TIMEOUT).await;
    };
    let never_answered = tokio::select! {
        () = input_is_done => false,
        () = conversation.end_of_output() => false,
        () = stop_requested => false,
        () = upstream.stillborn() => true,
    };
    conversation.finish(upstream.stop()).await;
    if never_answered {
        let cause = upstream.server().health().last_error.unwrap_or_default();
        bail!("server `{name}` never answered: {cause}");
    }
    Ok(())
}
