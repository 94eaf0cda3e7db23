//! Tries a configured server out.

use foldout_mcp::{Message, Server, Sharing, Upstream};

use super::endpoint::endpoint;
use super::list::TOOLS;
use crate::app::App;

/// Starts the configured server of this name, counts its tools, and stops it.
pub async fn probe(app: &App, name: &str) -> anyhow::Result<usize> {
    let server = Server::new(name, Ok(endpoint(app, name)?), app.config.limits.message_bytes);
    let upstream = Upstream::new(server, Sharing::Dedicated);
    let tools = TOOLS.fetch_all(&upstream, Message::request(TOOLS.method, "{}")).await;
    upstream.stop().await;
    Ok(tools?.len())
}
