//! How the config, the servers, the LLM and the store are doing; `page/health.js` has the shapes.

use foldout_mcp::Trouble;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use crate::app::App;
use crate::http::daemon::Daemon;
use crate::http::status::ServerHealth;
use crate::journal;
use crate::servers::wrapped::{self, Record};
use crate::servers::{Launches, trouble};

/// What the holder of `owner`'s token may see.
pub async fn report(daemon: &Daemon, owner: &str) -> Value {
    let app = daemon.app.get();
    let (wrapped, unreadable) = wrapped::records(&*app.store, owner).await;
    let store = app.store.status().await;
    let servers = daemon.pool.servers().into_iter().map(|server| {
        // Asked first, so that a trial which has just ended is never shown without its outcome.
        let is_on_trial = daemon.trials.is_under_way(&server.name);
        server_row(&app, ServerHealth::of(&server), is_on_trial)
    });
    let config_error = daemon.config_error.lock().clone();
    let disabled = app.config.disabled.iter();
    let disabled = disabled.map(|(feature, cause)| format!("Going on {}: {cause}", feature.fallback()));
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "sessions": daemon.sessions.count(),
        "configError": config_error.map(|error| journal::mask(&app.config).text(&error)),
        "disabled": Vec::from_iter(disabled),
        "servers": Vec::from_iter(servers),
        "wrapped": Vec::from_iter(wrapped.into_iter().map(wrapped_row)),
        "wrappedError": unreadable.map(|error| error.to_string()),
        "llm": app.chat.as_ref().map(|chat| chat.health()),
        "store": {
            "location": store.location,
            "fault": store.fault,
            "results": store.held.results,
            "bytes": store.held.bytes,
            "maxBytes": app.config.store.max_bytes,
        },
    })
}

/// Begins a trial of the server of this name, and says whether there is such a server.
pub async fn try_server(daemon: &Daemon, name: String) -> bool {
    let Some(server) = daemon.pool.server(&name) else { return false };
    let app = daemon.app.get();
    if let Ok(launches) = spawn_blocking(move || Launches::read_for(&app, None, Some(&name))).await {
        daemon.trials.begin(&server, launches);
    }
    true
}

fn server_row(app: &App, server: ServerHealth, is_on_trial: bool) -> Value {
    let mut trouble = server.trouble.map(|found| trouble::masked(app, found));
    // What a server wrote while it served may tell of another token's calls.
    if let Some(trouble) =
        trouble.as_mut().filter(|trouble| trouble.had_answered && app.config.tokens.len() > 1)
    {
        trouble.stderr = "(in the daemon's log only, since it has several tokens)".to_owned();
    }
    json!({
        "name": server.name,
        "state": server.state,
        "onTrial": is_on_trial,
        "running": server.running,
        "starts": server.starts,
        "failures": server.failures,
        "lastError": trouble.as_ref().map(|trouble| &trouble.reason),
        "trouble": trouble.as_ref().map(trouble_row),
    })
}

fn wrapped_row(Record { name, target, state, trouble }: Record) -> Value {
    json!({"name": name, "target": target, "state": state, "trouble": trouble_row(&trouble)})
}

fn trouble_row(trouble: &Trouble) -> Value {
    let time = Timestamp::try_from(trouble.time).unwrap_or_default().as_millisecond();
    json!({"time": time, "reason": trouble.reason, "stderr": trouble.stderr})
}
