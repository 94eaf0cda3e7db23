//! How the servers, the LLM and the store are doing; `page/health.js` has the shapes.

use serde_json::{Value, json};

use crate::app::App;
use crate::http::status::Status;

pub async fn report(app: &App, status: &Status) -> Value {
    let store = app.store.status().await;
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "sessions": status.sessions,
        "servers": status.servers,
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
